// SPDX-License-Identifier: BSD-2-Clause
/* Secrets of no particular algorithm. The token makes and keeps them, but works with none. */
#include "family.h"

const struct family generic_family = {
	.key_type = CKK_GENERIC_SECRET,
	.mechanisms = &(const struct mechanism){ CKM_GENERIC_SECRET_KEY_GEN,
						 .flags = CKF_GENERATE },
	.count = 1,
};
