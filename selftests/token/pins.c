// SPDX-License-Identifier: GPL-2.0
/* What an old copy of the file and its PIN are worth once that PIN has changed. */
#include "harness.h"
#include "outsider.h"

static struct pin_secrets keep_a_copy(CK_USER_TYPE user, const char *pin)
{
	struct pin_secrets secrets;

	MUST(!open_with_pin(image_read(token_path), user, pin, &secrets));
	return secrets;
}

static int opened_now(const struct pin_secrets *secrets)
{
	return count_opened(image_read(token_path), secrets);
}

static void expect_a_change_ends_the_copy(struct __test_metadata *_metadata, CK_USER_TYPE changer,
					  CK_USER_TYPE owner)
{
	const char *pins[2] = { [CKU_SO] = SO_PIN, [CKU_USER] = USER_PIN };
	struct pin_secrets old, new;

	make_token();
	old = keep_a_copy(owner, pins[owner]);
	MUST(add_data("before", true, 100));
	ASSERT_EQ(1, opened_now(&old));

	MUST(log_in_as(changer, pins[changer]));
	MUST(changer == owner ? p11->C_SetPIN(session, PIN(pins[owner]), PIN(OTHER_PIN)) :
				p11->C_InitPIN(session, PIN(OTHER_PIN)));
	pins[owner] = OTHER_PIN;
	MUST(log_in_as(CKU_USER, pins[CKU_USER]));
	MUST(add_data("after", true, 100));
	EXPECT_EQ(0, opened_now(&old));
	for (CK_USER_TYPE user = CKU_SO; user <= CKU_USER; user++) {
		new = keep_a_copy(user, pins[user]);
		EXPECT_EQ(2, opened_now(&new));
	}
}

TOKEN_TEST(the_users_change_ends_an_old_copy)
{
	expect_a_change_ends_the_copy(_metadata, CKU_USER, CKU_USER);
}

TOKEN_TEST(the_officers_change_ends_an_old_copy)
{
	expect_a_change_ends_the_copy(_metadata, CKU_SO, CKU_SO);
}

TOKEN_TEST(a_reset_ends_an_old_copy)
{
	expect_a_change_ends_the_copy(_metadata, CKU_SO, CKU_USER);
}

TOKEN_TEST(a_reset_ends_a_copy_of_format_1)
{
	struct pin_secrets old;

	open_fixture(FORMAT_1);
	old = keep_a_copy(CKU_USER, USER_PIN);
	MUST(log_in_as(CKU_SO, SO_PIN));
	ASSERT_EQ(4, opened_now(&old));
	MUST(p11->C_InitPIN(session, PIN(OTHER_PIN)));
	EXPECT_EQ(0, opened_now(&old));
	MUST(log_in_as(CKU_USER, OTHER_PIN));
	EXPECT_TRUE(has_fixture_objects());
}

/* Format 1 has nothing of the officer's that the user could encrypt to. */
TOKEN_TEST(a_change_ends_a_copy_of_format_1_once_the_officer_has_logged_in)
{
	struct pin_secrets old;

	open_fixture(FORMAT_1);
	old = keep_a_copy(CKU_USER, USER_PIN);
	listen_to_module();
	MUST(p11->C_SetPIN(session, PIN(USER_PIN), PIN(OTHER_PIN)));
	EXPECT_NE(NULL, strstr(said(), "the officer must log in once"));
	MUST(log_in_as(CKU_SO, SO_PIN));
	EXPECT_EQ(0, opened_now(&old));
	MUST(log_in_as(CKU_USER, OTHER_PIN));
	EXPECT_TRUE(has_fixture_objects());
}

TOKEN_TEST(a_pin_with_no_card_behind_it_is_long_and_costly)
{
	make_token();
	EXPECT_EQ(1 << 15, scrypt_cost);
	listen_to_module();
	EXPECT_EQ(CKR_PIN_LEN_RANGE, p11->C_SetPIN(session, PIN(USER_PIN), PIN("12345")));
	MUST(log_in_as(CKU_SO, SO_PIN));
	EXPECT_EQ(CKR_PIN_LEN_RANGE, p11->C_InitPIN(session, PIN("12345")));
	MUST(p11->C_CloseSession(session));
	EXPECT_EQ(CKR_PIN_LEN_RANGE, p11->C_InitToken(0, PIN("12345"), (CK_UTF8CHAR *)"new"));
	EXPECT_NE(NULL, strstr(said(), "a new PIN needs 6 to 255 bytes"));
}

TEST_HARNESS_MAIN
