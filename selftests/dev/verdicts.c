// SPDX-License-Identifier: GPL-2.0
/* Bad requests that are the card's to judge. Each gets its error, and the card is not blamed. */
#include "lib/harness.h"

DEV_TEST(the_cards_verdicts_have_their_errors_and_write_nothing)
{
	struct kw_rsa_params oaep = { KW_PADDING_OAEP, KW_HASH_SHA1, KW_HASH_SHA1 }, raw = {};
	struct key rsa = rsa_key(1024), ec = ec_key(KW_KEY_P256), point = ec_public_key(&ec);
	struct request gcm = gcm_request(7, 40, 16);
	uint64_t before = cards_completed();

	EXPECT_ERROR(EBADMSG, decryption_of(gcm, bytes_with_bit_flipped(oracle_encrypt(&gcm), 55)));
	EXPECT_ERROR(EBADMSG, rsa_request(KW_OP_RSA_DECRYPT, &rsa, oaep, bytes_filled(128, 1)));
	EXPECT_ERROR(EKEYREJECTED,
		     rsa_request(KW_OP_VERIFY, &rsa, pkcs1_sha256, bytes_filled(128 + 32, 1)));
	EXPECT_ERROR(EKEYREJECTED, pubkey_request(KW_OP_VERIFY, &point, bytes_filled(64 + 32, 1)));
	EXPECT_ERROR(EINVAL, rsa_request(KW_OP_RSA_DECRYPT, &rsa, raw, rsa.field[KW_RSA_N]));
	EXPECT_ERROR(EINVAL, rsa_request(KW_OP_SIGN, &rsa, oaep, bytes_random(20)));
	EXPECT_ERROR(EINVAL, rsa_request(KW_OP_SIGN, &rsa, pkcs1_sha256, bytes_random(31)));
	EXPECT_ERROR(EINVAL, pubkey_request(KW_OP_SIGN, &point, bytes_random(32)));
	EXPECT_ERROR(EINVAL, pubkey_request(KW_OP_AGREE, &ec, bytes_filled(64, 1)));
	EXPECT_ERROR(EINVAL, cipher_request(KW_OP_AES_CBC, 16, 17));
	EXPECT_ERROR(EINVAL, cipher_request(KW_OP_AES_XTS, 32, 15));
	EXPECT_ERROR(EINVAL, gcm_request(0, 16, 5));
	EXPECT_EQ(before + 12, cards_completed());
	EXPECT_TRUE(dev_works(dev));
}

DEV_TEST(too_little_room_for_a_public_key_result_says_how_much_is_needed)
{
	struct request request = small_request(KW_CLASS_PUBKEY);
	size_t needed = request.dst_length;

	for (size_t room = 0; room < needed; room += needed - 1) {
		struct job job;

		request.dst_length = room;
		job = job_of(request);
		EXPECT_EQ(-EOVERFLOW, job_error(dev, &job));
		EXPECT_EQ(needed, job.result.length);
		EXPECT_TRUE(job_is_untouched(&job));
	}
}

/* The driver may get there first. */
DEV_TEST(every_unknown_flag_and_reserved_byte_of_the_parameters)
{
	struct key key = rsa_key(1024);
	const struct {
		struct request request;
		struct span span;
	} cases[] = {
		{ small_request(KW_CLASS_BULK), SPAN(kw_dev_request, params.cipher.reserved) },
		{ small_request(KW_CLASS_BULK), SPAN(kw_dev_request, params.cipher.assoc_length) },
		{ small_request(KW_CLASS_BULK), SPAN(kw_dev_request, params.cipher.tag_length) },
		{ small_request(KW_CLASS_BULK), SPAN(kw_dev_request, flags) },
		{ small_request(KW_CLASS_PUBKEY), SPAN(kw_dev_request, flags) },
		{ small_request(KW_CLASS_PUBKEY), SPAN(kw_dev_request, params) },
		{ rsa_request(KW_OP_SIGN, &key, pkcs1_sha256, bytes_random(32)),
		  SPAN(kw_dev_request, params.rsa.reserved0) },
		{ rsa_request(KW_OP_SIGN, &key, pkcs1_sha256, bytes_random(32)),
		  SPAN(kw_dev_request, params.rsa.reserved1) },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		for (size_t at = 0; at < 8 * cases[i].span.length; at++) {
			struct job job = job_of(cases[i].request);

			((uint8_t *)&job.wire)[cases[i].span.offset + at / 8] = 1 << at % 8;
			if (job.wire.flags == KW_FLAG_DECRYPT && job.wire.opcode == KW_OP_AES_CBC)
				continue;
			ASSERT_EQ(-EINVAL, job_run(dev, &job) ?: job.result.error)
			TH_LOG("case %zu, bit %zu", i, at);
			ASSERT_TRUE(job_is_untouched(&job));
		}
	}
}

/* Well-formed keys that libcrypto would stumble over. A run of failures would reset the card. */
DEV_TEST(absurd_keys_are_never_the_cards_fault)
{
	struct key sound = rsa_key(1024), keys[] = { rsa_key(4096), sound, sound, sound, sound };
	uint64_t resets = cards_counter("stats/resets");

	keys[0].field[KW_RSA_E] = number_plus(keys[0].field[KW_RSA_N], -2);
	keys[0] = key_up_to(keys[0], KW_RSA_D);
	keys[1].field[KW_RSA_D] = keys[1].field[KW_RSA_DP] = bytes_hex("02");
	keys[2].field[KW_RSA_P] = sound.field[KW_RSA_N];
	keys[2].field[KW_RSA_Q] = keys[2].field[KW_RSA_QINV] = bytes_hex("01");
	keys[3].field[KW_RSA_N] = bytes_filled(128, 0xff);
	keys[3] = key_up_to(keys[3], KW_RSA_P);
	keys[4].field[KW_RSA_E] = bytes_hex("01");

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
		for (int opcode = KW_OP_RSA_ENCRYPT; opcode <= KW_OP_CHECK; opcode++) {
			struct bytes src = bytes_filled(keys[i].field[KW_RSA_N].length, 3);
			struct job job = job_of(pubkey_request(opcode, &keys[i], src));

			EXPECT_NE(-EIO, job_error(dev, &job))
			TH_LOG("key %zu, opcode %#x", i, opcode);
		}
	}
	for (int i = 0; i < 100; i++) {
		struct job job = job_of(pubkey_request(KW_OP_SIGN, &keys[4], NO_BYTES));

		ASSERT_EQ(-EINVAL, job_error(dev, &job));
	}
	EXPECT_EQ(resets, cards_counter("stats/resets"));
}

TEST_HARNESS_MAIN
