// SPDX-License-Identifier: GPL-2.0
/*
 * Names for contexts, queues and keys, and tags for keys. A program that has lost its descriptor
 * finds that out because its names mean nothing in a new one. So they start from
 * the clock, and do not repeat even when the module is loaded again.
 */
#include <linux/atomic.h>
#include <linux/ktime.h>

#include "serial.h"

static atomic64_t kw_last_serial;

u64 kw_next_serial(void)
{
	if (!atomic64_read(&kw_last_serial))
		atomic64_cmpxchg(&kw_last_serial, 0, ktime_get_boottime_ns());
	return atomic64_inc_return(&kw_last_serial);
}
