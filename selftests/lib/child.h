/* SPDX-License-Identifier: GPL-2.0 */
/* For tests under the kselftest harness that need another process. */
#ifndef KEYWAY_SELFTESTS_CHILD_H
#define KEYWAY_SELFTESTS_CHILD_H

#include <kselftest_harness.h>

#include "process.h"

static inline pid_t end_child(const struct __test_metadata *test)
{
	_exit(test->exit_code);
}

/* Runs the block that follows in a child, whose status then says whether its checks held. */
#define IN_CHILD(pid) for ((pid) = fork(); !(pid); (pid) = end_child(_metadata))

#endif /* KEYWAY_SELFTESTS_CHILD_H */
