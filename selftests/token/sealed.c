// SPDX-License-Identifier: GPL-2.0
/* What needs a card with the fixture's master key, or root in a guest. */
#include <sys/mount.h>

#include "counters.h"
#include "harness.h"
#include "interrupt.h"

TOKEN_TEST(the_keys_of_format_1_sign_on_the_card)
{
	struct counters before = counters_read();

	open_fixture();
	MUST(p11->C_Login(session, CKU_USER, PIN(USER_PIN)));
	EXPECT_EQ(CKR_OK, use_fixture_keys());
	EXPECT_GE(counters_since(before).completed, 4);
}

static CK_RV generate_pair(void)
{
	static const CK_BYTE p256[] = { 6, 8, 0x2a, 0x86, 0x48, 0xce, 0x3d, 3, 1, 7 };
	CK_ATTRIBUTE public[] = { ATTRIBUTE(CKA_TOKEN, yes), ATTRIBUTE(CKA_EC_PARAMS, p256) };
	CK_ATTRIBUTE private[] = { ATTRIBUTE(CKA_TOKEN, yes), ATTRIBUTE(CKA_PRIVATE, no) };
	CK_MECHANISM mechanism = { CKM_EC_KEY_PAIR_GEN, NULL, 0 };
	CK_OBJECT_HANDLE handles[2];

	return p11->C_GenerateKeyPair(session, &mechanism, LIST(public), LIST(private), &handles[0],
				      &handles[1]);
}

TOKEN_TEST(an_interrupted_key_pair_is_whole_or_absent)
{
	/* With no user, because each login takes an emulated CPU a while. */
	MUST(p11->C_Initialize(NULL));
	MUST(p11->C_InitToken(0, PIN(SO_PIN), (CK_UTF8CHAR *)"pairs"));
	MUST(reopen());
	ASSERT_TRUE(survives_interruption(generate_pair));
}

TOKEN_TEST(a_full_file_system_loses_nothing)
{
	long added = 0, before;
	CK_RV rv;

	ASSERT_EQ(0, mount("small", scratch_folder, "tmpfs", 0, "size=128k"));
	open_fixture();
	before = count_objects(NULL);
	while (!(rv = add_data("more", false, 3000)) && added < 100)
		added++;
	EXPECT_EQ(CKR_DEVICE_MEMORY, rv);
	MUST(reopen());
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
	open_fixture();
	IN_CHILD(MUST(!lose_privileges(scratch_folder)); reopen_as_user(); MUST(use_fixture_keys());
		 MUST(p11->C_DestroyObject(session, find_object("filler"))))
		;
	EXPECT_EQ(0, count_objects("filler"));
}

TEST_HARNESS_MAIN
