/* SPDX-License-Identifier: BSD-2-Clause */
/* Keys under a passphrase. */
#ifndef KEYWAYCTL_KEY_ENVELOPE_H
#define KEYWAYCTL_KEY_ENVELOPE_H

#include <openssl/x509.h>

#include "input.h"
#include "libuser/ossl/key_file.h"

/* What getopt_long() needs for passphrase_option() */
#define PASSPHRASE_FILE_OPTION                                  \
	{                                                       \
		"passphrase-file", required_argument, NULL, 'p' \
	}
#define PASSPHRASE_FD_OPTION                                  \
	{                                                     \
		"passphrase-fd", required_argument, NULL, 'd' \
	}

/* Starts as zeros, which mean the terminal. It is fetched when it is first needed. */
struct passphrase {
	bool has_fd;
	int fd;
	struct input text;
};

/* Takes one of the options above, with its value in optarg. */
void passphrase_option(struct passphrase *passphrase, int option);

/* Asks for it if need be. @name is the file's that it is to open. */
const struct input *passphrase_fetch(struct passphrase *passphrase, const char *name);

/* Loads the old ciphers, and starts a time limit that time_limit_clear() ends. */
void envelope_start_opening(const char *name);

bool envelope_is_present(const struct key_block *block);

/*
 * Replaces the block's bytes with the key's DER, or dies. Returns the envelope if it was PKCS#8's,
 * and otherwise NULL. The caller frees it.
 */
X509_SIG *envelope_open(const char *name, struct key_block *block, struct passphrase *passphrase);
/* A wrong passphrase may get past the padding, and then the DER is what fails. */
_Noreturn void envelope_refuse(const char *name);

/* Encrypts @key as @model was, with the passphrase that opened that. */
X509_SIG *envelope_like(const X509_SIG *model, PKCS8_PRIV_KEY_INFO *key,
			const struct passphrase *passphrase);

#endif
