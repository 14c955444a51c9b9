// SPDX-License-Identifier: GPL-2.0
/* libkeyway's RSA, against libcrypto. */
#include "expect.h"

FIXTURE(rsa)
{
	EVP_PKEY *pkey;
	struct keyway_key *key, *public_key;
	size_t size;
	struct value out;
	struct counters before;
};

FIXTURE_VARIANT(rsa)
{
	unsigned int bits;
	size_t fields;
};

/* clang-format off */
FIXTURE_VARIANT_ADD(rsa, 1024_without_crt) { 1024, KEYWAY_RSA_P };
FIXTURE_VARIANT_ADD(rsa, 2056) { 2056, RSA_FIELDS };
FIXTURE_VARIANT_ADD(rsa, 4096) { 4096, RSA_FIELDS };
/* clang-format on */

FIXTURE_SETUP(rsa)
{
	self->pkey = oracle_rsa_key(variant->bits);
	self->size = variant->bits / 8;
	ASSERT_EQ(0, import_rsa(context(), self->pkey, variant->fields, &self->key));
	ASSERT_EQ(0, import_rsa(context(), self->pkey, KEYWAY_RSA_D, &self->public_key));
	ASSERT_EQ(self->size, keyway_key_size(self->key));
	self->before = counters_read();
}

FIXTURE_TEARDOWN(rsa)
{
	keyway_key_close(self->key);
	keyway_key_close(self->public_key);
}

TEST_F(rsa, raw_results_keep_their_leading_zeros)
{
	struct value low = pattern_value(self->size, 1), other;

	memset(low.data, 0, 3);
	other = oracle_rsa_encrypt(self->pkey, NULL, &low);
	EXPECT_RESULT(keyway_decrypt(self->key, NULL, BYTES(other), ROOM(self->out)), self->out,
		      low);
	other = oracle_rsa_decrypt(self->pkey, NULL, &low);
	EXPECT_RESULT(keyway_encrypt(self->public_key, NULL, BYTES(other), ROOM(self->out)),
		      self->out, low);
	EXPECT_ON_CARD(self->before, 2);
}

TEST_F(rsa, signatures_match_with_every_hash)
{
	static const size_t lengths[] = { 36, 20, 28, 32, 48, 64 };

	for (size_t hash = 0; hash < ARRAY_SIZE(lengths); hash++) {
		struct keyway_padding padding = { .scheme = KEYWAY_PADDING_PKCS1, .hash = hash };
		struct value digest = pattern_value(lengths[hash], hash);
		struct value expected = oracle_sign(self->pkey, &padding, &digest);
		struct keyway_key *verifier = self->public_key;

		EXPECT_RESULT(keyway_sign(self->key, &padding, BYTES(digest), ROOM(self->out)),
			      self->out, expected);
		/* The first use may have run a template's self-test, which the card also counts. */
		self->before = counters_read();
		EXPECT_RESULT(keyway_sign(self->key, &padding, BYTES(digest), ROOM(self->out)),
			      self->out, expected);
		EXPECT_EQ(0, keyway_verify(verifier, &padding, BYTES(digest), BYTES(expected)));
		digest.data[0] ^= 1;
		EXPECT_EQ(-EKEYREJECTED,
			  keyway_verify(verifier, &padding, BYTES(digest), BYTES(expected)));
		EXPECT_ON_CARD(self->before, 3);
	}
}

TEST_F(rsa, padded_messages_cross_both_ways)
{
	const size_t lengths[] = { 0, 48, self->size - 11 };

	for (size_t i = 0; i < ARRAY_SIZE(lengths); i++) {
		struct value message = pattern_value(lengths[i], i), opened;
		struct value sealed = oracle_rsa_encrypt(self->pkey, &pkcs1, &message);

		EXPECT_RESULT(keyway_decrypt(self->key, &pkcs1, BYTES(sealed), self->out.data,
					     message.length),
			      self->out, message);
		ASSERT_EQ(self->size,
			  keyway_encrypt(self->public_key, &pkcs1, BYTES(message), ROOM(sealed)));
		opened = oracle_rsa_decrypt(self->pkey, &pkcs1, &sealed);
		EXPECT_RESULT((ssize_t)opened.length, opened, message);
	}
	EXPECT_ON_CARD(self->before, 6);
}

static void check_bad_padding(struct __test_metadata *_metadata, struct keyway_key *key,
			      const struct value *bad)
{
	const struct keyway_padding explicit = { .scheme = KEYWAY_PADDING_PKCS1_EXPLICIT };
	struct counters before = counters_read();
	struct value made_up, out;
	ssize_t length = keyway_decrypt(key, &pkcs1, BYTES(*bad), ROOM(made_up));

	ASSERT_GE(length, 0);
	made_up.length = length;
	EXPECT_RESULT(keyway_decrypt(key, &pkcs1, BYTES(*bad), ROOM(out)), out, made_up);
	EXPECT_EQ(-EBADMSG, keyway_decrypt(key, &explicit, BYTES(*bad), ROOM(out)));
	EXPECT_ON_CARD(before, 3);
}

TEST_F(rsa, bad_input_leaves_the_key_usable)
{
	struct value n = oracle_number(self->pkey, "n"), digest = pattern_value(32, 1), out;
	struct value good = oracle_sign(self->pkey, &pkcs1_sha256, &digest);
	const struct keyway_padding *padding = &pkcs1_sha256, unknown = { .scheme = 99 };
	struct keyway_key *key = self->key;

	EXPECT_EQ(-EINVAL, keyway_encrypt(key, NULL, BYTES(n), ROOM(out)));
	EXPECT_EQ(-EINVAL, keyway_decrypt(key, NULL, BYTES(n), ROOM(out)));
	EXPECT_EQ(-EINVAL, keyway_decrypt(key, NULL, BYTES(digest), ROOM(out)));
	EXPECT_EQ(-EINVAL, keyway_decrypt(key, NULL, good.data, SIZE_MAX, ROOM(out)));
	EXPECT_EQ(-EINVAL, keyway_decrypt(self->public_key, NULL, BYTES(good), ROOM(out)));
	EXPECT_EQ(-EINVAL, keyway_encrypt(key, &pkcs1, n.data, self->size - 10, ROOM(out)));
	EXPECT_EQ(-EBADMSG, keyway_decrypt(key, &pkcs1, BYTES(n), ROOM(out)));
	/* Opens to a signature's padding, not an encrypted message's. */
	out = oracle_rsa_encrypt(self->pkey, NULL, &good);
	out = oracle_rsa_encrypt(self->pkey, NULL, &out);
	check_bad_padding(_metadata, key, &out);
	EXPECT_EQ(-EINVAL, keyway_sign(key, padding, digest.data, 31, ROOM(out)));
	EXPECT_EQ(-EINVAL, keyway_sign(self->public_key, padding, BYTES(digest), ROOM(out)));
	EXPECT_EQ(-EOPNOTSUPP, keyway_sign(key, &unknown, BYTES(digest), ROOM(out)));
	EXPECT_EQ(-EOVERFLOW, keyway_sign(key, padding, BYTES(digest), out.data, self->size - 1));
	EXPECT_EQ(-EOVERFLOW, keyway_sign(key, padding, BYTES(digest), out.data, 0));
	EXPECT_EQ(-EKEYREJECTED, keyway_verify(key, padding, BYTES(digest), BYTES(n)));
	EXPECT_EQ(-EKEYREJECTED, keyway_verify(key, padding, BYTES(digest), good.data, 64));
	EXPECT_EQ(-EINVAL, keyway_agree(key, BYTES(good), ROOM(out)));

	self->before = counters_read();
	EXPECT_RESULT(keyway_sign(key, padding, BYTES(digest), ROOM(out)), out, good);
	EXPECT_ON_CARD(self->before, 1);
}

TEST(a_signature_that_starts_with_zero_keeps_its_size)
{
	EVP_PKEY *pkey = oracle_rsa_key(1024);
	struct value digest, expected, out;
	struct counters before;
	struct keyway_key *key;
	unsigned int seed = 0;

	do {
		digest = pattern_value(32, seed++);
		expected = oracle_sign(pkey, &pkcs1_sha256, &digest);
	} while (expected.data[0]);

	ASSERT_EQ(0, import_rsa(context(), pkey, RSA_FIELDS, &key));
	before = counters_read();
	EXPECT_RESULT(keyway_sign(key, &pkcs1_sha256, BYTES(digest), ROOM(out)), out, expected);
	EXPECT_EQ(0, keyway_verify(key, &pkcs1_sha256, BYTES(digest), BYTES(expected)));
	EXPECT_ON_CARD(before, 2);
}

TEST(a_transient_key_is_checked_when_it_is_used)
{
	EVP_PKEY *pkey = oracle_rsa_key(1024);
	struct value n = oracle_number(pkey, "n"), e = oracle_number(pkey, "e");
	struct keyway_field fields[] = { { BYTES(n) }, { BYTES(e) } };
	struct value digest = pattern_value(32, 1);
	struct value good = oracle_sign(pkey, &pkcs1_sha256, &digest);
	struct counters before = counters_read();
	struct keyway_key *key, *even;

	ASSERT_EQ(0, keyway_key_transient(context(), KEYWAY_KEY_RSA, fields, 2, &key));
	n.data[n.length - 1] ^= 1;
	ASSERT_EQ(0, keyway_key_transient(context(), KEYWAY_KEY_RSA, fields, 2, &even));
	EXPECT_EQ(-EINVAL, keyway_verify(even, &pkcs1_sha256, BYTES(digest), BYTES(good)));
	EXPECT_EQ(0, keyway_verify(key, &pkcs1_sha256, BYTES(digest), BYTES(good)));
	EXPECT_ON_CARD(before, 1);
}

TEST(malformed_keys_are_refused)
{
	struct value n = pattern_value(513, 1);
	struct keyway_field fields[] = { { n.data, 127 }, { "\3", 1 } };
	struct keyway_key *key;

	n.data[0] = n.data[126] = n.data[127] = n.data[512] = 0xff;
	EXPECT_EQ(-EINVAL, keyway_key_import(context(), KEYWAY_KEY_RSA, fields, 2, &key));
	fields[KEYWAY_RSA_N].length = 513;
	EXPECT_EQ(-EINVAL, keyway_key_import(context(), KEYWAY_KEY_RSA, fields, 2, &key));
	fields[KEYWAY_RSA_N].length = 128;
	EXPECT_EQ(-EINVAL, keyway_key_import(context(), KEYWAY_KEY_RSA, fields, 1, &key));
	EXPECT_EQ(-EOPNOTSUPP, keyway_key_import(context(), 99, fields, 2, &key));
	EXPECT_EQ(0, keyway_key_import(context(), KEYWAY_KEY_RSA, fields, 2, &key));
	n.data[127] = 0xfe;
	EXPECT_EQ(-EINVAL, keyway_key_import(context(), KEYWAY_KEY_RSA, fields, 2, &key));
}

TEST_HARNESS_MAIN
