/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KEYWAY_DEV_SCHEDULE_H
#define KEYWAY_DEV_SCHEDULE_H

#include <linux/wait.h>

#include "job.h"

/* Where jobs wait to be collected: a "queue" of the ABI. Its context's lock guards it. */
struct kw_inbox {
	struct kw_context *context;
	struct list_head unfinished;
	struct list_head finished;
	u32 finished_count;
	wait_queue_head_t changed;
};

void kw_inbox_init(struct kw_inbox *inbox, struct kw_context *context);
void kw_inbox_submit(struct kw_inbox *inbox, struct kw_job *job, bool in_a_hurry);
bool kw_inbox_has(struct kw_inbox *inbox, u32 least);
struct kw_job *kw_inbox_take(struct kw_inbox *inbox);
void kw_inbox_put_back(struct kw_inbox *inbox, struct kw_job *job);
void kw_inbox_abandon(struct kw_inbox *inbox);
void kw_schedule_module_exit(void);

#endif /* KEYWAY_DEV_SCHEDULE_H */
