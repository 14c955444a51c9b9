/* SPDX-License-Identifier: GPL-2.0 */
/*
 * NIST's CAVP vectors as ready cases, read from the folder that
 * KEYWAY_CAVP_DIR names. Link with libcrypto.
 *
 *	if (!cavp_available())
 *		SKIP(return, CAVP_SKIP_REASON);
 *	reader = cavp_open(CAVP_AES_CBC);
 *	while ((vector = cavp_next(reader)))
 *		cavp_record(reader, gives_the_answer(vector) ? CAVP_PASSED : CAVP_FAILED);
 *	EXPECT_TRUE(cavp_close(reader, &tally));
 */
#ifndef KEYWAY_SELFTESTS_CAVP_H
#define KEYWAY_SELFTESTS_CAVP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define CAVP_SKIP_REASON "KEYWAY_CAVP_DIR is not set"

enum cavp_set {
	CAVP_AES_ECB,
	CAVP_AES_CBC,
	CAVP_AES_XTS,	     /* data units of whole bytes */
	CAVP_AES_GCM,	     /* 96-bit IVs */
	CAVP_RSA_RAW,	     /* the private operation; keys have n, e, d, p and q */
	CAVP_RSA_PKCS1_SIGN, /* keys have n, e and d */
	CAVP_RSA_PSS_VERIFY, /* keys have n and e */
	CAVP_ECDSA_VERIFY,   /* P-256, P-384 and P-521 */
	CAVP_ECDH,	     /* the same curves */
};

/* An absent value has length 0. */
struct cavp_bytes {
	const uint8_t *data;
	size_t length;
};

struct cavp_digest {
	unsigned int bits; /* 160 for SHA-1, otherwise the size of a SHA-2 */
	const char *name;  /* "sha256": both Linux and OpenSSL know it */
	struct cavp_bytes value;
};

/* In GCM the tag follows the ciphertext, in input or in expected. */
struct cavp_cipher {
	bool decrypt;
	struct cavp_bytes key, iv, aad, input, expected;
	size_t tag_length;
};

/* The key's integers have no leading zeros. Input and signature are as long as n. */
struct cavp_rsa {
	struct cavp_bytes n, e, d, p, q;
	struct cavp_bytes input;   /* CAVP_RSA_RAW */
	struct cavp_digest digest; /* the other sets; PSS uses its hash for MGF1 too */
	size_t salt_length;
	struct cavp_bytes signature; /* to expect, or to verify */
};

/* Each integer has the curve's size. A point is x then y, and a signature r then s. */
struct cavp_ecdsa {
	unsigned int curve_bits;
	struct cavp_bytes point, signature;
	struct cavp_digest digest;
};

struct cavp_ecdh {
	unsigned int curve_bits;
	struct cavp_bytes private_value, point, peer_point, secret;
};

struct cavp_case {
	enum cavp_set set;
	const char *file;
	unsigned int line;
	bool must_fail; /* a bad tag, a bad signature, or input not below the modulus */
	union {
		struct cavp_cipher cipher;
		struct cavp_rsa rsa;
		struct cavp_ecdsa ecdsa;
		struct cavp_ecdh ecdh;
	};
};

enum cavp_verdict {
	CAVP_PASSED,
	CAVP_FAILED,
	CAVP_DID_NOT_APPLY, /* the interface under test cannot express the case */
};

struct cavp_tally {
	unsigned int ran; /* passed or failed */
	unsigned int failed;
	unsigned int did_not_apply;
};

struct cavp_reader;

bool cavp_available(void);

/* Never NULL. A missing or damaged file ends the cases, and cavp_close() reports it. */
struct cavp_reader *cavp_open(enum cavp_set set);

/* The next case, valid until the next call; NULL at the end. Each needs one verdict. */
const struct cavp_case *cavp_next(struct cavp_reader *reader);
void cavp_record(struct cavp_reader *reader, enum cavp_verdict verdict);

/* "FILE:LINE: cause" once reading has failed, otherwise NULL. */
const char *cavp_error(const struct cavp_reader *reader);

/*
 * Prints the tally as a KTAP comment, and stores it unless tally is NULL. True if
 * every file was read to its end, at least one case ran, and none failed.
 */
bool cavp_close(struct cavp_reader *reader, struct cavp_tally *tally);

#endif /* KEYWAY_SELFTESTS_CAVP_H */
