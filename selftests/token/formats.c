// SPDX-License-Identifier: GPL-2.0
/* The fixtures, as far as they need no card. */
#include <fcntl.h>

#include "harness.h"

static int version(void)
{
	return image_read(token_path).data[VERSION_AT];
}

TOKEN_TEST(format_1_opens_and_becomes_format_2_at_a_login)
{
	CK_TOKEN_INFO before, after;

	open_fixture(FORMAT_1);
	MUST(p11->C_GetTokenInfo(0, &before));
	EXPECT_EQ(0, memcmp(before.label, "format 1 ", 9));
	EXPECT_EQ(6, count_objects(NULL));
	EXPECT_EQ(CKR_PIN_INCORRECT, log_in_as(CKU_USER, OTHER_PIN));
	EXPECT_EQ(1, version());

	ASSERT_EQ(CKR_OK, log_in_as(CKU_USER, USER_PIN));
	EXPECT_EQ(2, version());
	EXPECT_TRUE(has_fixture_objects());
	MUST(p11->C_GetTokenInfo(0, &after));
	EXPECT_EQ(0, memcmp(before.label, after.label, sizeof(before.label)));
	EXPECT_EQ(0, memcmp(before.serialNumber, after.serialNumber, sizeof(before.serialNumber)));
	EXPECT_EQ(before.flags, after.flags);
	EXPECT_EQ(CKR_OK, log_in_as(CKU_SO, SO_PIN));
	reopen_as_user();
	EXPECT_TRUE(has_fixture_objects());
}

/* A lock of this kind conflicts with the module's even within one process. */
TOKEN_TEST(a_login_does_not_wait_to_upgrade_and_follows_when_another_does)
{
	struct flock lock = { .l_type = F_RDLCK };
	CK_OBJECT_HANDLE object;
	int fd;

	open_fixture(FORMAT_1);
	fd = open(token_path, O_RDONLY);
	MUST(fcntl(fd, F_OFD_SETLK, &lock));
	ASSERT_EQ(CKR_OK, log_in_as(CKU_USER, USER_PIN));
	EXPECT_TRUE(has_fixture_objects());
	EXPECT_EQ(1, version());
	close(fd);

	object = find_object("private data");
	IN_CHILD(reopen_as_user(); MUST(add_data("later", true, 10)))
		;
	EXPECT_EQ(2, version());
	EXPECT_EQ(object, find_object("private data"));
	EXPECT_EQ(CKR_OK, p11->C_DestroyObject(session, find_object("later")));
}

TOKEN_TEST(short_pins_of_format_1_go_on_working)
{
	open_fixture(FORMAT_1_SHORT_PINS);
	for (int round = 0; round < 2; round++) {
		ASSERT_EQ(CKR_OK, log_in_as(CKU_SO, SHORT_SO_PIN));
		ASSERT_EQ(CKR_OK, log_in_as(CKU_USER, SHORT_USER_PIN));
		EXPECT_EQ(1, count_objects("private"));
		EXPECT_EQ(2, version());
	}
	EXPECT_EQ(CKR_OK, p11->C_SetPIN(session, PIN(SHORT_USER_PIN), PIN(USER_PIN)));
	reopen_as_user();
	EXPECT_EQ(1, count_objects("private"));
}

TOKEN_TEST(a_short_officers_pin_must_change_before_the_token_is_initialised_again)
{
	open_fixture(FORMAT_1_SHORT_PINS);
	MUST(p11->C_CloseSession(session));
	listen_to_module();
	EXPECT_EQ(CKR_PIN_LEN_RANGE, p11->C_InitToken(0, PIN(SHORT_SO_PIN), (CK_UTF8CHAR *)"new"));
	EXPECT_NE(NULL, strstr(said(), "change the officer's PIN first"));
	EXPECT_TRUE(image_is_unchanged(image_read(FORMAT_1_SHORT_PINS)));

	MUST(reopen());
	MUST(log_in_as(CKU_SO, SHORT_SO_PIN));
	MUST(p11->C_SetPIN(session, PIN(SHORT_SO_PIN), PIN(SO_PIN)));
	MUST(p11->C_CloseSession(session));
	EXPECT_EQ(CKR_OK, p11->C_InitToken(0, PIN(SO_PIN), (CK_UTF8CHAR *)"new"));
}

TOKEN_TEST(format_2_opens_and_a_login_leaves_it_alone)
{
	open_fixture(FORMAT_2_UNBOUND);
	EXPECT_EQ(CKR_OK, log_in_as(CKU_SO, SO_PIN));
	ASSERT_EQ(CKR_OK, log_in_as(CKU_USER, USER_PIN));
	EXPECT_TRUE(has_fixture_objects());
	EXPECT_TRUE(image_is_unchanged(image_read(FORMAT_2_UNBOUND)));
}

TOKEN_TEST(a_bound_token_shows_only_what_is_public_with_no_card)
{
	open_fixture(FORMAT_2_BOUND);
	listen_to_module();
	EXPECT_EQ(CKR_DEVICE_REMOVED, log_in_as(CKU_USER, USER_PIN));
	EXPECT_NE(NULL,
		  strstr(said(), "the token cannot be used: the keyway module is not loaded"));
	EXPECT_EQ(CKR_DEVICE_REMOVED, log_in_as(CKU_SO, SO_PIN));
	EXPECT_EQ(CKR_DEVICE_REMOVED, p11->C_SetPIN(session, PIN(USER_PIN), PIN(OTHER_PIN)));
	EXPECT_EQ(6, count_objects(NULL));
	EXPECT_TRUE(image_is_unchanged(image_read(FORMAT_2_BOUND)));
}

TEST_HARNESS_MAIN
