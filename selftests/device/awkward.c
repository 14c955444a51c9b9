// SPDX-License-Identifier: GPL-2.0
/*
 * Keys that have the right shape and make no sense. Any user may bring them, and
 * a driver counts internal errors against the card, so none may give one.
 */
#include "lib/harness.h"

static struct bytes all_ones(unsigned int bits)
{
	return bytes_filled(bits / 8, 0xff);
}

/* As long as the smallest modulus, with as many factors as can be. */
static struct bytes product_of_odd_primes(void)
{
	BIGNUM *product = number_from(bytes_hex("01"));

	for (unsigned int factor = 3; BN_num_bits(product) < KW_RSA_MIN_BITS; factor += 2) {
		unsigned int divisor = 3;

		while (factor % divisor)
			divisor += 2;
		MUST(divisor < factor || BN_mul_word(product, factor));
	}
	return number_bytes(product, 0);
}

/* About one time in 500, libcrypto finds no blinding factor that is prime to it. */
CARD_TEST(a_modulus_with_many_small_factors_is_at_worst_a_bad_key)
{
	struct key key = { KW_KEY_RSA,
			   { product_of_odd_primes(), bytes_hex("03"), bytes_hex("03") } };
	struct kw_rsa_params pkcs1 = { .padding = KW_PADDING_PKCS1 };
	struct request requests[] = { rsa_request(KW_OP_SIGN, &key, pkcs1, bytes_hex("02")),
				      pubkey_request(KW_OP_RSA_DECRYPT, &key, bytes_hex("02")) };

	for (size_t i = 0; i < ARRAY_SIZE(requests); i++) {
		struct kw_command command = card_prepare(card, requests[i]);
		struct result result;

		do {
			result = card_execute(card, command);
		} while (result.status == KW_STATUS_OK);
		EXPECT_STATUS(BAD_KEY, result);
	}
}

/* The slowest that a key can be: libcrypto finds the CRT's result wrong, and tries d too. */
SEALING_TEST(an_rsa_key_of_huge_unrelated_values_works_but_cannot_be_sealed)
{
	struct bytes n = all_ones(KW_RSA_MAX_BITS), huge = number_plus(n, -2);
	struct bytes third = bytes_filled(n.length, 0x55), two = bytes_hex("02");
	struct key key = { KW_KEY_RSA,
			   { n, huge, huge, third, bytes_hex("03"), number_plus(third, -2), two,
			     two } };

	EXPECT_STATUS(OK, card_run(card, pubkey_request(KW_OP_RSA_ENCRYPT, &key, third)));
	EXPECT_STATUS(OK, card_run(card, pubkey_request(KW_OP_RSA_DECRYPT, &key, two)));
	EXPECT_STATUS(BAD_KEY, card_run(card, seal_request(KW_OP_SEAL, &key, RSA_USES, 0)));
	key.field[KW_RSA_E] = bytes_hex("03");
	key = key_up_to(key, KW_RSA_P);
	EXPECT_STATUS(BAD_KEY, card_run(card, seal_request(KW_OP_SEAL, &key, RSA_USES, 0)));
}

/* Modulo 2^8192 - 1, the powers of 2 repeat after 8192, so a huge multiple of that serves as q. */
CARD_TEST(a_dh_group_with_a_composite_p_and_any_q_works)
{
	struct bytes p = all_ones(KW_DH_MAX_BITS), two = bytes_hex("02");
	struct key key = { KW_KEY_DH, { p, two, number_plus(p, -(KW_DH_MAX_BITS - 1)), p } };
	struct bytes half = bytes_join(bytes_hex("80"), bytes_zero(p.length - 1));

	ASSERT_BYTES(half, card_run(card, pubkey_request(KW_OP_AGREE, &key, two)).out);
	key.field[KW_DH_Q] = two;
	EXPECT_STATUS(OK, card_run(card, pubkey_request(KW_OP_GENERATE, &key, NO_BYTES)));
	EXPECT_STATUS(BAD_INPUT, card_run(card, pubkey_request(KW_OP_CHECK, &key, two)));
}

CARD_TEST(ecdsa_takes_a_digest_that_is_zero_or_huge)
{
	struct bytes digests[] = { bytes_zero(1), all_ones(8 * (KW_MAX_PUBKEY_BYTES - 132)) };

	for_each_type(type, CURVES) {
		struct key key = ec_key(type);

		for (size_t i = 0; i < ARRAY_SIZE(digests); i++) {
			struct result result =
				card_run(card, pubkey_request(KW_OP_SIGN, &key, digests[i]));

			EXPECT_TRUE(oracle_verifies(&key, (struct kw_rsa_params){}, result.out,
						    digests[i]));
		}
	}
}

TEST_HARNESS_MAIN
