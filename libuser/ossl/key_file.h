/* SPDX-License-Identifier: BSD-2-Clause */
/* Reads key files for the provider and for keywayctl, so that both take the same ones. */
#ifndef KEYWAY_OSSL_KEY_FILE_H
#define KEYWAY_OSSL_KEY_FILE_H

#include <openssl/bio.h>
#include <stdbool.h>

/* It may be someone's plain private key, so it is in the secure heap if there is one. */
struct key_block {
	char *label, *headers; /* NULL unless it was PEM */
	unsigned char *bytes;
	long length;
};

/*
 * Each returns false, with @block empty, if what comes next in @file is not in that form. A PEM
 * block may follow other text, and OpenSSL's error queue says what is wrong with a bad one.
 */
bool key_block_read_pem(BIO *file, struct key_block *block);
/* A sealed key with nothing around it, of any version, and perhaps damaged */
bool key_block_read_blob(BIO *file, struct key_block *block);

/* Whether it is meant as a sealed key. keyway_sealed_inspect() says whether it is one. */
bool key_block_is_sealed(const struct key_block *block);
void key_block_wipe(struct key_block *block);

#endif
