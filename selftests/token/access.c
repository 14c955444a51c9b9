// SPDX-License-Identifier: GPL-2.0
/* Processes that may only read the token's file, or not even that. */
#include <libgen.h>
#include <sys/stat.h>

#include "harness.h"

/* Root is above permissions, so it becomes a stranger who has the same ones as the owner. */
static void restrict_file(mode_t mode)
{
	MUST(p11->C_Finalize(NULL));
	MUST(chmod(scratch_folder, 0755) || chmod(dirname(strdupa(token_path)), 0755));
	MUST(chmod(token_path, mode));
	if (!geteuid())
		MUST(seteuid(NOBODY));
}

static void regain_rights(void)
{
	MUST(seteuid(getuid()));
}

static void expect_a_reader_is_let_in(struct __test_metadata *_metadata, const char *private)
{
	const CK_OBJECT_CLASS kind = CKO_DATA;
	CK_ATTRIBUTE brief[] = { ATTRIBUTE(CKA_CLASS, kind) };
	struct image before = image_read(token_path);
	CK_OBJECT_HANDLE object;
	CK_TOKEN_INFO info;

	restrict_file(0444);
	ASSERT_EQ(CKR_OK, reopen());
	MUST(p11->C_GetTokenInfo(0, &info));
	EXPECT_TRUE(info.flags & CKF_WRITE_PROTECTED);
	ASSERT_EQ(CKR_OK, p11->C_Login(session, CKU_USER, PIN(USER_PIN)));
	object = find_object(private);
	EXPECT_EQ(CKR_TOKEN_WRITE_PROTECTED, add_data("more", false, 10));
	EXPECT_EQ(CKR_TOKEN_WRITE_PROTECTED, set_label(object, "renamed"));
	EXPECT_EQ(CKR_TOKEN_WRITE_PROTECTED, p11->C_DestroyObject(session, object));
	EXPECT_EQ(CKR_TOKEN_WRITE_PROTECTED,
		  p11->C_SetPIN(session, PIN(USER_PIN), PIN("another PIN")));
	EXPECT_EQ(CKR_OK, p11->C_CreateObject(session, LIST(brief), &object));
	EXPECT_TRUE(image_is_unchanged(before));
	regain_rights();
}

TOKEN_TEST(a_reader_gets_a_read_write_session_whose_writes_are_refused)
{
	make_token();
	MUST(add_data("private", true, 10));
	expect_a_reader_is_let_in(_metadata, "private");
}

TOKEN_TEST(a_reader_of_format_1_is_let_in_too)
{
	open_fixture(FORMAT_1);
	expect_a_reader_is_let_in(_metadata, "private data");
}

TOKEN_TEST(a_reader_who_asks_to_reseal_is_let_in_if_nothing_must_move)
{
	make_token();
	MUST(add_data("private", true, 10));
	setenv("KEYWAY_TOKEN_RESEAL", "1", 1);
	expect_a_reader_is_let_in(_metadata, "private");
}

TOKEN_TEST(a_stranger_finds_an_empty_slot_and_hears_why_only_on_insisting)
{
	CK_TOKEN_INFO token;
	CK_SLOT_INFO slot;
	CK_ULONG count;

	make_token();
	restrict_file(0);
	listen_to_module();
	MUST(p11->C_Initialize(NULL));
	MUST(p11->C_GetSlotList(CK_TRUE, NULL, &count));
	EXPECT_EQ(0, count);
	MUST(p11->C_GetSlotList(CK_FALSE, NULL, &count));
	EXPECT_EQ(1, count);
	MUST(p11->C_GetSlotInfo(0, &slot));
	EXPECT_EQ(CKF_REMOVABLE_DEVICE, slot.flags & (CKF_TOKEN_PRESENT | CKF_REMOVABLE_DEVICE));
	EXPECT_NE(NULL, memmem(LIST(slot.slotDescription), PIN("no permission")));
	EXPECT_EQ(CKR_TOKEN_NOT_PRESENT, p11->C_GetTokenInfo(0, &token));
	EXPECT_STREQ("", said());

	listen_to_module();
	EXPECT_EQ(CKR_TOKEN_NOT_PRESENT, reopen());
	EXPECT_EQ(CKR_TOKEN_NOT_PRESENT, p11->C_InitToken(0, PIN(SO_PIN), (CK_UTF8CHAR *)"mine"));
	EXPECT_NE(NULL, strstr(said(), "token: Permission denied"));

	regain_rights();
	MUST(chmod(token_path, 0600));
	MUST(p11->C_GetSlotList(CK_TRUE, NULL, &count));
	EXPECT_EQ(1, count);
}

TEST_HARNESS_MAIN
