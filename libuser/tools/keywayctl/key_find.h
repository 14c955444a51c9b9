/* SPDX-License-Identifier: BSD-2-Clause */
/* Finding the keys in a file as OpenSSL does: among PEM blocks, or else among DER objects. */
#ifndef KEYWAYCTL_KEY_FIND_H
#define KEYWAYCTL_KEY_FIND_H

#include "input.h"
#include "key_hints.h"
#include "libuser/ossl/key_file.h"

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

/* How many, sealed or not */
unsigned int found_keys(const struct found *found);
/* Ends "it holds ..." */
const char *found_description(const struct found *found);

#endif
