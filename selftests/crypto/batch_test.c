// SPDX-License-Identifier: GPL-2.0
/*
 * offload=auto with a card that is far too slow to poll for. The guest's first card is
 * such a one, and its second is ordinary.
 */
#include <sys/param.h>

#include "ciphers.h"
#include "counters.h"
#include "harness.h"
#include "monotonic.h"

#define REQUESTS	 20000
#define PATIENCE_SECONDS 100

static uint64_t threshold(const char *pace)
{
	return sysfs_sum(DRIVER_DIR "/thresholds/xts_%s", pace);
}

/* Keeps the cipher in use, with one card in service, until the thresholds describe that card. */
static bool thresholds_follow(const struct cipher *cipher, const struct sample *sample, bool slow)
{
	const struct kt_load load = { .count = 100, .depth = 1, .samples = 1, .check_every = 1 };
	double deadline = seconds() + PATIENCE_SECONDS;

	set_online(0, slow);
	set_online(1, !slow);
	set_offload("auto");
	while ((threshold("polled") == threshold("single")) != slow) {
		struct kt_result result = run_load(&cipher->tested, sample, load);

		if (!load_was_clean(&result) || seconds() > deadline)
			return false;
		usleep(200000);
	}
	return true;
}

/* The requests are under every threshold, as all would be after a measurement far too high. */
TEST_ON_CARD(thresholds_are_corrected_when_the_card_changes)
{
	struct cipher cipher = cipher_open(XTS, self->seed);
	struct sample sample = cipher_sample(&cipher, KT_ENCRYPT, AES_BLOCK);

	ASSERT_TRUE(thresholds_follow(&cipher, &sample, false));
	ASSERT_TRUE(thresholds_follow(&cipher, &sample, true));
}

TEST_ON_CARD(a_length_that_suits_a_deep_batch_stays_on_the_cpu_in_a_shallow_one)
{
	struct cipher cipher = cipher_open(XTS, self->seed);
	struct kt_load load = { .count = REQUESTS, .samples = 1, .check_every = 101 };
	struct sample sample = cipher_sample(&cipher, KT_ENCRYPT, AES_BLOCK);
	size_t length;

	ASSERT_TRUE(thresholds_follow(&cipher, &sample, true));
	/* It takes a batch of five for the card to be cheaper at this length. */
	length = MIN(roundup(threshold("single") / 4, AES_BLOCK), 32 * KIB);
	ASSERT_GT(length, threshold("batched"));
	sample = cipher_sample(&cipher, KT_ENCRYPT, length);
	/* In a steady flow, the host's timing would decide how many answers share a wait. */
	sample.request.flags |= KT_BURSTS;
	for (int turn = 0; turn < 4; turn++) {
		struct counters counted = counters_read();
		struct kt_result result;

		load.depth = turn % 2 ? 2 : 32;
		result = run_load(&cipher.tested, &sample, load);
		counted = counters_since(counted);
		TH_LOG("depth %u: %lu on the card", load.depth, counted.completed);
		EXPECT_TRUE(load_was_clean(&result));
		EXPECT_EQ(counted.completed + counted.fallbacks, REQUESTS);
		EXPECT_GT(turn % 2 ? counted.fallbacks : counted.completed, REQUESTS / 2);
	}
}

TEST_HARNESS_MAIN
