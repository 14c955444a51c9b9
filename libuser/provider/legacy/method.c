// SPDX-License-Identifier: BSD-2-Clause
#include "method.h"

static int copy_reference(CRYPTO_EX_DATA *to, const CRYPTO_EX_DATA *from, void **key, int index,
			  long number, void *pointer)
{
	struct key *reference = CRYPTO_get_ex_data(to, index);

	(void)from;
	(void)number;
	(void)pointer;
	key_hold(&reference, *key);
	return 1;
}

static void drop_reference(void *parent, void *key, CRYPTO_EX_DATA *data, int index, long number,
			   void *pointer)
{
	(void)parent;
	(void)data;
	(void)index;
	(void)number;
	(void)pointer;
	key_put(key);
}

int legacy_new_index(int class)
{
	return CRYPTO_get_ex_new_index(class, 0, NULL, NULL, copy_reference, drop_reference);
}
