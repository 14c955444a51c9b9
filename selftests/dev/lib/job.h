/* SPDX-License-Identifier: GPL-2.0 */
/* A request with its room for output and its result, and the check of both against libcrypto. */
#ifndef KEYWAY_SELFTESTS_DEV_JOB_H
#define KEYWAY_SELFTESTS_DEV_JOB_H

#include "dev.h"

#define FILLER	    0xa5 /* in dst, and in the guard bytes after it */
#define GUARD_BYTES 32
#define NO_RESULT   1 /* in result.error */

struct job {
	struct request request;
	struct kw_dev_request wire; /* a test may change it */
	struct kw_dev_result result;
	struct bytes dst;
};

/* The key travels with the request, unless job_by_handle() made the job. */
struct job job_of(struct request request);
struct job job_by_handle(struct request request, uint64_t handle);

/* Quick to do and to check. */
struct request small_request(enum kw_class cls);
struct job *small_jobs(enum kw_class cls, unsigned int count);

/* Whether a sample is one that /dev/keyway takes and that libcrypto can check by itself. */
bool is_plain_operation(const struct request *request);

/* The refusal, or 0 with the result in the job. */
int job_run(struct dev dev, struct job *job);

/* The result's error. A refusal ends the test. */
int job_error(struct dev dev, struct job *job);

/* In one call, whose result this returns. */
int jobs_submit(struct dev dev, struct job *jobs, unsigned int count);

/* As dev_collect(). Each result goes to its job, which must have none yet. */
int jobs_collect(struct dev dev, unsigned int room, unsigned int least, int timeout_ms);

struct bytes job_output(const struct job *job);
bool job_is_untouched(const struct job *job);

/* With libcrypto's answer and nothing after it. These explain a failure. */
bool job_succeeded(const struct job *job);
bool jobs_succeeded(const struct job *jobs, unsigned int count);
bool request_succeeds(struct dev dev, struct request request);

/* A request that is run, and one that is submitted and collected, get the right answers. */
bool dev_works(struct dev dev);

#endif /* KEYWAY_SELFTESTS_DEV_JOB_H */
