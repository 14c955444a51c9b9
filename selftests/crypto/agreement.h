/* SPDX-License-Identifier: GPL-2.0 */
/* DH, ECDH and X25519 behind one set of calls, with libcrypto's answers. */
#ifndef KEYWAY_SELFTESTS_AGREEMENT_H
#define KEYWAY_SELFTESTS_AGREEMENT_H

#include "transform.h"

enum group_kind {
	FINITE_FIELD,
	NIST_CURVE,
	X25519,
	GROUP_KINDS
};

struct group {
	enum group_kind kind;
	unsigned int bits;
	struct bytes p, g;	    /* finite fields only */
	struct transform transform; /* Keyway's driver */
};

/* A finite field has 1536, 2048, 3072, 4096, 6144 or 8192 bits. */
struct group group_open(enum group_kind kind, unsigned int bits);

/* One group for each of Keyway's kpp drivers. */
#define KPP_DRIVERS 4
struct group group_of_driver(unsigned int index);

struct bytes random_private_value(const struct group *group, uint64_t *seed);

/* What crypto_kpp_set_secret() takes. */
struct bytes encode_secret(const struct group *group, struct bytes private_value);
int set_private_value(const struct group *group, struct bytes private_value);

struct bytes public_value(const struct group *group, struct bytes private_value);
struct sample public_sample(const struct group *group, struct bytes private_value);
struct sample shared_sample(const struct group *group, struct bytes private_value,
			    struct bytes peer);

#endif /* KEYWAY_SELFTESTS_AGREEMENT_H */
