/* SPDX-License-Identifier: GPL-2.0 */
/* Where a request's buffers lie in its arena. */
#ifndef KEYWAY_SELFTESTS_LAYOUT_H
#define KEYWAY_SELFTESTS_LAYOUT_H

#include "bytes.h"
#include "selftests/module/keyway_test.h"

enum placement {
	APART,
	IN_PLACE,
	IN_PLACE_TWO_LISTS, /* cut differently over the same memory, as in dm-crypt and kTLS */
	PARTLY_IN_PLACE,    /* every other segment is shared */
	PLACEMENTS,
};

/* All zero means two separate buffers, each contiguous and page-aligned. */
struct layout {
	enum placement placement;
	unsigned int segments; /* to cut each buffer into, at odd addresses with gaps between */
	size_t slack;	       /* bytes by which the lists are longer than the request */
	uint64_t seed;
};

struct segment_list {
	struct kt_segment *segments;
	unsigned int count;
};

struct arena_plan {
	struct segment_list src, dst; /* with IN_PLACE, the same */
	size_t size;
};

struct layout random_layout(uint64_t *seed);
struct arena_plan plan_arena(struct layout layout, size_t src_length, size_t dst_length);

void scatter(uint8_t *arena, struct segment_list list, struct bytes data);
struct bytes gather(const uint8_t *arena, struct segment_list list, size_t length);

#endif /* KEYWAY_SELFTESTS_LAYOUT_H */
