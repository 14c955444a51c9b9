// SPDX-License-Identifier: GPL-2.0
/* What a context may hold, who pays for it, and what it adds to the driver's counters. */
#include <sys/stat.h>

#include "lib/harness.h"

#define MIB    (1L << 20)
#define CGROUP "/sys/fs/cgroup"
#define OURS   CGROUP "/keyway-dev"

DEV_TEST(keys_stop_at_their_limit)
{
	struct request request = small_request(KW_CLASS_BULK);
	struct kw_dev_key load = { buffer_of(request.key) };
	struct dev queue = dev_new_queue(dev);
	uint64_t first, handle;

	/* A key whose handle could not be delivered takes no place. */
	EXPECT_EQ(-EFAULT,
		  dev_call(dev, KW_IOC_LOAD_KEY, read_only_copy(&load, sizeof(load)).data));
	first = dev_load(dev, &request);
	for (int i = 1; i < KW_DEV_MAX_KEYS; i++)
		dev_load(dev, &request);
	EXPECT_EQ(-ENOSPC, dev_try_load(dev, KW_CLASS_BULK, request.key, &handle));
	EXPECT_EQ(-ENOSPC, dev_try_load(queue, KW_CLASS_BULK, request.key, &handle));
	EXPECT_TRUE(dev_works(dev));
	EXPECT_EQ(0, dev_try_load(dev_new_context(dev), KW_CLASS_BULK, request.key, &handle));

	EXPECT_EQ(0, dev_free_key(queue, first));
	EXPECT_EQ(0, dev_try_load(dev, KW_CLASS_BULK, request.key, &handle));
	EXPECT_EQ(-ENOSPC, dev_try_load(dev, KW_CLASS_BULK, request.key, &handle));
}

/* Returns how many copies of a job were taken. They all share its room for output. */
static int submit_copies(struct dev dev, const struct job *job, int count)
{
	struct kw_dev_request *requests = (void *)bytes_zero(count * sizeof(*requests)).data;

	for (int i = 0; i < count; i++)
		requests[i] = job->wire;
	return dev_submit(dev, requests, count);
}

/* Returns how many of those that it could collect had succeeded. */
static int collect_copies(struct dev dev, int count)
{
	struct kw_dev_result *results = (void *)bytes_zero(count * sizeof(*results)).data;
	int good = 0;

	for (int i = dev_collect(dev, results, count, count, FOREVER); i > 0; i--)
		good += !results[i - 1].error;
	return good;
}

DEV_TEST(requests_stop_at_their_limit_until_they_are_collected)
{
	struct request request = small_request(KW_CLASS_BULK);
	struct job job = job_by_handle(request, dev_load(dev, &request));
	struct dev queue = dev_new_queue(dev);
	uint64_t before = cards_completed();

	hold(FULL_CARD, KW_CLASS_BULK);
	ASSERT_EQ(KW_DEV_MAX_REQUESTS, submit_copies(dev, &job, KW_DEV_MAX_REQUESTS + 1));
	EXPECT_EQ(-EAGAIN, submit_copies(dev, &job, 1));
	EXPECT_EQ(-EAGAIN, submit_copies(queue, &job, 1));
	release(FULL_CARD);
	WAIT_UNTIL(cards_completed() == before + KW_DEV_MAX_REQUESTS);
	EXPECT_EQ(-EAGAIN, job_run(dev, &job));
	EXPECT_TRUE(dev_works(dev_new_context(dev)));

	ASSERT_EQ(1, collect_copies(dev, 1));
	EXPECT_EQ(1, submit_copies(dev, &job, 2));
	EXPECT_EQ(KW_DEV_MAX_REQUESTS, collect_copies(dev, KW_DEV_MAX_REQUESTS));
	EXPECT_TRUE(dev_works(dev));
}

/* With its output, it takes the given share of KW_DEV_MAX_BYTES. */
static struct job large_job(struct dev dev, int parts)
{
	struct request request = cipher_request(KW_OP_AES_ECB, 16, 0);

	request.src = bytes_zero(KW_DEV_MAX_BYTES / parts / 2);
	request.dst_length = request.src.length;
	return job_by_handle(request, dev_load(dev, &request));
}

DEV_TEST(bytes_stop_at_their_limit_and_abandoned_ones_count_until_answered)
{
	enum {
		PARTS = 16
	};
	struct job large = large_job(dev, PARTS), small = job_of(small_request(KW_CLASS_BULK));
	struct dev queue = dev_new_queue(dev);

	hold(FULL_CARD, KW_CLASS_BULK);
	ASSERT_EQ(1, submit_copies(queue, &large, 1));
	close(queue.fd);
	ASSERT_EQ(PARTS - 1, submit_copies(dev, &large, PARTS));
	EXPECT_EQ(-ENOBUFS, jobs_submit(dev, &small, 1));
	EXPECT_EQ(-ENOBUFS, job_run(dev, &small));

	release(FULL_CARD);
	WAIT_UNTIL(submit_copies(dev, &large, 1) == 1);
	EXPECT_EQ(-ENOBUFS, jobs_submit(dev, &small, 1));
	EXPECT_EQ(PARTS, collect_copies(dev, PARTS));
	EXPECT_TRUE(dev_works(dev));
}

/* Kernel memory: all that is neither the program's own pages nor its files'. */
static long charged(void)
{
	FILE *stat = fopen(OURS "/memory.stat", "re");
	long bytes = strtol(read_file(OURS, "memory.current").is, NULL, 10);
	char line[128];

	MUST(stat);
	while (fgets(line, sizeof(line), stat))
		if (!strncmp(line, "anon ", 5) || !strncmp(line, "file ", 5))
			bytes -= strtol(line + 5, NULL, 10);
	fclose(stat);
	return bytes;
}

/* The kernel charges in batches, so only most of each amount is asked for. */
DEV_TEST(memory_is_charged_to_the_callers_cgroup_and_given_back)
{
	enum {
		KEYS = 2048,
		SMALL = 8192,
		LARGE = 4
	};
	struct job large = large_job(dev, 16), small = job_of(small_request(KW_CLASS_BULK));
	struct key key = longest_key();
	struct request request = pubkey_request(KW_OP_PUBLIC, &key, NO_BYTES);
	long start, before;

	small.request.src = bytes_zero(512);
	small.request.dst_length = 512;
	small = job_of(small.request);
	write_file(CGROUP, "cgroup.subtree_control", "+memory");
	ASSERT_TRUE(!mkdir(OURS, 0755) || errno == EEXIST);
	write_file(OURS, "cgroup.procs", "0");
	hold(FULL_CARD, KW_CLASS_BULK);

	start = charged();
	for (int i = 0; i < KEYS; i++)
		dev_load(dev, &request);
	EXPECT_GE(charged() - start, KEYS * KW_MAX_PUBKEY_BYTES * 3 / 4);

	before = charged();
	ASSERT_EQ(SMALL, submit_copies(dev, &small, SMALL));
	EXPECT_GE(charged() - before, SMALL * 512 * 3 / 4);

	before = charged();
	ASSERT_EQ(LARGE, submit_copies(dev, &large, LARGE));
	EXPECT_GE(charged() - before, LARGE * KW_DEV_MAX_BULK_BYTES * 3 / 4);

	close(dev.fd);
	release(FULL_CARD);
	WAIT_UNTIL(charged() - start < 2 * MIB);
	write_file(CGROUP, "cgroup.procs", "0");
	EXPECT_EQ(0, rmdir(OURS));
}

FAULT_TEST(a_program_can_add_to_the_fallback_counters)
{
	static const char *const names[] = {
		[KW_DEV_FALLBACK_CHEAPER] = "cheaper",
		[KW_DEV_FALLBACK_FULL] = "full",
		[KW_DEV_FALLBACK_NO_CARD] = "no_card",
		[KW_DEV_FALLBACK_UNSUPPORTED] = "unsupported",
		[KW_DEV_FALLBACK_CARD_ERROR] = "card_error",
		NULL,
	};
	uint64_t total = fallback_counter("*");

	for (uint32_t reason = 0; reason < ARRAY_SIZE(names); reason++) {
		struct kw_dev_fallbacks fallbacks = { reason, 10 + reason };
		uint64_t before = fallback_counter(names[reason] ?: "*");
		uint32_t added = names[reason] ? fallbacks.count : 0;

		EXPECT_EQ(added ? 0 : -EINVAL, dev_call(dev, KW_IOC_COUNT_FALLBACKS, &fallbacks));
		EXPECT_EQ(before + added, fallback_counter(names[reason] ?: "*"));
		total += added;
	}
	EXPECT_EQ(-EINVAL, dev_call(dev, KW_IOC_COUNT_FALLBACKS,
				    &(struct kw_dev_fallbacks){ UINT32_MAX, 1 }));
	EXPECT_EQ(total, fallback_counter("*"));
}

TEST_HARNESS_MAIN
