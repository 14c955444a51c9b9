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
