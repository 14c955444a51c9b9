// SPDX-License-Identifier: GPL-2.0
/* Which master key a new blob gets, where two cards have different ones. */
#include "expect.h"

/* Idle cards take turns, so these would reach both. */
#define TRIES 4

static uint64_t master_of_card(int index)
{
	char path[128], text[32] = "";
	FILE *file;

	(void)snprintf(path, sizeof(path), CARDS_DIR "/keyway%d/master_key", index);
	file = fopen(path, "re");
	if (!file || !fgets(text, sizeof(text), file) || fclose(file))
		abort();
	return strtoull(text, NULL, 16);
}

static uint64_t master_of_blob(const void *blob, ssize_t length)
{
	struct keyway_sealed_info info;

	return length < 0 || keyway_sealed_inspect(blob, length, &info) ? 0 : info.master;
}

static ssize_t generate(uint8_t *blob)
{
	return keyway_sealed_generate(context(), KEYWAY_KEY_P256, 0, KEYWAY_USE_SIGN, blob,
				      KEYWAY_SEALED_MAX);
}

static bool set_first_card(const char *state)
{
	FILE *file = fopen(CARDS_DIR "/keyway0/state", "we");

	return file && fputs(state, file) >= 0 && !fclose(file);
}

TEST(every_new_blob_is_under_the_first_cards_master_key)
{
	uint8_t blob[KEYWAY_SEALED_MAX];
	struct signer signer;

	ASSERT_NE(master_of_card(0), master_of_card(1));
	ASSERT_EQ(0, signer_open(&signer, context()));
	for (int i = 0; i < TRIES; i++)
		EXPECT_EQ(master_of_card(0), master_of_blob(blob, generate(blob)));
	for (int i = 0; i < TRIES; i++)
		EXPECT_EQ(master_of_card(0),
			  master_of_blob(blob, keyway_seal(signer.key, KEYWAY_USE_SIGN, blob,
							   sizeof(blob))));
}

TEST(the_second_card_seals_while_the_first_is_offline_and_its_blobs_go_on_working)
{
	uint8_t blob[KEYWAY_SEALED_MAX], again[KEYWAY_SEALED_MAX];
	ssize_t length;

	ASSERT_TRUE(set_first_card("offline"));
	length = generate(blob);
	ASSERT_TRUE(set_first_card("online"));
	ASSERT_EQ(master_of_card(1), master_of_blob(blob, length));
	for (int i = 0; i < TRIES; i++) {
		EXPECT_EQ(0, keyway_sealed_check(context(), blob, length));
		EXPECT_EQ(master_of_card(1),
			  master_of_blob(again, keyway_reseal(context(), blob, length, again,
							      sizeof(again))));
	}
}

TEST_HARNESS_MAIN
