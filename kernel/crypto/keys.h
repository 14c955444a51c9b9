/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KEYWAY_KEYS_H
#define KEYWAY_KEYS_H

#include "kernel/base/key.h"

void kw_key_set_aes(struct kw_key *key, u8 storage[KW_AES_KEY_SPACE], const u8 *bytes,
		    unsigned int length);
void kw_key_set_sealed_aes(struct kw_key *key, u8 storage[KW_SEALED_AES_SPACE], const u8 *blob,
			   unsigned int length);
int kw_key_set_fields(struct kw_key *key, const struct kw_key_info *info,
		      const struct kw_number *fields, unsigned int count);
void kw_key_clear(struct kw_key *key);

#endif /* KEYWAY_KEYS_H */
