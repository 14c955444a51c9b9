// SPDX-License-Identifier: GPL-2.0
/* Linked into the kernel's TLS selftest, whose 30 seconds for each case cannot be set otherwise. */
#include <stdlib.h>
#include <unistd.h>

typeof(alarm) __real_alarm, __wrap_alarm;

unsigned int __wrap_alarm(unsigned int seconds)
{
	return __real_alarm(seconds * strtoul(getenv("KEYWAY_SLOWDOWN") ?: "1", NULL, 10));
}
