// SPDX-License-Identifier: GPL-2.0
/*
 * offload=auto, with an ordinary card. The thresholds are measured, so the first tests use
 * sizes that leave no doubt on any machine. selftests/policy has the finer decisions.
 */
#include <sys/param.h>

#include "ciphers.h"
#include "counters.h"
#include "debug_kernel.h"
#include "harness.h"
#include "rsa.h"

#define REQUESTS 8
#define LARGEST	 (128 * KIB) /* the driver splits a longer request */

#define DEAR_WAITS "the debug kernel's wait for a card costs more than the largest request saves"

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

/* Not GCM: its set-up alone can cost an emulated CPU as much as a request to a card. */
TEST_ON_CARD(a_single_block_stays_on_the_cpu)
{
	for (enum mode mode = 0; mode < GCM; mode++) {
		EXPECT_TRUE(auto_answers(mode, AES_BLOCK));
		EXPECT_TRUE(ran_split(0, "cheaper", REQUESTS));
	}
}

TEST_ON_CARD(a_large_request_goes_to_the_card)
{
	if (on_debug_kernel())
		SKIP(return, DEAR_WAITS);
	for (enum mode mode = 0; mode < MODES; mode++) {
		EXPECT_TRUE(auto_answers(mode, LARGEST));
		EXPECT_TRUE(ran_there(REQUESTS));
	}
}

TEST_ON_CARD(waiting_alone_has_a_higher_threshold_than_sharing_the_wait)
{
	for (enum mode mode = 0; mode < MODES; mode++) {
		EXPECT_LT(threshold(mode, "batched"), threshold(mode, "single"));
		if (!on_debug_kernel())
			EXPECT_LE(threshold(mode, "single"), LARGEST);
	}
}

/* The driver may measure again at any moment, so a try counts only if the threshold held. */
TEST_ON_CARD(the_published_thresholds_are_those_in_use)
{
	if (on_debug_kernel())
		SKIP(return, DEAR_WAITS);
	for (enum mode mode = 0; mode < GCM; mode++) {
		bool below_on_cpu, above_on_card;
		uint64_t least, most;
		int tries = 0;

		do {
			ASSERT_LT(tries++, 3);
			least = threshold(mode, "batched");
			most = threshold(mode, "single");
			ASSERT_GT(least, AES_BLOCK);
			ASSERT_LE(most, LARGEST);
			ASSERT_TRUE(auto_answers(mode, (least - 1) / AES_BLOCK * AES_BLOCK));
			below_on_cpu = ran_split(0, "cheaper", REQUESTS);
			ASSERT_TRUE(auto_answers(mode, roundup(most, AES_BLOCK)));
			above_on_card = ran_there(REQUESTS);
		} while (least != threshold(mode, "batched") || most != threshold(mode, "single"));
		EXPECT_TRUE(below_on_cpu);
		EXPECT_TRUE(above_on_card);
	}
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
