/* SPDX-License-Identifier: GPL-2.0 */
/* Unsigned big-endian integers as byte strings, computed by libcrypto. */
#ifndef KEYWAY_SELFTESTS_NUMBERS_H
#define KEYWAY_SELFTESTS_NUMBERS_H

#include <openssl/bn.h>

#include "bytes.h"

/* Ends the program if a call to libcrypto failed. */
void must(bool succeeded);

BIGNUM *to_bignum(struct bytes number);

/* Frees the BIGNUM. A length of 0 stands for as few bytes as will do. */
struct bytes from_bignum(BIGNUM *number, size_t length);

struct bytes number_small(unsigned long value, size_t length);
struct bytes number_plus(struct bytes number, long addend);

/* A result modulo a number is as long as that number. */
struct bytes number_product(struct bytes a, struct bytes b);
struct bytes mod_reduce(struct bytes a, struct bytes modulus);
struct bytes mod_inverse(struct bytes a, struct bytes modulus);
struct bytes mod_subtract(struct bytes a, struct bytes b, struct bytes modulus);
struct bytes mod_power(struct bytes base, struct bytes exponent, struct bytes modulus);

/* From 2 to modulus - 2. */
struct bytes random_below(uint64_t *seed, struct bytes modulus);

/* DER's SEQUENCE of INTEGERs, which is the form of RSA keys and ECDSA signatures. */
struct bytes der_integers(const struct bytes *numbers, size_t count);

#endif /* KEYWAY_SELFTESTS_NUMBERS_H */
