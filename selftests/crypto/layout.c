// SPDX-License-Identifier: GPL-2.0
#include "layout.h"

#include <string.h>
#include <sys/param.h>

#define PAGE  4096
#define GUARD 32

struct planner {
	struct layout layout;
	size_t end;
};

struct layout random_layout(uint64_t *seed)
{
	static const unsigned int most_segments[] = { 0, 1, 3, 8, 40 };
	struct layout layout = { .seed = random_next(seed) };

	layout.placement = random_between(seed, 0, PLACEMENTS - 1);
	layout.segments = random_between(seed, 0, most_segments[random_between(seed, 0, 4)]);
	if (!random_between(seed, 0, 3))
		layout.slack = random_between(seed, 1, 100);
	return layout;
}

static struct segment_list new_list(unsigned int room)
{
	struct bytes memory = bytes_filled(room * sizeof(struct kt_segment), 0);

	return (struct segment_list){ .segments = (struct kt_segment *)memory.data };
}

static void append(struct segment_list *list, size_t offset, size_t length)
{
	if (length)
		list->segments[list->count++] = (struct kt_segment){ offset, length };
}

static size_t reserve(struct planner *planner, size_t length)
{
	size_t offset;

	if (planner->layout.segments)
		offset = planner->end + random_between(&planner->layout.seed, 1, 2UL * GUARD);
	else
		offset = roundup(planner->end, PAGE);
	planner->end = offset + length + (planner->layout.segments ? 0 : GUARD);
	return offset;
}

/* Segments run from high addresses to low, so that taking them for contiguous shows. */
static struct segment_list cut(struct planner *planner, size_t length)
{
	unsigned int count = MIN(MAX(planner->layout.segments, 1), length);
	struct segment_list list = new_list(count);

	for (list.count = count; count--;) {
		size_t most = MIN(length - count, 2 * length / (count + 1));
		size_t piece = count ? random_between(&planner->layout.seed, 1, most) : length;

		list.segments[count] = (struct kt_segment){ reserve(planner, piece), piece };
		length -= piece;
	}
	return list;
}

enum derivation {
	SAME,
	SPLIT_FIRST,
	MOVE_EVEN
};

/* A list for the first length bytes of another. */
static struct segment_list derive(struct planner *planner, struct segment_list from, size_t length,
				  enum derivation how)
{
	struct segment_list list = new_list(from.count + 1);

	for (unsigned int i = 0; length; i++) {
		size_t piece = MIN(from.segments[i].length, length), head = 0;
		size_t offset = from.segments[i].offset;

		if (how == MOVE_EVEN && i % 2 == 0)
			offset = reserve(planner, piece);
		if (how == SPLIT_FIRST && i == 0 && planner->layout.segments)
			head = random_between(&planner->layout.seed, 0, piece);
		append(&list, offset, head);
		append(&list, offset + head, piece - head);
		length -= piece;
	}
	return list;
}

struct arena_plan plan_arena(struct layout layout, size_t src_length, size_t dst_length)
{
	struct planner planner = { .layout = layout };
	struct arena_plan plan;

	/* A scatterlist cannot be empty. */
	src_length = MAX(src_length + layout.slack, 1);
	dst_length = MAX(dst_length + layout.slack, 1);

	if (layout.placement == APART) {
		plan.src = cut(&planner, src_length);
		plan.dst = cut(&planner, dst_length);
	} else {
		plan.src = cut(&planner, MAX(src_length, dst_length));
		plan.dst = plan.src;
	}
	if (layout.placement == IN_PLACE_TWO_LISTS || layout.placement == PARTLY_IN_PLACE) {
		plan.dst = derive(&planner, plan.src, dst_length,
				  layout.placement == PARTLY_IN_PLACE ? MOVE_EVEN : SPLIT_FIRST);
		plan.src = derive(&planner, plan.src, src_length, SAME);
	}
	plan.size = roundup(planner.end + GUARD, KT_IV_SIZE) + KT_IV_SIZE;
	return plan;
}

void scatter(uint8_t *arena, struct segment_list list, struct bytes data)
{
	for (size_t done = 0, piece; done < data.length; done += piece, list.segments++) {
		piece = MIN(list.segments->length, data.length - done);
		memcpy(arena + list.segments->offset, data.data + done, piece);
	}
}

struct bytes gather(const uint8_t *arena, struct segment_list list, size_t length)
{
	struct bytes data = bytes_filled(length, 0);

	for (size_t done = 0, piece; done < length; done += piece, list.segments++) {
		piece = MIN(list.segments->length, length - done);
		memcpy(data.data + done, arena + list.segments->offset, piece);
	}
	return data;
}
