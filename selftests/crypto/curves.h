/* SPDX-License-Identifier: GPL-2.0 */
/* The NIST curves, and ECDSA verification in the form that this kernel takes. */
#ifndef KEYWAY_SELFTESTS_CURVES_H
#define KEYWAY_SELFTESTS_CURVES_H

#include "transform.h"

/* A curve is named by its bits: 256 or 384. A point is x then y. */
struct bytes curve_order(unsigned int bits);

/* NO_BYTES stands for the generator. */
struct bytes curve_multiply(unsigned int bits, struct bytes scalar, struct bytes point);

/* The smallest scalar whose multiple of the generator has an x that starts with a zero byte. */
struct bytes scalar_for_leading_zero(unsigned int bits);

struct signed_digest {
	struct bytes point, r, s, digest;
};

/* A valid signature with the given nonce and s: the digest is solved for. */
struct signed_digest ecdsa_case(unsigned int bits, struct bytes private_value, struct bytes nonce,
				struct bytes s);
struct signed_digest ecdsa_random_case(unsigned int bits, uint64_t *seed);

struct transform ecdsa_open(unsigned int bits);
int ecdsa_set_point(const struct transform *transform, struct bytes point);
struct sample ecdsa_sample(const struct transform *transform, struct signed_digest signature);

#endif /* KEYWAY_SELFTESTS_CURVES_H */
