// SPDX-License-Identifier: GPL-2.0
/* PSS, OAEP and TLS's padding, against libcrypto. */
#include "expect.h"

#define SIZE 256

FIXTURE(padding)
{
	EVP_PKEY *pkey;
	struct keyway_key *key;
	struct value out;
	struct counters before;
};

FIXTURE_SETUP(padding)
{
	struct keyway *keyway;

	self->pkey = oracle_rsa_key(8 * SIZE);
	ASSERT_EQ(0, keyway_open_dev(&keyway));
	ASSERT_EQ(0, import_rsa(keyway, self->pkey, RSA_FIELDS, &self->key));
	self->before = counters_read();
}

FIXTURE_TEARDOWN(padding)
{
	keyway_key_close(self->key);
}

TEST_F(padding, pss_crosses_both_ways)
{
	static const struct {
		enum keyway_hash hash, mgf1_hash;
		size_t digest_length, salt_length;
	} cases[] = {
		{ KEYWAY_HASH_SHA256, KEYWAY_HASH_NONE, 32, 32 },
		{ KEYWAY_HASH_SHA1, KEYWAY_HASH_SHA384, 20, 0 },
		{ KEYWAY_HASH_SHA512, KEYWAY_HASH_SHA224, 64, SIZE - 64 - 2 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct keyway_padding pss = {
			.scheme = KEYWAY_PADDING_PSS,
			.hash = cases[i].hash,
			.mgf1_hash = cases[i].mgf1_hash,
			.salt_length = cases[i].salt_length,
		};
		struct value digest = pattern_value(cases[i].digest_length, i);
		struct value theirs = oracle_sign(self->pkey, &pss, &digest), ours = theirs;

		ASSERT_EQ(SIZE, keyway_sign(self->key, &pss, BYTES(digest), ROOM(ours)));
		EXPECT_TRUE(oracle_verifies(self->pkey, &pss, &digest, &ours));
		EXPECT_EQ(0, keyway_verify(self->key, &pss, BYTES(digest), BYTES(theirs)));
		pss.salt_length = 7;
		EXPECT_EQ(-EKEYREJECTED,
			  keyway_verify(self->key, &pss, BYTES(digest), BYTES(theirs)));
		pss.salt_length = KEYWAY_SALT_ANY;
		EXPECT_EQ(0, keyway_verify(self->key, &pss, BYTES(digest), BYTES(theirs)));
	}
	EXPECT_ON_CARD(self->before, 4 * ARRAY_SIZE(cases));
}

TEST_F(padding, oaep_crosses_both_ways_and_binds_its_label)
{
	static const size_t lengths[] = { 0, 48, SIZE - 2 * 32 - 2 };
	struct keyway_padding oaep = { .scheme = KEYWAY_PADDING_OAEP, .hash = KEYWAY_HASH_SHA256 };

	for (size_t i = 0; i < ARRAY_SIZE(lengths); i++) {
		struct value message = pattern_value(lengths[i], i), sealed, opened;

		oaep.mgf1_hash = i;
		oaep.label = (struct keyway_field){ "label", i };
		sealed = oracle_rsa_encrypt(self->pkey, &oaep, &message);
		EXPECT_RESULT(keyway_decrypt(self->key, &oaep, BYTES(sealed), ROOM(self->out)),
			      self->out, message);
		ASSERT_EQ(SIZE, keyway_encrypt(self->key, &oaep, BYTES(message), ROOM(sealed)));
		opened = oracle_rsa_decrypt(self->pkey, &oaep, &sealed);
		EXPECT_RESULT((ssize_t)opened.length, opened, message);
		oaep.label.length++;
		EXPECT_EQ(-EBADMSG,
			  keyway_decrypt(self->key, &oaep, BYTES(sealed), ROOM(self->out)));
	}
	EXPECT_ON_CARD(self->before, 3 * ARRAY_SIZE(lengths));
}

TEST_F(padding, tls_gives_the_secret_or_other_bytes_but_never_an_error)
{
	struct keyway_padding tls = { .scheme = KEYWAY_PADDING_TLS, .tls_version = 0x0303 };
	struct value secret = pattern_value(48, 1), sealed, *out = &self->out;

	secret.data[0] = 3;
	secret.data[1] = 1;
	sealed = oracle_rsa_encrypt(self->pkey, &pkcs1, &secret);
	EXPECT_EQ(48, keyway_decrypt(self->key, &tls, BYTES(sealed), ROOM(*out)));
	EXPECT_NE(0, memcmp(out->data, BYTES(secret)));
	tls.tls_version2 = 0x0301;
	EXPECT_RESULT(keyway_decrypt(self->key, &tls, BYTES(sealed), ROOM(*out)), *out, secret);
	sealed.data[SIZE - 1] ^= 1;
	EXPECT_EQ(48, keyway_decrypt(self->key, &tls, BYTES(sealed), ROOM(*out)));
	EXPECT_NE(0, memcmp(out->data, BYTES(secret)));
	EXPECT_ON_CARD(self->before, 3);
}

TEST_F(padding, parameters_that_cannot_work_are_refused)
{
	struct keyway_padding pss = { .scheme = KEYWAY_PADDING_PSS }, oaep = pss, tls = pss;
	struct value digest = pattern_value(32, 1), out;
	struct keyway_key *key = self->key;

	EXPECT_EQ(-EINVAL, keyway_sign(key, &pss, BYTES(digest), ROOM(out)));
	pss.hash = oaep.hash = KEYWAY_HASH_SHA256;
	EXPECT_EQ(-EINVAL, keyway_encrypt(key, &pss, BYTES(digest), ROOM(out)));
	pss.salt_length = KEYWAY_SALT_ANY;
	EXPECT_EQ(-EINVAL, keyway_sign(key, &pss, BYTES(digest), ROOM(out)));
	pss.salt_length = 0x10020; /* which is not 32 */
	EXPECT_EQ(-EINVAL, keyway_sign(key, &pss, BYTES(digest), ROOM(out)));
	pss.salt_length = 32;
	pss.mgf1_hash = 0x103; /* which is not SHA-256 */
	EXPECT_EQ(-EOPNOTSUPP, keyway_sign(key, &pss, BYTES(digest), ROOM(out)));

	oaep.scheme = KEYWAY_PADDING_OAEP;
	EXPECT_EQ(-EINVAL, keyway_sign(key, &oaep, BYTES(digest), ROOM(out)));
	EXPECT_EQ(-EINVAL, keyway_encrypt(key, &oaep, digest.data, SIZE - 65, ROOM(out)));
	oaep.label = (struct keyway_field){ "", SIZE_MAX };
	EXPECT_EQ(-EMSGSIZE, keyway_encrypt(key, &oaep, BYTES(digest), ROOM(out)));
	tls.scheme = KEYWAY_PADDING_TLS;
	EXPECT_EQ(-EINVAL, keyway_encrypt(key, &tls, BYTES(digest), ROOM(out)));
}

TEST(afalg_says_what_it_lacks)
{
	struct keyway_padding padding = { .scheme = KEYWAY_PADDING_PSS,
					  .hash = KEYWAY_HASH_SHA256 };
	struct keyway_queue *queue;
	struct signer signer;
	struct value out;

	setenv("KEYWAY_TRANSPORT", "afalg", 1);
	ASSERT_EQ(0, signer_open(&signer, context()));
	EXPECT_EQ(-EOPNOTSUPP, keyway_sign(signer.key, &padding, BYTES(signer.digest), ROOM(out)));
	padding.scheme = KEYWAY_PADDING_OAEP;
	EXPECT_EQ(-EOPNOTSUPP,
		  keyway_encrypt(signer.key, &padding, BYTES(signer.digest), ROOM(out)));
	EXPECT_EQ(-EOPNOTSUPP, keyway_queue_open(context(), &queue));
	EXPECT_EQ(-EOPNOTSUPP, keyway_count_fallbacks(context(), KEYWAY_FALLBACK_FULL, 1));
	EXPECT_EQ(-EOPNOTSUPP, keyway_seal(signer.key, KEYWAY_USE_SIGN, ROOM(out)));
	EXPECT_EQ(-EOPNOTSUPP, keyway_sealed_generate(context(), KEYWAY_KEY_P256, 0,
						      KEYWAY_USE_SIGN, ROOM(out)));
}

TEST_HARNESS_MAIN
