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

/*
 * The most bytes other than zero that finished calls have left on one stack, beyond the first
 * @skipped. Only for this process, once it is idle.
 */
size_t threads_stack_residue(size_t skipped);

#endif /* KEYWAY_DEVICE_THREADS_H */
