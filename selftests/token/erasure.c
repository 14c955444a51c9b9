// SPDX-License-Identifier: GPL-2.0
/* What is destroyed or replaced leaves the file, and its room can be used again. */
#include <sys/stat.h>

#include "harness.h"
#include "outsider.h"

#define MIB (1 << 20)

static size_t file_size(void)
{
	struct stat status;

	MUST(stat(token_path, &status));
	return status.st_size;
}

static void destroy(const char *label)
{
	MUST(p11->C_DestroyObject(session, find_object(label)));
}

TOKEN_TEST(what_is_destroyed_or_replaced_leaves_a_large_file_at_once)
{
	CK_ATTRIBUTE value = { CKA_VALUE, "new", 3 };
	struct image before, after;
	size_t start, end;

	make_token();
	MUST(add_data("doomed", false, 100));
	start = file_size();
	MUST(add_data("private", true, 100));
	end = file_size();
	MUST(add_data("changed", false, 100));
	MUST(add_data("large", false, LARGE));
	MUST(add_data("last", false, 100));
	before = image_read(token_path);

	destroy("doomed");
	EXPECT_FALSE(file_holds("doomed"));
	destroy("last");
	EXPECT_FALSE(file_holds("last"));
	destroy("private");
	after = image_read(token_path);
	for (size_t at = start; at + 32 < end; at += 16)
		EXPECT_EQ(NULL, memmem(after.data, after.size, before.data + at, 16));
	MUST(p11->C_SetAttributeValue(session, find_object("changed"), &value, 1));
	EXPECT_FALSE(file_holds("changedchanged"));

	MUST(p11->C_CloseSession(session));
	MUST(p11->C_InitToken(0, PIN(SO_PIN), (CK_UTF8CHAR *)"again"));
	EXPECT_TRUE(holds_only_its_key_record(image_read(token_path)));
}

TOKEN_TEST(what_format_1_left_behind_goes_at_the_first_write)
{
	open_fixture(FORMAT_1);
	ASSERT_TRUE(file_holds("removed") && file_holds("before renaming"));
	destroy("renamed");
	EXPECT_FALSE(file_holds("removed") || file_holds("before") || file_holds("renamed"));
}

TOKEN_TEST(a_full_token_takes_an_object_as_soon_as_one_is_destroyed)
{
	char label[16];
	size_t full;
	int added = 0;
	CK_RV rv;

	if (strcmp(getenv("KEYWAY_TIER") ?: "", "full"))
		SKIP(return, "it writes 256 MiB, so it is in the full tier");
	make_token();
	listen_to_module();
	do {
		snprintf(label, sizeof(label), "%03d", added);
		rv = add_data(label, false, MIB);
	} while (!rv && ++added < 300);
	EXPECT_NE(NULL, strstr(said(), "is full"));
	ASSERT_EQ(CKR_DEVICE_MEMORY, rv);
	ASSERT_EQ(255, added);
	full = file_size();

	destroy("100");
	EXPECT_EQ(CKR_OK, add_data("new", false, MIB));
	EXPECT_EQ(full, file_size());
	EXPECT_EQ(CKR_DEVICE_MEMORY, add_data("too", false, MIB));
	EXPECT_EQ(CKR_OK, set_label(find_object("new"), "renamed"));
	MUST(reopen());
	EXPECT_EQ(added, count_objects(NULL));
}

TOKEN_TEST(a_churned_file_is_at_most_half_gaps_and_reads_back)
{
	size_t sizes[20] = {}, live = 0;
	unsigned int seed = 1;
	char label[16];

	make_token();
	for (int round = 0; round < 300; round++) {
		size_t i = rand_r(&seed) % ARRAY_SIZE(sizes);

		snprintf(label, sizeof(label), "<%zu>", i);
		if (!sizes[i]) {
			sizes[i] = 100 + rand_r(&seed) % (i % 4 ? 500 : 50000);
			live += sizes[i] + 256;
			MUST(add_data(label, i % 2, sizes[i]));
		} else if (rand_r(&seed) % 3) {
			ASSERT_EQ(sizes[i], read_attribute(find_object(label), CKA_VALUE).size);
			destroy(label);
			ASSERT_FALSE(file_holds(label));
			live -= sizes[i] + 256;
			sizes[i] = 0;
		} else {
			MUST(set_label(find_object(label), label));
		}
		ASSERT_LE(file_size(), 2 * (live + 1024));
		if (round % 7 == 0)
			reopen_as_user();
	}
}

TEST_HARNESS_MAIN
