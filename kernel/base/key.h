/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KEYWAY_KEY_H
#define KEYWAY_KEY_H

#include <linux/types.h>

#include "uapi/keyway_algorithms.h"

#define KW_MAX_BARE_KEY_BYTES 64
#define KW_AES_KEY_SPACE      (sizeof(struct kw_key_header) + KW_MAX_BARE_KEY_BYTES)
#define KW_SEALED_AES_SPACE   (sizeof(struct kw_key_header) + KW_AES_BLOB_BYTES)

/**
 * struct kw_key - a key in the card's format
 * @info: the row of a public key, or of the key inside a sealed one; NULL if there is none
 * @tag: names these bytes in the cards' caches; never reused
 * @master: the fingerprint of the master key that a sealed key names, or 0
 * @data: the bytes, or NULL for no key. A bulk key has at least KW_AES_KEY_SPACE readable.
 * @cards: the cards that have been sent the tag
 * @length: of @data
 * @class: the engines that use it
 * @cpu_only: a valid key that no card takes
 */
struct kw_key {
	const struct kw_key_info *info;
	u64 tag;
	u64 master;
	u8 *data;
	unsigned long cards;
	u16 length;
	u8 class;
	bool cpu_only;
};

/* An unsigned big-endian integer. Length 0 means zero, or absent. */
struct kw_number {
	const u8 *bytes;
	unsigned int length;
};

struct kw_number kw_key_field(const struct kw_key *key, unsigned int index);
const struct kw_sealed_header *kw_key_sealed_header(const struct kw_key *key);
bool kw_key_read_seal(struct kw_key *key);

#endif /* KEYWAY_KEY_H */
