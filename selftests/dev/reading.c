// SPDX-License-Identifier: GPL-2.0
/* The calls through read(), and who may make them. */
#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>

#include "child.h"
#include "lib/harness.h"

static uint64_t pass_of(struct dev dev)
{
	struct kw_dev_ticket ticket;

	MUST(read(dev.fd, &ticket, sizeof(ticket)) == sizeof(ticket) && ticket.queue == dev.queue);
	return ticket.pass;
}

static int or_errno(ssize_t result)
{
	return result < 0 ? -errno : (int)result;
}

static int call(struct dev dev, uint64_t pass, uint32_t command, void *argument)
{
	return or_errno(
		read(dev.fd, &(struct kw_dev_call){ pass, (uintptr_t)argument, command }, 0));
}

DEV_TEST(a_read_runs_a_request_as_the_ioctl_does)
{
	struct job job = job_of(small_request(KW_CLASS_PUBKEY));
	struct pollfd watched = { dev.fd, POLLIN | POLLMSG };
	struct kw_dev_run run = { job.wire };
	uint64_t before = cards_completed();

	EXPECT_EQ(1, poll(&watched, 1, 0));
	EXPECT_EQ(POLLMSG, watched.revents);
	ASSERT_EQ(1, call(dev, pass_of(dev), KW_IOC_RUN, &run));
	job.result = run.result;
	EXPECT_TRUE(job_succeeded(&job));
	EXPECT_EQ(before + 1, cards_completed());
}

DEV_TEST(a_malformed_call_is_refused)
{
	struct kw_dev_call good = { pass_of(dev) }, reserved = { good.pass, .reserved = 1 };

	EXPECT_EQ(1, or_errno(read(dev.fd, &good, 0)));
	EXPECT_EQ(-EINVAL, or_errno(read(dev.fd, &reserved, 0)));
	EXPECT_EQ(-EINVAL, or_errno(read(dev.fd, &good, sizeof(good))));
	EXPECT_EQ(-EINVAL, or_errno(write(dev.fd, &good, sizeof(good))));
	EXPECT_EQ(-EFAULT, or_errno(read(dev.fd, bytes_before_a_hole(1).data, 0)));
	EXPECT_EQ(-EFAULT, call(dev, good.pass, KW_IOC_INFO, NULL));
	EXPECT_EQ(-ENOTTY, call(dev, good.pass, 1, NULL));
	EXPECT_EQ(-EBADFD, call(dev, pass_of(dev_new_queue(dev)), KW_DEV_CALL_NOTHING, NULL));
}

DEV_TEST(splicing_is_refused)
{
	int ends[2];

	ASSERT_EQ(0, pipe(ends));
	EXPECT_EQ(-EINVAL,
		  or_errno(splice(dev.fd, NULL, ends[1], NULL, sizeof(struct kw_dev_ticket), 0)));
	ASSERT_EQ(1, write(ends[1], "x", 1));
	EXPECT_EQ(-EINVAL, or_errno(splice(ends[0], NULL, dev.fd, NULL, 1, 0)));
}

DEV_TEST(a_child_can_only_recognize_the_descriptor_and_get_its_own)
{
	uint64_t pass = pass_of(dev);
	struct kw_dev_info info = {};
	struct kw_dev_ticket ticket;
	pid_t child;

	IN_CHILD(child) {
		struct dev own = {};

		ASSERT_TRUE(lose_privileges(NULL));
		EXPECT_EQ(-EBADFD, or_errno(read(dev.fd, &ticket, sizeof(ticket))));
		EXPECT_EQ(-EBADFD, call(dev, pass, KW_IOC_INFO, &info));
		EXPECT_EQ(0, info.version);
		EXPECT_EQ(1, call(dev, pass, KW_DEV_CALL_NOTHING, NULL));
		own.fd = call(dev, pass, KW_IOC_NEW_CONTEXT, NULL) - 1;
		ASSERT_GE(own.fd, 0);
		own.queue = dev_info(own).queue;
		EXPECT_EQ(1, call(own, pass_of(own), KW_IOC_INFO, &info));
		EXPECT_NE(dev.context, info.context);
	}
	EXPECT_EQ(0, child_status(child));
}

DEV_TEST(the_first_close_in_the_process_clears_the_watched_word)
{
	uint64_t pass = pass_of(dev), word = 0;
	posix_spawn_file_actions_t closing;
	int copy = dup(dev.fd);
	pid_t child;

	EXPECT_EQ(-EFAULT, dev_call(dev, KW_IOC_WATCH_CLOSE, NULL));
	ASSERT_EQ(0, dev_call(dev, KW_IOC_WATCH_CLOSE, &word));
	IN_CHILD(child) {
		EXPECT_EQ(-EBADFD, dev_call(dev, KW_IOC_WATCH_CLOSE, &word));
		close(dev.fd);
		EXPECT_EQ(pass, word);
	}
	EXPECT_EQ(0, child_status(child));
	posix_spawn_file_actions_init(&closing);
	posix_spawn_file_actions_addclose(&closing, dev.fd);
	ASSERT_EQ(0,
		  posix_spawnp(&child, "true", &closing, NULL, (char *[]){ "true", NULL }, NULL));
	EXPECT_EQ(0, child_status(child));
	EXPECT_EQ(pass, word);

	ASSERT_EQ(dev.fd, dup2(STDERR_FILENO, dev.fd));
	EXPECT_EQ(0, word);
	word = pass;
	EXPECT_EQ(0, close(copy));
	EXPECT_EQ(pass, word);
}

DEV_TEST(a_watched_word_that_has_another_use_is_left_alone)
{
	struct dev gone = dev_new_queue(dev);
	uint64_t word;
	void *page = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	ASSERT_EQ(0, dev_call(dev, KW_IOC_WATCH_CLOSE, &word));
	word = 1;
	EXPECT_EQ(0, close(dev.fd));
	EXPECT_EQ(1, word);

	ASSERT_EQ(0, dev_call(gone, KW_IOC_WATCH_CLOSE, page));
	ASSERT_EQ(0, munmap(page, 1));
	EXPECT_EQ(0, close(gone.fd));
}

static int call_after_exec(uint64_t pass)
{
	struct dev dev = { .fd = STDIN_FILENO };
	struct kw_dev_info info;

	return call(dev, pass, KW_DEV_CALL_NOTHING, NULL) != -EBADFD ||
	       call(dev, pass, KW_IOC_NEW_CONTEXT, NULL) != -EBADFD ||
	       call(dev, pass, KW_IOC_INFO, &info) != -EBADFD;
}

DEV_TEST(another_program_makes_no_call_even_with_the_pass)
{
	char pass[32];
	pid_t child;

	IN_CHILD(child) {
		struct dev own = dev_new_context(dev);

		(void)snprintf(pass, sizeof(pass), "%lu", pass_of(own));
		ASSERT_EQ(STDIN_FILENO, dup2(own.fd, STDIN_FILENO));
		ASSERT_EQ(0, execl("/proc/self/exe", "call-after-exec", pass, NULL));
	}
	EXPECT_EQ(0, child_status(child));
}

int main(int argc, char **argv)
{
	if (!strcmp(argv[0], "call-after-exec"))
		return call_after_exec(strtoull(argv[1], NULL, 10));
	return test_harness_run(argc, argv);
}
