// SPDX-License-Identifier: GPL-2.0
/* Gives a transform its key in the card's format, and wipes it here and on the cards. */
#include <linux/slab.h>
#include <linux/string.h>

#include "kernel/base/serial.h"
#include "kernel/route/dispatch.h"
#include "keys.h"

static void kw_key_adopt(struct kw_key *key, enum kw_class cls, u8 *data, unsigned int length)
{
	*key = (struct kw_key){
		.tag = kw_next_serial(),
		.data = data,
		.length = length,
		.class = cls,
	};
}

/* @storage is the caller's, so that setting a cipher's key never allocates. */
void kw_key_set_aes(struct kw_key *key, u8 storage[KW_AES_KEY_SPACE], const u8 *bytes,
		    unsigned int length)
{
	kw_key_clear(key);
	memcpy(storage, bytes, length);
	kw_key_adopt(key, KW_CLASS_BULK, storage, length);
}

void kw_key_set_sealed_aes(struct kw_key *key, u8 storage[KW_SEALED_AES_SPACE], const u8 *blob,
			   unsigned int length)
{
	struct kw_key_header header = { .type = KW_KEY_SEALED, .length[0] = cpu_to_le16(length) };

	kw_key_clear(key);
	memcpy(storage, &header, sizeof(header));
	memcpy(storage + sizeof(header), blob, length);
	kw_key_adopt(key, KW_CLASS_BULK, storage, sizeof(header) + length);
	kw_key_read_seal(key);
}

int kw_key_set_fields(struct kw_key *key, const struct kw_key_info *info,
		      const struct kw_number *fields, unsigned int count)
{
	struct kw_key_header *header;
	size_t length = sizeof(*header);
	unsigned int i;
	u8 *next;

	kw_key_clear(key);
	for (i = 0; i < count; i++)
		length += fields[i].length;
	if (length > U16_MAX)
		return -EINVAL;

	header = kzalloc(length, GFP_KERNEL);
	if (!header)
		return -ENOMEM;

	header->type = info->type;
	next = (u8 *)(header + 1);
	for (i = 0; i < count; i++) {
		if (!fields[i].length)
			continue;
		header->length[i] = cpu_to_le16(fields[i].length);
		memcpy(next, fields[i].bytes, fields[i].length);
		next += fields[i].length;
	}
	kw_key_adopt(key, KW_CLASS_PUBKEY, (u8 *)header, length);
	key->info = info;
	return 0;
}

/* No request may be using the key. Does not sleep. */
void kw_key_clear(struct kw_key *key)
{
	if (!key->data)
		return;

	kw_dispatch_forget(key);
	if (key->class == KW_CLASS_BULK)
		memzero_explicit(key->data, max_t(size_t, key->length, KW_AES_KEY_SPACE));
	else
		kfree_sensitive(key->data);
	*key = (struct kw_key){};
}
