// SPDX-License-Identifier: GPL-2.0
/* Reads a key in the form that a card takes. */
#include <asm/byteorder.h>

#include "key.h"

/* Every field of a key that is not set is absent. */
struct kw_number kw_key_field(const struct kw_key *key, unsigned int index)
{
	const struct kw_key_header *header = (const void *)key->data;
	struct kw_number field = {};
	unsigned int i;

	if (!header)
		return field;

	field.bytes = (const u8 *)(header + 1);
	for (i = 0; i < index; i++)
		field.bytes += le16_to_cpu(header->length[i]);
	field.length = le16_to_cpu(header->length[index]);
	return field;
}

/* Returns NULL unless this is a sealed key with room for a header. Only a card can vouch for it. */
const struct kw_sealed_header *kw_key_sealed_header(const struct kw_key *key)
{
	const struct kw_key_header *header = (const void *)key->data;

	if (!header || header->type != KW_KEY_SEALED ||
	    le16_to_cpu(header->length[0]) < sizeof(struct kw_sealed_header))
		return NULL;
	return (const void *)(header + 1);
}

/* Sets the master and the row that a sealed key claims. Returns whether it has a header. */
bool kw_key_read_seal(struct kw_key *key)
{
	const struct kw_sealed_header *sealed = kw_key_sealed_header(key);

	if (!sealed)
		return false;
	key->master = le64_to_cpu(sealed->master);
	key->info = kw_key_info(sealed->type);
	return true;
}
