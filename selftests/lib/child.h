/* SPDX-License-Identifier: GPL-2.0 */
/* For tests under the kselftest harness that need another process. */
#ifndef KEYWAY_SELFTESTS_CHILD_H
#define KEYWAY_SELFTESTS_CHILD_H

#include <grp.h>
#include <kselftest_harness.h>
#include <sys/resource.h>

#define NOBODY 65534

static inline pid_t end_child(const struct __test_metadata *test)
{
	_exit(test->exit_code);
}

/* Runs the block that follows in a child, whose status then says whether its checks held. */
#define IN_CHILD(pid) for ((pid) = fork(); !(pid); (pid) = end_child(_metadata))

/* Its exit status, or minus the signal that ended it. */
static inline int child_status(pid_t pid)
{
	int status;

	if (pid < 0 || waitpid(pid, &status, 0) != pid)
		abort();
	return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
}

/* As a server's worker does, and with no right to lock memory. root may be NULL. */
static inline bool lose_privileges(const char *root)
{
	return (!root || (!chroot(root) && !chdir("/"))) &&
	       !setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){}) && !setgroups(0, NULL) &&
	       !setgid(NOBODY) && !setuid(NOBODY);
}

#endif /* KEYWAY_SELFTESTS_CHILD_H */
