// SPDX-License-Identifier: GPL-2.0
/* What keywayctl can learn of a token with no PIN. */
#include "libuser/pkcs11/store/survey.h"
#include "harness.h"

static char names[256];

static void note(const char *name, struct keyway_field blob, void *argument)
{
	MUST(memcmp(blob.data, "KWSK", 4));
	snprintf(names + strlen(names), sizeof(names) - strlen(names), "%s;", name);
}

TOKEN_TEST(a_bound_token_shows_its_card_key)
{
	struct token_survey survey;

	EXPECT_EQ(-ENOENT, token_survey(&survey, note, NULL));
	open_fixture(FORMAT_2_BOUND);
	ASSERT_EQ(0, token_survey(&survey, note, NULL));
	EXPECT_TRUE(survey.version == 2 && survey.bound);
	EXPECT_STREQ("card key;", names);
}

TOKEN_TEST(format_1_shows_what_it_hides_and_any_damage)
{
	struct image image = image_read(FORMAT_1);
	struct token_survey survey;

	open_fixture(FORMAT_1);
	ASSERT_EQ(0, token_survey(&survey, note, NULL));
	EXPECT_TRUE(survey.version == 1 && !survey.bound);
	EXPECT_EQ(3, survey.unseen);
	EXPECT_STREQ("", names);
	EXPECT_TRUE(image_is_unchanged(image));

	image.data[image.size - 1] ^= 1;
	image_write(image);
	EXPECT_EQ(-EIO, token_survey(&survey, note, NULL));
	EXPECT_NE(NULL, strstr(survey.problem, "is damaged"));
}

TEST_HARNESS_MAIN
