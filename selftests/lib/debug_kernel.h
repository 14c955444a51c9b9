/* SPDX-License-Identifier: GPL-2.0 */
/* The debug kernel's checkers change what things cost, so some judgements do not hold there. */
#ifndef KEYWAY_SELFTESTS_DEBUG_KERNEL_H
#define KEYWAY_SELFTESTS_DEBUG_KERNEL_H

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

static inline bool on_debug_kernel(void)
{
	return !strcmp(getenv("KEYWAY_KERNEL") ?: "", "debug");
}

#endif /* KEYWAY_SELFTESTS_DEBUG_KERNEL_H */
