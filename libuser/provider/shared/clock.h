/* SPDX-License-Identifier: BSD-2-Clause */
#ifndef KEYWAY_PROVIDER_CLOCK_H
#define KEYWAY_PROVIDER_CLOCK_H

#include <stdint.h>
#include <time.h>

#define NS_PER_US INT64_C(1000)
#define NS_PER_MS INT64_C(1000000)
#define NS_PER_S  INT64_C(1000000000)

/* In nanoseconds. */
static inline int64_t clock_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NS_PER_S + now.tv_nsec;
}

#endif /* KEYWAY_PROVIDER_CLOCK_H */
