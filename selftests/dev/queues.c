// SPDX-License-Identifier: GPL-2.0
/* Submitting and collecting: batches, waiting, poll and signals. */
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/time.h>

#include "lib/harness.h"

#define BRIEF_MS 20

DEV_TEST(a_batch_deeper_than_the_ring_gives_each_result_once)
{
	enum {
		COUNT = 600,
		ROOM = 7
	};
	struct job *jobs = small_jobs(KW_CLASS_BULK, COUNT);
	uint64_t before = cards_completed();

	for (int i = 0; i < COUNT; i += 50)
		jobs[i] = job_of(small_request(KW_CLASS_PUBKEY));
	ASSERT_EQ(COUNT, jobs_submit(dev, jobs, COUNT));
	for (int left = COUNT; left > 0; left -= ROOM)
		ASSERT_EQ(left < ROOM ? left : ROOM, jobs_collect(dev, ROOM, ROOM, FOREVER));
	EXPECT_TRUE(dev_is_empty(dev));
	EXPECT_TRUE(jobs_succeeded(jobs, COUNT));
	EXPECT_EQ(before + COUNT, cards_completed());
}

/* Its answers share interrupts. The harness fails a test in which the driver loses one. */
DEV_TEST(a_caller_that_always_has_answers_in_hand_gets_them_all)
{
	enum {
		COUNT = 200,
		DEPTH = 24
	};
	struct job *jobs = small_jobs(KW_CLASS_PUBKEY, COUNT);
	struct key rsa = rsa_key(2048);
	uint64_t before = cards_completed();

	for (int i = 2 * DEPTH; i < COUNT; i += 47)
		jobs[i] = job_of(rsa_request(KW_OP_SIGN, &rsa, pkcs1_sha256, bytes_random(32)));
	ASSERT_EQ(DEPTH, jobs_submit(dev, jobs, DEPTH));
	for (int i = DEPTH; i < COUNT + DEPTH; i++) {
		ASSERT_EQ(1, jobs_collect(dev, 1, 1, FOREVER));
		ASSERT_TRUE(i >= COUNT || jobs_submit(dev, &jobs[i], 1) == 1);
	}
	EXPECT_TRUE(jobs_succeeded(jobs, COUNT));
	EXPECT_EQ(before + COUNT, cards_completed());
}

DEV_TEST(a_batch_stops_at_the_first_request_that_is_refused)
{
	struct job *jobs = small_jobs(KW_CLASS_BULK, 5);

	jobs[2].wire.reserved[0] = 1;
	ASSERT_EQ(2, jobs_submit(dev, jobs, 5));
	ASSERT_EQ(-EINVAL, jobs_submit(dev, &jobs[2], 3));
	ASSERT_EQ(2, jobs_collect(dev, 5, 5, FOREVER));
	EXPECT_TRUE(jobs_succeeded(jobs, 2));
	for (int i = 2; i < 5; i++)
		EXPECT_TRUE(job_is_untouched(&jobs[i]));
	EXPECT_EQ(0, dev_submit(dev, NULL, 0));
}

DEV_TEST(a_request_that_fails_leaves_its_neighbours_alone)
{
	struct job *jobs = small_jobs(KW_CLASS_BULK, 4);

	jobs[1].wire.src[0].length--;
	jobs[2].wire.dst = buffer_of(read_only_copy(jobs[2].dst.data, jobs[2].dst.length));
	ASSERT_EQ(4, jobs_submit(dev, jobs, 4));
	ASSERT_EQ(4, jobs_collect(dev, 4, 4, FOREVER));
	EXPECT_TRUE(job_succeeded(&jobs[0]));
	EXPECT_EQ(-EINVAL, jobs[1].result.error);
	EXPECT_EQ(-EFAULT, jobs[2].result.error);
	EXPECT_TRUE(job_succeeded(&jobs[3]));
}

DEV_TEST(a_batch_stops_where_its_array_does)
{
	struct job job = job_of(small_request(KW_CLASS_BULK));
	struct kw_dev_request *array = (void *)bytes_before_a_hole(sizeof(*array)).data;

	*array = job.wire;
	array->user_data = (uintptr_t)&job;
	ASSERT_EQ(1, dev_submit(dev, array, UINT32_MAX));
	ASSERT_EQ(1, jobs_collect(dev, 2, 2, FOREVER));
	EXPECT_TRUE(job_succeeded(&job));
}

DEV_TEST(results_that_cannot_be_written_stay_in_the_queue)
{
	struct kw_dev_result *last = (void *)bytes_before_a_hole(sizeof(*last)).data;
	struct job *jobs = small_jobs(KW_CLASS_BULK, 3);

	ASSERT_EQ(3, jobs_submit(dev, jobs, 3));
	for (int i = 0; i < BAD_ADDRESSES; i++)
		EXPECT_EQ(-EFAULT,
			  dev_collect(dev, (void *)(uintptr_t)bad_address(i), 3, 3, FOREVER));
	ASSERT_EQ(1, dev_collect(dev, last, 3, 3, FOREVER));
	((struct job *)(uintptr_t)last->user_data)->result = *last;
	ASSERT_EQ(2, jobs_collect(dev, 3, 0, 0));
	EXPECT_TRUE(jobs_succeeded(jobs, 3));
}

DEV_TEST(output_that_cannot_be_written_is_an_error_of_its_request)
{
	struct kw_dev_run run = { job_of(small_request(KW_CLASS_BULK)).wire };

	for (int i = 0; i < KW_CLASSES * BAD_ADDRESSES; i++) {
		struct job job = job_of(small_request(i % KW_CLASSES));

		job.wire.dst.addr = bad_address(i / KW_CLASSES);
		EXPECT_EQ(-EFAULT, job_error(dev, &job));
	}
	EXPECT_EQ(-EFAULT, dev_call(dev, KW_IOC_RUN, read_only_copy(&run, sizeof(run)).data));
	EXPECT_TRUE(dev_works(dev));
}

DEV_TEST(memory_is_touched_only_during_calls)
{
	for_each_class(cls) {
		struct job job = job_of(small_request(cls));
		struct bytes key = bytes_join(job.request.key, NO_BYTES);
		struct bytes src = bytes_join(job.request.src, NO_BYTES);

		job.wire.key = buffer_of(key);
		job.wire.src[0] = buffer_of(src);
		hold(FULL_CARD, cls);
		ASSERT_EQ(1, jobs_submit(dev, &job, 1));
		memset(key.data, 0, key.length);
		memset(src.data, 0, src.length);
		release(FULL_CARD);
		ASSERT_TRUE(dev_is_readable(dev, FOREVER));
		EXPECT_TRUE(job_is_untouched(&job));
		ASSERT_EQ(1, jobs_collect(dev, 1, 0, 0));
		EXPECT_TRUE(job_succeeded(&job));
	}
}

DEV_TEST(poll_reports_a_finished_request_until_it_is_collected)
{
	struct job *jobs = small_jobs(KW_CLASS_BULK, 2);
	uint64_t before = cards_completed();

	EXPECT_FALSE(dev_is_readable(dev, 0));
	hold(FULL_CARD, KW_CLASS_BULK);
	ASSERT_EQ(2, jobs_submit(dev, jobs, 2));
	EXPECT_FALSE(dev_is_readable(dev, BRIEF_MS));
	release(FULL_CARD);
	WAIT_UNTIL(cards_completed() == before + 2);
	for (int i = 0; i < 2; i++) {
		EXPECT_TRUE(dev_is_readable(dev, FOREVER));
		EXPECT_TRUE(dev_is_readable(dev, 0));
		ASSERT_EQ(1, jobs_collect(dev, 1, 0, 0));
	}
	EXPECT_FALSE(dev_is_readable(dev, 0));
	EXPECT_TRUE(dev_works(dev));
	EXPECT_FALSE(dev_is_readable(dev, 0));
}

DEV_TEST(edge_triggered_epoll_misses_no_result)
{
	enum {
		ROUNDS = 50,
		BATCH = 4
	};
	struct epoll_event event = { .events = EPOLLIN | EPOLLET };
	struct job *jobs = small_jobs(KW_CLASS_BULK, ROUNDS * BATCH);
	int epoll = epoll_create1(0);

	ASSERT_EQ(0, epoll_ctl(epoll, EPOLL_CTL_ADD, dev.fd, &event));
	for (int round = 0; round < ROUNDS; round++) {
		ASSERT_EQ(BATCH, jobs_submit(dev, &jobs[round * BATCH], BATCH));
		for (int left = BATCH; left; left -= jobs_collect(dev, BATCH, 0, 0))
			ASSERT_EQ(1, epoll_wait(epoll, &event, 1, PATIENCE_SECONDS * 1000));
	}
	EXPECT_TRUE(jobs_succeeded(jobs, ROUNDS * BATCH));
}

DEV_TEST(queues_share_keys_but_not_results)
{
	struct request request = small_request(KW_CLASS_BULK);
	struct job job = job_by_handle(request, dev_load(dev, &request));
	struct dev other = dev_new_queue(dev);

	EXPECT_EQ(dev.context, other.context);
	EXPECT_NE(dev.queue, other.queue);
	EXPECT_EQ(FD_CLOEXEC, fcntl(other.fd, F_GETFD));
	ASSERT_EQ(1, jobs_submit(other, &job, 1));
	ASSERT_TRUE(dev_is_readable(other, FOREVER));
	EXPECT_FALSE(dev_is_readable(dev, 0));
	EXPECT_TRUE(dev_is_empty(dev));

	close(dev.fd);
	ASSERT_EQ(1, jobs_collect(other, 1, 0, 0));
	EXPECT_TRUE(job_succeeded(&job));
	EXPECT_EQ(0, job_error(other, &job));
}

/* Leaves one finished request in the queue, and one that the card holds. */
static struct job *one_finished_and_one_held(struct dev dev)
{
	struct job *jobs = small_jobs(KW_CLASS_BULK, 2);

	jobs[0] = job_of(small_request(KW_CLASS_PUBKEY));
	hold(FULL_CARD, KW_CLASS_BULK);
	MUST(jobs_submit(dev, jobs, 2) == 2 && dev_is_readable(dev, FOREVER));
	return jobs;
}

DEV_TEST(a_wait_ends_at_its_time_limit_with_what_there_is)
{
	uint64_t start = now_ns();
	struct job *jobs = one_finished_and_one_held(dev);

	EXPECT_EQ(1, jobs_collect(dev, 2, 2, BRIEF_MS));
	EXPECT_EQ(0, jobs_collect(dev, 2, 1, BRIEF_MS));
	EXPECT_EQ(0, jobs_collect(dev, 2, 1, 0));
	EXPECT_EQ(0, jobs_collect(dev, 2, 0, FOREVER));
	release(FULL_CARD);
	EXPECT_EQ(1, jobs_collect(dev, 2, UINT32_MAX, INT32_MAX));
	EXPECT_TRUE(jobs_succeeded(jobs, 2));

	/* Bounds that hold at any speed: the request was held through both waits. */
	EXPECT_GE(jobs[1].result.latency_us, BRIEF_MS * 1000);
	EXPECT_LE(jobs[1].result.latency_us, (now_ns() - start) / 1000 * 101 / 100);
}

static volatile sig_atomic_t alarms;

static void count_alarm(int signal)
{
	alarms++;
}

static void start_alarms(int flags)
{
	struct sigaction action = { .sa_handler = count_alarm, .sa_flags = flags };
	struct timeval period = { .tv_usec = BRIEF_MS * 1000 };

	MUST(!sigaction(SIGALRM, &action, NULL));
	MUST(!setitimer(ITIMER_REAL, &(struct itimerval){ period, period }, NULL));
}

static void stop_alarms(void)
{
	MUST(!setitimer(ITIMER_REAL, &(struct itimerval){}, NULL));
}

DEV_TEST(a_signal_ends_a_wait_and_loses_no_result)
{
	struct job *jobs = one_finished_and_one_held(dev);

	start_alarms(0);
	EXPECT_EQ(1, jobs_collect(dev, 2, 2, FOREVER));
	EXPECT_EQ(-EINTR, jobs_collect(dev, 2, 1, FOREVER));
	/* A restart would begin the time limit again, for ever. */
	start_alarms(SA_RESTART);
	EXPECT_EQ(-EINTR, jobs_collect(dev, 2, 1, PATIENCE_SECONDS * 1000));
	stop_alarms();
	release(FULL_CARD);
	EXPECT_EQ(1, jobs_collect(dev, 2, 1, FOREVER));
	EXPECT_TRUE(jobs_succeeded(jobs, 2));
}

static void *signal_then_release(void *runner)
{
	WAIT_UNTIL(cards_pending());
	MUST(!pthread_kill(*(pthread_t *)runner, SIGALRM));
	usleep(BRIEF_MS * 1000);
	release(FULL_CARD);
	return NULL;
}

DEV_TEST(a_handled_signal_neither_ends_nor_repeats_a_run)
{
	struct sigaction action = { .sa_handler = count_alarm };
	pthread_t runner = pthread_self(), helper;
	uint64_t before = cards_completed();

	ASSERT_EQ(0, sigaction(SIGALRM, &action, NULL));
	hold(FULL_CARD, KW_CLASS_BULK);
	ASSERT_EQ(0, pthread_create(&helper, NULL, signal_then_release, &runner));
	EXPECT_TRUE(request_succeeds(dev, small_request(KW_CLASS_BULK)));
	pthread_join(helper, NULL);
	EXPECT_EQ(1, alarms);
	EXPECT_EQ(before + 1, cards_completed());
}

static void *collect_until_empty(void *dev)
{
	while (jobs_collect(*(struct dev *)dev, 3, 2, FOREVER) > 0)
		;
	return NULL;
}

/* One that waits for a result which another takes must not wait for ever. */
DEV_TEST(threads_that_collect_from_one_queue_all_return)
{
	enum {
		COUNT = 41
	};
	pthread_t threads[4];

	for (int round = 0; round < 5; round++) {
		struct job *jobs = small_jobs(KW_CLASS_BULK, COUNT);
		int count = round ? COUNT : 1;

		hold(FULL_CARD, KW_CLASS_BULK);
		ASSERT_EQ(count, jobs_submit(dev, jobs, count));
		for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
			ASSERT_EQ(0, pthread_create(&threads[i], NULL, collect_until_empty, &dev));
		usleep(BRIEF_MS * 1000);
		release(FULL_CARD);
		for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
			pthread_join(threads[i], NULL);
		EXPECT_TRUE(jobs_succeeded(jobs, count));
	}
}

TEST_HARNESS_MAIN
