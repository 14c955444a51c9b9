// SPDX-License-Identifier: GPL-2.0
/* ECDSA, and key generation and agreement on curves and in DH groups, against libcrypto. */
#include "lib/harness.h"

static const struct kw_rsa_params no_params;
static const struct bytes nothing;

static struct result run(struct card *card, uint8_t opcode, struct key key, struct bytes src)
{
	return card_run(card, pubkey_request(opcode, &key, src));
}

static struct key with_field(struct key key, int field, struct bytes value)
{
	key.field[field] = value;
	return key;
}

static int private_field(struct key key)
{
	return key.type == KW_KEY_DH ? KW_DH_PRIVATE : KW_EC_PRIVATE;
}

static struct key another_key(struct key key)
{
	return key.type == KW_KEY_DH ? with_field(key, KW_DH_PRIVATE, bytes_random(32)) :
				       ec_key(key.type);
}

static struct bytes order_of(enum kw_key_type type)
{
	return number_bytes(EC_GROUP_get0_order(curve_group(type)), 0);
}

CARD_TEST(ecdsa_interoperates_on_every_curve_with_every_digest_size)
{
	for_each_type(type, CURVES) {
		struct key key = ec_key(type), public = ec_public_key(&key);

		for (int hash = KW_HASH_SHA1; hash <= KW_HASH_SHA512; hash++) {
			struct bytes digest = bytes_random(hash_size(hash));
			struct bytes both = bytes_join(oracle_sign(&key, no_params, digest),
						       digest);
			struct bytes first = run(card, KW_OP_SIGN, key, digest).out;

			ASSERT_TRUE(oracle_verifies(&key, no_params, first, digest));
			EXPECT_STATUS(OK, run(card, KW_OP_VERIFY, public, both));
			EXPECT_STATUS(BAD_SIGNATURE,
				      run(card, KW_OP_VERIFY, public,
					  bytes_with_bit_flipped(both, first.length)));
		}
	}
}

/* On P-521, half of all values start with a zero byte. */
CARD_TEST(ecdsa_signatures_keep_their_leading_zeros_and_never_share_a_nonce)
{
	struct key key = ec_key(KW_KEY_P521);
	struct bytes last_r = nothing;
	int short_r = 0, short_s = 0;

	while (short_r < 2 || short_s < 2) {
		struct bytes digest = bytes_random(64);
		struct bytes signature = run(card, KW_OP_SIGN, key, digest).out;

		ASSERT_TRUE(oracle_verifies(&key, no_params, signature, digest));
		ASSERT_FALSE(bytes_equal(last_r, bytes_slice(signature, 0, 66)));
		last_r = bytes_slice(signature, 0, 66);
		short_r += !signature.data[0];
		short_s += !signature.data[66];
	}
}

CARD_TEST(ecdsa_refuses_r_or_s_out_of_range)
{
	for_each_type(type, CURVES) {
		struct key key = ec_key(type), public = ec_public_key(&key);
		struct bytes digest = bytes_random(32), zero = bytes_zero(curve_size(type));
		struct bytes r = bytes_slice(oracle_sign(&key, no_params, digest), 0, zero.length);
		struct bytes bad[] = { bytes_join(zero, zero), bytes_join(r, zero),
				       bytes_join(r, order_of(type)),
				       bytes_join(order_of(type), r) };

		for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
			EXPECT_STATUS(BAD_SIGNATURE,
				      run(card, KW_OP_VERIFY, public, bytes_join(bad[i], digest)));
		EXPECT_STATUS(BAD_LENGTH, run(card, KW_OP_VERIFY, public, r));
	}
}

static bool agrees(struct card *card, struct key key)
{
	struct key other = another_key(key);
	struct bytes peer = oracle_public(&other);

	return bytes_equal(oracle_public(&key), run(card, KW_OP_PUBLIC, key, nothing).out) &&
	       bytes_equal(oracle_agree(&key, peer), run(card, KW_OP_AGREE, key, peer).out);
}

CARD_TEST(agreement_matches_libcrypto_on_every_curve)
{
	for_each_type(type, CURVES | 1 << KW_FAMILY_X25519)
		for (int i = 0; i < 5; i++)
			EXPECT_TRUE(agrees(card, ec_key(type)));
}

CARD_TEST(dh_matches_libcrypto_in_every_size_with_and_without_q)
{
	static const unsigned int sizes[] = { 1536, 2048, 3072, 4096, 6144, 8192 };

	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		EXPECT_TRUE(agrees(card, dh_key(sizes[i])));
		EXPECT_TRUE(agrees(card, with_field(dh_key(sizes[i]), KW_DH_Q, nothing)));
	}
}

/* In dst the private value has the size of the curve or of P. */
static bool generates_fresh_pairs(struct card *card, struct key like, size_t size)
{
	struct key group = key_up_to(like, private_field(like));
	struct bytes first = run(card, KW_OP_GENERATE, group, nothing).out;
	struct key key = with_field(group, private_field(like), bytes_slice(first, 0, size));

	return bytes_equal(first, bytes_join(bytes_slice(first, 0, size), oracle_public(&key))) &&
	       agrees(card, key) &&
	       !bytes_equal(first, run(card, KW_OP_GENERATE, group, nothing).out);
}

CARD_TEST(generated_keys_are_fresh_and_consistent)
{
	for_each_type(type, CURVES | 1 << KW_FAMILY_X25519)
		EXPECT_TRUE(generates_fresh_pairs(card, ec_key(type), curve_size(type)));
	EXPECT_TRUE(generates_fresh_pairs(card, dh_key(2048), 256));
	EXPECT_TRUE(generates_fresh_pairs(card, with_field(dh_key(1536), KW_DH_Q, nothing), 192));
}

CARD_TEST(public_values_and_secrets_keep_their_leading_zeros)
{
	struct key keys[] = { ec_key(KW_KEY_P256), ec_key(KW_KEY_P521), ec_key(KW_KEY_X25519),
			      dh_key(1536) };

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
		struct bytes peer = oracle_public(&keys[i]);
		struct key key = keys[i];

		while (oracle_public(&key).data[0])
			key = another_key(key);
		ASSERT_BYTES(oracle_public(&key), run(card, KW_OP_PUBLIC, key, nothing).out);
		while (oracle_agree(&key, peer).data[0])
			key = another_key(key);
		ASSERT_BYTES(oracle_agree(&key, peer), run(card, KW_OP_AGREE, key, peer).out);
		ASSERT_BYTES(oracle_agree(&key, peer),
			     run(card, KW_OP_AGREE, keys[i], oracle_public(&key)).out);
	}
}

CARD_TEST(a_point_off_the_curve_is_refused)
{
	for_each_type(type, CURVES) {
		struct key key = ec_key(type), public = ec_public_key(&key);
		struct bytes point = public.field[KW_EC_POINT];
		struct bytes off = bytes_with_bit_flipped(point, point.length - 1);

		EXPECT_STATUS(BAD_INPUT, run(card, KW_OP_AGREE, key, off));
		EXPECT_STATUS(BAD_INPUT, run(card, KW_OP_AGREE, key, bytes_zero(point.length)));
		EXPECT_STATUS(BAD_LENGTH,
			      run(card, KW_OP_AGREE, key, bytes_zero(point.length + 1)));
		EXPECT_STATUS(BAD_KEY, run(card, KW_OP_VERIFY, with_field(public, KW_EC_POINT, off),
					   bytes_random(point.length + 32)));
	}
}

CARD_TEST(a_private_value_must_lie_between_zero_and_the_order)
{
	for_each_type(type, CURVES) {
		struct bytes order = order_of(type);
		struct key key = { .type = type };

		EXPECT_TRUE(agrees(card, with_field(key, KW_EC_PRIVATE, bytes_hex("01"))));
		EXPECT_TRUE(agrees(card, with_field(key, KW_EC_PRIVATE, number_plus(order, -1))));
		EXPECT_STATUS(BAD_KEY, run(card, KW_OP_PUBLIC, key, nothing));
		key.field[KW_EC_PRIVATE] = order;
		EXPECT_STATUS(BAD_KEY, run(card, KW_OP_PUBLIC, key, nothing));
		key.field[KW_EC_PRIVATE] = bytes_zero(order.length);
		EXPECT_STATUS(BAD_KEY, run(card, KW_OP_PUBLIC, key, nothing));
	}
}

CARD_TEST(x25519_refuses_points_of_small_order_and_wrong_sizes)
{
	struct key key = ec_key(KW_KEY_X25519);

	EXPECT_STATUS(BAD_INPUT, run(card, KW_OP_AGREE, key, bytes_zero(32)));
	EXPECT_STATUS(BAD_INPUT,
		      run(card, KW_OP_AGREE, key, bytes_with_bit_flipped(bytes_zero(32), 0)));
	EXPECT_STATUS(BAD_LENGTH, run(card, KW_OP_AGREE, key, bytes_random(31)));
	key.field[KW_EC_PRIVATE].length--;
	EXPECT_STATUS(BAD_KEY, run(card, KW_OP_PUBLIC, key, nothing));
}

CARD_TEST(dh_checks_the_range_always_and_the_subgroup_with_q)
{
	struct key key = dh_key(2048), without_q = with_field(key, KW_DH_Q, nothing);
	struct bytes p = key.field[KW_DH_P], zero = bytes_zero(p.length);
	struct bytes bad[] = { zero, number_plus(zero, 1), number_plus(p, -1), p };
	/* In these groups 2 is a square and -1 is not, so -2 is outside the subgroup. */
	struct bytes outside = number_plus(p, -2);

	for (size_t i = 0; i < ARRAY_SIZE(bad); i++) {
		EXPECT_STATUS(BAD_INPUT, run(card, KW_OP_AGREE, key, bad[i]));
		EXPECT_STATUS(BAD_INPUT, run(card, KW_OP_AGREE, without_q, bad[i]));
	}
	EXPECT_STATUS(BAD_INPUT, run(card, KW_OP_AGREE, key, outside));
	ASSERT_BYTES(oracle_agree(&key, outside), run(card, KW_OP_AGREE, without_q, outside).out);
}

CARD_TEST(malformed_dh_keys_are_refused)
{
	struct key key = with_field(dh_key(1536), KW_DH_Q, nothing);
	struct bytes p = key.field[KW_DH_P];
	struct key bad[] = {
		with_field(key, KW_DH_P, bytes_join(bytes_hex("7f"), bytes_slice(p, 1, 191))),
		with_field(key, KW_DH_P, bytes_join(bytes_hex("01"), dh_key(8192).field[KW_DH_P])),
		with_field(key, KW_DH_P, number_plus(p, -1)),
		with_field(key, KW_DH_G, nothing),
		with_field(key, KW_DH_G, bytes_hex("01")),
		with_field(key, KW_DH_G, p),
		with_field(key, KW_DH_Q, p),
		with_field(key, KW_DH_PRIVATE, nothing),
		with_field(key, KW_DH_PRIVATE, bytes_zero(32)),
		with_field(key, KW_DH_PRIVATE + 1, p),
	};

	for (size_t i = 0; i < ARRAY_SIZE(bad); i++) {
		EXPECT_STATUS(BAD_KEY, run(card, KW_OP_PUBLIC, bad[i], nothing))
		TH_LOG("key %zu", i);
	}
}

CARD_TEST(a_key_of_the_wrong_type_is_refused)
{
	struct bytes digest = bytes_random(32);

	EXPECT_STATUS(BAD_KEY, run(card, KW_OP_SIGN, ec_key(KW_KEY_X25519), digest));
	EXPECT_STATUS(BAD_KEY, run(card, KW_OP_SIGN, dh_key(1536), digest));
	EXPECT_STATUS(BAD_KEY, run(card, KW_OP_RSA_DECRYPT, ec_key(KW_KEY_P256), digest));
	EXPECT_STATUS(BAD_KEY, run(card, KW_OP_AGREE, rsa_key(1024), digest));
	EXPECT_STATUS(BAD_KEY, run(card, KW_OP_GENERATE, rsa_key(1024), nothing));
	EXPECT_STATUS(BAD_KEY, run(card, KW_OP_GENERATE, (struct key){}, nothing));
	EXPECT_STATUS(BAD_KEY,
		      run(card, KW_OP_GENERATE, (struct key){ .type = UINT8_MAX }, nothing));
}

TEST_HARNESS_MAIN
