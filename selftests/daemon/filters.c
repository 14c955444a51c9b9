// SPDX-License-Identifier: GPL-2.0
/* The seccomp filters, tried on this process. */
#include <fcntl.h>
#include <kselftest_harness.h>
#include <sys/ptrace.h>
#include <sys/socket.h>

#include "qemu-device/vfio-user/base/confine.h"

#define EXPECT_REFUSED(call)              \
	do {                              \
		EXPECT_EQ(-1, (call));    \
		EXPECT_EQ(ENOSYS, errno); \
	} while (0)

TEST(the_link_has_no_network_and_no_hold_on_other_processes)
{
	int pair[2];

	confine_privileges();
	confine_link_calls();
	EXPECT_REFUSED(socket(AF_INET, SOCK_STREAM, 0));
	EXPECT_REFUSED(socket(AF_UNIX, SOCK_STREAM, 0));
	EXPECT_REFUSED(socketpair(AF_TIPC, SOCK_STREAM, 0, pair));
	EXPECT_REFUSED(ptrace(PTRACE_TRACEME, 0, NULL, NULL));
	EXPECT_EQ(0, socketpair(AF_UNIX, SOCK_SEQPACKET, 0, pair));
}

TEST(the_engines_can_also_open_no_file_and_start_no_program)
{
	confine_privileges();
	confine_engine_calls();
	EXPECT_REFUSED(socket(AF_INET, SOCK_STREAM, 0));
	EXPECT_REFUSED(open("/dev/null", O_RDONLY));
	EXPECT_REFUSED(open("/dev/null", O_WRONLY | O_CREAT, 0600));
	EXPECT_REFUSED(fork());
	EXPECT_REFUSED(execl("/bin/false", "false", NULL));
}

TEST_HARNESS_MAIN
