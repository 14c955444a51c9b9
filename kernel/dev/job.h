/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KEYWAY_DEV_JOB_H
#define KEYWAY_DEV_JOB_H

#include <linux/completion.h>

#include "context.h"
#include "kernel/base/request.h"

/* A program's request, with copies of all that it needs. */
struct kw_job {
	struct kw_request req;
	struct kw_context *context;
	struct kw_party *caller;
	enum kw_lane lane;
	struct kw_user_key *key;
	u64 user_data;
	void __user *user_output;
	u8 *input;
	u8 *output; /* of a public-key job, the same memory as the input */

	/* For the scheduler. */
	struct completion *turn;  /* if set, this is completed and nothing is run */
	struct kw_inbox *inbox;	  /* NULL once it is abandoned */
	struct list_head sibling; /* among its inbox's unfinished or finished jobs */
	struct list_head node;	  /* among those that wait to start, or to start again */
	bool waiting;		  /* for its turn; under kw_party_lock */
	unsigned int evictions;
	u64 submitted_ns;
	u64 started_ns;
	u64 latency_ns;
	int err;

	/* A public-key job's bytes, or a bulk job's two lists. */
	u8 tail[] __aligned(8);
};

struct kw_job *kw_job_read(struct kw_context *context, const struct kw_dev_request *request);
int kw_job_write(const struct kw_job *job, struct kw_dev_result __user *to);
void kw_job_free(struct kw_job *job);

#endif /* KEYWAY_DEV_JOB_H */
