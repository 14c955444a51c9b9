// SPDX-License-Identifier: GPL-2.0
/*
 * Ed25519, X25519, ML-DSA, ML-KEM and sealed AES, from the library's calls to the card. The card's
 * own tests compare its arithmetic with libcrypto's.
 */
#include <openssl/pem.h>

#include "expect.h"
#include "uapi/keyway_algorithms.h"

#define SECRET 32

struct large {
	uint8_t data[8192];
	size_t length;
};

static bool got(struct large *value, ssize_t result)
{
	value->length = result;
	return result > 0;
}

/* Sealed by a card that made it, sealed after the library had it, or not sealed. */
enum making {
	GENERATED_SEALED,
	SEALED_LATER,
	ORDINARY,
	MAKINGS
};

static struct keyway_key *make_key(const struct kw_key_info *row, enum making making)
{
	struct keyway_key *key = NULL;
	struct large blob;

	if (making != GENERATED_SEALED && keyway_key_generate(context(), row->type, NULL, 0, &key))
		abort();
	if (making == ORDINARY)
		return key;
	if (!got(&blob,
		 key ? keyway_seal(key, row->uses, ROOM(blob)) :
		       keyway_sealed_generate(context(), row->type, 0, row->uses, ROOM(blob))) ||
	    keyway_key_import_sealed(context(), BYTES(blob), &key))
		abort();
	return key;
}

static struct keyway_key *public_half(const struct kw_key_info *row, struct keyway_key *key)
{
	struct large value;

	if (!got(&value, keyway_key_public(key, ROOM(value))) ||
	    keyway_key_import(context(), row->type, (struct keyway_field[]){ {}, { BYTES(value) } },
			      2, &key))
		abort();
	return key;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): it declares the names */
#define for_each_key(row, key, wanted)                                                         \
	kw_for_each(row, kw_key_types)                                                         \
		for (int _making = 0; row->family == (wanted) && _making < MAKINGS; _making++) \
			for (struct keyway_key *key = make_key(row, _making); key; key = NULL)
/* NOLINTEND(bugprone-macro-parentheses) */

TEST(messages_of_every_length_are_signed_whole)
{
	uint8_t *message = pattern(65537, 1);
	struct large signature;

	for_each_key(row, key, KW_FAMILY_MESSAGE) {
		struct keyway_key *public = public_half(row, key);
		struct counters before = counters_read();

		for (size_t length = 0; length <= 57600; length = length ? length * 240 : 1) {
			ASSERT_TRUE(got(&signature,
					keyway_sign(key, NULL, message, length, ROOM(signature))));
			EXPECT_EQ(keyway_result_size(key, KEYWAY_SIGN), signature.length);
			EXPECT_EQ(0,
				  keyway_verify(public, NULL, message, length, BYTES(signature)));
		}
		EXPECT_EQ(-EKEYREJECTED,
			  keyway_verify(public, NULL, message, 57599, BYTES(signature)));
		EXPECT_ON_CARD(before, 9);
		EXPECT_EQ(-EMSGSIZE, keyway_sign(key, NULL, message, 65537, ROOM(signature)));
		EXPECT_EQ(-EOVERFLOW,
			  keyway_sign(key, NULL, message, 1, signature.data, signature.length - 1));
		EXPECT_GT(0, keyway_verify(public, NULL, message, 1, signature.data,
					   signature.length - 1));
	}
	free(message);
}

/* FIPS 204's mu, for an empty context. */
static struct value prehash(struct keyway_key *key, const uint8_t *message, size_t length)
{
	EVP_MD_CTX *ctx = EVP_MD_CTX_new();
	struct value mu = { .length = 64 };
	struct large public;

	if (!got(&public, keyway_key_public(key, ROOM(public))) ||
	    !EVP_DigestInit(ctx, EVP_shake256()) || !EVP_DigestUpdate(ctx, BYTES(public)) ||
	    !EVP_DigestFinalXOF(ctx, BYTES(mu)) || !EVP_DigestInit(ctx, EVP_shake256()) ||
	    !EVP_DigestUpdate(ctx, mu.data, mu.length + 2) ||
	    !EVP_DigestUpdate(ctx, message, length) || !EVP_DigestFinalXOF(ctx, BYTES(mu)))
		abort();
	EVP_MD_CTX_free(ctx);
	return mu;
}

TEST(ml_dsa_takes_a_context_or_a_hash)
{
	struct keyway_padding labelled = { .scheme = KEYWAY_PADDING_CONTEXT,
					   .label = { "ctx", 3 } };
	const struct keyway_padding hashed = { .scheme = KEYWAY_PADDING_PREHASHED };
	struct keyway_key *key = make_key(kw_key_info(KW_KEY_ML_DSA_65), GENERATED_SEALED);
	struct value message = pattern_value(300, 1), mu = prehash(key, BYTES(message));
	struct counters before = counters_read();
	struct large signature;

	ASSERT_TRUE(got(&signature, keyway_sign(key, &labelled, BYTES(message), ROOM(signature))));
	EXPECT_EQ(0, keyway_verify(key, &labelled, BYTES(message), BYTES(signature)));
	EXPECT_EQ(-EKEYREJECTED, keyway_verify(key, NULL, BYTES(message), BYTES(signature)));
	ASSERT_TRUE(got(&signature, keyway_sign(key, &hashed, BYTES(mu), ROOM(signature))));
	EXPECT_EQ(0, keyway_verify(key, NULL, BYTES(message), BYTES(signature)));
	EXPECT_ON_CARD(before, 5);

	EXPECT_GT(0, keyway_sign(key, &hashed, mu.data, 63, ROOM(signature)));
	EXPECT_EQ(-EINVAL, keyway_sign(make_key(kw_key_info(KW_KEY_ED25519), ORDINARY), &labelled,
				       BYTES(message), ROOM(signature)));
	labelled.label = (struct keyway_field){ message.data, 256 };
	EXPECT_EQ(-EINVAL, keyway_sign(key, &labelled, BYTES(message), ROOM(signature)));
}

TEST(a_secret_reaches_the_keys_owner)
{
	for_each_key(row, key, KW_FAMILY_KEM) {
		struct keyway_key *public = public_half(row, key);
		struct counters before = counters_read();
		struct large both, secret;

		ASSERT_EQ(SECRET + row->ciphertext_bytes, keyway_encapsulate(public, ROOM(both)));
		ASSERT_EQ(SECRET, keyway_decapsulate(key, both.data + SECRET, row->ciphertext_bytes,
						     ROOM(secret)));
		EXPECT_EQ(0, memcmp(both.data, secret.data, SECRET));
		EXPECT_ON_CARD(before, 2);
		EXPECT_GT(0, keyway_decapsulate(key, both.data, row->ciphertext_bytes - 1,
						ROOM(secret)));
		EXPECT_GT(0, keyway_decapsulate(public, both.data, row->ciphertext_bytes,
						ROOM(secret)));
	}
}

TEST(x25519_agrees_with_libcrypto_sealed_or_not)
{
	EVP_PKEY *peer = oracle_generate("X25519");
	struct value theirs = oracle_public(peer), ours = { .length = 32 }, out;

	for_each_key(row, key, KW_FAMILY_X25519) {
		struct counters before = counters_read();
		struct value secret;

		ASSERT_EQ(32, keyway_key_public(key, ROOM(ours)));
		secret = oracle_agree(peer, &ours);
		EXPECT_RESULT(keyway_agree(key, BYTES(theirs), ROOM(out)), out, secret);
		EXPECT_ON_CARD(before, 1);
	}
}

TEST(a_sealed_aes_key_gives_libcryptos_answer)
{
	struct value clear = pattern_value(32, 1), text = pattern_value(64, 2), aad = {}, expected,
		     out;
	uint8_t iv[KEYWAY_IV_SIZE] = { 7 };
	struct keyway_cipher *cipher;
	struct keyway_aead *aead;
	struct counters before;
	struct keyway_key *key;
	struct large blob;

	ASSERT_EQ(0, keyway_key_import(context(), KEYWAY_KEY_AES,
				       &(struct keyway_field){ BYTES(clear) }, 1, &key));
	ASSERT_TRUE(got(&blob, keyway_seal(key, KEYWAY_USE_CIPHER, ROOM(blob))));
	EXPECT_EQ(NULL, memmem(BYTES(blob), clear.data, 8));
	EXPECT_EQ(-EPERM,
		  keyway_cipher_open_sealed(context(), KEYWAY_AES_XTS, BYTES(blob), &cipher));
	ASSERT_EQ(0, keyway_cipher_open_sealed(context(), KEYWAY_AES_CBC, BYTES(blob), &cipher));
	ASSERT_EQ(0, keyway_aead_open_sealed(context(), KEYWAY_AES_GCM, BYTES(blob), 16, &aead));

	before = counters_read();
	expected.length = text.length + 16;
	oracle_encrypt("AES-256-GCM", clear.data, iv, &aad, BYTES(text), expected.data, 16);
	EXPECT_RESULT(keyway_aead_encrypt(aead, iv, NULL, 0, BYTES(text), ROOM(out)), out,
		      expected);
	oracle_encrypt("AES-256-CBC", clear.data, iv, NULL, BYTES(text), expected.data, 0);
	ASSERT_EQ(0, keyway_cipher_encrypt(cipher, iv, BYTES(text), out.data));
	EXPECT_EQ(0, memcmp(out.data, expected.data, text.length));
	EXPECT_ON_CARD(before, 2);
}

TEST_HARNESS_MAIN
