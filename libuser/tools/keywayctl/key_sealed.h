/* SPDX-License-Identifier: BSD-2-Clause */
/* The file of a sealed key. */
#ifndef KEYWAYCTL_KEY_SEALED_H
#define KEYWAYCTL_KEY_SEALED_H

#include <openssl/evp.h>

#include "key_envelope.h"
#include "key_find.h"
#include "libuser/lib/keyway.h"
#include "output.h"

struct sealed_file {
	struct input input;
	struct found found; /* its key is the blob */
	X509_SIG *envelope; /* if it was under a passphrase */
	struct keyway_sealed_info info;
	char refusal[160]; /* ends a sentence about the file */
};

/*
 * Returns whether the file's first key is a blob that this version understands. Free it anyway.
 * With no @passphrase, an encrypted key is refused; with a wrong one, this dies.
 */
bool sealed_load(const char *path, struct passphrase *passphrase, struct sealed_file *file);
/* Likewise, but dies if it is not. */
struct sealed_file sealed_read(const char *path, struct passphrase *passphrase);
void sealed_free(struct sealed_file *file);

/* The one context, which lasts until the tool exits. */
struct keyway *library(void);

/* Reads the blob's public part, and has a card open it. Returns as keyway_sealed_check() does. */
int sealed_prove(const void *blob, size_t length, struct keyway_sealed_info *info);

/* Writes @blob in the form that the file's own has. */
void sealed_write_like(const struct sealed_file *file, struct keyway_field blob,
		       const struct passphrase *passphrase, BIO *out);
/* Dies now if sealed_write() is bound to. */
void sealed_check_destination(const char *path, enum output_mode mode);
/* Writes a new file, in the form that suits the key. */
void sealed_write(const char *path, enum output_mode mode, struct keyway_field blob);

/* @type is the key's own, or RSA in place of RSA-PSS. */
X509_PUBKEY *sealed_public_key(const struct sealed_file *file, enum keyway_key_type type);

#endif
