/* SPDX-License-Identifier: GPL-2.0 */
/* Waiting for a child, and confining one. It needs no harness. */
#ifndef KEYWAY_SELFTESTS_PROCESS_H
#define KEYWAY_SELFTESTS_PROCESS_H

#include <grp.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define NOBODY 65534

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

#endif /* KEYWAY_SELFTESTS_PROCESS_H */
