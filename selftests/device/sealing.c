// SPDX-License-Identifier: GPL-2.0
/* The commands that give a blob, whose results are opened here with the master key. */
#include "lib/harness.h"

static struct result seal(struct card *card, struct key key, uint8_t uses)
{
	return card_run(card, seal_request(KW_OP_SEAL, &key, uses, 0));
}

static struct result try_to_generate(struct card *card, enum kw_key_type type, uint8_t uses,
				     uint16_t bits)
{
	struct key key = { .type = type };

	return card_run(card, seal_request(KW_OP_GENERATE_SEALED, &key, uses, bits));
}

static struct result generate(struct card *card, enum kw_key_type type, uint16_t bits)
{
	struct result result;

	do {
		result = try_to_generate(card, type, KW_USE_SIGN, bits);
	} while (result.status == KW_STATUS_UNFINISHED);
	return result;
}

static struct result reseal(struct card *card, struct key key)
{
	return card_run(card, seal_request(KW_OP_RESEAL, &key, 0, 0));
}

static struct key opened(struct result result)
{
	struct key key = blob_open(master_key(MASTER_KEY_FILE), result.out);

	if (!key.type)
		die("status %d, and no authentic blob", result.status);
	return key;
}

static bool same_values(struct key a, struct key b)
{
	for (int i = 0; i < KW_KEY_FIELDS; i++)
		if (BN_cmp(number_from(a.field[i]), number_from(b.field[i])))
			return false;
	return a.type == b.type;
}

static struct key with_point(struct key key)
{
	key.field[KW_EC_POINT] = oracle_public(&key);
	return key;
}

SEALING_TEST(a_blob_holds_the_key_and_its_uses_and_is_never_the_same_twice)
{
	struct key keys[] = { rsa_key(1025),
			      rsa_key(4096),
			      key_up_to(rsa_key(2048), KW_RSA_P),
			      with_point(ec_key(KW_KEY_P256)),
			      with_point(ec_key(KW_KEY_P384)),
			      with_point(ec_key(KW_KEY_P521)) };

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
		uint8_t uses = i % 2 ? KW_USE_SIGN : i < 3 ? RSA_USES : KW_USE_AGREE;
		struct result first = seal(card, keys[i], uses), second = seal(card, keys[i], uses);

		EXPECT_TRUE(same_values(keys[i], opened(first)));
		EXPECT_EQ(uses, blob_header(first.out).uses);
		EXPECT_NE(0, memcmp(blob_header(first.out).salt, blob_header(second.out).salt, 32));
	}
}

SEALING_TEST(leading_zeros_change_neither_a_blobs_length_nor_its_public_fields)
{
	struct key rsa = rsa_key(1024), padded = rsa, ec = ec_key(KW_KEY_P256);
	struct bytes scalars[] = { bytes_hex("05"), bytes_join(bytes_zero(40), ec.field[0]) };
	uint32_t ec_length = seal(card, ec, EC_USES).length;

	for (int i = 0; i < KW_KEY_FIELDS; i++)
		padded.field[i] = bytes_join(bytes_zero(400), rsa.field[i]);
	EXPECT_EQ(seal(card, rsa, RSA_USES).length, seal(card, padded, RSA_USES).length);
	ASSERT_BYTES(rsa.field[KW_RSA_N], opened(seal(card, padded, RSA_USES)).field[KW_RSA_N]);
	for (size_t i = 0; i < ARRAY_SIZE(scalars); i++) {
		ec.field[KW_EC_PRIVATE] = scalars[i];
		EXPECT_EQ(ec_length, seal(card, ec, EC_USES).length);
		EXPECT_TRUE(same_values(with_point(ec), opened(seal(card, ec, EC_USES))));
	}
}

SEALING_TEST(a_key_whose_values_do_not_belong_together_is_refused)
{
	struct key rsa = rsa_key(1024), ec = ec_key(KW_KEY_P256), other = ec_key(KW_KEY_P256);

	for (int i = 0; i < KW_KEY_FIELDS; i++) {
		struct key damaged = rsa;

		damaged.field[i] = number_plus(rsa.field[i], 2);
		EXPECT_STATUS(BAD_KEY, seal(card, damaged, RSA_USES));
		if (i < KW_RSA_P)
			EXPECT_STATUS(BAD_KEY, seal(card, key_up_to(damaged, KW_RSA_P), RSA_USES));
	}
	/* All its values follow from p and q, but this p is not prime. */
	rsa = rsa_key_from_primes(rsa.field[KW_RSA_N], rsa_key(2048).field[KW_RSA_Q],
				  rsa.field[KW_RSA_E]);
	EXPECT_STATUS(BAD_KEY, seal(card, rsa, RSA_USES));
	ec.field[KW_EC_POINT] = oracle_public(&other);
	EXPECT_STATUS(BAD_KEY, seal(card, ec, EC_USES));
}

SEALING_TEST(only_a_plain_private_key_that_is_not_dh_can_be_sealed)
{
	struct key ec = ec_key(KW_KEY_P256);
	struct key keys[] = { key_up_to(rsa_key(1024), KW_RSA_D),
			      ec_public_key(&ec),
			      { .type = KW_KEY_P256 },
			      dh_key(1536),
			      sealed_key(MASTER_KEY_FILE, ec, KW_USE_AGREE) };

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		EXPECT_STATUS(BAD_KEY, seal(card, keys[i], KW_USE_SIGN));
	for (enum kw_key_type type = KW_KEY_DH; type <= KW_KEY_SEALED; type++)
		EXPECT_STATUS(BAD_KEY, try_to_generate(card, type, KW_USE_SIGN, 0));
	EXPECT_STATUS(BAD_KEY,
		      card_run(card, seal_request(KW_OP_GENERATE_SEALED, &ec, KW_USE_SIGN, 0)));
	EXPECT_STATUS(BAD_KEY, reseal(card, ec));
}

SEALING_TEST(uses_and_sizes_must_suit_the_key)
{
	static const uint16_t bad_bits[] = { 0, 1016, 2047, 2052, 4104, UINT16_MAX };
	struct key rsa = rsa_key(1024), sealed = sealed_key(MASTER_KEY_FILE, rsa, KW_USE_SIGN);
	struct request request = seal_request(KW_OP_SEAL, &rsa, RSA_USES, 0);

	for (int uses = 0; uses < 16; uses++) {
		EXPECT_EQ(uses && !(uses & ~RSA_USES) ? KW_STATUS_OK : KW_STATUS_BAD_COMMAND,
			  seal(card, rsa, uses).status);
		EXPECT_EQ(uses && !(uses & ~EC_USES) ? KW_STATUS_OK : KW_STATUS_BAD_COMMAND,
			  try_to_generate(card, KW_KEY_P256, uses, 0).status);
	}
	for (size_t i = 0; i < ARRAY_SIZE(bad_bits); i++)
		EXPECT_STATUS(BAD_COMMAND,
			      try_to_generate(card, KW_KEY_RSA, RSA_USES, bad_bits[i]));
	EXPECT_STATUS(BAD_COMMAND, try_to_generate(card, KW_KEY_P256, EC_USES, 256));
	EXPECT_STATUS(BAD_COMMAND, card_run(card, seal_request(KW_OP_SEAL, &rsa, RSA_USES, 1024)));
	EXPECT_STATUS(BAD_COMMAND,
		      card_run(card, seal_request(KW_OP_RESEAL, &sealed, RSA_USES, 0)));
	request.src = bytes_zero(1);
	EXPECT_STATUS(BAD_LENGTH, card_run(card, request));
}

SEALING_TEST(generated_ec_keys_are_fresh_and_consistent)
{
	for_each_type(type, CURVES) {
		struct key key = opened(generate(card, type, 0));

		ASSERT_EQ(type, key.type);
		ASSERT_BYTES(oracle_public(&key), key.field[KW_EC_POINT]);
		EXPECT_FALSE(same_values(key, opened(generate(card, type, 0))));
	}
}

SEALING_TEST(a_sealed_key_of_every_curve_agrees_as_the_plain_one_does)
{
	for_each_type(type, CURVES) {
		struct key key = ec_key(type), other = ec_key(type);
		struct key sealed = blob_key(seal(card, key, KW_USE_AGREE).out);
		struct bytes peer = oracle_public(&other);

		ASSERT_BYTES(oracle_agree(&key, peer),
			     card_run(card, pubkey_request(KW_OP_AGREE, &sealed, peer)).out);
		EXPECT_STATUS(FORBIDDEN, card_run(card, pubkey_request(KW_OP_SIGN, &sealed, peer)));
	}
}

static bool is_good_rsa_key(struct key key, int bits)
{
	return BN_num_bits(number_from(key.field[KW_RSA_N])) == bits &&
	       bytes_equal(key.field[KW_RSA_E], bytes_hex("010001")) && oracle_accepts_pair(&key);
}

SEALING_TEST(generated_rsa_keys_have_the_size_that_was_asked_for)
{
	static const int sizes[] = { 1024, 1032, 2048, 2056 };

	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++)
		EXPECT_TRUE(
			is_good_rsa_key(opened(generate(card, KW_KEY_RSA, sizes[i])), sizes[i]));
}

/* The search takes many tries, and may lose nothing between them. */
SEALING_TEST(rsa_4096_is_found_through_resets_and_other_work)
{
	struct result result;

	do {
		card_reset(card);
		card_bring_up(card);
		ASSERT_TRUE(card_works(card));
		result = try_to_generate(card, KW_KEY_RSA, RSA_USES, 4096);
	} while (result.status == KW_STATUS_UNFINISHED);
	EXPECT_TRUE(is_good_rsa_key(opened(result), 4096));
}

CARD_TEST_WITH(engines_that_generate_at_once_never_share_a_key, MASTER_KEYS ",engines=4")
{
	struct queue *queue = &card->queue[KW_CLASS_PUBKEY];
	struct key rsa = { .type = KW_KEY_RSA };
	struct kw_command commands[8];
	struct bytes moduli[ARRAY_SIZE(commands)];

	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		commands[i] = card_prepare(card, seal_request(KW_OP_GENERATE_SEALED, &rsa, RSA_USES,
							      1024 + i % 2 * 8));
		commands[i].id = i;
		queue_submit(card, queue, commands[i]);
	}
	while (queue->head != queue->tail) {
		struct kw_completion completion = queue_wait(queue);
		struct result result = { .out = card_gather(card, commands[completion.id].dst) };

		if (completion.status == KW_STATUS_UNFINISHED) {
			queue_submit(card, queue, commands[completion.id]);
			continue;
		}
		ASSERT_STATUS(OK, completion);
		result.out.length = completion.length;
		moduli[completion.id] = opened(result).field[KW_RSA_N];
	}
	for (size_t i = 0; i < ARRAY_SIZE(moduli); i++) {
		EXPECT_EQ(128 + i % 2, moduli[i].length);
		for (size_t j = 0; j < i; j++)
			EXPECT_FALSE(bytes_equal(moduli[i], moduli[j]));
	}
}

SEALING_TEST(resealing_keeps_the_key_and_its_uses_under_the_present_master)
{
	struct key keys[] = { rsa_key(2048), with_point(ec_key(KW_KEY_P521)) };

	for (int i = 0; i < 4; i++) {
		uint8_t uses = i % 2 ? KW_USE_AGREE : KW_USE_DECRYPT;
		struct key old = sealed_key(i < 2 ? OTHER_MASTER_KEY_FILE : MASTER_KEY_FILE,
					    keys[i % 2], uses);
		struct result result = reseal(card, old);

		EXPECT_TRUE(same_values(keys[i % 2], opened(result)));
		EXPECT_EQ(uses, blob_header(result.out).uses);
		EXPECT_FALSE(bytes_equal(old.field[0], result.out));
	}
}

TEST_HARNESS_MAIN
