// SPDX-License-Identifier: GPL-2.0
/* The command that checks a key, and a peer's value. */
#include "lib/harness.h"

static const struct bytes nothing;

static struct result check(struct card *card, struct key key, struct bytes peer)
{
	struct result result = card_run(card, pubkey_request(KW_OP_CHECK, &key, peer));

	MUST(!result.length && all_bytes_are(result.dst.data, result.dst.length, UNTOUCHED));
	return result;
}

CARD_TEST(a_private_key_a_public_key_and_a_group_all_pass)
{
	struct key rsa = rsa_key(1024), ec = ec_key(KW_KEY_P384), dh = dh_key(1536);
	struct key keys[] = {
		rsa,
		key_up_to(rsa, KW_RSA_D),
		ec,
		ec_public_key(&ec),
		{ .type = KW_KEY_P521 },
		ec_key(KW_KEY_X25519),
		{ .type = KW_KEY_X25519 },
		dh,
		key_up_to(dh, KW_DH_Q),
	};

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		EXPECT_STATUS(OK, check(card, keys[i], nothing));
}

CARD_TEST(a_bad_key_of_each_type_fails)
{
	struct key ec = ec_key(KW_KEY_P256);
	struct key keys[] = { rsa_key(1024), ec_public_key(&ec), ec_key(KW_KEY_X25519),
			      dh_key(1536) };

	keys[0].field[KW_RSA_P] = number_plus(keys[0].field[KW_RSA_P], 2);
	keys[1].field[KW_EC_POINT] = number_plus(keys[1].field[KW_EC_POINT], 1);
	keys[2].field[KW_EC_PRIVATE].length--;
	keys[3].field[KW_DH_G] = bytes_hex("01");
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		EXPECT_STATUS(BAD_KEY, check(card, keys[i], nothing));
}

/* Whether AGREE, and CHECK with and without the private value, all give this status. */
static bool all_give(struct card *card, int status, struct key key, struct bytes peer)
{
	struct key group = key_up_to(key, key.type == KW_KEY_DH ? KW_DH_PRIVATE : KW_EC_PRIVATE);

	return card_run(card, pubkey_request(KW_OP_AGREE, &key, peer)).status == status &&
	       check(card, key, peer).status == status && check(card, group, peer).status == status;
}

CARD_TEST(a_peers_point_is_judged_as_in_agreement)
{
	for (enum kw_key_type type = KW_KEY_P256; type <= KW_KEY_X25519; type++) {
		struct key key = ec_key(type);
		struct bytes peer = oracle_public(&key), zero = bytes_zero(peer.length);

		EXPECT_TRUE(all_give(card, KW_STATUS_OK, key, peer));
		EXPECT_TRUE(all_give(card, KW_STATUS_BAD_INPUT, key, zero));
		EXPECT_TRUE(
			all_give(card, KW_STATUS_BAD_INPUT, key, bytes_with_bit_flipped(zero, 0)));
		EXPECT_TRUE(all_give(card, KW_STATUS_BAD_LENGTH, key, bytes_slice(peer, 0, 31)));
	}
}

CARD_TEST(a_dh_peer_is_judged_as_in_agreement)
{
	struct key key = dh_key(2048);
	struct bytes outside_subgroup = number_plus(key.field[KW_DH_P], -2);

	EXPECT_TRUE(all_give(card, KW_STATUS_OK, key, oracle_public(&key)));
	EXPECT_TRUE(all_give(card, KW_STATUS_BAD_INPUT, key, outside_subgroup));
	key.field[KW_DH_Q] = nothing;
	EXPECT_TRUE(all_give(card, KW_STATUS_OK, key, outside_subgroup));
	EXPECT_TRUE(all_give(card, KW_STATUS_BAD_INPUT, key, number_plus(outside_subgroup, 1)));
	EXPECT_TRUE(all_give(card, KW_STATUS_BAD_INPUT, key, bytes_hex("01")));
}

CARD_TEST(an_rsa_key_takes_no_peer_and_no_padding)
{
	struct kw_rsa_params pkcs1 = { .padding = KW_PADDING_PKCS1 };
	struct key key = rsa_key(1024);

	EXPECT_TRUE(all_give(card, KW_STATUS_BAD_KEY, key, bytes_hex("02")));
	EXPECT_STATUS(BAD_COMMAND, card_run(card, rsa_request(KW_OP_CHECK, &key, pkcs1, nothing)));
}

TEST_HARNESS_MAIN
