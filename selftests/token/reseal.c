// SPDX-License-Identifier: GPL-2.0
/* A change of master key, with a card for each of its stages. The fixtures have the old key. */
#include <sys/mount.h>

#include "harness.h"
#include "interrupt.h"
#include "outsider.h"
#include "uapi/keyway_sealed.h"

#define MASTER_AT offsetof(struct kw_sealed_header, master)

enum {
	UNRELATED_KEY = 1,
	BOTH_KEYS = 2,
	NEW_KEY = 4,
	OLD_KEY = 8,
};

static CK_RV reseal(void)
{
	CK_RV rv;

	setenv("KEYWAY_TOKEN_RESEAL", "1", 1);
	rv = log_in_as(CKU_USER, USER_PIN);
	unsetenv("KEYWAY_TOKEN_RESEAL");
	return rv;
}

/* The fingerprint on the card key, which is all that keywayctl doctor can see. 0 if it has none. */
static uint64_t master_of(const char *path)
{
	struct image blob = card_key_of(image_read(path));

	return blob.size ? number_at(blob.data + MASTER_AT, 8) : 0;
}

static bool looks_moved(void)
{
	return master_of(token_path) && master_of(token_path) != master_of(FORMAT_2_BOUND);
}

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
	/* The login has left format 1 and recorded the PIN all the same. */
	ASSERT_EQ(2, image_read(token_path).data[VERSION_AT]);
	EXPECT_NE(0, number_at(keyring_of(image_read(token_path)) + USER_PUBLIC_AT, 8));
	EXPECT_EQ(0, master_of(token_path));

	listen_to_module();
	IN_CHILD(reseal_twice())
		;
	EXPECT_STREQ("keyway-pkcs11: sealed keys: 2 resealed, 0 already current, 0 failed\n"
		     "keyway-pkcs11: sealed keys: 0 resealed, 2 already current, 0 failed\n",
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

/* A card signs only under its present master key, so keys that work have moved. */
static bool looks_moved_only_once_it_is(void)
{
	reopen_as_user();
	if (!looks_moved())
		MUST(reseal());
	return looks_moved() && use_fixture_keys() == CKR_OK;
}

TOKEN_TEST(an_interrupted_reseal_does_not_bind_a_token)
{
	use_cards(BOTH_KEYS);
	open_fixture(FORMAT_2_UNBOUND);
	cheapen_user_pin();
	EXPECT_TRUE(holds_after_interruption(reseal, looks_moved_only_once_it_is));
}

TOKEN_TEST(an_interrupted_reseal_does_not_move_the_card_key)
{
	use_cards(BOTH_KEYS);
	open_fixture(FORMAT_2_BOUND);
	cheapen_user_pin();
	EXPECT_TRUE(holds_after_interruption(reseal, looks_moved_only_once_it_is));
}

TOKEN_TEST(a_new_key_does_not_bind_a_token_whose_others_have_yet_to_move)
{
	use_cards(BOTH_KEYS);
	open_fixture(FORMAT_2_UNBOUND);
	cheapen_user_pin();
	reopen_as_user();
	MUST(generate_pair());
	reopen_as_user();
	EXPECT_FALSE(looks_moved());
	MUST(p11->C_SetPIN(session, PIN(USER_PIN), PIN(USER_PIN)));
	EXPECT_FALSE(looks_moved());
	/* Nor while the card that can move them is out of service. */
	use_cards(NEW_KEY);
	reopen_as_user();
	EXPECT_FALSE(looks_moved());

	use_cards(BOTH_KEYS);
	EXPECT_EQ(CKR_OK, reseal());
	EXPECT_TRUE(looks_moved());
}

TOKEN_TEST(a_key_that_no_card_can_move_does_not_hold_a_bound_token_back)
{
	use_cards(UNRELATED_KEY | BOTH_KEYS);
	open_fixture(FORMAT_2_BOUND);
	reopen_as_user();
	MUST(generate_pair());
	use_cards(BOTH_KEYS);
	listen_to_module();
	EXPECT_EQ(CKR_KEY_NEEDED, reseal());
	EXPECT_NE(NULL, strstr(said(), "2 resealed, 0 already current, 1 failed"));
	EXPECT_TRUE(looks_moved());
}

TOKEN_TEST(nor_does_a_damaged_key)
{
	struct image image, card_key;
	unsigned char *blob;

	use_cards(BOTH_KEYS);
	open_fixture(FORMAT_2_BOUND);
	reopen_as_user();
	MUST(generate_pair());
	/* The new key now claims to be under the old master key. */
	image = image_read(token_path);
	card_key = card_key_of(image);
	blob = memmem(image.data, image.size, "KWSK", 4);
	if (blob == card_key.data)
		blob = memmem(blob + 1, image.data + image.size - blob - 1, "KWSK", 4);
	memcpy(blob + MASTER_AT, card_key.data + MASTER_AT, 8);
	mend_checksums(image);
	image_write(image);
	MUST(reopen());
	listen_to_module();
	EXPECT_EQ(CKR_DEVICE_ERROR, reseal());
	EXPECT_NE(NULL, strstr(said(), "2 resealed, 0 already current, 1 failed"));
	EXPECT_TRUE(looks_moved());
}

TOKEN_TEST(a_token_follows_its_own_master_key_and_not_the_first_cards)
{
	struct image moved;

	use_cards(UNRELATED_KEY | BOTH_KEYS);
	open_fixture(FORMAT_2_BOUND);
	ASSERT_EQ(CKR_OK, reseal());
	moved = image_read(token_path);
	use_cards(UNRELATED_KEY | NEW_KEY);
	EXPECT_EQ(CKR_OK, reseal());
	EXPECT_TRUE(image_is_unchanged(moved));

	use_cards(NEW_KEY);
	ASSERT_EQ(CKR_OK, log_in_as(CKU_USER, USER_PIN));
	EXPECT_EQ(CKR_OK, use_fixture_keys());
	EXPECT_EQ(CKR_OK, log_in_as(CKU_SO, SO_PIN));
}

static CK_RV reseal_as_a_reader(void)
{
	CK_RV rv;

	MUST(p11->C_Finalize(NULL));
	MUST(mount(scratch_folder, scratch_folder, NULL, MS_BIND, NULL));
	MUST(mount(NULL, scratch_folder, NULL, MS_REMOUNT | MS_BIND | MS_RDONLY, NULL));
	rv = reopen() ?: reseal();
	MUST(p11->C_Finalize(NULL));
	MUST(umount2(scratch_folder, MNT_DETACH));
	MUST(reopen());
	return rv;
}

TOKEN_TEST(a_reader_who_asks_is_refused_only_if_something_must_move)
{
	use_cards(BOTH_KEYS);
	open_fixture(FORMAT_2_BOUND);
	cheapen_user_pin();
	EXPECT_EQ(CKR_TOKEN_WRITE_PROTECTED, reseal_as_a_reader());
	reopen_as_user();
	MUST(p11->C_DestroyObject(session, find_object("rsa private")));
	MUST(p11->C_DestroyObject(session, find_object("p256 private")));
	EXPECT_EQ(CKR_TOKEN_WRITE_PROTECTED, reseal_as_a_reader());
	MUST(reseal());
	EXPECT_EQ(CKR_OK, reseal_as_a_reader());
}

static CK_RV destroy(void)
{
	return p11->C_DestroyObject(session, find_object("doomed"));
}

static bool a_login_erases_what_was_destroyed(void)
{
	reopen_as_user();
	return count_objects("doomed") == file_holds("doomed");
}

TOKEN_TEST(a_login_that_cannot_bind_a_token_still_finishes_a_destruction)
{
	use_cards(BOTH_KEYS);
	open_fixture(FORMAT_2_UNBOUND);
	cheapen_user_pin();
	MUST(add_data("doomed", false, 100));
	EXPECT_TRUE(holds_after_interruption(destroy, a_login_erases_what_was_destroyed));
}

TEST_HARNESS_MAIN
