/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A card must not decide whether a module or a certificate is validly signed, but the
 * public-key sockets exist to use one. Both come to the driver through the same templates,
 * which pass on nothing of their caller's but the key. So the sockets append a mark to theirs.
 */
#ifndef KEYWAY_KEY_MARK_H
#define KEYWAY_KEY_MARK_H

#include <linux/string.h>

#define KW_KEY_MARK	 "keyway: verify on a card"
#define KW_KEY_MARK_SIZE sizeof(KW_KEY_MARK)

/* Returns whether @key ends in the mark, and if so takes that off @length. */
static inline bool kw_take_key_mark(const u8 *key, unsigned int *length)
{
	if (*length < KW_KEY_MARK_SIZE ||
	    memcmp(key + *length - KW_KEY_MARK_SIZE, KW_KEY_MARK, KW_KEY_MARK_SIZE))
		return false;
	*length -= KW_KEY_MARK_SIZE;
	return true;
}

#endif /* KEYWAY_KEY_MARK_H */
