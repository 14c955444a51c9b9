/* SPDX-License-Identifier: GPL-2.0 */
/* Watching the threads of a process, other than the calling thread. */
#ifndef KEYWAY_DEVICE_THREADS_H
#define KEYWAY_DEVICE_THREADS_H

#include <sys/types.h>

#include "support.h"

/* The nanoseconds that they have spent on a CPU. */
uint64_t threads_run_time(pid_t pid);

/* Returns once every thread sleeps: what has not happened by then needs a new cause. */
void threads_wait_until_idle(pid_t pid);

#endif /* KEYWAY_DEVICE_THREADS_H */
