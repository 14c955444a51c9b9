/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KEYWAY_DEV_JOB_H
#define KEYWAY_DEV_JOB_H

#include "context.h"
#include "kernel/base/request.h"
#include "kernel/route/share.h"

/* A program's request, with copies of all that it needs. */
struct kw_job {
	struct kw_request req;
	struct kw_context *context;
	struct kw_claim claim; /* its node also lists it among those that start again */
	struct kw_user_key *key;
	u64 user_data;
	void __user *user_output;
	u8 *input;
	u8 *output; /* of a public-key job, the same memory as the input */

	/* For the scheduler. */
	struct kw_inbox *inbox;	  /* NULL once it is abandoned */
	struct list_head sibling; /* among its inbox's unfinished or finished jobs */
	unsigned int evictions;
	u64 latency_ns;
	int err;

	/* A public-key job's bytes, or a bulk job's two lists. */
	u8 tail[] __aligned(8);
};

struct kw_job *kw_job_read(struct kw_context *context, const struct kw_dev_request *request);
int kw_job_write(const struct kw_job *job, struct kw_dev_result __user *to);
void kw_job_free(struct kw_job *job);

#endif /* KEYWAY_DEV_JOB_H */
