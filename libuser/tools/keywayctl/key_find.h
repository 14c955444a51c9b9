/* SPDX-License-Identifier: BSD-2-Clause */
/* Finding the keys in a file as OpenSSL does: among PEM blocks, or else among DER objects. */
#ifndef KEYWAYCTL_KEY_FIND_H
#define KEYWAYCTL_KEY_FIND_H

#include "input.h"
#include "libuser/ossl/key_file.h"

/* Of a file with several kinds, the latest here is the most worth mentioning. */
enum content {
	CONTENT_NOTHING,
	CONTENT_UNKNOWN_DER,
	CONTENT_PARAMETERS,
	CONTENT_REQUEST,
	CONTENT_CERTIFICATE,
	CONTENT_PUBLIC,
	CONTENT_PKCS12,
	CONTENT_PUTTY,
	CONTENT_OPENSSH,
	CONTENT_SEALED,
	CONTENT_PRIVATE,
	CONTENTS
};

struct found {
	unsigned int count[CONTENTS];
	/* The first sealed or ordinary private key, which is the one that a program would use */
	enum content kind;
	struct key_block key;
	bool wrapped;	   /* the key was a sealed one inside PKCS#8, and is now the blob */
	size_t start, end; /* in the input */
	/* Ends a sentence about the file, if some of it could not be read */
	const char *fault;
};

/* Wipe the result's key afterwards. */
struct found key_find(const struct input *input);

/* If @block is a sealed key inside PKCS#8, makes it the blob and returns true. */
bool key_unwrap_sealed(struct key_block *block);

/* Ends "it holds ..." */
const char *found_description(const struct found *found);

#endif
