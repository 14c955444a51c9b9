// SPDX-License-Identifier: GPL-2.0
/* A request's memory: its arena, and the scatterlists over it. */
#include <crypto/aead.h>
#include <linux/mm.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "internal.h"

/* The segments' total length, or -1 if one of them is empty or leaves the arena. */
static s64 list_length(const struct kt_segment *segments, u32 count, u32 arena_size)
{
	s64 total = 0;
	u32 i;

	for (i = 0; i < count; i++) {
		if (!segments[i].length ||
		    (u64)segments[i].offset + segments[i].length > arena_size)
			return -1;
		total += segments[i].length;
	}
	return total;
}

/* The crypto API trusts its caller's lengths, so a test's mistake must stop here. */
int kt_check_request(const struct kt_transform *transform, const struct kt_request *request,
		     const struct kt_segment *segments)
{
	s64 src_needs = (s64)request->assoc_length + request->src_length, dst_needs = src_needs;
	s64 src_has = list_length(segments, request->src_segments, request->arena_size);
	s64 dst_has = src_has, tag_size;

	if (request->dst_segments)
		dst_has = list_length(segments + request->src_segments, request->dst_segments,
				      request->arena_size);

	if (transform->type == KT_AEAD) {
		tag_size = crypto_aead_authsize(transform->tfm);
		dst_needs += request->operation == KT_DECRYPT ? -tag_size : tag_size;
	} else if (transform->type != KT_SKCIPHER) {
		dst_needs = request->dst_length;
		if (request->operation == KT_VERIFY) {
			src_needs += dst_needs;
			dst_needs = 0;
		}
	}
	return src_has > 0 && dst_has > 0 && src_has >= src_needs && dst_has >= dst_needs ? 0 :
											    -ERANGE;
}

/*
 * Fills list unless it is NULL, and returns the number of entries. A large arena may be only
 * virtually contiguous, and then each page needs an entry.
 */
static u32 fill_list(struct scatterlist *list, u8 *arena, const struct kt_segment *segments,
		     u32 count)
{
	bool paged = is_vmalloc_addr(arena);
	u32 entries = 0, i, left, length;
	u8 *data;

	for (i = 0; i < count; i++) {
		data = arena + segments[i].offset;
		for (left = segments[i].length; left; left -= length, data += length, entries++) {
			length = paged ? min_t(u32, left, PAGE_SIZE - offset_in_page(data)) : left;
			if (list)
				sg_set_page(&list[entries],
					    paged ? vmalloc_to_page(data) : virt_to_page(data),
					    length, offset_in_page(data));
		}
	}
	return entries;
}

static struct scatterlist *make_list(u8 *arena, const struct kt_segment *segments, u32 count)
{
	u32 entries = fill_list(NULL, arena, segments, count);
	struct scatterlist *list = kvmalloc_array(entries, sizeof(*list), GFP_KERNEL);

	if (list) {
		sg_init_table(list, entries);
		fill_list(list, arena, segments, count);
	}
	return list;
}

/* The slot starts zeroed, and needs kt_slot_free() even after a failure. */
int kt_slot_init(struct kt_slot *slot, const struct kt_transform *transform,
		 const struct kt_request *request, const struct kt_segment *segments)
{
	/* In one piece if at all possible, so that a benchmark does not depend on luck. */
	slot->arena = kvmalloc(PAGE_ALIGN(request->arena_size), GFP_KERNEL | __GFP_RETRY_MAYFAIL);
	if (!slot->arena)
		return -ENOMEM;
	slot->src = make_list(slot->arena, segments, request->src_segments);
	slot->dst = slot->src;
	if (request->dst_segments)
		slot->dst = make_list(slot->arena, segments + request->src_segments,
				      request->dst_segments);
	slot->request = kt_alloc_request(transform);
	return slot->src && slot->dst && slot->request ? 0 : -ENOMEM;
}

void kt_slot_free(struct kt_slot *slot)
{
	kfree_sensitive(slot->request);
	if (slot->dst != slot->src)
		kvfree(slot->dst);
	kvfree(slot->src);
	kvfree(slot->arena);
}
