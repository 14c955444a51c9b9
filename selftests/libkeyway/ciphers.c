// SPDX-License-Identifier: GPL-2.0
/* libkeyway's ciphers and AEAD, against libcrypto. */
#include <sys/param.h>

#include "expect.h"

#define KIB   ((size_t)1024)
#define MIB   (KIB * KIB)
#define GUARD 0xa5

FIXTURE(mode)
{
	struct keyway_cipher *cipher;
	struct value key, iv;
	uint8_t *plain, *expected, *out;
	struct counters before;
};

FIXTURE_VARIANT(mode)
{
	enum keyway_cipher_mode mode;
	const char *name;
	size_t key_length, step;
};

/* clang-format off */
FIXTURE_VARIANT_ADD(mode, ecb) { KEYWAY_AES_ECB, "aes-128-ecb", 16, 16 };
FIXTURE_VARIANT_ADD(mode, cbc) { KEYWAY_AES_CBC, "aes-256-cbc", 32, 16 };
FIXTURE_VARIANT_ADD(mode, ctr) { KEYWAY_AES_CTR, "aes-192-ctr", 24, 1 };
FIXTURE_VARIANT_ADD(mode, xts) { KEYWAY_AES_XTS, "aes-256-xts", 64, 1 };
/* clang-format on */

FIXTURE_SETUP(mode)
{
	if (!ciphers_are_reachable())
		SKIP(return, NO_CIPHERS);
	self->key = pattern_value(variant->key_length, 1);
	/* The counter wraps in the first piece, so the next one needs a carry through all of it. */
	self->iv = pattern_value(KEYWAY_IV_SIZE, 2);
	memset(self->iv.data, 0xff, KEYWAY_IV_SIZE - 1);
	self->plain = pattern(MIB + KIB, 3);
	self->expected = malloc(MIB + KIB);
	self->out = malloc(MIB + KIB);
	ASSERT_EQ(0, keyway_cipher_open(context(), variant->mode, BYTES(self->key), &self->cipher));
	self->before = counters_read();
}

FIXTURE_TEARDOWN(mode)
{
	keyway_cipher_close(self->cipher);
}

/* Encrypts to an odd address, and decrypts in place. */
static void round_trip(struct __test_metadata *_metadata, FIXTURE_DATA(mode) * self,
		       const char *name, size_t length)
{
	struct value iv = self->iv;
	uint8_t *out = self->out + 1;

	oracle_encrypt(name, self->key.data, iv.data, NULL, self->plain, length, self->expected, 0);
	out[length] = GUARD;
	ASSERT_EQ(0, keyway_cipher_encrypt(self->cipher, iv.data, self->plain, length, out));
	ASSERT_EQ(0, memcmp(out, self->expected, length))
	TH_LOG("length %zu", length);
	iv = self->iv;
	ASSERT_EQ(0, keyway_cipher_decrypt(self->cipher, iv.data, out, length, out));
	ASSERT_EQ(0, memcmp(out, self->plain, length))
	TH_LOG("length %zu", length);
	EXPECT_EQ(GUARD, out[length]);
}

TEST_F(mode, sizes_around_each_boundary_match_one_shot)
{
	static const size_t boundaries[] = { 48, 4 * KIB, 64 * KIB, 128 * KIB, MIB };
	bool stops_short = variant->mode == KEYWAY_AES_XTS && !over_dev();
	size_t count = ARRAY_SIZE(boundaries) - stops_short, trips = 0;

	for (size_t i = 0; i < count; i++) {
		size_t reach = boundaries[i] > 64 * KIB ? variant->step : 16;

		for (size_t length = boundaries[i] - reach; length <= boundaries[i] + reach;
		     length += variant->step, trips++)
			round_trip(_metadata, self, variant->name, length);
	}
	EXPECT_ON_CARD(self->before, 2 * trips);
}

TEST_F(mode, only_chaining_modes_continue_through_the_iv)
{
	bool chains = variant->mode == KEYWAY_AES_CBC || variant->mode == KEYWAY_AES_CTR;
	struct value iv = self->iv;

	oracle_encrypt(variant->name, self->key.data, iv.data, NULL, self->plain, 96,
		       self->expected, 0);
	ASSERT_EQ(0, keyway_cipher_encrypt(self->cipher, iv.data, self->plain, 32, self->out));
	ASSERT_EQ(0, keyway_cipher_encrypt(self->cipher, iv.data, self->plain + 32, 64,
					   self->out + 32));
	EXPECT_EQ(0, chains ? memcmp(self->out, self->expected, 96) :
			      memcmp(iv.data, BYTES(self->iv)));
	EXPECT_ON_CARD(self->before, 2);
}

TEST_F(mode, bad_input_leaves_the_handle_usable)
{
	struct keyway_cipher *other, *cipher = self->cipher;
	uint8_t *iv = self->iv.data, *out = self->out;

	EXPECT_EQ(-EINVAL, keyway_cipher_open(context(), variant->mode, self->plain, 17, &other));
	EXPECT_EQ(-EINVAL, keyway_cipher_open(context(), variant->mode, self->plain,
					      (1UL << 32) + 32, &other));
	EXPECT_EQ(-EOPNOTSUPP, keyway_cipher_open(context(), 99, self->plain, 32, &other));
	if (variant->mode != KEYWAY_AES_CTR)
		EXPECT_EQ(-EINVAL, keyway_cipher_encrypt(cipher, iv, self->plain, 15, out));
	EXPECT_EQ(variant->mode == KEYWAY_AES_XTS ? -EINVAL : 0,
		  keyway_cipher_encrypt(cipher, iv, self->plain, 0, out));
	EXPECT_EQ(-EFAULT, keyway_cipher_encrypt(cipher, iv, self->plain, 32, NULL));
	round_trip(_metadata, self, variant->name, 64);
	EXPECT_ON_CARD(self->before, 2);
}

/* /dev/keyway takes 2 MiB at a time. */
TEST_F(mode, a_message_beyond_one_request_is_split_or_refused)
{
	size_t length = 2 * MIB + variant->step;
	uint8_t *text = calloc(1, length), *expected = malloc(length);
	struct value iv = self->iv, end = self->iv;

	if (variant->mode == KEYWAY_AES_XTS) {
		EXPECT_EQ(-EMSGSIZE,
			  keyway_cipher_encrypt(self->cipher, iv.data, text, length, text));
		return;
	}
	oracle_encrypt(variant->name, self->key.data, iv.data, NULL, text, length, expected, 0);
	ASSERT_EQ(0, keyway_cipher_encrypt(self->cipher, end.data, text, length, text));
	EXPECT_EQ(0, memcmp(text, expected, length));

	/* Split elsewhere, the message must leave the same IV. */
	ASSERT_EQ(0, keyway_cipher_decrypt(self->cipher, iv.data, text, 2 * MIB - 16, text));
	ASSERT_EQ(0, keyway_cipher_decrypt(self->cipher, iv.data, text + 2 * MIB - 16,
					   16 + variant->step, text));
	EXPECT_EQ(0, memcmp(iv.data, BYTES(end)));
	EXPECT_ON_CARD(self->before, 4);
}

/* AF_ALG's limit is 204 KiB with the kernel's default buffers. */
TEST_F(mode, a_long_request_is_right_or_an_unsplit_unit_is_refused)
{
	for (size_t length = 200 * KIB; length <= 212 * KIB; length += 2 * KIB) {
		uint8_t iv[KEYWAY_IV_SIZE] = {};
		int err = keyway_cipher_encrypt(self->cipher, iv, self->plain, length, self->out);

		if (err != -EMSGSIZE || over_dev() || variant->mode != KEYWAY_AES_XTS ||
		    length <= 204 * KIB)
			round_trip(_metadata, self, variant->name, length);
	}
	EXPECT_ON_CARD(self->before, 9);
}

/* AF_ALG's driver leaves these to the CPU. */
TEST(xts_keys_that_the_card_lacks_are_refused_over_dev)
{
	struct value key = pattern_value(48, 1), zeros = { .length = 32 };
	struct keyway_cipher *cipher;
	struct keyway *keyway;

	ASSERT_EQ(0, keyway_open_dev(&keyway));
	EXPECT_EQ(-EOPNOTSUPP, keyway_cipher_open(keyway, KEYWAY_AES_XTS, BYTES(key), &cipher));
	EXPECT_EQ(-EINVAL, keyway_cipher_open(keyway, KEYWAY_AES_XTS, BYTES(zeros), &cipher));
}

FIXTURE(gcm)
{
	struct keyway_aead *aead;
	struct value key, nonce;
	uint8_t *plain, *sealed, *out;
	struct counters before;
};

FIXTURE_VARIANT(gcm)
{
	size_t tag;
};

/* clang-format off */
FIXTURE_VARIANT_ADD(gcm, tag4) { 4 };
FIXTURE_VARIANT_ADD(gcm, tag13) { 13 };
FIXTURE_VARIANT_ADD(gcm, tag16) { 16 };
/* clang-format on */

FIXTURE_SETUP(gcm)
{
	if (!ciphers_are_reachable())
		SKIP(return, NO_CIPHERS);
	self->key = pattern_value(32, 1);
	self->nonce = pattern_value(KEYWAY_NONCE_SIZE, 2);
	self->plain = pattern(256 * KIB, 3);
	self->sealed = calloc(1, 2 * MIB);
	self->out = malloc(3 * MIB);
	ASSERT_EQ(0, keyway_aead_open(context(), KEYWAY_AES_GCM, BYTES(self->key), variant->tag,
				      &self->aead));
	self->before = counters_read();
}

FIXTURE_TEARDOWN(gcm)
{
	keyway_aead_close(self->aead);
}

static bool all_are(const uint8_t *bytes, size_t length, uint8_t value)
{
	return !length || (bytes[0] == value && !memcmp(bytes, bytes + 1, length - 1));
}

static void seal_and_open(struct __test_metadata *_metadata, FIXTURE_DATA(gcm) * self, size_t tag,
			  struct value aad, size_t length)
{
	uint8_t *nonce = self->nonce.data, *out = self->out;

	oracle_encrypt("aes-256-gcm", self->key.data, nonce, &aad, self->plain, length,
		       self->sealed, tag);
	memset(out, GUARD, length + tag + 32);
	ASSERT_EQ(length + tag, keyway_aead_encrypt(self->aead, nonce, BYTES(aad), self->plain,
						    length, out, MIB));
	EXPECT_EQ(0, memcmp(out, self->sealed, length + tag));
	EXPECT_TRUE(all_are(out + length + tag, 32, GUARD));

	memset(out, GUARD, length + 32);
	ASSERT_EQ(length, keyway_aead_decrypt(self->aead, nonce, BYTES(aad), self->sealed,
					      length + tag, out, length));
	EXPECT_EQ(0, memcmp(out, self->plain, length));
	EXPECT_TRUE(all_are(out + length, 32, GUARD));
}

TEST_F(gcm, results_match_and_guard_bytes_survive)
{
	static const size_t lengths[] = { 0, 1, 16, 4097, 64 * KIB - 1, 64 * KIB + 1, 200 * KIB };

	for (size_t i = 0; i < ARRAY_SIZE(lengths); i++) {
		seal_and_open(_metadata, self, variant->tag, pattern_value(0, 4), lengths[i]);
		seal_and_open(_metadata, self, variant->tag, pattern_value(13, 4), lengths[i]);
	}
	EXPECT_ON_CARD(self->before, 4 * ARRAY_SIZE(lengths));
}

TEST_F(gcm, a_wrong_tag_gives_no_plaintext_even_on_an_empty_message)
{
	for (size_t length = 0; length <= 100; length += 100) {
		seal_and_open(_metadata, self, variant->tag, pattern_value(0, 4), length);
		self->sealed[length + variant->tag - 1] ^= 1;
		EXPECT_EQ(-EBADMSG,
			  keyway_aead_decrypt(self->aead, self->nonce.data, NULL, 0, self->sealed,
					      length + variant->tag, self->out, length));
		EXPECT_TRUE(all_are(self->out, length, 0));
	}
	EXPECT_ON_CARD(self->before, 6);
}

TEST_F(gcm, bad_input_leaves_the_handle_usable)
{
	uint8_t *nonce = self->nonce.data, *in = self->sealed, *out = self->out;
	struct keyway_aead *other, *aead = self->aead;

	EXPECT_EQ(-EINVAL, keyway_aead_open(context(), KEYWAY_AES_GCM, in, 20, 16, &other));
	EXPECT_EQ(-EINVAL, keyway_aead_open(context(), KEYWAY_AES_GCM, in, 16, 5, &other));
	EXPECT_EQ(-EOVERFLOW, keyway_aead_encrypt(aead, nonce, NULL, 0, in, 16, out, 19));
	EXPECT_EQ(-EINVAL, keyway_aead_decrypt(aead, nonce, NULL, 0, in, 3, out, MIB));
	EXPECT_EQ(-EMSGSIZE, keyway_aead_encrypt(aead, nonce, NULL, 0, in, 2 * MIB, out, 3 * MIB));
	EXPECT_EQ(-EMSGSIZE, keyway_aead_encrypt(aead, nonce, in, SIZE_MAX, in, 16, out, MIB));
	seal_and_open(_metadata, self, variant->tag, pattern_value(5, 4), 64);
	EXPECT_ON_CARD(self->before, 2);
}

TEST_HARNESS_MAIN
