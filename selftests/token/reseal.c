// SPDX-License-Identifier: GPL-2.0
/* Needs a card with a new master key, and the fixture's as its previous one. */
#include "harness.h"

TOKEN_TEST(keys_move_to_a_new_master_key_only_when_asked)
{
	struct image image;

	open_fixture();
	image = image_read(token_path);
	reopen_as_user();
	listen_to_module();
	EXPECT_EQ(CKR_KEY_NEEDED, use_fixture_keys());
	EXPECT_NE(NULL, strstr(said(), "no card in service has master key"));
	EXPECT_TRUE(image_is_unchanged(image));
	free(image.data);

	listen_to_module();
	IN_CHILD(setenv("KEYWAY_TOKEN_RESEAL", "1", 1); reopen_as_user(); reopen_as_user())
		;
	EXPECT_STREQ("keyway-pkcs11: private keys: 2 resealed, 0 already current, 0 failed\n"
		     "keyway-pkcs11: private keys: 0 resealed, 2 already current, 0 failed\n",
		     said());
	EXPECT_EQ(CKR_OK, use_fixture_keys());
}

TEST_HARNESS_MAIN
