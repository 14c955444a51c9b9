// SPDX-License-Identifier: GPL-2.0
/*
 * Preallocated DMA memory for what a command needs beside its buffers: the key,
 * segment lists and bounce space. gen_pool would serve, but it pays for atomic
 * operations that are wasted under the queue's lock.
 */
#include <linux/bitmap.h>
#include <linux/dma-mapping.h>
#include <linux/vmalloc.h>

#include "scratch.h"

/* Where memory is fragmented, fewer chunks will do. They last until the card is unbound. */
int kw_scratch_pool_init(struct kw_scratch_pool *pool, struct device *dev, unsigned int chunks)
{
	for (pool->count = 0; pool->count < chunks; pool->count++) {
		struct kw_scratch_chunk *chunk = &pool->chunks[pool->count];

		chunk->memory = dmam_alloc_coherent(dev, KW_SCRATCH_CHUNK, &chunk->dma,
						    GFP_KERNEL | __GFP_NOWARN |
							    __GFP_RETRY_MAYFAIL);
		if (!chunk->memory)
			break;
	}
	return pool->count ? 0 : -ENOMEM;
}

static void kw_free_private(void *memory)
{
	vfree(memory);
}

/* One chunk that no card can reach. */
int kw_scratch_pool_init_private(struct kw_scratch_pool *pool, struct device *dev)
{
	pool->chunks->memory = vmalloc(KW_SCRATCH_CHUNK);
	if (!pool->chunks->memory)
		return -ENOMEM;
	pool->count = 1;
	return devm_add_action_or_reset(dev, kw_free_private, pool->chunks->memory);
}

static bool kw_chunk_claim(struct kw_scratch_chunk *chunk, unsigned int units, unsigned long *first)
{
	/* Most commands need one unit, which is much cheaper to find. */
	if (units == 1) {
		*first = find_first_zero_bit(chunk->used, KW_SCRATCH_CHUNK_UNITS);
		if (*first >= KW_SCRATCH_CHUNK_UNITS)
			return false;
		__set_bit(*first, chunk->used);
		return true;
	}

	*first = bitmap_find_next_zero_area(chunk->used, KW_SCRATCH_CHUNK_UNITS, 0, units, 0);
	if (*first >= KW_SCRATCH_CHUNK_UNITS)
		return false;
	bitmap_set(chunk->used, *first, units);
	return true;
}

bool kw_scratch_get(struct kw_scratch_pool *pool, struct kw_scratch *scratch, size_t size)
{
	unsigned int units = DIV_ROUND_UP(size, KW_SCRATCH_UNIT);
	struct kw_scratch_chunk *chunk;
	unsigned long first;

	for (chunk = pool->chunks; chunk < pool->chunks + pool->count; chunk++) {
		if (!kw_chunk_claim(chunk, units, &first))
			continue;
		scratch->memory = chunk->memory + first * KW_SCRATCH_UNIT;
		scratch->dma = chunk->dma + first * KW_SCRATCH_UNIT;
		scratch->chunk = chunk;
		scratch->first = first;
		scratch->units = units;
		return true;
	}
	return false;
}

void kw_scratch_put(struct kw_scratch *scratch)
{
	if (scratch->units == 1)
		__clear_bit(scratch->first, scratch->chunk->used);
	else
		bitmap_clear(scratch->chunk->used, scratch->first, scratch->units);
}
