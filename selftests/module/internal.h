/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KEYWAY_TEST_INTERNAL_H
#define KEYWAY_TEST_INTERNAL_H

#include <linux/crypto.h>
#include <linux/interrupt.h>
#include <linux/llist.h>
#include <linux/scatterlist.h>

#include "kernel/base/compat.h"
#include "keyway_test.h"

struct kt_transform {
	enum kt_type type; /* 0 until it is open */
	void *tfm;
	struct crypto_tfm *base;
};

/* Memory for one request, used over and over. */
struct kt_slot {
	u8 *arena;
	struct scatterlist *src, *dst;
	void *request;
	u32 dst_length;

	/* The rest belongs to run.c. */
	struct kt_runner *runner;
	struct llist_node finished;
	struct tasklet_struct tasklet;
	const u8 *expected;   /* NULL when this request is not checked */
	atomic_t events_owed; /* the submission's return, and the completion */
	atomic_t notices;     /* callbacks with -EINPROGRESS */
	atomic_t completions;
	int returned;
	int completed_with;
};

/* transform.c */
int kt_open(struct kt_transform *transform, enum kt_type type, const char *name);
void kt_close(struct kt_transform *transform);
int kt_set_key(struct kt_transform *transform, const u8 *key, u32 length, bool is_public);
int kt_set_tag_size(struct kt_transform *transform, u32 size);
void *kt_alloc_request(const struct kt_transform *transform);
int kt_submit(const struct kt_transform *transform, const struct kt_request *request,
	      struct kt_slot *slot, crypto_completion_t callback);
u32 kt_dst_length(const struct kt_transform *transform, const struct kt_slot *slot);

/* slot.c */
int kt_check_request(const struct kt_transform *transform, const struct kt_request *request,
		     const struct kt_segment *segments);
int kt_slot_init(struct kt_slot *slot, const struct kt_transform *transform,
		 const struct kt_request *request, const struct kt_segment *segments);
void kt_slot_free(struct kt_slot *slot);

/* run.c */
int kt_run(const struct kt_transform *transform, struct kt_run *run, bool is_load);

#endif /* KEYWAY_TEST_INTERNAL_H */
