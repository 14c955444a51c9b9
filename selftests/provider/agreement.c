// SPDX-License-Identifier: GPL-2.0
/* Key generation, the peer's check and agreement, against the default provider's. */
#include <openssl/encoder.h>
#include <openssl/param_build.h>
#include <openssl/pem.h>

#include "harness.h"
#include "uapi/keyway_algorithms.h"

static __attribute__((constructor)) void start(void)
{
	warm_up();
}

static bool is_sound(struct key key)
{
	EVP_PKEY_CTX *context = context_for(copy_to(plain(), key, EVP_PKEY_KEYPAIR));
	bool sound = EVP_PKEY_private_check(context) > 0 && EVP_PKEY_pairwise_check(context) > 0;

	EVP_PKEY_CTX_free(context);
	return sound;
}

static struct key generate_like(struct key model)
{
	EVP_PKEY_CTX *context = context_for(model);
	EVP_PKEY *pkey = NULL;

	REQUIRE(EVP_PKEY_keygen_init(context) > 0 && EVP_PKEY_keygen(context, &pkey) > 0);
	EVP_PKEY_CTX_free(context);
	return keep(model.library, pkey);
}

/* Both directions give one secret. */
static bool agrees(struct key ours, struct key theirs, const char *options)
{
	struct key our_peer = copy_to(ours.library, theirs, EVP_PKEY_PUBLIC_KEY);
	struct key their_peer = copy_to(plain(), ours, EVP_PKEY_PUBLIC_KEY);

	return same(derive(ours, options, our_peer), derive(theirs, options, their_peer));
}

TEST(fresh_keys_agree_with_the_default_providers)
{
	static const char *const rows[][2] = {
		{ "X25519", "" },
		{ "EC", "group:P-256" },
		{ "EC", "ec_paramgen_curve:secp384r1" },
		{ "EC", "group:P-521" },
		{ "DH", "group:ffdhe2048" },
		{ "DH", "group:modp_1536 priv_len:300" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		int checks = !strcmp(rows[i][0], "DH") && dh_checks();
		struct key theirs = generate(plain(), rows[i][0], rows[i][1]);
		struct tally before = tally();
		struct key ours = generate(subject(), rows[i][0], rows[i][1]), second;

		ASSERT_NE(NULL, ours.pkey);
		second = generate_like(ours);
		EXPECT_ROW(is_sound(ours) && is_sound(second), i);
		EXPECT_ROW(EVP_PKEY_eq(ours.pkey, second.pkey) == 0, i);
		EXPECT_ROW(EVP_PKEY_parameters_eq(ours.pkey, second.pkey) == 1, i);
		EXPECT_ROW(agrees(ours, theirs, ""), i);
		EXPECT_ROW(!ERR_peek_error(), i);
		EXPECT_ROW(offloaded(before, 3 + checks), i);
	}
}

TEST(every_curve_in_the_table_generates_agrees_signs_and_verifies)
{
	kw_for_each(curve, kw_key_types) {
		struct key ours, theirs;
		struct bytes signature;
		struct tally before;
		char option[64];

		if (curve->family != KW_FAMILY_EC)
			continue;
		snprintf(option, sizeof(option), "group:%s", curve->openssl_group);
		theirs = generate(plain(), "EC", option);
		before = tally();
		ours = generate(subject(), "EC", option);
		ASSERT_NE(NULL, ours.pkey);
		EXPECT_ROW(agrees(ours, theirs, ""), curve->type);
		signature = sign(ours, "SHA512", "", pattern(5));
		EXPECT_ROW(verify(copy_to(plain(), ours, EVP_PKEY_PUBLIC_KEY), "SHA512", "",
				  pattern(5), signature),
			   curve->type);
		EXPECT_ROW(verify(ours, "SHA512", "", pattern(5), signature), curve->type);
		EXPECT_ROW(offloaded(before, 4), curve->type);
		/* Even with no device, the provider must take the curve for one that a card has. */
		EXPECT_ROW(!since(before).unsupported, curve->type);
	}
}

TEST(keys_from_files_agree)
{
	static const char *const names[] = { "X25519", "P-256" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		struct key ours = load(subject(), names[i]);
		struct tally before = tally();

		EXPECT_ROW(agrees(ours, generate_like(load(plain(), names[i])), ""), i);
		EXPECT_ROW(offloaded(before, 1), i);
	}
}

static BIGNUM *number_of(struct key key, const char *name)
{
	BIGNUM *number = NULL;

	REQUIRE(EVP_PKEY_get_bn_param(key.pkey, name, &number));
	return number;
}

/* With ffdhe2048's prime. OpenSSL knows the group only if the generator is 2. */
static struct key home_made(OSSL_LIB_CTX *library, unsigned int generator, bool with_order,
			    unsigned int private_value, int public_value)
{
	struct key known = load(plain(), "ffdhe2048");
	BIGNUM *p = number_of(known, "p"), *q = number_of(known, "q"), *y = BN_dup(p);
	OSSL_PARAM_BLD *builder = OSSL_PARAM_BLD_new();
	OSSL_PARAM *params;

	REQUIRE(public_value < 0 ? BN_sub_word(y, -public_value) : BN_set_word(y, public_value));
	REQUIRE(OSSL_PARAM_BLD_push_BN(builder, "p", p) &&
		OSSL_PARAM_BLD_push_uint(builder, "g", generator));
	REQUIRE(!with_order || OSSL_PARAM_BLD_push_BN(builder, "q", q));
	REQUIRE(!private_value || OSSL_PARAM_BLD_push_uint(builder, "priv", private_value));
	REQUIRE(!public_value || OSSL_PARAM_BLD_push_BN(builder, "pub", y));
	params = OSSL_PARAM_BLD_to_param(builder);
	OSSL_PARAM_BLD_free(builder);
	BN_free(y);
	BN_free(q);
	BN_free(p);
	return key_from(library, "DH", EVP_PKEY_KEYPAIR, params);
}

TEST(a_group_without_an_order_works)
{
	struct key theirs = generate_like(home_made(plain(), 5, false, 0, 0)), ours;
	struct tally before = tally();

	ours = generate_like(home_made(subject(), 5, false, 0, 0));
	EXPECT_TRUE(is_sound(ours));
	EXPECT_TRUE(agrees(ours, theirs, ""));
	EXPECT_TRUE(offloaded(before, 2));
}

/* A server's side of DHE, with libssl's calls. TLS 1.3 pads the secret, and TLS 1.2 does not. */
static bool serves_dhe(struct key parameters, struct key client, const char *options)
{
	struct key server = generate_like(parameters), peer = keep(subject(), EVP_PKEY_new());
	unsigned char *share;
	size_t length = EVP_PKEY_get1_encoded_public_key(client.pkey, &share);

	REQUIRE(EVP_PKEY_copy_parameters(peer.pkey, server.pkey) > 0);
	REQUIRE(EVP_PKEY_set1_encoded_public_key(peer.pkey, share, length) > 0);
	OPENSSL_free(share);
	return same(derive(server, options, peer),
		    derive(client, options, copy_to(plain(), server, EVP_PKEY_PUBLIC_KEY)));
}

/* As Apache and HAProxy do. */
static struct key read_group(void)
{
	BIO *file = BIO_new_file(DATA "group.pem", "r");
	EVP_PKEY *pkey = PEM_read_bio_Parameters_ex(file, NULL, subject(), NULL);

	REQUIRE(pkey);
	BIO_free(file);
	return keep(subject(), pkey);
}

TEST(libssls_calls_for_dhe_are_offloaded)
{
	struct key client = load(plain(), "ffdhe2048");
	struct key from_file = read_group(), by_value = home_made(subject(), 2, false, 0, 0);
	struct tally before = tally();

	EXPECT_TRUE(serves_dhe(from_file, client, ""));
	EXPECT_TRUE(serves_dhe(by_value, client, ""));
	EXPECT_TRUE(serves_dhe(by_value, client, "dh_pad:1"));
	EXPECT_TRUE(offloaded(before, 3 * (2 + dh_checks())));
}

TEST(the_asked_length_of_a_private_value_is_kept)
{
	struct key key = generate(subject(), "DH", "group:ffdhe2048 priv_len:1000");
	BIGNUM *value = number_of(key, "priv");

	EXPECT_GT(BN_num_bits(value), 900);
	EXPECT_LE(BN_num_bits(value), 1000);
	EXPECT_EQ(NULL, generate(subject(), "DH", "group:ffdhe2048 priv_len:100").pkey);
	BN_free(value);
}

/* 4 to the power of 5 has 254 leading zeros. */
TEST(dh_keeps_leading_zeros_only_if_asked)
{
	struct key key = home_made(subject(), 4, true, 5, 0),
		   peer = home_made(subject(), 4, true, 0, 4);
	struct bytes bare = { 2, { 4, 0 } }, padded = { 256, { [254] = 4 } };
	struct tally before = tally();

	EXPECT_TRUE(same(derive(key, "", peer), bare));
	EXPECT_TRUE(same(derive(key, "dh_pad:1", peer), padded));
	EXPECT_TRUE(offloaded(before, 4));
}

TEST(a_peer_outside_the_subgroup_is_refused)
{
	struct key key = home_made(subject(), 4, true, 5, 0);
	struct tally before = tally();

	EXPECT_EQ(0, derive(key, "", home_made(subject(), 4, true, 0, -4)).length);
	EXPECT_EQ(have_device(), since(before).driver_completed);
	EXPECT_EQ(0, derive(key, "", home_made(subject(), 4, true, 0, -1)).length);
	EXPECT_EQ(0, derive(key, "", home_made(subject(), 4, true, 0, 1)).length);
}

TEST(bad_points_and_other_curves_are_refused)
{
	struct key key = generate(subject(), "EC", "group:P-256"), peer = generate_like(key);
	struct bytes zero = { 32 }, point = pattern(65);

	EXPECT_EQ(0, derive(key, "", generate(subject(), "EC", "group:P-384")).length);
	point.data[0] = 4;
	EXPECT_GE(0, EVP_PKEY_set1_encoded_public_key(peer.pkey, point.data, point.length));
	EXPECT_EQ(0, derive(key, "", peer).length);

	peer = keep(subject(),
		    EVP_PKEY_new_raw_public_key_ex(subject(), "X25519", NULL, zero.data, 32));
	EXPECT_EQ(0, derive(load(subject(), "X25519"), "", peer).length);
}

TEST(other_curves_fall_back)
{
	struct key theirs = generate(plain(), "EC", "group:brainpoolP256r1");
	struct tally before = tally();

	EXPECT_TRUE(agrees(generate(automatic(), "EC", "group:brainpoolP256r1"), theirs, ""));
	EXPECT_EQ(2, since(before).unsupported);
}

TEST(ecdh_with_a_derivation_function_uses_the_card)
{
	struct key key = load(subject(), "P-256"), theirs = generate(plain(), "EC", "group:P-256");
	struct tally before = tally();

	EXPECT_TRUE(agrees(key, theirs, "kdf-type:X963KDF kdf-digest:SHA256 kdf-outlen:50"));
	EXPECT_TRUE(
		agrees(key, theirs, "kdf-type:X963KDF kdf-digest:SHA1 kdf-outlen:5 kdf-ukm:info"));
	EXPECT_TRUE(offloaded(before, 2));
}

TEST(ecdh_cuts_the_secret_to_the_buffer)
{
	struct key key = load(subject(), "P-256");
	struct bytes whole = derive(key, "", key), cut = { .length = 20 };
	EVP_PKEY_CTX *context = context_for(key);

	ASSERT_EQ(1, EVP_PKEY_derive_init(context));
	ASSERT_EQ(1, EVP_PKEY_derive_set_peer(context, key.pkey));
	ASSERT_EQ(1, EVP_PKEY_derive(context, cut.data, &cut.length));
	whole.length = 20;
	EXPECT_TRUE(same(cut, whole));
	EXPECT_EQ(0, cut.data[20]);
	EVP_PKEY_CTX_free(context);
}

static size_t written_size(struct key key)
{
	OSSL_ENCODER_CTX *encoder = OSSL_ENCODER_CTX_new_for_pkey(key.pkey, EVP_PKEY_KEYPAIR, "DER",
								  "PrivateKeyInfo", NULL);
	unsigned char *data = NULL;
	size_t size = 0;

	REQUIRE(OSSL_ENCODER_to_data(encoder, &data, &size));
	OPENSSL_free(data);
	OSSL_ENCODER_CTX_free(encoder);
	return size;
}

TEST(a_fresh_key_is_written_in_the_form_that_was_asked_for)
{
	static const char *const options[] = {
		"group:P-256",
		"group:P-256 ec_param_enc:explicit",
		"group:P-256 ec_param_enc:explicit point-format:compressed",
		"group:P-256 point-format:compressed",
	};

	for (size_t i = 0; i < ARRAY_SIZE(options); i++) {
		struct key ours = generate(subject(), "EC", options[i]);
		struct key theirs = generate(plain(), "EC", options[i]);

		EXPECT_EQ(written_size(theirs), written_size(ours));
		EXPECT_EQ(written_size(generate_like(theirs)), written_size(generate_like(ours)));
	}
}

TEST_HARNESS_MAIN
