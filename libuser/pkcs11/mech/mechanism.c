// SPDX-License-Identifier: BSD-2-Clause
#include "mechanism.h"

static const struct family *const families[] = {
	&rsa_family,	&ec_family,  &edwards_family, &montgomery_family, &ml_dsa_family,
	&ml_kem_family, &aes_family, &generic_family, &digest_family,
};

const struct mechanism *mechanism_find(CK_MECHANISM_TYPE type, const struct family **family)
{
	const struct mechanism *found = NULL;

	for (size_t i = 0; i < KW_ROWS(families) && !found; i++) {
		*family = families[i];
		found = family_find(*family, type);
	}
	return found;
}

size_t mechanism_list(CK_MECHANISM_TYPE *list)
{
	size_t count = 0;

	kw_for_each(family, families)
		for (size_t i = 0; i < (*family)->count; i++, count++)
			if (list)
				list[count] = (*family)->mechanisms[i].type;
	return count;
}
