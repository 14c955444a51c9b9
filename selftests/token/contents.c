// SPDX-License-Identifier: GPL-2.0
/* What is in the file and what is not, and the fixture as far as it needs no card. */
#include <sys/stat.h>

#include "harness.h"

static struct stat status_of(const char *path)
{
	struct stat status;

	MUST(stat(path, &status));
	return status;
}

static bool has(const char *label, CK_ATTRIBUTE_TYPE type, const void *expected, size_t size)
{
	struct image found = read_attribute(find_object(label), type);

	return found.size == size && !memcmp(found.data, expected, size);
}

TOKEN_TEST(only_its_owner_can_reach_a_new_token)
{
	umask(0);
	make_token();
	EXPECT_EQ(0600, status_of(token_path).st_mode & 0777);
	EXPECT_EQ(0700, status_of(getenv("KEYWAY_TOKEN_DIR")).st_mode & 0777);
}

TOKEN_TEST(pins_private_objects_and_secret_keys_are_not_in_the_clear)
{
	static const char secret[16] = "sixteen bytes...";
	const CK_OBJECT_CLASS kind = CKO_SECRET_KEY;
	const CK_KEY_TYPE type = CKK_AES;
	CK_ATTRIBUTE template[] = {
		ATTRIBUTE(CKA_CLASS, kind),   ATTRIBUTE(CKA_KEY_TYPE, type),
		ATTRIBUTE(CKA_TOKEN, yes),    ATTRIBUTE(CKA_PRIVATE, no),
		ATTRIBUTE(CKA_SENSITIVE, no), ATTRIBUTE(CKA_EXTRACTABLE, yes),
		ATTRIBUTE(CKA_VALUE, secret), { CKA_LABEL, "listed", 6 },
	};
	CK_ATTRIBUTE wanted = { CKA_VALUE, NULL, 0 };
	CK_OBJECT_HANDLE key;

	make_token();
	MUST(p11->C_CreateObject(session, LIST(template), &key));
	MUST(add_data("confidential", true, 100));
	EXPECT_TRUE(file_holds("listed"));
	EXPECT_FALSE(file_holds("sixteen") || file_holds("confidential") || file_holds("PIN"));

	MUST(p11->C_Logout(session));
	EXPECT_EQ(CKR_ATTRIBUTE_SENSITIVE, p11->C_GetAttributeValue(session, key, &wanted, 1));
	EXPECT_EQ(CKR_USER_NOT_LOGGED_IN, set_label(key, "would lose the value"));
	MUST(p11->C_Login(session, CKU_USER, PIN(USER_PIN)));
	EXPECT_TRUE(has("listed", CKA_VALUE, secret, sizeof(secret)));
}

TOKEN_TEST(what_is_destroyed_leaves_a_small_file_at_once)
{
	make_token();
	MUST(add_data("doomed", false, 100));
	MUST(add_data("spared", false, 5000));
	MUST(p11->C_DestroyObject(session, find_object("doomed")));
	EXPECT_FALSE(file_holds("doomed"));
	MUST(p11->C_CloseSession(session));
	MUST(p11->C_InitToken(0, PIN(SO_PIN), (CK_UTF8CHAR *)"again"));
	EXPECT_EQ(HEADER_SIZE, status_of(token_path).st_size);
}

TOKEN_TEST(a_large_file_is_at_most_half_waste)
{
	CK_OBJECT_HANDLE object;
	off_t needed;

	make_token();
	MUST(add_data("large", false, 2 * SMALL_FILE));
	MUST(add_data("busy", true, 20000));
	object = find_object("busy");
	needed = status_of(token_path).st_size;
	for (int i = 0; i < 40; i++) {
		MUST(set_label(object, i % 2 ? "ping" : "pong"));
		ASSERT_LE(status_of(token_path).st_size, 2 * needed);
	}
	reopen_as_user();
	EXPECT_EQ(1, count_objects("ping"));
}

TOKEN_TEST(format_1_opens)
{
	const CK_MECHANISM_TYPE allowed[] = { CKM_AES_CBC, CKM_AES_GCM };
	const CK_ULONG bits = 2048, none = CK_UNAVAILABLE_INFORMATION;
	CK_TOKEN_INFO info;

	open_fixture();
	MUST(p11->C_GetTokenInfo(0, &info));
	EXPECT_EQ(0, memcmp(info.label, "format 1 ", 9));
	EXPECT_EQ(6, count_objects(NULL));
	EXPECT_EQ(0, count_objects("removed") + count_objects("before renaming"));
	EXPECT_TRUE(has("renamed", CKA_VALUE, "before", 6));
	EXPECT_TRUE(has("rsa public", CKA_MODULUS_BITS, &bits, sizeof(bits)));
	EXPECT_TRUE(has("certificate", CKA_ID, "\x01", 1));
	EXPECT_TRUE(has("aes", CKA_ALLOWED_MECHANISMS, allowed, sizeof(allowed)));
	EXPECT_TRUE(has("aes", CKA_KEY_GEN_MECHANISM, &none, sizeof(none)));

	ASSERT_EQ(CKR_OK, p11->C_Login(session, CKU_USER, PIN(USER_PIN)));
	EXPECT_EQ(9, count_objects(NULL));
	EXPECT_TRUE(has("private data", CKA_VALUE, "private dataprivate", 19));
	EXPECT_TRUE(has("aes", CKA_VALUE, "0123456789abcdef", 16));
	EXPECT_TRUE(has("p256 private", CKA_NEVER_EXTRACTABLE, &yes, 1));
}

TOKEN_TEST(only_the_officer_makes_a_key_trusted)
{
	CK_ATTRIBUTE twice[] = { ATTRIBUTE(CKA_TRUSTED, no), ATTRIBUTE(CKA_TRUSTED, yes) };
	CK_OBJECT_HANDLE key, copy;

	open_fixture();
	key = find_object("rsa public");
	EXPECT_EQ(CKR_ATTRIBUTE_READ_ONLY, p11->C_SetAttributeValue(session, key, &twice[1], 1));
	EXPECT_EQ(CKR_TEMPLATE_INCONSISTENT, p11->C_SetAttributeValue(session, key, LIST(twice)));
	EXPECT_EQ(CKR_TEMPLATE_INCONSISTENT, p11->C_CopyObject(session, key, LIST(twice), &copy));
	EXPECT_TRUE(has("rsa public", CKA_TRUSTED, &no, 1));

	MUST(p11->C_Login(session, CKU_SO, PIN(SO_PIN)));
	EXPECT_EQ(CKR_OK, p11->C_SetAttributeValue(session, key, &twice[1], 1));
	EXPECT_TRUE(has("rsa public", CKA_TRUSTED, &yes, 1));
}

TOKEN_TEST(format_1_takes_changes)
{
	open_fixture();
	ASSERT_EQ(CKR_OK, p11->C_Login(session, CKU_SO, PIN(SO_PIN)));
	MUST(p11->C_InitPIN(session, PIN("reset")));
	MUST(p11->C_DestroyObject(session, find_object("filler")));
	MUST(reopen());
	ASSERT_EQ(CKR_OK, p11->C_Login(session, CKU_USER, PIN("reset")));
	EXPECT_EQ(8, count_objects(NULL));
}

TEST_HARNESS_MAIN
