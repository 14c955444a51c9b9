// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: confine "SYSTEM-CALL..." COMMAND...
 *
 * Runs COMMAND as a hardened systemd unit would: any other system call kills it. It also gets
 * MemoryDenyWriteExecute=yes, and RestrictAddressFamilies=AF_UNIX AF_INET AF_INET6.
 */
#include <err.h>
#include <errno.h>
#include <seccomp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

static void check(int result, const char *what)
{
	if (result < 0)
		errx(EXIT_FAILURE, "%s: %s", what, strerror(-result));
}

static void load(scmp_filter_ctx filter)
{
	check(seccomp_load(filter), "loading a filter");
	seccomp_release(filter);
}

static void restrict_arguments(void)
{
	const unsigned int both = PROT_WRITE | PROT_EXEC;
	scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);

	check(seccomp_rule_add(filter, SCMP_ACT_ERRNO(EPERM), SCMP_SYS(mmap), 1,
			       SCMP_A2(SCMP_CMP_MASKED_EQ, both, both)),
	      "mmap");
	check(seccomp_rule_add(filter, SCMP_ACT_ERRNO(EPERM), SCMP_SYS(mprotect), 1,
			       SCMP_A2(SCMP_CMP_MASKED_EQ, PROT_EXEC, PROT_EXEC)),
	      "mprotect");
	for (int family = 0; family < AF_MAX; family++) {
		if (family != AF_UNIX && family != AF_INET && family != AF_INET6)
			check(seccomp_rule_add(filter, SCMP_ACT_ERRNO(EAFNOSUPPORT),
					       SCMP_SYS(socket), 1,
					       SCMP_A0(SCMP_CMP_EQ, family, 0)),
			      "socket");
	}
	load(filter);
}

static void allow_only(char *names)
{
	scmp_filter_ctx filter = seccomp_init(SCMP_ACT_KILL_PROCESS);

	for (const char *name; (name = strsep(&names, "\n "));) {
		int number = seccomp_syscall_resolve_name(name);

		/* The list covers every architecture. */
		if (number >= 0)
			check(seccomp_rule_add(filter, SCMP_ACT_ALLOW, number, 0), name);
	}
	load(filter);
}

int main(int argc, char **argv)
{
	if (argc < 3)
		errx(EXIT_FAILURE, "usage: confine \"SYSTEM-CALL...\" COMMAND...");
	restrict_arguments();
	allow_only(argv[1]);
	execvp(argv[2], argv + 2);
	err(EXIT_FAILURE, "%s", argv[2]);
}
