// SPDX-License-Identifier: GPL-2.0
/* Damage is reported, and the file is then left alone. */
#include <fcntl.h>
#include <sys/stat.h>

#include <openssl/sha.h>

#include "harness.h"
#include "outsider.h"

static struct image make_image(void)
{
	make_token();
	MUST(add_data("public", false, 20));
	MUST(add_data("gap", false, 1));
	MUST(add_data("private", true, 20));
	MUST(p11->C_DestroyObject(session, find_object("gap")));
	return image_read(token_path);
}

/* A write within one tick of the clock would otherwise go unnoticed by a running process. */
static void damage(struct image image)
{
	const struct timespec long_ago[2] = { { 1, 0 }, { 1, 0 } };

	image_write(image);
	MUST(utimensat(AT_FDCWD, token_path, long_ago, 0));
}

static bool is_refused(struct image image, CK_RV expected)
{
	CK_TOKEN_INFO info;

	image_write(image);
	return reopen() == expected && p11->C_GetTokenInfo(0, &info) == expected &&
	       image_is_unchanged(image);
}

static void flip_every_bit(struct __test_metadata *_metadata, struct image image)
{
	size_t bit;

	listen_to_module();
	for (bit = 0; bit < 8 * image.size; bit++) {
		bool newer;

		image.data[bit / 8] ^= 1 << bit % 8;
		newer = number_at(image.data + VERSION_AT, 4) > 2;
		if (!is_refused(image, newer ? CKR_TOKEN_NOT_RECOGNIZED : CKR_DEVICE_ERROR))
			break;
		image.data[bit / 8] ^= 1 << bit % 8;
	}
	EXPECT_NE(NULL, strstr(said(), "token is damaged"));
	ASSERT_EQ(8 * image.size, bit);
	image_write(image);
}

TOKEN_TEST(every_flipped_bit_is_reported)
{
	flip_every_bit(_metadata, make_image());
	reopen_as_user();
	EXPECT_EQ(2, count_objects(NULL));
}

TOKEN_TEST(every_flipped_bit_of_format_1_is_reported)
{
	open_fixture(FORMAT_1_SHORT_PINS);
	flip_every_bit(_metadata, image_read(token_path));
	EXPECT_EQ(CKR_OK, reopen());
}

TOKEN_TEST(every_truncation_is_reported)
{
	struct image image = make_image();

	listen_to_module();
	do {
		image.size--;
	} while (is_refused(image, CKR_DEVICE_ERROR) && image.size);
	EXPECT_NE(NULL, strstr(said(), "cut short"));
	EXPECT_EQ(0, image.size);
	EXPECT_TRUE(is_refused(image, CKR_DEVICE_ERROR));
}

TOKEN_TEST(a_newer_format_is_named_and_not_overwritten)
{
	struct image image = make_image();

	image.data[VERSION_AT] = 3;
	SHA256(image.data, CHECKSUM_AT, image.data + CHECKSUM_AT);
	listen_to_module();
	EXPECT_TRUE(is_refused(image, CKR_TOKEN_NOT_RECOGNIZED));
	EXPECT_NE(NULL, strstr(said(), "format version 3"));
	EXPECT_EQ(CKR_TOKEN_NOT_RECOGNIZED, p11->C_InitToken(0, PIN(SO_PIN), (CK_UTF8CHAR *)"new"));
	EXPECT_TRUE(image_is_unchanged(image));
}

TOKEN_TEST(a_running_process_reports_damage_and_writes_nothing)
{
	struct image image = make_image();
	CK_OBJECT_HANDLE object = find_object("public");

	image.data[image.size - 1] ^= 1;
	damage(image);
	EXPECT_EQ(-1, count_objects(NULL));
	EXPECT_EQ(CKR_DEVICE_ERROR, add_data("more", false, 1));
	EXPECT_EQ(CKR_DEVICE_ERROR, set_label(object, "renamed"));
	EXPECT_EQ(CKR_DEVICE_ERROR, p11->C_DestroyObject(session, object));
	EXPECT_EQ(CKR_DEVICE_ERROR, p11->C_SetPIN(session, PIN(USER_PIN), PIN(OTHER_PIN)));
	EXPECT_TRUE(image_is_unchanged(image));

	image.data[image.size - 1] ^= 1;
	image_write(image);
	EXPECT_EQ(object, find_object("public"));
	EXPECT_EQ(1, count_objects("private"));
}

TOKEN_TEST(initializing_does_not_overwrite_damage)
{
	struct image image = make_image();
	const size_t sizes[] = { 0, HEADER_SIZE, image.size - 1 };

	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		image.size = sizes[i];
		ASSERT_TRUE(is_refused(image, CKR_DEVICE_ERROR));
		EXPECT_EQ(CKR_DEVICE_ERROR, p11->C_InitToken(0, PIN(SO_PIN), (CK_UTF8CHAR *)"new"));
		EXPECT_TRUE(image_is_unchanged(image));
	}
}

TOKEN_TEST(a_private_object_changed_with_its_checksums_fails_the_login)
{
	struct image image;

	make_token();
	MUST(add_data("private", true, 20));
	image = image_read(token_path);
	image.data[image.size - 20] ^= 1;
	mend_checksums(image);
	image_write(image);

	ASSERT_EQ(CKR_OK, reopen());
	EXPECT_EQ(CKR_DEVICE_ERROR, p11->C_Login(session, CKU_USER, PIN(USER_PIN)));
	EXPECT_EQ(CKR_USER_NOT_LOGGED_IN, p11->C_Logout(session));
}

/* Or a change of PIN would send the new key to whoever had put in a public key of their own. */
TOKEN_TEST(a_keyring_changed_with_its_checksums_fails_the_login)
{
	struct image image = make_image();
	unsigned char *keyring = keyring_of(image);

	listen_to_module();
	for (size_t at = 0; at < KEYRING_BOXES_AT; at++) {
		keyring[at] ^= 2;
		mend_checksums(image);
		image_write(image);
		MUST(reopen());
		ASSERT_NE(CKR_OK, p11->C_SetPIN(session, PIN(USER_PIN), PIN(OTHER_PIN)));
		ASSERT_NE(CKR_OK, p11->C_Login(session, CKU_USER, PIN(USER_PIN)));
		keyring[at] ^= 2;
	}
	EXPECT_NE(NULL, strstr(said(), "its keyring"));
	mend_checksums(image);
	image_write(image);
	reopen_as_user();
}

TOKEN_TEST(something_else_in_its_place_is_refused)
{
	make_token();
	MUST(unlink(token_path));
	MUST(mkfifo(token_path, 0600));
	EXPECT_EQ(CKR_DEVICE_ERROR, reopen());
	MUST(unlink(token_path));
	MUST(mkdir(token_path, 0700));
	EXPECT_EQ(CKR_DEVICE_ERROR, reopen());
}

TEST_HARNESS_MAIN
