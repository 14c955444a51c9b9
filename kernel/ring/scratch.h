/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KEYWAY_SCRATCH_H
#define KEYWAY_SCRATCH_H

#include <linux/device.h>
#include <linux/sizes.h>

#define KW_SCRATCH_UNIT	       SZ_1K
#define KW_SCRATCH_CHUNK       SZ_256K /* also the largest allocation */
#define KW_SCRATCH_CHUNK_UNITS (KW_SCRATCH_CHUNK / KW_SCRATCH_UNIT)
#define KW_SCRATCH_MAX_CHUNKS  13 /* keeps a queue pair under 4 MiB */

struct kw_scratch_chunk {
	u8 *memory;
	dma_addr_t dma;
	DECLARE_BITMAP(used, KW_SCRATCH_CHUNK_UNITS);
};

/* The owner serialises all use. */
struct kw_scratch_pool {
	unsigned int count;
	struct kw_scratch_chunk chunks[KW_SCRATCH_MAX_CHUNKS];
};

struct kw_scratch {
	u8 *memory;
	dma_addr_t dma;
	struct kw_scratch_chunk *chunk;
	u16 first;
	u16 units;
};

int kw_scratch_pool_init(struct kw_scratch_pool *pool, struct device *dev, unsigned int chunks);
int kw_scratch_pool_init_private(struct kw_scratch_pool *pool, struct device *dev);
bool kw_scratch_get(struct kw_scratch_pool *pool, struct kw_scratch *scratch, size_t size);
void kw_scratch_put(struct kw_scratch *scratch);

#endif /* KEYWAY_SCRATCH_H */
