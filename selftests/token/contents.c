// SPDX-License-Identifier: GPL-2.0
/* What is in the file and what is not. */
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

TOKEN_TEST(only_the_officer_makes_a_key_trusted)
{
	CK_ATTRIBUTE twice[] = { ATTRIBUTE(CKA_TRUSTED, no), ATTRIBUTE(CKA_TRUSTED, yes) };
	CK_OBJECT_HANDLE key, copy;

	open_fixture(FORMAT_1);
	key = find_object("rsa public");
	EXPECT_EQ(CKR_ATTRIBUTE_READ_ONLY, p11->C_SetAttributeValue(session, key, &twice[1], 1));
	EXPECT_EQ(CKR_TEMPLATE_INCONSISTENT, p11->C_SetAttributeValue(session, key, LIST(twice)));
	EXPECT_EQ(CKR_TEMPLATE_INCONSISTENT, p11->C_CopyObject(session, key, LIST(twice), &copy));
	EXPECT_TRUE(has("rsa public", CKA_TRUSTED, &no, 1));

	MUST(p11->C_Login(session, CKU_SO, PIN(SO_PIN)));
	EXPECT_EQ(CKR_OK, p11->C_SetAttributeValue(session, key, &twice[1], 1));
	EXPECT_TRUE(has("rsa public", CKA_TRUSTED, &yes, 1));
}

TEST_HARNESS_MAIN
