// SPDX-License-Identifier: GPL-2.0
/* RSA encryption and decryption, against the default provider's. */
#include <openssl/rsa.h>

#include "harness.h"

#define NONE "rsa_padding_mode:none"
#define OAEP "rsa_padding_mode:oaep "

static struct key ours, theirs;

static __attribute__((constructor)) void start(void)
{
	warm_up();
	ours = load(subject(), "rsa2048");
	theirs = load(plain(), "rsa2048");
}

static const char *explicit_pkcs1(void)
{
	return OPENSSL_version_minor() >= 2 ? "rsa_pkcs1_implicit_rejection:0" : "";
}

TEST(each_padding_agrees_with_the_default_provider)
{
	const struct {
		const char *options;
		size_t length;
	} rows[] = {
		{ NONE, 256 },
		{ explicit_pkcs1(), 1 },
		{ explicit_pkcs1(), 245 },
		{ OAEP, 214 },
		{ OAEP "rsa_oaep_md:SHA256", 190 },
		{ OAEP "rsa_oaep_md:SHA512 rsa_mgf1_md:SHA224 rsa_oaep_label:00c0ffee", 33 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		struct bytes message = pattern(rows[i].length);
		const char *options = rows[i].options;
		struct tally before = tally();

		EXPECT_ROW(same(decipher(ours, options, encipher(theirs, options, message)),
				message),
			   i);
		EXPECT_ROW(same(decipher(theirs, options, encipher(ours, options, message)),
				message),
			   i);
		EXPECT_ROW(offloaded(before, 2), i);
	}
}

TEST(bad_padding_and_a_wrong_label_are_refused_once)
{
	struct bytes noise = encipher(theirs, NONE, pattern(256));
	struct tally before = tally();

	EXPECT_EQ(0, decipher(ours, explicit_pkcs1(), noise).length);
	EXPECT_EQ(0, decipher(ours, OAEP, noise).length);
	EXPECT_EQ(0, decipher(ours, OAEP "rsa_oaep_label:01", encipher(theirs, OAEP, pattern(9)))
			     .length);
	EXPECT_TRUE(offloaded(before, 3));
}

TEST(a_message_that_is_too_long_is_refused)
{
	EXPECT_EQ(0, encipher(ours, "", pattern(246)).length);
	EXPECT_EQ(0, encipher(ours, OAEP, pattern(215)).length);
	EXPECT_EQ(0, encipher(ours, NONE, pattern(255)).length);
	EXPECT_EQ(0, decipher(ours, NONE, pattern(257)).length);
}

TEST(a_ciphertext_may_lack_its_leading_zeros)
{
	struct tally before = tally();

	EXPECT_TRUE(same(decipher(ours, NONE, pattern(251)), decipher(theirs, NONE, pattern(251))));
	EXPECT_TRUE(offloaded(before, 1));
}

static struct bytes premaster(struct bytes ciphertext, unsigned int version, unsigned int other)
{
	EVP_PKEY_CTX *context = context_for(ours);
	struct bytes out = { .length = 48 };
	int mode = RSA_PKCS1_WITH_TLS_PADDING;
	OSSL_PARAM params[] = {
		OSSL_PARAM_int(OSSL_ASYM_CIPHER_PARAM_PAD_MODE, &mode),
		OSSL_PARAM_uint(OSSL_ASYM_CIPHER_PARAM_TLS_CLIENT_VERSION, &version),
		OSSL_PARAM_uint(OSSL_ASYM_CIPHER_PARAM_TLS_NEGOTIATED_VERSION, &other),
		OSSL_PARAM_END,
	};

	REQUIRE(EVP_PKEY_decrypt_init_ex(context, params) > 0 &&
		EVP_PKEY_decrypt(context, out.data, &out.length, ciphertext.data,
				 ciphertext.length) > 0);
	EVP_PKEY_CTX_free(context);
	return out;
}

TEST(a_bad_premaster_secret_gives_random_bytes_and_no_error)
{
	struct bytes secret = pattern(48), good, noise = encipher(theirs, NONE, pattern(256));
	struct tally before = tally();

	secret.data[0] = 3;
	secret.data[1] = 3;
	good = encipher(theirs, "", secret);
	EXPECT_TRUE(same(premaster(good, 0x303, 0), secret));
	EXPECT_TRUE(same(premaster(good, 0x304, 0x303), secret));
	EXPECT_FALSE(same(premaster(good, 0x302, 0), secret));
	EXPECT_EQ(48, premaster(noise, 0x303, 0).length);
	EXPECT_FALSE(same(premaster(noise, 0x303, 0), premaster(noise, 0x303, 0)));
	EXPECT_EQ(0, ERR_peek_error());
	EXPECT_TRUE(offloaded(before, 6));
}

TEST(implicit_rejection_makes_up_the_default_providers_message)
{
	struct bytes noise = encipher(theirs, NONE, pattern(256)), made_up, expected;
	struct tally before;

	NEEDS_OPENSSL(2);
	before = tally();
	made_up = decipher(load(automatic(), "rsa2048"), "", noise);
	expected = decipher(theirs, "", noise);
	/* Now and then the made-up message is empty. */
	EXPECT_EQ(0, ERR_peek_error());
	EXPECT_EQ(expected.length, made_up.length);
	EXPECT_EQ(0, memcmp(expected.data, made_up.data, expected.length));
	EXPECT_TRUE(offloaded(before, 1));
}

TEST_HARNESS_MAIN
