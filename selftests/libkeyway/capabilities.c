// SPDX-License-Identifier: GPL-2.0
/* What libkeyway says of two cards: keyway0 has only RSA, and keyway1 only ECDH and X25519. */
#include "expect.h"

static int support(enum keyway_key_type type, enum keyway_operation operation)
{
	return keyway_check_support(context(), type, operation);
}

FIXTURE(cards)
{
	int unused;
};

FIXTURE_SETUP(cards)
{
}

FIXTURE_TEARDOWN(cards)
{
	EXPECT_EQ(0, system("keywayctl online all >/dev/null"));
}

TEST_F(cards, what_either_card_has_is_supported)
{
	EXPECT_EQ(0, support(KEYWAY_KEY_RSA, KEYWAY_SIGN));
	EXPECT_EQ(0, support(KEYWAY_KEY_RSA, KEYWAY_DECRYPT));
	EXPECT_EQ(0, support(KEYWAY_KEY_P256, KEYWAY_AGREE));
	EXPECT_EQ(0, support(KEYWAY_KEY_X25519, KEYWAY_PUBLIC));
}

TEST_F(cards, what_neither_has_gives_the_same_error_when_tried)
{
	EVP_PKEY *group = oracle_generate("modp_1536"), *curve = oracle_generate("P-256");
	struct value p = oracle_number(group, "p"), digest = pattern_value(32, 1);
	struct keyway_field fields[] = { { BYTES(p) }, { "\2", 1 } };
	struct value signature = oracle_sign(curve, NULL, &digest);
	struct keyway_key *key;

	EXPECT_EQ(-EOPNOTSUPP, support(KEYWAY_KEY_DH, KEYWAY_AGREE));
	EXPECT_EQ(-EOPNOTSUPP, keyway_key_generate(context(), KEYWAY_KEY_DH, fields, 2, &key));

	EXPECT_EQ(-EOPNOTSUPP, support(KEYWAY_KEY_P256, KEYWAY_VERIFY));
	ASSERT_EQ(0, import_curve(context(), KEYWAY_KEY_P256, curve, &key));
	EXPECT_EQ(-EOPNOTSUPP, keyway_verify(key, NULL, BYTES(digest), BYTES(signature)));
}

TEST_F(cards, what_the_type_or_the_transport_lacks_is_not_supported)
{
	EXPECT_EQ(-EOPNOTSUPP, support(KEYWAY_KEY_RSA, KEYWAY_AGREE));
	EXPECT_EQ(-EOPNOTSUPP, support(KEYWAY_KEY_X25519, KEYWAY_SIGN));
	EXPECT_EQ(-EOPNOTSUPP, support(7, KEYWAY_CHECK));
	EXPECT_EQ(-EOPNOTSUPP, support(KEYWAY_KEY_RSA, 0));
	EXPECT_EQ(-EOPNOTSUPP, support(KEYWAY_KEY_RSA, 1000));
	EXPECT_EQ(over_dev() ? 0 : -EOPNOTSUPP, support(KEYWAY_KEY_P521, KEYWAY_AGREE));
	EXPECT_EQ(over_dev() ? 0 : -EOPNOTSUPP, support(KEYWAY_KEY_P256, KEYWAY_GENERATE));
}

TEST_F(cards, the_answer_follows_the_cards_in_service)
{
	ASSERT_EQ(0, support(KEYWAY_KEY_P256, KEYWAY_AGREE));
	ASSERT_EQ(0, system("keywayctl offline 1 >/dev/null"));
	EXPECT_EQ(-EOPNOTSUPP, support(KEYWAY_KEY_P256, KEYWAY_AGREE));
	EXPECT_EQ(0, support(KEYWAY_KEY_RSA, KEYWAY_SIGN));
	ASSERT_EQ(0, system("keywayctl offline 0 >/dev/null"));
	EXPECT_EQ(-ENODEV, support(KEYWAY_KEY_RSA, KEYWAY_SIGN));
	ASSERT_EQ(0, system("keywayctl online 1 >/dev/null"));
	EXPECT_EQ(0, support(KEYWAY_KEY_P256, KEYWAY_AGREE));
}

TEST(a_closed_descriptor_is_replaced)
{
	ASSERT_EQ(0, support(KEYWAY_KEY_RSA, KEYWAY_SIGN));
	closefrom(FIRST);
	EXPECT_EQ(0, support(KEYWAY_KEY_RSA, KEYWAY_SIGN));
}

TEST_HARNESS_MAIN
