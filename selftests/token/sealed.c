// SPDX-License-Identifier: GPL-2.0
/* What needs a card with the fixture's master key, or root in a guest. */
#include <sys/mount.h>

#include "counters.h"
#include "harness.h"
#include "interrupt.h"
#include "libuser/pkcs11/store/survey.h"
#include "outsider.h"

static void expect_the_fixture_is_bound_and_signs(struct __test_metadata *_metadata)
{
	struct counters before = counters_read();

	MUST(log_in_as(CKU_USER, USER_PIN));
	EXPECT_TRUE(has_fixture_objects());
	EXPECT_EQ(CKR_OK, use_fixture_keys());
	EXPECT_GE(counters_since(before).completed, 4);
	EXPECT_NE(0, card_key_of(image_read(token_path)).size);
	EXPECT_EQ(CKR_OK, log_in_as(CKU_SO, SO_PIN));
}

TOKEN_TEST(format_1_is_bound_at_a_login_and_keeps_nothing_for_a_pin_to_open)
{
	struct image old = image_read(FORMAT_1), now;

	open_fixture(FORMAT_1);
	MUST(log_in_as(CKU_USER, USER_PIN));
	/* The officer's too, whose PIN has not been seen. */
	now = image_read(token_path);
	for (size_t at = OLD_PINS_AT; at < OLD_PINS_AT + 2 * PIN_SIZE; at += 16)
		EXPECT_EQ(NULL, memmem(now.data, now.size, old.data + at, 16));
	expect_the_fixture_is_bound_and_signs(_metadata);
}

static CK_RV log_in(void)
{
	return p11->C_Login(session, CKU_USER, PIN(USER_PIN));
}

TOKEN_TEST(an_interrupted_binding_of_format_1_loses_nothing)
{
	if (strcmp(getenv("KEYWAY_TIER") ?: "", "full"))
		SKIP(return, "its many logins are slow in a guest, so it is in the full tier");
	open_fixture(FORMAT_1);
	ASSERT_TRUE(survives_interrupted_upgrade(log_in));
}

TOKEN_TEST(the_keys_of_format_2_sign_on_the_card)
{
	open_fixture(FORMAT_2_BOUND);
	expect_the_fixture_is_bound_and_signs(_metadata);
	EXPECT_TRUE(image_is_unchanged(image_read(FORMAT_2_BOUND)));
}

TOKEN_TEST(a_token_made_with_no_card_is_bound_once_there_is_one)
{
	struct pin_secrets secrets;

	use_cards(0);
	make_token();
	MUST(add_data("private", true, 10));
	use_cards(1);
	ASSERT_TRUE(open_with_pin(image_read(token_path), CKU_USER, USER_PIN, &secrets));
	reopen_as_user();
	EXPECT_EQ(1, count_objects("private"));
	EXPECT_FALSE(open_with_pin(image_read(token_path), CKU_USER, USER_PIN, &secrets));
	EXPECT_FALSE(open_with_pin(image_read(token_path), CKU_SO, SO_PIN, &secrets));
	EXPECT_EQ(0, count_opened(image_read(token_path), &secrets));
}

TOKEN_TEST(a_new_token_needs_a_card_for_each_login)
{
	struct counters before;
	struct image old;

	make_token();
	MUST(add_data("private", true, 10));
	old = card_key_of(image_read(token_path));
	MUST(p11->C_SetPIN(session, PIN(USER_PIN), PIN(OTHER_PIN)));
	EXPECT_NE(0, memcmp(old.data, card_key_of(image_read(token_path)).data, old.size));

	use_cards(0);
	listen_to_module();
	EXPECT_EQ(CKR_DEVICE_REMOVED, log_in_as(CKU_USER, OTHER_PIN));
	EXPECT_EQ(CKR_DEVICE_REMOVED, log_in_as(CKU_USER, "a wrong guess"));
	EXPECT_NE(NULL, strstr(said(), "no Keyway card is in service"));
	use_cards(1);
	before = counters_read();
	EXPECT_EQ(CKR_OK, log_in_as(CKU_USER, OTHER_PIN));
	EXPECT_GE(counters_since(before).completed, 1);
	EXPECT_EQ(1, count_objects("private"));
}

TOKEN_TEST(a_login_follows_a_new_key_when_the_card_returns)
{
	make_token();
	MUST(add_data("old", true, 10));
	IN_CHILD(MUST(log_in_as(CKU_SO, SO_PIN));
		 MUST(p11->C_SetPIN(session, PIN(SO_PIN), PIN(OTHER_PIN))); reopen_as_user();
		 MUST(add_data("new", true, 10)))
		;
	use_cards(0);
	EXPECT_EQ(1, count_objects(NULL));
	use_cards(1);
	EXPECT_EQ(2, count_objects(NULL));
}

TOKEN_TEST(an_interrupted_key_pair_is_whole_or_absent)
{
	MUST(p11->C_Initialize(NULL));
	MUST(p11->C_InitToken(0, PIN(SO_PIN), (CK_UTF8CHAR *)"pairs"));
	MUST(reopen());
	ASSERT_TRUE(survives_interruption(generate_pair));
}

static void count_blob(const char *name, struct keyway_field blob, void *count)
{
	*(int *)count += !strcmp(name, "key \"site\"");
}

TOKEN_TEST(a_damaged_key_fails_when_it_is_looked_up_and_can_still_be_destroyed)
{
	const CK_OBJECT_CLASS kind = CKO_PRIVATE_KEY;
	CK_ATTRIBUTE named[] = { ATTRIBUTE(CKA_CLASS, kind), { CKA_LABEL, "site", 4 } };
	struct token_survey survey;
	CK_SESSION_HANDLE reader;
	unsigned char *blob;
	struct image image;
	int surveyed = 0;

	make_token();
	MUST(generate_pair());
	MUST(token_survey(&survey, count_blob, &surveyed));
	EXPECT_EQ(1, surveyed);
	MUST(p11->C_OpenSession(0, CKF_SERIAL_SESSION, NULL, NULL, &reader));
	ASSERT_EQ(CKR_OK, p11->C_FindObjectsInit(reader, LIST(named)));

	image = image_read(token_path);
	blob = keyring_of(image);
	blob = memmem(blob, image.data + image.size - blob, "KWSK", 4);
	blob[130] ^= 1;
	mend_checksums(image);
	image_write(image);
	MUST(reopen());
	MUST(p11->C_OpenSession(0, CKF_SERIAL_SESSION, NULL, NULL, &reader));
	listen_to_module();
	EXPECT_EQ(CKR_DEVICE_ERROR, p11->C_FindObjectsInit(reader, LIST(named)));
	EXPECT_NE(NULL, strstr(said(), "this key cannot be used: the sealed key is damaged"));
	EXPECT_EQ(CKR_OK, p11->C_FindObjectsInit(reader, named, 1));
	ASSERT_EQ(CKR_OK, p11->C_FindObjectsInit(session, LIST(named)));
	MUST(p11->C_FindObjectsFinal(session));
	EXPECT_EQ(CKR_OK, p11->C_DestroyObject(session, find_object("site")));
}

TOKEN_TEST(a_full_file_system_lets_an_object_be_destroyed_and_its_room_be_used)
{
	int added = 0;

	ASSERT_EQ(0, mount("small", scratch_folder, "tmpfs", 0, "size=64k"));
	make_token();
	MUST(add_data("doomed", false, 3000));
	while (!add_data("more", false, 3000) && added < 100)
		added++;
	EXPECT_EQ(CKR_DEVICE_MEMORY, add_data("latest", false, 3000));
	EXPECT_EQ(CKR_OK, p11->C_DestroyObject(session, find_object("doomed")));
	EXPECT_FALSE(file_holds("doomed"));
	EXPECT_EQ(CKR_OK, add_data("latest", false, 3000));
	reopen_as_user();
	EXPECT_EQ(added + 1, count_objects(NULL));
	umount2(scratch_folder, MNT_DETACH);
}

TOKEN_TEST(a_full_file_system_loses_nothing)
{
	long added = 0, before;
	CK_RV rv;

	ASSERT_EQ(0, mount("small", scratch_folder, "tmpfs", 0, "size=128k"));
	open_fixture(FORMAT_1);
	/* There is no room to leave format 1, and the login works all the same. */
	ASSERT_EQ(CKR_OK, log_in_as(CKU_USER, USER_PIN));
	EXPECT_TRUE(image_is_unchanged(image_read(FORMAT_1)));
	before = count_objects(NULL);
	MUST(mount("small", scratch_folder, "tmpfs", MS_REMOUNT, "size=192k"));
	while (!(rv = add_data("more", false, 3000)) && added < 100)
		added++;
	EXPECT_EQ(CKR_DEVICE_MEMORY, rv);
	reopen_as_user();
	EXPECT_EQ(before + added, count_objects(NULL));
	MUST(mount("small", scratch_folder, "tmpfs", MS_REMOUNT, "size=256k"));
	EXPECT_EQ(CKR_OK, add_data("more", false, 3000));

	MUST(p11->C_Finalize(NULL));
	MUST(mount("small", scratch_folder, "tmpfs", MS_REMOUNT | MS_RDONLY, NULL));
	MUST(reopen());
	EXPECT_EQ(CKR_TOKEN_WRITE_PROTECTED, add_data("more", false, 3000));
	EXPECT_EQ(added + 1, count_objects("more"));
	umount2(scratch_folder, MNT_DETACH);
}

TOKEN_TEST(a_jailed_child_can_start_afresh_and_write)
{
	open_fixture(FORMAT_1);
	IN_CHILD(MUST(!lose_privileges(scratch_folder)); reopen_as_user(); MUST(use_fixture_keys());
		 MUST(p11->C_DestroyObject(session, find_object("filler"))))
		;
	EXPECT_EQ(0, count_objects("filler"));
}

TEST_HARNESS_MAIN
