// SPDX-License-Identifier: GPL-2.0
/* A key, a descriptor, a process or a card goes away with work in flight. */
#include <fcntl.h>
#include <signal.h>
#include <sys/syscall.h>

#include "child.h"
#include "lib/harness.h"

/* More than a context may have on the cards, so that some wait in the context. */
#define BATCH 300

/* Copies of one request, since a check of each against libcrypto would take too long. */
static struct job *hold_batch(struct dev dev, enum slot where, enum kw_class cls)
{
	struct job *jobs = (struct job *)bytes_zero(BATCH * sizeof(*jobs)).data;
	struct request request = small_request(cls);
	uint64_t handle = dev_load(dev, &request);

	for (int i = 0; i < BATCH; i++)
		jobs[i] = i % 2 ? job_of(request) : job_by_handle(request, handle);
	hold(where, cls);
	MUST(jobs_submit(dev, jobs, BATCH) == BATCH && cards_pending());
	return jobs;
}

static bool batch_succeeds(struct dev dev, const struct job *jobs)
{
	if (jobs_collect(dev, BATCH + 1, BATCH + 1, FOREVER) != BATCH)
		return false;
	for (int i = 1; i < BATCH; i++)
		if (jobs[i].result.error || !bytes_equal(job_output(jobs), job_output(&jobs[i])))
			return job_succeeded(&jobs[i]) && job_succeeded(jobs);
	return job_succeeded(jobs);
}

/* The driver has keys of its own there, so a test starts from a card that has just been reset. */
static long keys_on_an_idle_card(void)
{
	write_file(card_in(FULL_CARD).folder.is, "reset", "1");
	return cached_keys(FULL_CARD);
}

DEV_TEST(the_card_keeps_a_key_only_while_it_has_a_handle)
{
	long before = keys_on_an_idle_card();

	for_each_class(cls) {
		struct request request = small_request(cls);
		struct job job = job_by_handle(request, dev_load(dev, &request));

		EXPECT_TRUE(request_succeeds(dev, request));
		EXPECT_EQ(before, cached_keys(FULL_CARD));
		EXPECT_EQ(0, job_error(dev, &job));
		EXPECT_EQ(before + 1, cached_keys(FULL_CARD));
		EXPECT_EQ(0, dev_free_key(dev, job.wire.handle));
		WAIT_UNTIL(cached_keys(FULL_CARD) == before);
	}
}

DEV_TEST(requests_keep_a_key_that_is_freed_under_them)
{
	long before = keys_on_an_idle_card();

	for_each_class(cls) {
		struct job *jobs = hold_batch(dev, FULL_CARD, cls);

		EXPECT_EQ(0, dev_free_key(dev, jobs->wire.handle));
		EXPECT_EQ(-ENOENT, jobs_submit(dev, jobs, 1));
		release(FULL_CARD);
		EXPECT_TRUE(batch_succeeds(dev, jobs));
		WAIT_UNTIL(cached_keys(FULL_CARD) == before);
	}
}

DEV_TEST(close_does_not_wait_for_the_card_and_ends_with_its_keys_wiped)
{
	long before = keys_on_an_idle_card();

	for_each_class(cls) {
		struct dev doomed = dev_new_context(dev);
		struct job *jobs = hold_batch(doomed, FULL_CARD, cls);

		EXPECT_EQ(0, close(doomed.fd));
		EXPECT_NE(0, cards_pending());
		release(FULL_CARD);
		WAIT_UNTIL(!cards_pending() && cached_keys(FULL_CARD) == before);
		for (int i = 0; i < BATCH; i++)
			ASSERT_TRUE(job_is_untouched(&jobs[i]));
	}
	EXPECT_TRUE(dev_works(dev));
}

DEV_TEST(closing_one_queue_leaves_the_requests_of_another)
{
	struct dev doomed = dev_new_queue(dev);
	struct job *jobs;

	hold_batch(doomed, FULL_CARD, KW_CLASS_PUBKEY);
	jobs = hold_batch(dev, FULL_CARD, KW_CLASS_PUBKEY);
	close(doomed.fd);
	release(FULL_CARD);
	EXPECT_TRUE(batch_succeeds(dev, jobs));
}

static bool is_in_ioctl(pid_t pid)
{
	return !strncmp(read_file(text("/proc/%d", pid).is, "syscall").is, "16 ", 3);
}

DEV_TEST(sigkill_ends_every_wait_while_the_card_holds_the_work)
{
	enum {
		RUN_ON_CARD,
		RUN_IN_CONTEXT,
		COLLECT,
		WAITS
	};

	for (int i = 0; i < WAITS * KW_CLASSES; i++) {
		struct job job = job_of(small_request(i / WAITS));
		int ready[2];
		pid_t child;

		ASSERT_EQ(0, pipe(ready));
		hold(FULL_CARD, i / WAITS);
		IN_CHILD(child) {
			/* With a new queue, the context outlives the child. */
			struct dev own = i % 2 ? dev_new_queue(dev) : dev_new_context(dev);

			if (i % WAITS != RUN_ON_CARD)
				hold_batch(own, FULL_CARD, i / WAITS);
			close(ready[1]);
			if (i % WAITS == COLLECT)
				jobs_collect(own, 1, 1, FOREVER);
			else
				job_run(own, &job);
		}
		close(ready[1]);
		ASSERT_EQ(0, read(ready[0], &job, 1));
		WAIT_UNTIL(is_in_ioctl(child));
		kill(child, SIGKILL);
		EXPECT_EQ(-SIGKILL, child_status(child));
		EXPECT_NE(0, cards_pending());
		release(FULL_CARD);
		WAIT_UNTIL(!cards_pending());
	}
	EXPECT_TRUE(dev_works(dev));
}

DEV_TEST(requests_wait_for_the_only_card_while_it_is_reset)
{
	struct card card = card_in(FULL_CARD);

	for (int i = 0; i < 2 * KW_CLASSES; i++) {
		uint64_t replayed = card_number(&card, "stats/replayed");
		struct job *jobs = hold_batch(dev, FULL_CARD, i / 2);

		write_file(card.folder.is, i % 2 ? "device/reset" : "reset", "1");
		EXPECT_TRUE(batch_succeeds(dev, jobs));
		EXPECT_GT(card_number(&card, "stats/replayed"), replayed);
	}
}

FAULT_TEST(requests_outlast_a_fatal_fault_of_the_only_card)
{
	struct card card = card_in(FULL_CARD);

	for_each_class(cls) {
		uint64_t faults = card_number(&card, "stats/faults");
		struct job *jobs = hold_batch(dev, FULL_CARD, cls);

		set_fault(FULL_CARD, "fatal");
		EXPECT_TRUE(batch_succeeds(dev, jobs));
		EXPECT_EQ(faults + 1, card_number(&card, "stats/faults"));
		/* This clears its record, and so the delay before its next recovery. */
		write_file(card.folder.is, "state", "online");
	}
}

FAULT_TEST(a_request_that_the_card_fails_at_ends_with_eio)
{
	for_each_class(cls) {
		struct job job = job_of(small_request(cls));

		set_fault(FULL_CARD, "internal-error");
		EXPECT_EQ(-EIO, job_error(dev, &job));
		EXPECT_TRUE(job_is_untouched(&job));
		EXPECT_TRUE(request_succeeds(dev, job.request));
	}
}

DEV_TEST(a_request_that_was_aboard_three_dying_cards_ends_with_eio)
{
	struct job job = job_of(small_request(KW_CLASS_BULK));

	hold(FULL_CARD, KW_CLASS_BULK);
	ASSERT_EQ(1, jobs_submit(dev, &job, 1));
	set_online(LESSER_CARD, true);
	for (int death = 0; death < 3; death++) {
		struct card dying = card_in(death % 2 ? LESSER_CARD : FULL_CARD);

		WAIT_UNTIL(card_number(&dying, "stats/pending"));
		hold(death % 2 ? FULL_CARD : LESSER_CARD, KW_CLASS_BULK);
		write_file(dying.folder.is, "reset", "1");
	}
	ASSERT_EQ(1, jobs_collect(dev, 1, 1, PATIENCE_SECONDS * 1000));
	EXPECT_EQ(-EIO, job.result.error);
	EXPECT_TRUE(job_is_untouched(&job));
}

static struct job *hold_batch_on_lesser_card(struct dev dev)
{
	set_online(LESSER_CARD, true);
	set_online(FULL_CARD, false);
	return hold_batch(dev, LESSER_CARD, KW_CLASS_PUBKEY);
}

DEV_TEST(requests_end_with_enodev_when_the_last_card_goes_and_keys_serve_the_next)
{
	struct job *jobs = hold_batch_on_lesser_card(dev);
	struct card card = card_in(LESSER_CARD);

	write_file(DRIVER_DIR, "unbind", card.address.is);
	EXPECT_EQ(BATCH, jobs_collect(dev, BATCH, BATCH, FOREVER));
	write_file(DRIVER_DIR, "bind", card.address.is);
	for (int i = 0; i < BATCH; i++) {
		ASSERT_EQ(-ENODEV, jobs[i].result.error);
		ASSERT_TRUE(job_is_untouched(&jobs[i]));
	}
	WAIT_UNTIL(dev_info(dev).capabilities);
	job_error(dev, jobs);
	EXPECT_TRUE(job_succeeded(jobs));
}

DEV_TEST(requests_move_to_another_card_when_theirs_is_unplugged)
{
	struct job *jobs = hold_batch_on_lesser_card(dev);

	set_online(FULL_CARD, true);
	unplug_lesser_card();
	EXPECT_TRUE(batch_succeeds(dev, jobs));
}

/* The last test of the suite. Nothing but a descriptor's requests is left to hold the module. */
TEST(the_module_stays_while_open_and_unloads_under_abandoned_requests)
{
	struct dev dev = dev_open(), queue = dev_new_queue(dev);

	skip_reason = _metadata->results->reason;
	set_online(FULL_CARD, true);
	hold_batch(queue, FULL_CARD, KW_CLASS_PUBKEY);
	close(dev.fd);
	ASSERT_TRUE(!syscall(SYS_delete_module, "algif_keyway", O_NONBLOCK) || errno == ENOENT);
	EXPECT_EQ(-1, syscall(SYS_delete_module, "keyway", O_NONBLOCK));
	EXPECT_EQ(EWOULDBLOCK, errno);
	close(queue.fd);
	WAIT_UNTIL(!syscall(SYS_delete_module, "keyway", O_NONBLOCK));
	EXPECT_EQ(-1, access(KW_DEV_PATH, F_OK));
}

TEST_HARNESS_MAIN
