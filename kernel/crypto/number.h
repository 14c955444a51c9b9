/* SPDX-License-Identifier: GPL-2.0 */
/* Range checks on big-endian integers, so that card and CPU refuse the same input. */
#ifndef KEYWAY_NUMBER_H
#define KEYWAY_NUMBER_H

#include <linux/bitops.h>
#include <linux/string.h>

#include "kernel/base/key.h"

/* Drops leading zeros, which the functions below expect to be gone. */
static inline struct kw_number kw_number(const void *bytes, unsigned int length)
{
	const u8 *first = length ? memchr_inv(bytes, 0, length) : NULL;

	if (!first)
		return (struct kw_number){};
	return (struct kw_number){ first, length - (first - (const u8 *)bytes) };
}

static inline unsigned int kw_number_bits(struct kw_number x)
{
	return x.length ? (x.length - 1) * BITS_PER_BYTE + fls(x.bytes[0]) : 0;
}

static inline bool kw_number_is_odd(struct kw_number x)
{
	return x.length && (x.bytes[x.length - 1] & 1);
}

/* Whether x + @margin < @limit. For equal lengths it takes the same time whatever x is. */
static inline bool kw_number_below(struct kw_number x, struct kw_number limit, u8 margin)
{
	int borrow = -1 - margin;
	unsigned int i;

	if (x.length > limit.length)
		return false;
	for (i = 1; i <= limit.length; i++) {
		borrow += limit.bytes[limit.length - i] -
			  (i <= x.length ? x.bytes[x.length - i] : 0);
		borrow >>= BITS_PER_BYTE;
	}
	return !borrow;
}

/* Whether 2 <= x <= modulus - 2. The other residues give away the result, or the secret. */
static inline bool kw_number_is_nontrivial(struct kw_number x, struct kw_number modulus)
{
	return kw_number_bits(x) > 1 && kw_number_below(x, modulus, 1);
}

#endif /* KEYWAY_NUMBER_H */
