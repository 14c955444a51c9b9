// SPDX-License-Identifier: GPL-2.0
/*
 * How much of what is signed reaches the driver. It links the library's own files, since no type in
 * the table signs whole messages, and so the row has to be made up.
 */
#include <kselftest_harness.h>

#include "libuser/lib/dev/dev.h"

/* Gives the length that the driver is told. No input is read. */
static uint32_t length_sent(const struct kw_key_info *info, enum keyway_operation operation,
			    size_t length)
{
	struct keyway_key key = { .shape = { .info = info, .size = info->private_bytes } };
	struct keyway_request request = { .operation = operation, .key = &key, .length = length };
	struct kw_dev_request sent;

	kw_dev_translate(&sent, &request, 0);
	return sent.src[operation == KEYWAY_VERIFY].length;
}

static struct kw_key_info whole_message_row(void)
{
	struct kw_key_info row = *kw_key_info(KW_KEY_P256);

	row.digest_bytes = 0;
	return row;
}

TEST(a_digest_is_cut_to_what_the_row_reads)
{
	EXPECT_EQ(32, length_sent(kw_key_info(KW_KEY_P256), KEYWAY_SIGN, 100));
	EXPECT_EQ(66, length_sent(kw_key_info(KW_KEY_P521), KEYWAY_VERIFY, 100));
	EXPECT_EQ(20, length_sent(kw_key_info(KW_KEY_P256), KEYWAY_SIGN, 20));
}

TEST(a_whole_message_is_never_cut)
{
	struct kw_key_info row = whole_message_row();

	EXPECT_EQ(33, length_sent(&row, KEYWAY_SIGN, 33));
	EXPECT_EQ(50000, length_sent(&row, KEYWAY_SIGN, 50000));
	EXPECT_EQ(50000, length_sent(&row, KEYWAY_VERIFY, 50000));
}

TEST(a_huge_message_does_not_wrap_to_a_short_one)
{
	struct kw_key_info row = whole_message_row();

	EXPECT_GT(length_sent(&row, KEYWAY_SIGN, SIZE_MAX / 2 + 6), KW_DEV_MAX_PUBKEY_BYTES);
}

TEST_HARNESS_MAIN
