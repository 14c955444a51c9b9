/* SPDX-License-Identifier: BSD-2-Clause */
/* Waiting for the card: by pausing the caller's ASYNC_JOB if there is one, or else by blocking. */
#ifndef KEYWAY_PROVIDER_JOB_H
#define KEYWAY_PROVIDER_JOB_H

#include "instance.h"

/* As keyway_run(). A paused job may never be resumed, so hold no lock around this. */
ssize_t job_run(struct keyway *keyway, struct keyway_request *request);

/* The requests for which this process is waiting. */
int job_requests_in_flight(void);

/* The jobs whose wait context was freed while they were paused. */
unsigned int job_count_abandoned(void);

#endif /* KEYWAY_PROVIDER_JOB_H */
