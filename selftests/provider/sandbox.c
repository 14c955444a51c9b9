// SPDX-License-Identifier: GPL-2.0
/* A sandbox like sshd's, which kills for any system call that it does not list. */
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <openssl/async.h>
#include <poll.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "harness.h"
#include "process.h"

#define ALLOW(name) \
	BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_##name, 0, 1), BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW)

static struct key key;

static __attribute__((constructor)) void start(void)
{
	if (have_device())
		use_card(QUICK_CARD);
	REQUIRE(signs_correctly(load(plain(), "rsa2048")));
}

static void enter_sandbox(void)
{
	/* clang-format off */
	struct sock_filter rules[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		ALLOW(read), ALLOW(write), ALLOW(writev), ALLOW(close), ALLOW(poll), ALLOW(ppoll),
		ALLOW(mmap), ALLOW(munmap), ALLOW(mremap), ALLOW(mprotect), ALLOW(madvise),
		ALLOW(brk), ALLOW(futex), ALLOW(getpid), ALLOW(getrandom), ALLOW(clock_gettime),
		ALLOW(gettimeofday), ALLOW(time), ALLOW(rt_sigprocmask), ALLOW(exit_group),
		BPF_STMT(BPF_RET, SECCOMP_RET_KILL_PROCESS),
	};
	/* clang-format on */
	struct sock_fprog filter = { ARRAY_SIZE(rules), rules };

	REQUIRE(!prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) &&
		!prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter));
}

static int does_a_handshakes_work(void *unused)
{
	struct key ec = generate(automatic(), "EC", "group:P-384");
	struct key first = generate(automatic(), "X25519", ""),
		   second = generate(automatic(), "X25519", "");

	return signs_correctly(key) &&
	       verify(ec, "SHA256", "", pattern(5), sign(ec, "SHA256", "", pattern(5))) &&
	       same(derive(first, "", second), derive(second, "", first));
}

static bool works_in_a_job(void)
{
	ASYNC_WAIT_CTX *wait = ASYNC_WAIT_CTX_new();
	ASYNC_JOB *job = NULL;
	int good = 0;

	while (ASYNC_start_job(&job, wait, &good, does_a_handshakes_work, NULL, 0) == ASYNC_PAUSE)
		;
	ASYNC_WAIT_CTX_free(wait);
	return good;
}

/* Returns the status of a child that prepares, enters the sandbox and works. */
static int status_after(void (*prepare)(void), bool uses_card)
{
	pid_t child = fork();
	uint64_t before;

	if (child)
		return child_status(child);
	prepare();
	before = parameter("completed");
	enter_sandbox();
	REQUIRE(does_a_handshakes_work(NULL) && works_in_a_job());
	/* Long enough for the provider to think of trying the device again. */
	for (time_t end = time(NULL) + 2; !uses_card && time(NULL) < end;)
		REQUIRE(signs_correctly(key) && poll(NULL, 0, 100) == 0);
	REQUIRE(uses_card == (parameter("completed") > before));
	EVP_PKEY_free(key.pkey);
	_exit(0);
}

static void load_provider(void)
{
	key = load(automatic(), "rsa2048");
}

static void do_nothing(void)
{
}

TEST(its_first_use_may_be_in_the_sandbox)
{
	EXPECT_EQ(0, status_after(load_provider, have_device()));
}

TEST(a_child_of_a_process_that_used_it_may_enter_the_sandbox)
{
	NEEDS_CARD();
	load_provider();
	ASSERT_TRUE(signs_correctly(key));
	EXPECT_EQ(0, status_after(do_nothing, true));
}

/* As a daemon does, it goes on in a child. */
static void load_sealed_key(void)
{
	pid_t child;

	key = load(automatic(), FIXTURES "sealed-v1-p256.pem");
	child = fork();
	if (child)
		_exit(child_status(child));
}

TEST(a_sealed_key_signs_in_the_sandbox)
{
	pid_t child;

	NEEDS_CARD();
	child = fork();
	if (!child) {
		load_sealed_key();
		enter_sandbox();
		_exit(!verify(key, "SHA256", "", pattern(5), sign(key, "SHA256", "", pattern(5))));
	}
	EXPECT_EQ(0, child_status(child));
}

static void close_descriptors(void)
{
	load_provider();
	closefrom(3);
}

TEST(a_closed_device_is_not_opened_again_in_the_sandbox)
{
	NEEDS_CARD();
	EXPECT_EQ(0, status_after(close_descriptors, false));
}

TEST_HARNESS_MAIN
