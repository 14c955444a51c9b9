// SPDX-License-Identifier: BSD-2-Clause
/* The hashes, which need no key. */
#include "family.h"

static const struct mechanism mechanisms[] = {
	{ CKM_SHA_1, CKF_DIGEST, .hash = KEYWAY_HASH_SHA1 },
	{ CKM_SHA224, CKF_DIGEST, .hash = KEYWAY_HASH_SHA224 },
	{ CKM_SHA256, CKF_DIGEST, .hash = KEYWAY_HASH_SHA256 },
	{ CKM_SHA384, CKF_DIGEST, .hash = KEYWAY_HASH_SHA384 },
	{ CKM_SHA512, CKF_DIGEST, .hash = KEYWAY_HASH_SHA512 },
	{ CKM_SHA512_224, CKF_DIGEST, .hash = KEYWAY_HASH_SHA512_224 },
	{ CKM_SHA512_256, CKF_DIGEST, .hash = KEYWAY_HASH_SHA512_256 },
	{ CKM_SHA3_224, CKF_DIGEST, .hash = KEYWAY_HASH_SHA3_224 },
	{ CKM_SHA3_256, CKF_DIGEST, .hash = KEYWAY_HASH_SHA3_256 },
	{ CKM_SHA3_384, CKF_DIGEST, .hash = KEYWAY_HASH_SHA3_384 },
	{ CKM_SHA3_512, CKF_DIGEST, .hash = KEYWAY_HASH_SHA3_512 },
};

const struct family digest_family = {
	.key_type = NO_KEY,
	.mechanisms = mechanisms,
	.count = KW_ROWS(mechanisms),
};
