/* SPDX-License-Identifier: GPL-2.0 */
/* Cipher requests, with the answers of the kernel's generic code. */
#ifndef KEYWAY_SELFTESTS_CIPHERS_H
#define KEYWAY_SELFTESTS_CIPHERS_H

#include "transform.h"

#define AES_BLOCK 16UL
#define KIB	  1024UL
#define MIB	  (1024 * KIB)

enum mode {
	ECB,
	CBC,
	CTR,
	XTS,
	GCM,
	MODES
};

/* A driver under test and the generic one, with the same key. */
struct cipher {
	enum mode mode;
	struct transform tested, generic;
	size_t tag_size; /* 0 but for GCM */
	uint64_t seed;
};

const char *mode_name(enum mode mode);

/* Keyway's driver for the mode, with no key. */
struct transform keyway_cipher(enum mode mode);

/* These start with a 256-bit key, and GCM with a 16-byte tag. */
struct cipher cipher_open(enum mode mode, uint64_t seed);
struct cipher cipher_open_with(enum mode mode, const char *driver, uint64_t seed);
void cipher_close(const struct cipher *cipher);

/* The tested driver's verdict. The first draws a key; XTS takes two of that size. */
int cipher_rekey(struct cipher *cipher, size_t aes_key_size);
int cipher_set_key(struct cipher *cipher, struct bytes key);
int cipher_set_tag_size(struct cipher *cipher, size_t size);

/* Random text and IV, and no layout yet. */
struct request cipher_request(struct cipher *cipher, size_t length, size_t assoc_length);

/* The encryption that is asked for, or the decryption that undoes it. */
struct sample cipher_solve(const struct cipher *cipher, struct request encryption,
			   enum kt_operation operation);

/* The two above together, with a TLS record's associated data in GCM. */
struct sample cipher_sample(struct cipher *cipher, enum kt_operation operation, size_t length);

/* A load of different requests like model, of which only the operation, flags and layout count. */
struct kt_result cipher_load(struct cipher *cipher, struct request model, size_t length,
			     struct kt_load load);

#endif /* KEYWAY_SELFTESTS_CIPHERS_H */
