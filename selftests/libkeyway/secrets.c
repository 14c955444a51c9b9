// SPDX-License-Identifier: GPL-2.0
/* Where keys do not go: to the next program, a core dump or swap. Over either transport. */
#include <fcntl.h>
#include <sys/random.h>

#include "expect.h"

#define KEY_BYTES      32
#define MAX_DESCRIPTOR 256

TEST(every_descriptor_closes_on_exec)
{
	struct value key = pattern_value(16, 1), out;
	struct keyway_queue *queue = NULL;
	struct keyway_cipher *cipher;
	struct keyway_aead *aead;
	struct signer signer;

	closefrom(FIRST);
	ASSERT_EQ(0, signer_open(&signer, context()));
	ASSERT_EQ(0, signer_check(&signer));
	if (over_dev())
		ASSERT_EQ(0, keyway_queue_open(context(), &queue));
	if (ciphers_are_reachable()) {
		ASSERT_EQ(0, keyway_cipher_open(context(), KEYWAY_AES_ECB, BYTES(key), &cipher));
		ASSERT_EQ(0, keyway_cipher_encrypt(cipher, NULL, BYTES(key), out.data));
		ASSERT_EQ(0, keyway_aead_open(context(), KEYWAY_AES_GCM, BYTES(key), 16, &aead));
		ASSERT_EQ(32, keyway_aead_encrypt(aead, key.data, NULL, 0, BYTES(key), ROOM(out)));
	}
	EXPECT_GT(open_descriptors(), FIRST);
	for (int fd = FIRST; fd < MAX_DESCRIPTOR; fd++)
		EXPECT_NE(0, fcntl(fd, F_GETFD));
}

struct copies {
	int guarded, exposed;
};

/* The test keeps its own key inverted, so that the search does not find that. */
static uint8_t inverted[KEY_BYTES];

/* Half of it is enough, and free() overwrites the first half. */
static int count_between(const uint8_t *start, const uint8_t *end)
{
	const uint8_t *half = inverted + KEY_BYTES / 2;
	int count = 0;

	for (; start + KEY_BYTES / 2 <= end; start++) {
		int same = 0;

		while (same < KEY_BYTES / 2 && (start[same] ^ half[same]) == 0xff)
			same++;
		count += same == KEY_BYTES / 2;
	}
	return count;
}

/* In the heap and in anonymous mappings. */
static struct copies find_copies(void)
{
	FILE *maps = fopen("/proc/self/smaps", "re");
	struct copies copies = {};
	char line[512];
	int found = 0;

	while (maps && fgets(line, sizeof(line), maps)) {
		uint8_t *start, *end;

		if (!strncmp(line, "VmFlags:", 8))
			*(strstr(line, " dd") && strstr(line, " lo") ? &copies.guarded :
								       &copies.exposed) += found;
		else if (sscanf(line, "%p-%p", (void **)&start, (void **)&end) == 2)
			found = strstr(line, " rw-p 00000000 00:00 0") && !strstr(line, "[stack]") ?
					count_between(start, end) :
					0;
	}
	if (!maps || fclose(maps))
		abort();
	return copies;
}

static bool has_copies(int guarded)
{
	struct copies copies = find_copies();

	return copies.guarded == guarded && !copies.exposed;
}

TEST(keys_lie_in_locked_memory_that_is_not_dumped_even_in_a_child_and_are_wiped)
{
	uint8_t bytes[KEY_BYTES];
	struct keyway_field field = { bytes, sizeof(bytes) };
	struct keyway_cipher *cipher = NULL;
	struct keyway_key *key;
	pid_t child;

	ASSERT_EQ(KEY_BYTES, getrandom(bytes, sizeof(bytes), 0));
	for (int i = 0; i < KEY_BYTES; i++)
		inverted[i] = ~bytes[i];
	ASSERT_EQ(0, keyway_key_import(context(), KEYWAY_KEY_X25519, &field, 1, &key));
	if (ciphers_are_reachable())
		ASSERT_EQ(0, keyway_cipher_open(context(), KEYWAY_AES_ECB, bytes, sizeof(bytes),
						&cipher));

	EXPECT_TRUE(has_copies(cipher ? 2 : 1));
	child = fork();
	if (!child)
		_exit(!has_copies(cipher ? 2 : 1));
	EXPECT_EQ(0, child_status(child));

	keyway_key_close(key);
	keyway_cipher_close(cipher);
	EXPECT_TRUE(has_copies(0));
}

TEST_HARNESS_MAIN
