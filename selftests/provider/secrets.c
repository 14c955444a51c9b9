// SPDX-License-Identifier: GPL-2.0
/* A program that keeps its keys in the secure heap finds no copy of ours in its core dump. */
#include <sys/mman.h>

#include "harness.h"
#include "process.h"

#define SAMPLE_BYTES 16
#define MASK	     0x5a

/* From the middle of a private value, in both byte orders, and masked so as not to be a copy. */
struct samples {
	uint8_t bytes[2][SAMPLE_BYTES];
};

static void sample(struct key key, struct samples *samples)
{
	uint8_t value[66];
	OSSL_PARAM params[] = { OSSL_PARAM_BN(OSSL_PKEY_PARAM_PRIV_KEY, value, sizeof(value)),
				OSSL_PARAM_END };

	if (EVP_PKEY_is_a(key.pkey, "X25519"))
		params[0].data_type = OSSL_PARAM_OCTET_STRING;
	REQUIRE(EVP_PKEY_get_params(key.pkey, params) && OSSL_PARAM_modified(params));
	for (int i = 0; i < SAMPLE_BYTES; i++)
		samples->bytes[0][i] = samples->bytes[1][SAMPLE_BYTES - 1 - i] = value[8 + i] ^
										 MASK;
}

static bool holds(const uint8_t *start, const uint8_t *end, const uint8_t *masked)
{
	for (const uint8_t *at = start; at + SAMPLE_BYTES <= end; at++) {
		int same_bytes = 0;

		while (same_bytes < SAMPLE_BYTES && (at[same_bytes] ^ MASK) == masked[same_bytes])
			same_bytes++;
		if (same_bytes == SAMPLE_BYTES)
			return true;
	}
	return false;
}

/* Counts the writable mappings that hold the value, among those that are dumped or the others. */
static int count_copies(const struct samples *samples, bool dumped)
{
	FILE *maps = fopen("/proc/self/smaps", "r");
	void *start = NULL, *end = NULL, *from, *to;
	char line[512];
	int count = 0;

	REQUIRE(maps);
	while (fgets(line, sizeof(line), maps)) {
		if (sscanf(line, "%p-%p ", &from, &to) == 2) {
			start = from;
			end = to;
		} else if (start && strstr(line, "VmFlags: rd wr") &&
			   dumped == !strstr(line, " dd")) {
			count += holds(start, end, samples->bytes[0]) ||
				 holds(start, end, samples->bytes[1]);
		}
	}
	fclose(maps);
	return count;
}

TEST(no_copy_of_a_key_would_be_dumped)
{
	static const char *const kinds[][2] = { { "EC", "group:P-256" }, { "X25519", "" } };
	struct samples *samples = mmap(NULL, sizeof(*samples), PROT_READ | PROT_WRITE,
				       MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	NEEDS_CARD();
	use_card(QUICK_CARD);
	ASSERT_NE(0, CRYPTO_secure_malloc_init(1 << 16, 16));
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		struct key key = generate(always(), kinds[i][0], kinds[i][1]);
		pid_t child;

		ASSERT_NE(0, derive(key, "", generate(always(), kinds[i][0], kinds[i][1])).length);
		if (EVP_PKEY_can_sign(key.pkey))
			ASSERT_NE(0, sign(key, "SHA256", "", pattern(5)).length);
		child = fork();
		if (!child) {
			sample(key, samples);
			_exit(0);
		}
		ASSERT_EQ(0, child_status(child));
		EXPECT_ROW(count_copies(samples, false) > 0, i);
		EXPECT_ROW(count_copies(samples, true) == 0, i);
	}
}

TEST_HARNESS_MAIN
