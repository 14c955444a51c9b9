// SPDX-License-Identifier: GPL-2.0
/* What contexts and processes can and cannot do to each other. */
#include <fcntl.h>
#include <sys/stat.h>

#include "child.h"
#include "lib/harness.h"

#define FLOOD 2000 /* signatures: 20 seconds of the capped card's time */

DEV_TEST(a_context_cannot_use_or_free_anothers_keys)
{
	struct dev others[] = { dev_open(), dev_new_context(dev) };

	EXPECT_EQ(FD_CLOEXEC, fcntl(others[1].fd, F_GETFD));
	for (size_t i = 0; i < ARRAY_SIZE(others); i++) {
		struct request request = small_request(i);
		struct job job = job_by_handle(request, dev_load(dev, &request));

		EXPECT_NE(dev.context, others[i].context);
		EXPECT_NE(dev.queue, others[i].queue);
		EXPECT_NE(job.wire.handle, dev_load(others[i], &request));
		EXPECT_EQ(-ENOENT, job_run(others[i], &job));
		EXPECT_EQ(-ENOENT, jobs_submit(others[i], &job, 1));
		EXPECT_EQ(-ENOENT, dev_free_key(others[i], job.wire.handle));
		close(others[i].fd);
		job_error(dev, &job);
		EXPECT_TRUE(job_succeeded(&job));
	}
}

DEV_TEST(the_numbers_of_a_closed_context_are_not_used_again)
{
	struct dev next;

	close(dev.fd);
	next = dev_open();
	ASSERT_EQ(dev.fd, next.fd);
	EXPECT_NE(dev.context, next.context);
	EXPECT_EQ(-EBADFD, jobs_submit(dev, small_jobs(KW_CLASS_BULK, 1), 1));
}

/* From several queues, which must not multiply the context's share. */
static void flood(struct dev dev, struct request request)
{
	enum {
		QUEUES = 20
	};
	struct kw_dev_request requests[FLOOD / QUEUES];
	struct job job = job_by_handle(request, dev_load(dev, &request));

	for (size_t i = 0; i < ARRAY_SIZE(requests); i++)
		requests[i] = job.wire;
	for (int i = 0; i < QUEUES; i++)
		MUST(dev_submit(dev_new_queue(dev), requests, ARRAY_SIZE(requests)) ==
		     ARRAY_SIZE(requests));
}

DEV_TEST(a_flood_of_signatures_does_not_starve_another_context)
{
	struct key key = rsa_key(2048);
	struct request request = rsa_request(KW_OP_SIGN, &key, pkcs1_sha256, bytes_random(32));
	struct dev other = dev_new_context(dev);
	struct job job = job_of(request);
	uint64_t before;

	set_online(LESSER_CARD, true);
	set_online(FULL_CARD, false);
	hold(LESSER_CARD, KW_CLASS_PUBKEY);
	flood(dev, request);
	EXPECT_GE(cards_pending(), 2);
	EXPECT_LE(cards_pending(), 16);

	before = cards_completed();
	release(LESSER_CARD);
	for (int i = 0; i < 5; i++)
		ASSERT_EQ(0, job_error(other, &job));
	/* In order of arrival, all of the flood would have come first. */
	EXPECT_LT(cards_completed() - before, FLOOD / 4);
	EXPECT_TRUE(job_succeeded(&job));
}

DEV_TEST(a_flood_of_cipher_work_leaves_room_on_the_card)
{
	struct job *job = small_jobs(KW_CLASS_BULK, 1);
	struct dev other = dev_new_context(dev);
	uint64_t share, backlogged = cards_counter("stats/backlogged");

	hold(FULL_CARD, KW_CLASS_BULK);
	flood(dev, cipher_request(KW_OP_AES_XTS, 32, 4096));
	share = cards_pending();
	ASSERT_EQ(1, jobs_submit(other, job, 1));
	EXPECT_EQ(share + 1, cards_pending());
	EXPECT_EQ(backlogged, cards_counter("stats/backlogged"));
	EXPECT_TRUE(request_succeeds(dev, small_request(KW_CLASS_PUBKEY)));
	release(FULL_CARD);
	ASSERT_EQ(1, jobs_collect(other, 1, 1, FOREVER));
	EXPECT_TRUE(job_succeeded(job));
}

DEV_TEST(an_unprivileged_process_cannot_open_the_node)
{
	struct stat node;
	pid_t child;

	ASSERT_EQ(0, fstat(dev.fd, &node));
	EXPECT_EQ(0, node.st_mode & 0007);
	IN_CHILD(child) {
		ASSERT_TRUE(lose_privileges(NULL));
		for (int mode = O_RDONLY; mode <= O_ACCMODE; mode++) {
			EXPECT_EQ(-1, open(KW_DEV_PATH, mode));
			EXPECT_EQ(EACCES, errno);
		}
	}
	EXPECT_EQ(0, child_status(child));
}

DEV_TEST(a_child_without_root_in_a_chroot_gets_a_context_of_its_own)
{
	struct request request = small_request(KW_CLASS_BULK);
	struct job parents = job_by_handle(request, dev_load(dev, &request));
	char jail[] = "/tmp/jail-XXXXXX";
	uint64_t before = cards_completed();
	pid_t child;

	ASSERT_NE(NULL, mkdtemp(jail));
	/* libcrypto finds its files while it can. */
	ASSERT_TRUE(dev_works(dev));
	IN_CHILD(child) {
		struct dev own;
		struct job job;

		ASSERT_TRUE(lose_privileges(jail));
		ASSERT_EQ(-1, open(KW_DEV_PATH, O_RDWR));
		own = dev_new_context(dev);
		close(dev.fd);
		EXPECT_NE(dev.context, own.context);
		EXPECT_EQ(-ENOENT, job_run(own, &parents));
		job = job_by_handle(request, dev_load(own, &request));
		job_error(own, &job);
		EXPECT_TRUE(job_succeeded(&job));
		EXPECT_TRUE(dev_works(own));
	}
	EXPECT_EQ(0, child_status(child));
	EXPECT_EQ(before + 5, cards_completed());
	rmdir(jail);
}

DEV_TEST(a_child_can_use_its_parents_keys_but_not_its_queue)
{
	struct request request = small_request(KW_CLASS_BULK);
	struct job job = job_by_handle(request, dev_load(dev, &request));
	pid_t child;

	ASSERT_EQ(1, jobs_submit(dev, &job, 1));
	ASSERT_TRUE(dev_is_readable(dev, FOREVER));
	IN_CHILD(child) {
		struct dev own = dev_new_queue(dev);

		EXPECT_EQ(-EBADFD, jobs_collect(dev, 1, 0, 0));
		EXPECT_EQ(-EBADFD, jobs_submit(dev, &job, 1));
		EXPECT_TRUE(job_is_untouched(&job));
		ASSERT_EQ(1, jobs_submit(own, &job, 1));
		ASSERT_EQ(1, jobs_collect(own, 2, 2, FOREVER));
		EXPECT_TRUE(job_succeeded(&job));
		EXPECT_EQ(0, job_error(dev, &job));
	}
	EXPECT_EQ(0, child_status(child));
	EXPECT_TRUE(job_is_untouched(&job));
	ASSERT_EQ(1, jobs_collect(dev, 2, 2, FOREVER));
	EXPECT_TRUE(job_succeeded(&job));
}

/* The process is the same, but the request's addresses were in another program. */
static int collect_after_exec(void)
{
	struct dev dev = { .fd = STDIN_FILENO };
	struct kw_dev_result result;

	dev.queue = dev_info(dev).queue;
	return dev_collect(dev, &result, 1, 1, FOREVER) != -EBADFD;
}

DEV_TEST(a_queue_does_not_pass_to_the_next_program)
{
	pid_t child;

	IN_CHILD(child) {
		struct dev own = dev_new_queue(dev);

		ASSERT_EQ(1, jobs_submit(own, small_jobs(KW_CLASS_BULK, 1), 1));
		ASSERT_EQ(STDIN_FILENO, dup2(own.fd, STDIN_FILENO));
		ASSERT_EQ(0, execl("/proc/self/exe", "collect-after-exec", NULL));
	}
	EXPECT_EQ(0, child_status(child));
}

DEV_TEST(a_32_bit_program_makes_every_call)
{
	uint64_t before = cards_completed();
	pid_t child;

	IN_CHILD(child)
		ASSERT_EQ(0, execl("build/selftests/dev/compat32", "compat32", NULL));
	EXPECT_EQ(0, child_status(child))
	TH_LOG("that is the line of compat32.c that failed");
	EXPECT_EQ(before + 3, cards_completed());
}

int main(int argc, char **argv)
{
	if (!strcmp(argv[0], "collect-after-exec"))
		return collect_after_exec();
	return test_harness_run(argc, argv);
}
