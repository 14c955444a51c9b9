// SPDX-License-Identifier: GPL-2.0
/* RSA and ECDSA signatures, against the default provider's. */
#include <dlfcn.h>
#include <openssl/param_build.h>
#include <pthread.h>

#include "harness.h"
#include "reference.h"

#define PSS "rsa_padding_mode:pss "

static __attribute__((constructor)) void start(void)
{
	warm_up();
}

static const struct row {
	const char *key, *digest, *options;
	size_t length;
	const char *exact; /* options that take only this salt; NULL if there is no randomness */
} rows[] = {
	{ "rsa2048", "SHA1", "", 0 },
	{ "rsa2048", "SHA224", "", 1 },
	{ "rsa2048", "sha-256", "", 1000 },
	{ "rsa2048", "SHA2-384", "", 5 },
	{ "rsa2048", "SHA512", "", 5 },
	{ "rsa2048", "MD5-SHA1", "", 5 },
	{ "rsa2048", NULL, "", 245 },
	{ "rsa2048", NULL, "digest:SHA256", 32 },
	{ "rsa1025", "SHA256", "", 5 },
	{ "rsa4096", "SHA256", "", 5 },
	{ "three-primes", "SHA256", "", 5 },
	{ "rsa2048", "SHA256", PSS "rsa_pss_saltlen:0", 5 },
	{ "rsa2048", "SHA256", PSS "rsa_pss_saltlen:digest", 5, PSS "rsa_pss_saltlen:32" },
	{ "rsa2048", "SHA256", PSS "rsa_pss_saltlen:max", 5, PSS "rsa_pss_saltlen:222" },
	{ "rsa1025", "SHA256", PSS "rsa_pss_saltlen:auto", 5, PSS "rsa_pss_saltlen:94" },
	{ "rsa2048", "SHA512", PSS "rsa_mgf1_md:SHA1", 5, PSS "rsa_mgf1_md:SHA1" },
	{ "rsa2048", NULL, PSS "rsa_pss_saltlen:7", 20, PSS "rsa_pss_saltlen:7" },
	{ "pss", "SHA256", "", 5, "" },
	{ "strict-pss", "SHA384", "", 5, "rsa_pss_saltlen:40" },
	{ "P-256", "SHA256", "", 5, "" },
	{ "P-256", "SHA512", "", 5, "" },
	{ "P-256", "SHA3-256", "", 5, "" },
	{ "P-256", NULL, "", 20, "" },
	{ "P-384", "SHA384", "", 5, "" },
	{ "P-521", NULL, "", 100, "" },
	{ "secp256k1", "SHA256", "", 5, "" },
};

TEST(each_scheme_agrees_with_the_default_provider)
{
	struct key ours = {}, theirs = {};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		const struct row *row = &rows[i];
		struct bytes message = pattern(row->length), signature, expected;
		struct tally before = tally();

		if (!i || strcmp(row->key, row[-1].key) != 0) {
			ours = load(subject(), row->key);
			theirs = load(plain(), row->key);
		}
		signature = sign(ours, row->digest, row->options, message);
		expected = sign(theirs, row->digest, row->options, message);
		EXPECT_ROW(row->exact ?
				   verify(theirs, row->digest, row->exact, message, signature) :
				   same(signature, expected),
			   i);
		EXPECT_ROW(verify(ours, row->digest, row->options, message, expected), i);
		EXPECT_ROW(!ERR_peek_error(), i);
		expected.data[expected.length - 1] ^= 1;
		EXPECT_ROW(!verify(ours, row->digest, row->options, message, expected), i);
		EXPECT_ROW(offloaded(before, 3), i);
		ERR_clear_error();
	}
}

TEST(rsa_signs_without_padding)
{
	struct key ours = load(subject(), "rsa2048"), theirs = load(plain(), "rsa2048");
	const char *none = "rsa_padding_mode:none";
	struct tally before = tally();

	EXPECT_TRUE(
		same(sign(ours, NULL, none, pattern(256)), sign(theirs, NULL, none, pattern(256))));
	EXPECT_TRUE(offloaded(before, 1));
}

TEST(what_openssl_refuses_is_refused)
{
	static const struct row bad[] = {
		{ "rsa2048", NULL, "digest:SHA256", 31 },
		{ "rsa2048", NULL, "digest:MD5-SHA1", 35 },
		{ "rsa2048", NULL, "", 246 },
		{ "rsa2048", NULL, "rsa_padding_mode:none", 255 },
		{ "rsa2048", "SHA256", PSS "rsa_pss_saltlen:223", 5 },
		{ "rsa2048", "SHA256", "digest:SHA512", 5 },
		{ "pss", "SHA256", "rsa_padding_mode:pkcs1", 5 },
		{ "strict-pss", "SHA256", "", 5 },
		{ "strict-pss", "SHA384", "rsa_pss_saltlen:39", 5 },
		{ "P-256", NULL, "digest:SHA256", 31 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(bad); i++) {
		struct bytes message = pattern(bad[i].length);

		EXPECT_ROW(!sign(load(plain(), bad[i].key), bad[i].digest, bad[i].options, message)
				    .length,
			   i);
		EXPECT_ROW(!sign(load(subject(), bad[i].key), bad[i].digest, bad[i].options,
				 message)
				    .length,
			   i);
	}
}

TEST(a_short_buffer_is_not_written)
{
	static const char *const names[] = { "rsa2048", "P-256", "P-384", "P-521" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		struct key key = load(subject(), names[i]);
		EVP_PKEY_CTX *context = context_for(key);
		struct bytes out = pattern(512);
		size_t size;

		ASSERT_EQ(1, EVP_PKEY_sign_init(context));
		ASSERT_EQ(1, EVP_PKEY_sign(context, NULL, &size, out.data, 32));
		EXPECT_EQ(EVP_PKEY_get_size(key.pkey), (int)size);
		size--;
		EXPECT_GE(0, EVP_PKEY_sign(context, out.data, &size, out.data, 32));
		EXPECT_TRUE(same(out, pattern(512)));
		size = EVP_PKEY_get_size(key.pkey);
		EXPECT_EQ(1, EVP_PKEY_sign(context, out.data, &size, out.data, 32));
		EVP_PKEY_CTX_free(context);
	}
}

TEST(ecdsa_takes_only_strict_der)
{
	struct key key = load(subject(), "P-256");
	struct bytes good = sign(key, "SHA256", "", pattern(5)), bad = good;

	EXPECT_TRUE(verify(key, "SHA256", "", pattern(5), good));
	bad.length++;
	EXPECT_FALSE(verify(key, "SHA256", "", pattern(5), bad));
	/* The same length, in the long form. */
	bad.data[1] = 0x81;
	memcpy(bad.data + 2, good.data + 1, good.length - 1);
	EXPECT_FALSE(verify(key, "SHA256", "", pattern(5), bad));
	EXPECT_FALSE(verify(key, "SHA256", "", pattern(5), pattern(0)));
}

TEST(what_the_card_lacks_falls_back_or_fails)
{
	static const struct row lacking[] = {
		{ "rsa768", "SHA256", "" },
		{ "rsa2048", "MD5", "" },
		{ "rsa2048", "SHA256", PSS "rsa_mgf1_md:MD5" },
		{ "rsa2048", "SHA256", "rsa_padding_mode:x931" },
		{ "brainpoolP256r1", "SHA256", "" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(lacking); i++) {
		const struct row *row = &lacking[i];
		struct key key = load(automatic(), row->key);
		struct tally before = tally();

		EXPECT_ROW(verify(load(plain(), row->key), row->digest, row->options, pattern(5),
				  sign(key, row->digest, row->options, pattern(5))),
			   i);
		EXPECT_ROW(since(before).unsupported == 1, i);
		EXPECT_ROW(since(before).driver_fallbacks == have_device(), i);
		EXPECT_ROW(!sign(load(always(), row->key), row->digest, row->options, pattern(5))
				    .length,
			   i);
		EXPECT_ROW(error_says("the card lacks"), i);
	}
}

TEST(a_context_can_be_copied_and_started_again)
{
	struct key key = load(subject(), "rsa2048"), theirs = load(plain(), "rsa2048");
	EVP_MD_CTX *first = EVP_MD_CTX_new(), *copy = EVP_MD_CTX_new();
	struct bytes message = pattern(10), out = { sizeof(out.data) };
	struct tally before = tally();

	ASSERT_EQ(1,
		  EVP_DigestSignInit_ex(first, NULL, "SHA384", key.library, NULL, key.pkey, NULL));
	ASSERT_EQ(1, EVP_DigestSignUpdate(first, message.data, 4));
	ASSERT_EQ(1, EVP_MD_CTX_copy_ex(copy, first));
	EVP_MD_CTX_free(first);
	ASSERT_EQ(1, EVP_DigestSignUpdate(copy, message.data + 4, 6));
	ASSERT_EQ(1, EVP_DigestSignFinal(copy, out.data, &out.length));
	EXPECT_TRUE(same(out, sign(theirs, "SHA384", "", message)));

	ASSERT_EQ(1, EVP_DigestSignInit(copy, NULL, NULL, NULL, NULL));
	ASSERT_EQ(1, EVP_DigestSign(copy, out.data, &out.length, message.data, 2));
	EXPECT_TRUE(same(out, sign(theirs, "SHA384", "", pattern(2))));
	EXPECT_TRUE(offloaded(before, 2));
	EVP_MD_CTX_free(copy);
}

/* From rsa2048's values: the first count of them, with p and q exchanged if asked. */
static struct key rebuild(size_t count, bool exchange)
{
	EVP_PKEY *source = load(plain(), "rsa2048").pkey;
	OSSL_PARAM_BLD *builder = OSSL_PARAM_BLD_new();
	BIGNUM *values[KEYWAY_RSA_QINV + 1] = {};
	OSSL_PARAM *params;

	for (size_t i = 0; i < count; i++) {
		size_t from = exchange && i >= 3 && i < 7 ? ((i + 1) ^ 1) - 1 : i;

		REQUIRE(EVP_PKEY_get_bn_param(source, rsa_field_name(from), &values[i]));
		if (i == 7)
			REQUIRE(BN_mod_inverse(values[i], values[4], values[3], NULL));
		REQUIRE(OSSL_PARAM_BLD_push_BN(builder, rsa_field_name(i), values[i]));
	}
	REQUIRE(!exchange || BN_cmp(values[3], values[4]) < 0);
	params = OSSL_PARAM_BLD_to_param(builder);
	for (size_t i = 0; i < count; i++)
		BN_free(values[i]);
	OSSL_PARAM_BLD_free(builder);
	return key_from(subject(), "RSA", EVP_PKEY_KEYPAIR, params);
}

#define THREADS 8
#define ROUNDS	4

static void *sign_often(void *key)
{
	for (int round = 0; round < ROUNDS; round++)
		if (!signs_correctly(*(struct key *)key))
			return NULL;
	return key;
}

TEST(keys_without_crt_values_or_with_p_below_q_sign_from_many_threads)
{
	struct key keys[] = { rebuild(3, false), rebuild(8, true) };
	pthread_t threads[2 * THREADS];
	struct tally before = tally();
	void *result;

	for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
		ASSERT_EQ(0, pthread_create(&threads[i], NULL, sign_often, &keys[i % 2]));
	for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
		EXPECT_ROW(!pthread_join(threads[i], &result) && result, i);
	EXPECT_TRUE(offloaded(before, 2 * THREADS * ROUNDS));
}

TEST(the_automatic_salt_is_no_longer_than_the_digest)
{
	struct key key = load(subject(), "rsa1025"), theirs = load(plain(), "rsa1025");
	const char *options = PSS "rsa_pss_saltlen:auto-digestmax";
	struct tally before = tally();

	NEEDS_OPENSSL(1);
	EXPECT_TRUE(verify(theirs, "SHA256", PSS "rsa_pss_saltlen:32", pattern(5),
			   sign(key, "SHA256", options, pattern(5))));
	EXPECT_TRUE(verify(theirs, "SHA512", PSS "rsa_pss_saltlen:62", pattern(5),
			   sign(key, "SHA512", options, pattern(5))));
	EXPECT_TRUE(offloaded(before, 2));
}

TEST(deterministic_nonces_are_left_to_the_default_provider)
{
	struct key key = load(automatic(), "P-256");
	struct tally before = tally();

	NEEDS_OPENSSL(2);
	EXPECT_TRUE(same(sign(key, "SHA256", "nonce-type:1", pattern(5)),
			 sign(load(plain(), "P-256"), "SHA256", "nonce-type:1", pattern(5))));
	EXPECT_EQ(1, since(before).unsupported);
}

TEST(our_keys_serve_the_message_signing_calls)
{
	int (*init)(void *context, void *algorithm,
		    const void *params) = dlsym(RTLD_DEFAULT, "EVP_PKEY_sign_message_init");
	struct bytes message = pattern(5), out = { sizeof(out.data) };
	EVP_SIGNATURE *algorithm;
	EVP_PKEY_CTX *context;
	struct key key;

	NEEDS_OPENSSL(4);
	key = generate(subject(), "EC", "group:P-256");
	context = context_for(key);
	algorithm = EVP_SIGNATURE_fetch(subject(), "ECDSA-SHA256", NULL);
	ASSERT_EQ(1, init(context, algorithm, NULL));
	ASSERT_EQ(1, EVP_PKEY_sign(context, out.data, &out.length, message.data, message.length));
	EXPECT_TRUE(verify(key, "SHA256", "", message, out));
	EVP_SIGNATURE_free(algorithm);
	EVP_PKEY_CTX_free(context);
}

TEST_HARNESS_MAIN
