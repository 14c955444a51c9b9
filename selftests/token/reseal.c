// SPDX-License-Identifier: GPL-2.0
/* A change of master key, with a card for each of its stages. The fixtures have the old key. */
#include "harness.h"
#include "outsider.h"

enum {
	BOTH_KEYS = 1,
	NEW_KEY = 2,
	OLD_KEY = 4,
};

static void reseal_twice(void)
{
	setenv("KEYWAY_TOKEN_RESEAL", "1", 1);
	reopen_as_user();
	reopen_as_user();
}

TOKEN_TEST(keys_of_format_1_move_to_a_new_master_key_only_when_asked)
{
	use_cards(BOTH_KEYS);
	open_fixture(FORMAT_1);
	reopen_as_user();
	listen_to_module();
	EXPECT_EQ(CKR_KEY_NEEDED, use_fixture_keys());
	EXPECT_NE(NULL, strstr(said(), "log in with KEYWAY_TOKEN_RESEAL=1"));
	EXPECT_TRUE(image_is_unchanged(image_read(FORMAT_1)));

	listen_to_module();
	IN_CHILD(reseal_twice())
		;
	EXPECT_STREQ("keyway-pkcs11: private keys: 2 resealed, 0 already current, 0 failed\n"
		     "keyway-pkcs11: private keys: 0 resealed, 2 already current, 0 failed\n",
		     said());
	EXPECT_EQ(CKR_OK, use_fixture_keys());
	EXPECT_NE(0, card_key_of(image_read(token_path)).size);
}

TOKEN_TEST(a_bound_token_survives_the_change)
{
	use_cards(NEW_KEY);
	open_fixture(FORMAT_2_BOUND);
	listen_to_module();
	EXPECT_EQ(CKR_KEY_NEEDED, log_in_as(CKU_USER, USER_PIN));
	EXPECT_NE(NULL, strstr(said(), "which the token needs"));

	/* A server on the old card carries on through it. */
	use_cards(OLD_KEY);
	reopen_as_user();
	EXPECT_EQ(CKR_OK, use_fixture_keys());
	use_cards(BOTH_KEYS);
	listen_to_module();
	IN_CHILD(reseal_twice())
		;
	EXPECT_NE(NULL, strstr(said(), "the token is now bound to master key"));
	use_cards(NEW_KEY);
	EXPECT_EQ(CKR_OK, use_fixture_keys());

	reopen_as_user();
	EXPECT_TRUE(has_fixture_objects());
	EXPECT_EQ(CKR_OK, use_fixture_keys());
	EXPECT_EQ(CKR_OK, log_in_as(CKU_SO, SO_PIN));
	use_cards(OLD_KEY);
	EXPECT_EQ(CKR_KEY_NEEDED, log_in_as(CKU_USER, USER_PIN));
}

TOKEN_TEST(a_change_of_pin_leaves_the_token_with_its_own_master_key)
{
	use_cards(BOTH_KEYS);
	open_fixture(FORMAT_2_BOUND);
	MUST(p11->C_SetPIN(session, PIN(USER_PIN), PIN(OTHER_PIN)));
	use_cards(OLD_KEY);
	ASSERT_EQ(CKR_OK, log_in_as(CKU_USER, OTHER_PIN));
	EXPECT_EQ(CKR_OK, use_fixture_keys());
}

TOKEN_TEST(a_master_key_that_is_not_its_keys_own_does_not_bind_a_token)
{
	use_cards(NEW_KEY);
	open_fixture(FORMAT_2_UNBOUND);
	reopen_as_user();
	EXPECT_TRUE(image_is_unchanged(image_read(FORMAT_2_UNBOUND)));
}

TEST_HARNESS_MAIN
