/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KEYWAY_DEV_SHARE_H
#define KEYWAY_DEV_SHARE_H

#include "kernel/dev/job.h"

/*
 * These move the jobs that may now run to @ready, for the caller to start. They return 0, or the
 * nanoseconds after which kw_share_admit() must be called, because only time holds a job back.
 */
u64 kw_share_add(struct kw_job *job, struct list_head *ready);
u64 kw_share_finish(struct kw_job *job, u64 now, struct list_head *ready);
u64 kw_share_admit(enum kw_lane lane, struct list_head *ready);

/* Takes a job back if it has not started. */
bool kw_share_withdraw(struct kw_job *job);

#endif /* KEYWAY_DEV_SHARE_H */
