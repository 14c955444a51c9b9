// SPDX-License-Identifier: GPL-2.0
/* Under ASYNC_JOB. These need a card, since nothing else pauses. */
#include <fcntl.h>
#include <glob.h>
#include <malloc.h>
#include <openssl/async.h>
#include <poll.h>
#include <sys/resource.h>

#include "harness.h"

static struct key rsa;

static __attribute__((constructor)) void start(void)
{
	warm_up();
	rsa = load(always(), "rsa2048");
}

struct task {
	int (*work)(void *argument);
	ASYNC_WAIT_CTX *wait;
	ASYNC_JOB *job;
	int succeeded;
};

static int sign_once(void *argument)
{
	return signs_correctly(rsa);
}

static struct task new_task(int (*work)(void *argument))
{
	return (struct task){ work, ASYNC_WAIT_CTX_new() };
}

/* Starts or resumes it. Returns whether it paused. */
static bool step(struct task *task)
{
	return ASYNC_start_job(&task->job, task->wait, &task->succeeded, task->work, NULL, 0) ==
	       ASYNC_PAUSE;
}

static int descriptor_of(const struct task *task)
{
	size_t count;
	int fd;

	REQUIRE(ASYNC_WAIT_CTX_get_all_fds(task->wait, NULL, &count) && count == 1);
	REQUIRE(ASYNC_WAIT_CTX_get_all_fds(task->wait, &fd, &count));
	return fd;
}

/* As an event loop would, for a task that is paused. Returns how often it was resumed. */
static int finish(struct task *task)
{
	int resumes = 0;

	do {
		REQUIRE(poll(&(struct pollfd){ descriptor_of(task), POLLIN }, 1, -1) == 1);
		resumes++;
	} while (step(task));
	return resumes;
}

static size_t open_descriptors(void)
{
	glob_t found;
	size_t count;

	REQUIRE(!glob("/proc/self/fd/*", GLOB_NOSORT, NULL, &found));
	count = found.gl_pathc;
	globfree(&found);
	return count;
}

TEST(many_jobs_are_on_the_card_at_once)
{
	struct tally before = tally();
	struct task tasks[32];

	for (size_t i = 0; i < ARRAY_SIZE(tasks); i++) {
		tasks[i] = new_task(sign_once);
		ASSERT_TRUE(step(&tasks[i]));
	}
	for (size_t i = ARRAY_SIZE(tasks); i--;) {
		EXPECT_EQ(1, finish(&tasks[i]));
		EXPECT_TRUE(tasks[i].succeeded);
		ASYNC_WAIT_CTX_free(tasks[i].wait);
	}
	EXPECT_TRUE(offloaded(before, ARRAY_SIZE(tasks)));
}

static int agree_once(void *argument)
{
	struct key first = generate(always(), "DH", "group:ffdhe2048");
	struct key second = generate(always(), "DH", "group:ffdhe2048");

	return same(derive(first, "", second), derive(second, "", first));
}

TEST(each_step_of_an_agreement_pauses_on_one_descriptor)
{
	struct task task = new_task(agree_once);
	struct tally before = tally();
	int resumes;

	ASSERT_TRUE(step(&task));
	resumes = finish(&task);
	EXPECT_TRUE(task.succeeded);
	EXPECT_GE(resumes, 4);
	EXPECT_TRUE(offloaded(before, resumes));
}

TEST(a_job_that_is_resumed_too_soon_pauses_again)
{
	struct task task = new_task(sign_once);
	struct tally before = tally();

	use_card(SLOW_CARD);
	ASSERT_TRUE(step(&task));
	while (step(&task))
		;
	EXPECT_TRUE(task.succeeded);
	EXPECT_TRUE(offloaded(before, 1));
	use_card(QUICK_CARD);
}

static int sign_without_pausing(void *argument)
{
	int succeeded;

	ASYNC_block_pause();
	succeeded = signs_correctly(rsa);
	ASYNC_unblock_pause();
	return succeeded;
}

TEST(a_job_that_cannot_pause_blocks)
{
	struct task forbidden = new_task(sign_without_pausing), homeless = { sign_once };
	struct tally before = tally();

	EXPECT_FALSE(step(&forbidden));
	EXPECT_FALSE(step(&homeless));
	EXPECT_TRUE(forbidden.succeeded && homeless.succeeded);
	EXPECT_TRUE(offloaded(before, 2));
}

TEST(jobs_may_share_a_wait_context)
{
	struct task first = new_task(sign_once), second = first;
	struct tally before = tally();

	ASSERT_TRUE(step(&first));
	EXPECT_FALSE(step(&second));
	finish(&first);
	EXPECT_TRUE(first.succeeded && second.succeeded);
	EXPECT_TRUE(offloaded(before, 2));
}

TEST(with_no_descriptor_to_spare_a_job_blocks)
{
	struct task task = new_task(sign_once);
	struct rlimit limit;
	struct tally before;

	ASSERT_TRUE(signs_correctly(rsa));
	before = tally();
	ASSERT_EQ(0, getrlimit(RLIMIT_NOFILE, &limit));
	ASSERT_EQ(0, setrlimit(RLIMIT_NOFILE, &(struct rlimit){ 0, limit.rlim_max }));
	EXPECT_FALSE(step(&task));
	ASSERT_EQ(0, setrlimit(RLIMIT_NOFILE, &limit));
	EXPECT_TRUE(task.succeeded);
	EXPECT_TRUE(offloaded(before, 1));
}

TEST(a_job_survives_the_loss_of_its_descriptor)
{
	struct task task = new_task(sign_once);
	int fd, other = open("/dev/null", O_RDONLY);

	ASSERT_TRUE(step(&task));
	fd = descriptor_of(&task);
	ASSERT_EQ(fd, dup2(other, fd));
	EXPECT_FALSE(step(&task));
	EXPECT_TRUE(task.succeeded);
	ASYNC_WAIT_CTX_free(task.wait);
	EXPECT_LE(0, fcntl(fd, F_GETFD));
}

static EVP_PKEY_CTX *signer;

/* Keeps nothing of its own on the heap. */
static int sign_a_digest(void *argument)
{
	uint8_t signature[80], digest[32] = { 1 };
	size_t length = sizeof(signature);

	return EVP_PKEY_sign(signer, signature, &length, digest, sizeof(digest));
}

static int only_pause(void *argument)
{
	return ASYNC_pause_job();
}

/* As HAProxy does when a client leaves. Returns the growth of the heap. */
static ssize_t abandon(int (*work)(void *argument), int count)
{
	size_t before = mallinfo2().uordblks;

	for (int i = 0; i < count; i++) {
		struct task task = new_task(work);

		REQUIRE(step(&task) || task.succeeded);
		ASYNC_WAIT_CTX_free(task.wait);
	}
	return mallinfo2().uordblks - before;
}

/* OpenSSL has no way to free a paused job, so its stack is lost whoever paused it. */
TEST(thousands_of_abandoned_jobs_leave_memory_and_descriptors_flat)
{
	ssize_t openssls_share;
	size_t descriptors;
	struct tally before;

	signer = context_for(load(always(), "P-256"));
	ASSERT_EQ(1, EVP_PKEY_sign_init(signer));
	abandon(sign_a_digest, 10);
	descriptors = open_descriptors();
	openssls_share = abandon(only_pause, 100);
	EXPECT_LE(abandon(sign_a_digest, 100), openssls_share + 1024);
	EXPECT_EQ(110, parameter("abandoned-jobs"));

	abandon(sign_a_digest, 100);
	EXPECT_EQ(128, parameter("abandoned-jobs"));
	before = tally();
	EXPECT_LE(abandon(sign_a_digest, 2000), 1024);
	EXPECT_TRUE(offloaded(before, 2000));
	EXPECT_EQ(descriptors, open_descriptors());

	/* Nor does the policy take them for a queue. */
	before = tally();
	EXPECT_TRUE(signs_correctly(load(automatic(), "rsa2048")));
	EXPECT_EQ(1, since(before).completed);
}

static int sign_or_fall_back(void *argument)
{
	return signs_correctly(load(automatic(), "rsa2048"));
}

TEST(a_job_ends_when_its_card_is_pulled)
{
	struct task task = new_task(sign_or_fall_back);

	ASSERT_TRUE(sign_or_fall_back(NULL));
	use_card(SLOW_CARD);
	ASSERT_TRUE(step(&task));
	pull_card(SLOW_CARD);
	finish(&task);
	EXPECT_TRUE(task.succeeded);
	restore_card(SLOW_CARD);
	use_card(QUICK_CARD);
}

TEST(no_descriptor_survives_exec)
{
	struct task task = new_task(sign_once);
	char target[32];
	int found = 0;

	use_card(SLOW_CARD);
	ASSERT_TRUE(step(&task));
	EXPECT_EQ(FD_CLOEXEC, fcntl(descriptor_of(&task), F_GETFD));
	for (int fd = 0; fd < 64; fd++) {
		char path[32];
		ssize_t length;

		snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
		length = readlink(path, target, sizeof(target));
		if (length < 0 || !memmem(target, length, "keyway", strlen("keyway")))
			continue;
		found++;
		EXPECT_ROW(fcntl(fd, F_GETFD) == FD_CLOEXEC, fd);
	}
	EXPECT_GT(found, 0);
	finish(&task);
	ASYNC_WAIT_CTX_free(task.wait);
	use_card(QUICK_CARD);
}

TEST_HARNESS_MAIN
