// SPDX-License-Identifier: GPL-2.0
/*
 * Turns a request into a command that the card can reach by DMA, and takes the
 * buffers back afterwards.
 *
 * A card that dies can leave an in-place buffer half overwritten. So it is asked
 * to save the input to scratch memory first, which costs the CPU nothing unless
 * the copy is needed.
 */
#include <crypto/scatterwalk.h>
#include <linux/dma-mapping.h>
#include <linux/highmem.h>

#include "command.h"
#include "kernel/base/words.h"

/* Well within what swiotlb can map in one go. */
#define KW_MAX_RUN SZ_128K

/* Scratch memory of a bulk command. The backup, if any, follows the segments. */
struct kw_bulk_scratch {
	u8 key[KW_SEALED_AES_SPACE];
	__le32 backup_mark;
	struct kw_segment segments[] __aligned(64); /* the card's copy of the mappings */
};

/* Walks part of a scatterlist in physically contiguous runs. */
struct kw_walk {
	struct scatterlist *sg;
	u32 offset;
	u32 left;
};

static __always_inline struct kw_walk kw_walk_start(const struct kw_data *data)
{
	return (struct kw_walk){ data->sg, data->offset, data->length };
}

/* Returns the length of the run at the walk's position: 0 at the end, or if the list is short. */
static __always_inline u32 kw_walk_run(struct kw_walk *walk)
{
	if (!walk->left)
		return 0;
	while (walk->sg && walk->offset >= walk->sg->length) {
		walk->offset -= walk->sg->length;
		walk->sg = sg_next(walk->sg);
	}
	if (!walk->sg)
		return 0;
	return min3(walk->sg->length - walk->offset, walk->left, (u32)KW_MAX_RUN);
}

static __always_inline void kw_walk_advance(struct kw_walk *walk, u32 length)
{
	walk->offset += length;
	walk->left -= length;
}

static __always_inline bool kw_count_segments(const struct kw_data *data, u16 *count)
{
	struct kw_walk walk = kw_walk_start(data);
	unsigned int runs = 0;
	u32 run;

	while (runs < KW_MAX_SEGMENTS && (run = kw_walk_run(&walk))) {
		kw_walk_advance(&walk, run);
		runs++;
	}
	*count = runs;
	return !walk.left;
}

/* The part of src that dst would overwrite if the two were the same memory. */
static __always_inline struct kw_data kw_exposed_input(const struct kw_request *req)
{
	u32 skipped = req->dst.offset - req->src.offset;

	return (struct kw_data){
		.sg = req->src.sg,
		.offset = req->dst.offset,
		.length = min(req->src.length - skipped, req->dst.length),
	};
}

/* dm-crypt and kTLS work in place through two different lists, so compare the memory. */
static bool kw_is_in_place(const struct kw_request *req)
{
	struct kw_data exposed = kw_exposed_input(req);
	struct kw_walk src = kw_walk_start(&exposed), dst = kw_walk_start(&req->dst);

	while (src.left) {
		u32 src_run = kw_walk_run(&src), dst_run = kw_walk_run(&dst);
		u32 run = min(src_run, dst_run);
		phys_addr_t from = sg_phys(src.sg) + src.offset, to = sg_phys(dst.sg) + dst.offset;

		if (from < to + run && to < from + run)
			return true;
		kw_walk_advance(&src, run);
		kw_walk_advance(&dst, run);
	}
	return false;
}

static u32 kw_backup_offset(const struct kw_request *req)
{
	return ALIGN(sizeof(struct kw_bulk_scratch) +
			     (req->src_segments + req->dst_segments) * sizeof(struct kw_segment),
		     SMP_CACHE_BYTES);
}

/* Works out the scratch memory that @req needs. Returns false if no queue could take it. */
bool kw_command_measure(struct kw_request *req)
{
	if (req->key->class == KW_CLASS_PUBKEY) {
		req->scratch_size = max(req->key->length + req->src.length + req->dst.length, 1U);
		return req->scratch_size <= KW_SCRATCH_CHUNK;
	}

	if (!kw_count_segments(&req->src, &req->src_segments) ||
	    !kw_count_segments(&req->dst, &req->dst_segments))
		return false;
	req->in_place = kw_is_in_place(req);
	req->scratch_size = kw_backup_offset(req) + (req->in_place ? req->src.length : 0);
	return req->scratch_size <= KW_SCRATCH_CHUNK;
}

/* Returns false if the pools are too full. */
bool kw_command_get_memory(struct kw_command_pools *pools, const struct kw_request *req,
			   struct kw_command_memory *memory)
{
	size_t count = req->src_segments + req->dst_segments;

	if (!kw_scratch_get(&pools->shared, &memory->scratch, req->scratch_size))
		return false;
	memory->mappings = memory->few;
	if (req->key->class != KW_CLASS_BULK || count <= ARRAY_SIZE(memory->few))
		return true;

	if (!kw_scratch_get(&pools->private, &memory->many, count * sizeof(*memory->mappings))) {
		kw_scratch_put(&memory->scratch);
		return false;
	}
	memory->mappings = (void *)memory->many.memory;
	return true;
}

void kw_command_put_memory(struct kw_command_memory *memory)
{
	kw_scratch_put(&memory->scratch);
	if (memory->mappings != memory->few)
		kw_scratch_put(&memory->many);
}

/*
 * Destinations are synchronised by hand. Neighbouring ones, such as successive
 * TLS records, share cache lines, which the DMA API's own synchronisation
 * forbids even on coherent machines. kw_map() refuses them on the others,
 * except the driver's own, which have their cache lines to themselves.
 */
static __always_inline unsigned long kw_dma_attrs(enum dma_data_direction dir)
{
	return DMA_ATTR_NO_WARN | (dir == DMA_FROM_DEVICE ? DMA_ATTR_SKIP_CPU_SYNC : 0);
}

static __always_inline void kw_unmap(struct device *dev, const struct kw_segment *segment,
				     unsigned int count, enum dma_data_direction dir)
{
	for (; count; count--, segment++) {
		dma_addr_t addr = le64_to_cpu(segment->addr);
		u32 length = le32_to_cpu(segment->length);

		if (dir == DMA_FROM_DEVICE)
			dma_sync_single_for_cpu(dev, addr, length, dir);
		dma_unmap_page_attrs(dev, addr, length, dir, kw_dma_attrs(dir));
	}
}

static __always_inline int kw_map(struct device *dev, const struct kw_request *req,
				  struct kw_segment *segments, enum dma_data_direction dir)
{
	struct kw_walk walk = kw_walk_start(dir == DMA_TO_DEVICE ? &req->src : &req->dst);
	unsigned int count = 0;
	u32 run;

	while ((run = kw_walk_run(&walk))) {
		size_t offset = walk.sg->offset + walk.offset;
		dma_addr_t addr = dma_map_page_attrs(dev, sg_page(walk.sg), offset, run, dir,
						     kw_dma_attrs(dir));

		if (dma_mapping_error(dev, addr))
			goto unmap;
		if (dir == DMA_FROM_DEVICE) {
			if (!IS_ALIGNED(offset | run, dma_get_cache_alignment()) &&
			    dma_need_sync(dev, addr) && !(req->options & KW_REQ_INTERNAL)) {
				dma_unmap_page_attrs(dev, addr, run, dir, kw_dma_attrs(dir));
				goto unmap;
			}
			dma_sync_single_for_device(dev, addr, run, dir);
		}
		segments[count++] = (struct kw_segment){
			.addr = cpu_to_le64(addr),
			.length = cpu_to_le32(run),
		};
		kw_walk_advance(&walk, run);
	}
	return 0;

unmap:
	kw_unmap(dev, segments, count, dir);
	return -ENOMEM;
}

static __always_inline struct kw_buffer kw_flat_buffer(dma_addr_t addr, u32 length)
{
	return (struct kw_buffer){ .addr = cpu_to_le64(addr), .length = cpu_to_le32(length) };
}

/* Describes @count mappings from the @first. Only a list needs a copy that the card can read. */
static __always_inline struct kw_buffer kw_mapped_buffer(const struct kw_command_memory *memory,
							 u16 first, u16 count, u32 length)
{
	size_t offset = offsetof(struct kw_bulk_scratch, segments[first]);
	const struct kw_segment *mappings = memory->mappings + first;
	struct kw_buffer buffer;

	if (count == 1)
		return kw_flat_buffer(le64_to_cpu(mappings->addr), length);

	memcpy(memory->scratch.memory + offset, mappings, count * sizeof(*mappings));
	buffer = kw_flat_buffer(memory->scratch.dma + offset, length);
	buffer.segments = cpu_to_le16(count);
	return buffer;
}

static int kw_build_bulk(struct device *dev, struct kw_request *req,
			 const struct kw_command_memory *memory, struct kw_command *command)
{
	const struct kw_scratch *scratch = &memory->scratch;
	struct kw_bulk_scratch *bulk = (void *)scratch->memory;

	if (kw_map(dev, req, memory->mappings, DMA_TO_DEVICE))
		return -ENOMEM;
	if (kw_map(dev, req, memory->mappings + req->src_segments, DMA_FROM_DEVICE)) {
		kw_unmap(dev, memory->mappings, req->src_segments, DMA_TO_DEVICE);
		return -ENOMEM;
	}

	if (req->key->length > KW_AES_KEY_SPACE)
		kw_copy_words(bulk->key, req->key->data, req->key->length);
	else if (req->key->length)
		memcpy(bulk->key, req->key->data, KW_AES_KEY_SPACE);
	command->src = kw_mapped_buffer(memory, 0, req->src_segments, req->src.length);
	command->dst = kw_mapped_buffer(memory, req->src_segments, req->dst_segments,
					req->dst.length);
	if (req->in_place) {
		bulk->backup_mark = 0;
		command->backup_addr = cpu_to_le64(scratch->dma + kw_backup_offset(req));
		command->backup_mark_addr =
			cpu_to_le64(scratch->dma + offsetof(struct kw_bulk_scratch, backup_mark));
	}
	return 0;
}

/* Scratch memory of a public-key command is the key, the input, then the result. */
static void kw_build_pubkey(struct kw_request *req, const struct kw_scratch *scratch,
			    struct kw_command *command)
{
	u32 input = req->key->length, result = input + req->src.length;

	kw_copy_words(scratch->memory, req->key->data, req->key->length);
	kw_copy_words(scratch->memory + input, req->src.bytes, req->src.length);
	command->src = kw_flat_buffer(scratch->dma + input, req->src.length);
	command->dst = kw_flat_buffer(scratch->dma + result, req->dst.length);
}

/* Fills in all of @command but its id and its reserved words, which stay zero in the ring. */
int kw_command_build(struct device *dev, struct kw_request *req,
		     const struct kw_command_memory *memory, struct kw_command *command)
{
	const struct kw_scratch *scratch = &memory->scratch;

	command->opcode = req->opcode;
	command->flags = req->flags;
	command->key_length = cpu_to_le16(req->key->length);
	command->key_tag = cpu_to_le64(req->key->tag);
	command->key_addr = cpu_to_le64(req->key->length ? scratch->dma : 0);
	command->params = req->params;
	command->backup_addr = 0;
	command->backup_mark_addr = 0;

	if (req->key->class == KW_CLASS_BULK)
		return kw_build_bulk(dev, req, memory, command);
	kw_build_pubkey(req, scratch, command);
	return 0;
}

static void kw_gather(u8 *to, const struct kw_data *data)
{
	struct kw_walk walk = kw_walk_start(data);
	u32 run;

	while ((run = kw_walk_run(&walk))) {
		phys_addr_t from = sg_phys(walk.sg) + walk.offset;
		u8 *page = kmap_local_page(pfn_to_page(PHYS_PFN(from)));

		run = min_t(u32, run, PAGE_SIZE - offset_in_page(from));
		kw_copy_words(to, page + offset_in_page(from), run);
		kunmap_local(page);
		kw_walk_advance(&walk, run);
		to += run;
	}
}

/* Takes the backup off a card whose own might be only half in a saved machine. */
void kw_command_back_up(const struct kw_request *req, const struct kw_command_memory *memory,
			struct kw_command *command)
{
	struct kw_bulk_scratch *bulk = (void *)memory->scratch.memory;

	if (req->key->class != KW_CLASS_BULK || !req->in_place)
		return;
	kw_gather(memory->scratch.memory + kw_backup_offset(req), &req->src);
	bulk->backup_mark = cpu_to_le32(1);
	command->backup_addr = 0;
	command->backup_mark_addr = 0;
}

static void kw_unmap_bulk(struct device *dev, const struct kw_request *req,
			  const struct kw_segment *mappings)
{
	kw_unmap(dev, mappings, req->src_segments, DMA_TO_DEVICE);
	kw_unmap(dev, mappings + req->src_segments, req->dst_segments, DMA_FROM_DEVICE);
}

static void kw_wipe_bulk(const struct kw_request *req, const struct kw_scratch *scratch)
{
	struct kw_bulk_scratch *bulk = (void *)scratch->memory;

	/* Any longer key is sealed. */
	memzero_explicit(bulk->key, KW_AES_KEY_SPACE);
	if (req->in_place && !req->input_is_public)
		kw_wipe_words(scratch->memory + kw_backup_offset(req), req->src.length);
}

/* Hands the card's answer to @req. */
void kw_command_finish(struct device *dev, struct kw_request *req,
		       const struct kw_command_memory *memory,
		       const struct kw_completion *completion)
{
	const struct kw_scratch *scratch = &memory->scratch;

	if (req->key->class == KW_CLASS_BULK) {
		memcpy(req->params.cipher.iv, completion->next_iv, sizeof(completion->next_iv));
		kw_unmap_bulk(dev, req, memory->mappings);
		kw_wipe_bulk(req, scratch);
		return;
	}
	if (req->status == KW_STATUS_OK)
		kw_copy_words(req->dst.bytes, scratch->memory + req->key->length + req->src.length,
			      req->result_length);
	kw_wipe_words(scratch->memory, req->scratch_size);
}

static bool kw_restore_input(const struct kw_request *req, const struct kw_scratch *scratch)
{
	const struct kw_bulk_scratch *bulk = (void *)scratch->memory;
	struct kw_data exposed;

	if (!req->in_place || !READ_ONCE(bulk->backup_mark))
		return false;

	/* The card wrote the mark after the backup. */
	dma_rmb();
	/* Write through dst: parts of src that it does not share may be read-only. */
	exposed = kw_exposed_input(req);
	scatterwalk_map_and_copy(scratch->memory + kw_backup_offset(req) + exposed.offset -
					 req->src.offset,
				 req->dst.sg, exposed.offset, exposed.length, 1);
	return true;
}

/*
 * Leaves @req ready to run again. The card must be done with the command, or
 * unable to do DMA. Returns whether the input had to be restored.
 */
bool kw_command_undo(struct device *dev, struct kw_request *req,
		     const struct kw_command_memory *memory)
{
	const struct kw_scratch *scratch = &memory->scratch;
	bool restored;

	if (req->key->class != KW_CLASS_BULK) {
		kw_wipe_words(scratch->memory, req->scratch_size);
		return false;
	}
	kw_unmap_bulk(dev, req, memory->mappings);
	restored = kw_restore_input(req, scratch);
	kw_wipe_bulk(req, scratch);
	return restored;
}
