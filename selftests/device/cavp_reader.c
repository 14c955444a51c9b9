// SPDX-License-Identifier: GPL-2.0
/* The CAVP reader itself, on files made here. No card is needed. */
#include <kselftest_harness.h>

#include "cavp.h"

#define FILE_NAME "RSASP1.fax"
#define KEY	  "n = 00c1\ne = 03\nd = 2b\np = 0b\nq = 11\n"
#define CASE	  "COUNT = 0\n" KEY "EM = 02\nS = 5a\n"

FIXTURE(folder)
{
	char path[32];
};

FIXTURE_SETUP(folder)
{
	snprintf(self->path, sizeof(self->path), "/tmp/keyway-cavp-XXXXXX");
	ASSERT_NE(NULL, mkdtemp(self->path));
	ASSERT_EQ(0, chdir(self->path));
	setenv("KEYWAY_CAVP_DIR", ".", 1);
}

FIXTURE_TEARDOWN(folder)
{
	unlink(FILE_NAME);
	rmdir(self->path);
}

static struct cavp_reader *reader_of(const char *text)
{
	FILE *file = fopen(FILE_NAME, "we");

	if (!file || fputs(text, file) < 0 || fclose(file))
		abort();
	return cavp_open(CAVP_RSA_RAW);
}

TEST_F(folder, line_endings_a_bom_and_trailing_blanks_change_nothing)
{
	static const char *const texts[] = {
		"[mod = 8]\n\n" CASE,
		"\xef\xbb\xbf# comment\r\n[mod = 8] \r\n\r\n" KEY " \t\r\nEM = 02  \r\nS = 5A",
	};

	for (size_t i = 0; i < ARRAY_SIZE(texts); i++) {
		struct cavp_reader *reader = reader_of(texts[i]);
		const struct cavp_case *vector = cavp_next(reader);

		ASSERT_NE(NULL, vector);
		ASSERT_EQ(1U, vector->rsa.n.length);
		EXPECT_EQ(0xc1, vector->rsa.n.data[0]);
		EXPECT_EQ(0x5a, vector->rsa.signature.data[0]);
		cavp_record(reader, CAVP_PASSED);
		EXPECT_EQ(NULL, cavp_next(reader));
		EXPECT_TRUE(cavp_close(reader, NULL));
	}
}

TEST_F(folder, damage_is_reported_with_its_file_and_line)
{
	static const char *const cases[][2] = {
		{ KEY "EM = 0g\nS = 5a\n", FILE_NAME ":6: not a hexadecimal number" },
		{ KEY "EM = 02\n", FILE_NAME ":6: the case has no S" },
		{ KEY "EM = 02\nS", FILE_NAME ":7: S has no value" },
		{ KEY "EM = 02\nS = 15a\n", FILE_NAME ":7: the number has more than 1 bytes" },
		{ CASE CASE, FILE_NAME ":9: a second COUNT in one case" },
		{ "\n<html>\n", FILE_NAME ":2: unknown field \"<html>\"" },
		{ "[mod = 8\n", FILE_NAME ":1: the section has no closing bracket" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct cavp_reader *reader = reader_of(cases[i][0]);

		EXPECT_EQ(NULL, cavp_next(reader));
		EXPECT_STREQ(cases[i][1], cavp_error(reader) ?: "no error");
		EXPECT_FALSE(cavp_close(reader, NULL));
	}
}

TEST_F(folder, a_missing_file_is_named)
{
	struct cavp_reader *reader = cavp_open(CAVP_RSA_RAW);

	EXPECT_EQ(NULL, cavp_next(reader));
	EXPECT_STREQ("./" FILE_NAME ": No such file or directory",
		     cavp_error(reader) ?: "no error");
	EXPECT_FALSE(cavp_close(reader, NULL));
}

TEST_F(folder, a_set_fails_if_a_case_fails_or_none_ran)
{
	for (int verdict = CAVP_PASSED; verdict <= CAVP_DID_NOT_APPLY; verdict++) {
		struct cavp_reader *reader = reader_of(CASE);
		struct cavp_tally tally;

		while (cavp_next(reader))
			cavp_record(reader, verdict);
		EXPECT_EQ(verdict == CAVP_PASSED, cavp_close(reader, &tally));
		EXPECT_EQ(1U, tally.ran + tally.did_not_apply);
	}
}

TEST_HARNESS_MAIN
