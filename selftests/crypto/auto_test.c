// SPDX-License-Identifier: GPL-2.0
/* offload=auto keeps to the thresholds that it publishes. They are measured, so they vary. */
#include <sys/param.h>

#include "ciphers.h"
#include "counters.h"
#include "harness.h"
#include "rsa.h"

#define REQUESTS 8
#define LARGEST	 (128 * KIB)

static uint64_t threshold(enum mode mode, const char *pace)
{
	return sysfs_sum(DRIVER_DIR "/thresholds/%s_%s", mode_name(mode), pace);
}

static bool auto_answers(enum mode mode, size_t length)
{
	struct cipher cipher = cipher_open(mode, test_seed());
	struct sample sample = cipher_solve(&cipher, cipher_request(&cipher, length, 0),
					    KT_ENCRYPT);
	struct kt_load load = { .count = REQUESTS, .depth = 2, .samples = 1, .check_every = 1 };
	struct kt_result result;

	set_offload("auto");
	start_counting();
	result = run_load(&cipher.tested, &sample, load);
	return load_was_clean(&result);
}

TEST_ON_CARD(thresholds_rise_as_the_pace_falls)
{
	for (enum mode mode = 0; mode < MODES; mode++) {
		EXPECT_LE(threshold(mode, "batched"), threshold(mode, "polled"));
		EXPECT_LE(threshold(mode, "polled"), threshold(mode, "single"));
	}
}

TEST_ON_CARD(requests_under_every_threshold_stay_on_the_cpu)
{
	unsigned int tried = 0;

	for (enum mode mode = 0; mode < MODES; mode++) {
		size_t least = MIN(threshold(mode, "batched"), LARGEST);

		if (least <= AES_BLOCK)
			continue;
		EXPECT_TRUE(auto_answers(mode, (least - 1) / AES_BLOCK * AES_BLOCK));
		EXPECT_TRUE(ran_split(0, "cheaper", REQUESTS));
		tried++;
	}
	if (!tried)
		SKIP(return, "the card was found cheaper at every size");
}

TEST_ON_CARD(requests_that_reach_every_threshold_go_to_the_card)
{
	unsigned int tried = 0;

	for (enum mode mode = 0; mode < MODES; mode++) {
		size_t length = roundup(MAX(threshold(mode, "single"), 1), AES_BLOCK);

		if (length > LARGEST)
			continue;
		EXPECT_TRUE(auto_answers(mode, length));
		EXPECT_TRUE(ran_there(REQUESTS));
		tried++;
	}
	if (!tried)
		SKIP(return, "the CPU was found cheaper at every size");
}

TEST_ON_CARD(a_cipher_request_that_may_not_backlog_stays_on_the_cpu)
{
	struct cipher cipher = cipher_open(XTS, self->seed);
	struct sample sample = cipher_sample(&cipher, KT_ENCRYPT, LARGEST);

	set_offload("auto");
	sample.request.flags = 0;
	EXPECT_TRUE(run_sample(&cipher.tested, &sample));
	EXPECT_TRUE(ran_split(0, "cheaper", 1));
}

/* One that may not backlog skips dispatch, whatever the thresholds. */
TEST_ON_CARD(requests_that_skip_dispatch_give_the_same_answers)
{
	static const unsigned int contexts[] = { KT_MAY_SLEEP, KT_SOFTIRQ };

	set_offload("auto");
	for (enum mode mode = 0; mode < MODES; mode++) {
		struct cipher cipher = cipher_open(mode, self->seed);

		for (int i = 0; i < 4; i++) {
			struct sample sample = cipher_sample(&cipher,
							     i % 2 ? KT_DECRYPT : KT_ENCRYPT,
							     5 * AES_BLOCK);

			sample.request.flags = contexts[i / 2];
			if (mode == XTS) {
				sample.iv_matters = true;
				memcpy(sample.reply.iv, sample.request.iv, KT_IV_SIZE);
			}
			start_counting();
			EXPECT_TRUE(run_sample(&cipher.tested, &sample));
			EXPECT_TRUE(ran_split(0, "cheaper", 1));
		}
		cipher_close(&cipher);
	}
}

TEST_ON_CARD(public_key_work_goes_to_the_card)
{
	const struct kt_load load = { .count = REQUESTS, .depth = 1 };
	struct transform rsa = transform_open(KT_AKCIPHER, "rsa");
	struct rsa_key key = rsa_fixed_key(2048);
	struct kt_result result;

	set_offload("auto");
	ASSERT_EQ(set_key(&rsa, rsa_private_der(&key)), 0);
	result = rsa_load(&rsa, &key, (struct request){}, load);
	EXPECT_TRUE(load_was_clean(&result));
	EXPECT_TRUE(ran_there(REQUESTS));
}

TEST_HARNESS_MAIN
