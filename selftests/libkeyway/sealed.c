// SPDX-License-Identifier: GPL-2.0
/* Sealed keys. The suite's card has the fixtures' master key as its previous one. */
#include <openssl/pem.h>

#include "expect.h"
#include "uapi/keyway_algorithms.h"

struct blob {
	uint8_t data[KEYWAY_SEALED_MAX];
	size_t length;
};

static uint64_t master_key(const char *name)
{
	char path[128], text[32] = "";
	FILE *file;

	(void)snprintf(path, sizeof(path), CARDS_DIR "/keyway0/%s", name);
	file = fopen(path, "re");
	if (!file || !fgets(text, sizeof(text), file) || fclose(file))
		abort();
	return strtoull(text, NULL, 16);
}

static bool got_blob(struct blob *blob, ssize_t result)
{
	blob->length = result;
	return result > 0;
}

/* Signs with the blob, and verifies with nothing but the public key that it shows. */
static void check_signs(struct __test_metadata *_metadata, const struct blob *blob)
{
	struct value digest = pattern_value(32, 1), signature;
	struct counters before = counters_read();
	const struct keyway_padding *padding;
	struct keyway_key *key, *public_key;
	struct keyway_sealed_info info;
	ssize_t length;

	ASSERT_EQ(0, keyway_sealed_inspect(BYTES(*blob), &info));
	EXPECT_EQ(master_key("master_key"), info.master);
	padding = info.type == KEYWAY_KEY_RSA ? &pkcs1_sha256 : NULL;
	ASSERT_EQ(0, keyway_key_import_sealed(context(), BYTES(*blob), &key));
	ASSERT_EQ(0, keyway_key_import(context(), info.type, info.fields, 2, &public_key));
	EXPECT_EQ(keyway_key_size(public_key), keyway_key_size(key));

	length = keyway_sign(key, padding, BYTES(digest), ROOM(signature));
	ASSERT_GT(length, 0);
	EXPECT_EQ(0, keyway_verify(public_key, padding, BYTES(digest), signature.data, length));
	EXPECT_EQ(0, keyway_verify(key, padding, BYTES(digest), signature.data, length));
	EXPECT_ON_CARD(before, 3);
}

TEST(generated_rsa_and_ec_keys_sign)
{
	kw_for_each(row, kw_key_types) {
		enum keyway_key_type type = row->type;
		unsigned int bits = type == KEYWAY_KEY_RSA ? 3072 : 0;
		struct keyway_sealed_info info;
		struct blob blob;

		if (type != KEYWAY_KEY_RSA && row->family != KW_FAMILY_EC)
			continue;
		ASSERT_TRUE(got_blob(&blob, keyway_sealed_generate(context(), type, bits,
								   KEYWAY_USE_SIGN, ROOM(blob))));
		ASSERT_EQ(0, keyway_sealed_inspect(BYTES(blob), &info));
		EXPECT_EQ(2, info.version);
		EXPECT_EQ(type, info.type);
		EXPECT_EQ(KEYWAY_USE_SIGN, info.uses);
		EXPECT_EQ(bits / 8, info.fields[0].length);
		check_signs(_metadata, &blob);
	}
}

TEST(a_sealed_rsa_key_does_only_what_it_may_and_survives_fork)
{
	struct value sealed, out;
	struct counters before;
	struct signer signer;
	struct blob blob;
	pid_t child;

	ASSERT_EQ(0, signer_open(&signer, context()));
	ASSERT_TRUE(got_blob(&blob, keyway_seal(signer.key, KEYWAY_USE_SIGN, ROOM(blob))));
	keyway_key_close(signer.key);
	ASSERT_EQ(0, keyway_key_import_sealed(context(), BYTES(blob), &signer.key));
	memset(&blob, 0, sizeof(blob));

	before = counters_read();
	child = fork();
	if (!child)
		_exit(signer_check(&signer) != 0);
	EXPECT_EQ(0, signer_check(&signer));
	EXPECT_EQ(0, child_status(child));
	sealed.length = keyway_key_size(signer.key);
	ASSERT_EQ(sealed.length, keyway_encrypt(signer.key, &pkcs1, "x", 1, ROOM(sealed)));
	EXPECT_EQ(-EPERM, keyway_decrypt(signer.key, &pkcs1, BYTES(sealed), ROOM(out)));
	EXPECT_EQ(-EPERM, keyway_decrypt(signer.key, NULL, BYTES(sealed), ROOM(out)));
	EXPECT_EQ(-EINVAL, keyway_seal(signer.key, KEYWAY_USE_DECRYPT, ROOM(blob)));
	EXPECT_ON_CARD(before, 5);
}

TEST(a_sealed_curve_key_agrees_with_libcrypto)
{
	EVP_PKEY *pkey = oracle_generate("P-256"), *peer = oracle_generate("P-256");
	struct value ours = oracle_public(pkey), theirs = oracle_public(peer), out;
	struct value secret = oracle_agree(peer, &ours);
	struct counters before = counters_read();
	struct keyway_key *key;
	struct blob blob;

	ASSERT_EQ(0, import_curve(context(), KEYWAY_KEY_P256, pkey, &key));
	ASSERT_TRUE(got_blob(&blob, keyway_seal(key, KEYWAY_USE_AGREE, ROOM(blob))));
	ASSERT_EQ(0, keyway_key_import_sealed(context(), BYTES(blob), &key));
	EXPECT_RESULT(keyway_key_public(key, ROOM(out)), out, ours);
	EXPECT_RESULT(keyway_agree(key, BYTES(theirs), ROOM(out)), out, secret);
	EXPECT_EQ(-EPERM, keyway_sign(key, NULL, BYTES(secret), ROOM(out)));
	EXPECT_ON_CARD(before, 5);
}

TEST(a_changed_byte_anywhere_or_another_length_is_refused)
{
	struct keyway_key *key;
	struct blob blob = {};

	ASSERT_TRUE(got_blob(&blob, keyway_sealed_generate(context(), KEYWAY_KEY_P256, 0,
							   KEYWAY_USE_SIGN, ROOM(blob))));
	for (size_t i = 0; i < blob.length; i++) {
		int expected = i == 4 || i == 5 ? -EPROTO : -EILSEQ;

		blob.data[i] ^= 1 << i % 8;
		EXPECT_EQ(i >= 8 && i < 16 ? -ENOKEY : expected,
			  keyway_key_import_sealed(context(), BYTES(blob), &key))
		TH_LOG("byte %zu", i);
		EXPECT_EQ(i >= 8 && i < 16 ? -ENOKEY : expected,
			  keyway_sealed_check(context(), BYTES(blob)));
		blob.data[i] ^= 1 << i % 8;
		EXPECT_EQ(-EILSEQ, keyway_key_import_sealed(context(), blob.data, i, &key));
	}
	EXPECT_EQ(-EILSEQ, keyway_key_import_sealed(context(), blob.data, blob.length + 1, &key));
	EXPECT_EQ(-EILSEQ, keyway_key_import_sealed(context(), blob.data, SIZE_MAX, &key));
	check_signs(_metadata, &blob);
}

TEST(a_blob_of_the_previous_master_key_works_once_resealed)
{
	BIO *file = BIO_new_file("selftests/fixtures/sealed-v1-rsa.pem", "r");
	struct keyway_sealed_info info;
	struct keyway_key *key;
	struct blob blob;
	uint8_t *old;
	long length;

	ASSERT_TRUE(PEM_bytes_read_bio(&old, &length, NULL, KEYWAY_SEALED_PEM, file, NULL, NULL));
	ASSERT_EQ(0, keyway_sealed_inspect(old, length, &info));
	EXPECT_EQ(master_key("previous_master_key"), info.master);
	EXPECT_EQ(-ENOKEY, keyway_key_import_sealed(context(), old, length, &key));
	EXPECT_EQ(-ESTALE, keyway_sealed_check(context(), old, length));
	old[length - 1] ^= 1;
	EXPECT_EQ(-EILSEQ, keyway_sealed_check(context(), old, length));
	old[length - 1] ^= 1;
	EXPECT_EQ(-EOVERFLOW, keyway_reseal(context(), old, length, blob.data, length - 1));
	ASSERT_TRUE(got_blob(&blob, keyway_reseal(context(), old, length, ROOM(blob))));
	check_signs(_metadata, &blob);
}

TEST(one_command_proves_a_key_of_any_uses)
{
	static const struct {
		enum keyway_key_type type;
		unsigned int bits, uses;
	} cases[] = {
		{ KEYWAY_KEY_RSA, 1024, KEYWAY_USE_SIGN },
		{ KEYWAY_KEY_RSA, 1024, KEYWAY_USE_DECRYPT },
		{ KEYWAY_KEY_P256, 0, KEYWAY_USE_SIGN },
		{ KEYWAY_KEY_P384, 0, KEYWAY_USE_AGREE },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct counters before;
		struct blob blob;

		ASSERT_TRUE(got_blob(&blob,
				     keyway_sealed_generate(context(), cases[i].type, cases[i].bits,
							    cases[i].uses, ROOM(blob))));
		before = counters_read();
		EXPECT_EQ(0, keyway_sealed_check(context(), BYTES(blob)));
		EXPECT_EQ(1, counters_since(before).completed);
	}
}

TEST(what_cannot_be_sealed_is_refused)
{
	static const struct {
		enum keyway_key_type type;
		unsigned int bits, uses;
		int error;
	} cases[] = {
		{ KEYWAY_KEY_DH, 0, KEYWAY_USE_AGREE, -EOPNOTSUPP },
		{ KEYWAY_KEY_P256, 0, 0, -EINVAL },
		{ KEYWAY_KEY_P256, 0, KEYWAY_USE_DECRYPT, -EINVAL },
		{ KEYWAY_KEY_P256, 0, 0x100 | KEYWAY_USE_SIGN, -EINVAL },
		{ KEYWAY_KEY_P256, 256, KEYWAY_USE_SIGN, -EINVAL },
		{ KEYWAY_KEY_RSA, 1016, KEYWAY_USE_SIGN, -EINVAL },
		{ KEYWAY_KEY_RSA, 0x10000 + 1024, KEYWAY_USE_SIGN, -EINVAL },
		{ KEYWAY_KEY_RSA, 1024, KEYWAY_USE_AGREE, -EINVAL },
	};
	struct keyway_key *public_key;
	struct blob blob;

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		EXPECT_EQ(cases[i].error,
			  keyway_sealed_generate(context(), cases[i].type, cases[i].bits,
						 cases[i].uses, ROOM(blob)));
	ASSERT_EQ(0, import_rsa(context(), oracle_rsa_key(1024), KEYWAY_RSA_D, &public_key));
	EXPECT_EQ(-EINVAL, keyway_seal(public_key, KEYWAY_USE_SIGN, ROOM(blob)));
}

TEST_HARNESS_MAIN
