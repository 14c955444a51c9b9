// SPDX-License-Identifier: GPL-2.0
/* What card interface 1.2 added: longer keys and input, new opcodes, and typed cipher keys. */
#include "lib/harness.h"

#define ML_DSA_87_SIGNATURE_BYTES 4627

/* Pads the private value with leading zeros. */
static struct request request_with_key_of(size_t length)
{
	struct key key = ec_key(KW_KEY_P256);
	size_t zeros = length - key_encode(&key).length;

	key.field[KW_EC_PRIVATE] = bytes_join(bytes_zero(zeros), key.field[KW_EC_PRIVATE]);
	return pubkey_request(KW_OP_PUBLIC, &key, NO_BYTES);
}

/* ECDSA reads only the start of a long digest, so the signature is that of its first bytes. */
static struct request verification_of(struct dev dev, size_t length)
{
	struct key key = ec_key(KW_KEY_P256), public = ec_public_key(&key);
	struct bytes digest = bytes_random(length - 64);
	struct job sign = job_of(pubkey_request(KW_OP_SIGN, &key, bytes_slice(digest, 0, 32)));

	MUST(!job_error(dev, &sign));
	return pubkey_request(KW_OP_VERIFY, &public, bytes_join(job_output(&sign), digest));
}

/* Whether @other gives what libcrypto does for @plain. */
static bool gives_the_same(struct dev dev, struct request plain, struct job other)
{
	struct job job = job_of(plain);

	return !job_error(dev, &job) && job_succeeded(&job) && !job_error(dev, &other) &&
	       bytes_equal(job_output(&job), job_output(&other));
}

DEV_TEST(info_states_what_the_cards_in_service_take)
{
	EXPECT_EQ(KW_DEV_MAX_PUBKEY_BYTES, dev_info(dev).max_pubkey_bytes);
	EXPECT_EQ(KW_DEV_MAX_KEY_BYTES, dev_info(dev).max_key_bytes);
	set_online(FULL_CARD, false);
	EXPECT_EQ(KW_MAX_PUBKEY_BYTES, dev_info(dev).max_pubkey_bytes);
	EXPECT_EQ(KW_MAX_PUBKEY_BYTES, dev_info(dev).max_key_bytes);
}

DEV_TEST(the_longest_key_works_whatever_room_the_result_has)
{
	struct request request = request_with_key_of(KW_DEV_MAX_KEY_BYTES);

	request.dst_length = 1 << 20;
	EXPECT_TRUE(request_succeeds(dev, request));
}

DEV_TEST(long_inputs_reach_the_card_and_wait_there_for_memory)
{
	static const size_t lengths[] = { ML_DSA_87_SIGNATURE_BYTES + 64, KW_DEV_MAX_PUBKEY_BYTES };
	struct job jobs[32];

	for (size_t i = 0; i < ARRAY_SIZE(lengths); i++) {
		struct request request = verification_of(dev, lengths[i]);
		uint64_t before = cards_completed();

		for (size_t j = 0; j < ARRAY_SIZE(jobs); j++)
			jobs[j] = job_of(request);
		hold(FULL_CARD, KW_CLASS_PUBKEY);
		ASSERT_EQ(ARRAY_SIZE(jobs), jobs_submit(dev, jobs, ARRAY_SIZE(jobs)));
		release(FULL_CARD);
		ASSERT_EQ(ARRAY_SIZE(jobs),
			  jobs_collect(dev, ARRAY_SIZE(jobs), ARRAY_SIZE(jobs), FOREVER));
		EXPECT_EQ(before + ARRAY_SIZE(jobs), cards_completed());
		for (size_t j = 0; j < ARRAY_SIZE(jobs); j++)
			EXPECT_EQ(0, jobs[j].result.error);
	}
}

/* No type of key has these yet. */
DEV_TEST(the_card_is_the_judge_of_encapsulation)
{
	struct key key = ec_key(KW_KEY_P256);
	uint64_t before = cards_completed();

	EXPECT_ERROR(EINVAL, pubkey_request(KW_OP_ENCAPSULATE, &key, NO_BYTES));
	EXPECT_ERROR(EINVAL, pubkey_request(KW_OP_DECAPSULATE, &key, bytes_random(32)));
	EXPECT_EQ(before + 2, cards_completed());
}

DEV_TEST(a_typed_key_gives_what_the_bare_one_does)
{
	struct request requests[] = { cipher_request(KW_OP_AES_CBC, 16, 32),
				      cipher_request(KW_OP_AES_XTS, 64, 512),
				      gcm_request(13, 100, 16) };

	for (size_t i = 0; i < ARRAY_SIZE(requests); i++) {
		struct request typed = with_typed_key(requests[i]);

		EXPECT_TRUE(gives_the_same(dev, requests[i], job_of(typed)));
		EXPECT_TRUE(gives_the_same(dev, requests[i],
					   job_by_handle(typed, dev_load(dev, &typed))));
	}
}

DEV_TEST(a_typed_key_needs_its_flag_its_type_and_a_size_of_aes)
{
	struct request bare = small_request(KW_CLASS_BULK), typed = with_typed_key(bare);
	struct job unflagged = job_of(typed), flagged = job_of(bare);
	struct key keys[] = { { KW_KEY_P256, { bytes_random(32) } },
			      { KW_KEY_AES, { bytes_random(17) } },
			      { KW_KEY_AES, { bytes_random(64), bytes_random(64) } } };
	uint64_t handle;

	unflagged.wire.flags = 0;
	flagged.wire.flags = KW_FLAG_TYPED_KEY;
	EXPECT_EQ(-EINVAL, job_run(dev, &unflagged));
	EXPECT_EQ(-EINVAL, job_run(dev, &flagged));
	/* The public-key engines take an AES key, to seal it. */
	EXPECT_EQ(0, dev_try_load(dev, KW_CLASS_PUBKEY, typed.key, &handle));
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		EXPECT_EQ(-EINVAL, dev_try_load(dev, KW_CLASS_BULK, key_encode(&keys[i]), &handle));
}

/* The lesser card has interface 1.1. */
DEV_TEST(an_older_card_gets_only_what_it_takes)
{
	struct request too_new[] = { request_with_key_of(KW_MAX_PUBKEY_BYTES + 1),
				     verification_of(dev, KW_MAX_PUBKEY_BYTES + 1),
				     with_typed_key(small_request(KW_CLASS_BULK)) };
	struct request fits = request_with_key_of(KW_MAX_PUBKEY_BYTES);
	struct card lesser = card_in(LESSER_CARD);
	uint64_t before = card_number(&lesser, "stats/completed");

	set_online(LESSER_CARD, true);
	for (size_t i = 0; i < 4 * ARRAY_SIZE(too_new); i++) {
		struct job job = job_of(too_new[i / 4]);

		EXPECT_EQ(0, job_error(dev, &job));
	}
	set_online(FULL_CARD, false);
	EXPECT_ERROR(EMSGSIZE, too_new[0]);
	EXPECT_ERROR(EMSGSIZE, too_new[1]);
	EXPECT_ERROR(EOPNOTSUPP, too_new[2]);
	EXPECT_EQ(before, card_number(&lesser, "stats/completed"));

	EXPECT_EQ(KW_MAX_PUBKEY_BYTES, dev_info(dev).max_pubkey_bytes);
	fits.dst_length = KW_DEV_MAX_KEY_BYTES;
	EXPECT_TRUE(request_succeeds(dev, fits));
}

TEST_HARNESS_MAIN
