/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KEYWAY_COMMAND_H
#define KEYWAY_COMMAND_H

#include "kernel/base/request.h"
#include "scratch.h"

/* Where a queue's commands get their memory. The queue serialises all use. */
struct kw_command_pools {
	struct kw_scratch_pool shared;	/* with the card */
	struct kw_scratch_pool private; /* for long lists of mappings */
};

/* The memory of one command. What the card can write is never used to unmap. */
struct kw_command_memory {
	struct kw_scratch scratch;
	struct kw_segment *mappings; /* src's, then dst's: in few, or else in many */
	struct kw_segment few[4];
	struct kw_scratch many;
};

bool kw_command_measure(struct kw_request *req);
bool kw_command_get_memory(struct kw_command_pools *pools, const struct kw_request *req,
			   struct kw_command_memory *memory);
void kw_command_put_memory(struct kw_command_memory *memory);
int kw_command_build(struct device *dev, struct kw_request *req,
		     const struct kw_command_memory *memory, struct kw_command *command);
void kw_command_back_up(const struct kw_request *req, const struct kw_command_memory *memory,
			struct kw_command *command);
void kw_command_finish(struct device *dev, struct kw_request *req,
		       const struct kw_command_memory *memory,
		       const struct kw_completion *completion);
bool kw_command_undo(struct device *dev, struct kw_request *req,
		     const struct kw_command_memory *memory);

#endif /* KEYWAY_COMMAND_H */
