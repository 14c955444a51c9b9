// SPDX-License-Identifier: GPL-2.0
/* Every kind of write survives a kill, or a full disk, at every step. */
#include <sys/resource.h>

#include "harness.h"
#include "interrupt.h"

static void make_used_token(void)
{
	make_token();
	MUST(add_data("first", false, 700));
	MUST(add_data("second", true, 5000));
	MUST(add_data("third", false, 30));
}

static CK_RV initialize(void)
{
	MUST(p11->C_CloseAllSessions(0));
	return p11->C_InitToken(0, PIN(SO_PIN), (CK_UTF8CHAR *)"new");
}

TOKEN_TEST(making_the_token)
{
	MUST(p11->C_Initialize(NULL));
	ASSERT_TRUE(survives_interruption(initialize));
}

TOKEN_TEST(initializing_it_again)
{
	make_used_token();
	ASSERT_TRUE(survives_interruption(initialize));
}

static CK_RV change_pin(void)
{
	return p11->C_SetPIN(session, PIN(USER_PIN), PIN(OTHER_PIN));
}

TOKEN_TEST(changing_the_pin)
{
	make_used_token();
	ASSERT_TRUE(survives_interruption(change_pin));
}

static CK_RV reset_pin(void)
{
	return p11->C_InitPIN(session, PIN(OTHER_PIN));
}

TOKEN_TEST(resetting_the_pin_as_the_officer)
{
	make_used_token();
	MUST(p11->C_Logout(session));
	MUST(p11->C_Login(session, CKU_SO, PIN(SO_PIN)));
	ASSERT_TRUE(survives_interruption(reset_pin));
}

static CK_RV create(void)
{
	return add_data("fourth", true, 9000);
}

TOKEN_TEST(creating_an_object)
{
	make_used_token();
	ASSERT_TRUE(survives_interruption(create));
}

static CK_RV relabel(void)
{
	return set_label(find_object("second"), "renamed");
}

TOKEN_TEST(changing_an_object)
{
	make_used_token();
	ASSERT_TRUE(survives_interruption(relabel));
}

static CK_RV destroy(void)
{
	return p11->C_DestroyObject(session, find_object("first"));
}

TOKEN_TEST(destroying_an_object)
{
	make_used_token();
	ASSERT_TRUE(survives_interruption(destroy));
}

TOKEN_TEST(destroying_an_object_and_compacting)
{
	make_token();
	MUST(add_data("first", false, LARGE));
	MUST(add_data("second", true, 5000));
	MUST(add_data("third", false, 30));
	ASSERT_TRUE(survives_interruption(destroy));
}

static CK_RV create_small(void)
{
	return add_data("fourth", false, 200);
}

TOKEN_TEST(filling_a_gap)
{
	make_used_token();
	MUST(destroy());
	ASSERT_TRUE(survives_interruption(create_small));
}

static CK_RV log_in(void)
{
	return p11->C_Login(session, CKU_USER, PIN(USER_PIN));
}

TOKEN_TEST(leaving_format_1_at_a_login)
{
	open_fixture(FORMAT_1);
	ASSERT_TRUE(survives_interrupted_upgrade(log_in));
}

TOKEN_TEST(leaving_format_1_at_a_write)
{
	open_fixture(FORMAT_1);
	ASSERT_TRUE(survives_interruption(create_small));
}

TOKEN_TEST(a_limit_on_file_size_is_a_full_disk)
{
	struct rlimit limit = { 10000, RLIM_INFINITY };
	struct image before;

	make_used_token();
	before = image_read(token_path);
	signal(SIGXFSZ, SIG_IGN);
	IN_CHILD(listen_to_module(); MUST(setrlimit(RLIMIT_FSIZE, &limit));
		 MUST(create() != CKR_DEVICE_MEMORY); MUST(count_objects(NULL) != 3))
		;
	EXPECT_TRUE(image_is_unchanged(before));
	free(before.data);
}

TEST_HARNESS_MAIN
