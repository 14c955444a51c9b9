// SPDX-License-Identifier: GPL-2.0
/* Sealed keys through OpenSSL's legacy structures, as OpenSSH and Python use them. */
#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/pem.h>

#include "harness.h"

#define RSA_KEY	 FIXTURES "sealed-v1-rsa.pem"
#define P256_KEY FIXTURES "sealed-v1-p256.pem"

static __attribute__((constructor)) void start(void)
{
	warm_up();
}

static struct key public_part(struct key key)
{
	return copy_to(plain(), key, EVP_PKEY_PUBLIC_KEY);
}

TEST(an_rsa_structure_signs_and_decrypts_on_the_card)
{
	struct key key = load(automatic(), RSA_KEY), public = public_part(key);
	struct bytes digest = pattern(32), out = {}, ciphertext;
	RSA *rsa = EVP_PKEY_get1_RSA(key.pkey);
	struct tally before = tally();
	unsigned int length;

	ASSERT_NE(NULL, rsa);
	EVP_PKEY_free(key.pkey);
	EXPECT_EQ(1, RSA_blinding_on(rsa, NULL));
	ASSERT_EQ(1, RSA_sign(NID_sha256, digest.data, digest.length, out.data, &length, rsa));
	out.length = length;
	EXPECT_TRUE(verify(public, NULL, "digest:SHA256", digest, out));
	EXPECT_EQ(1, RSA_verify(NID_sha256, digest.data, digest.length, out.data, length, rsa));

	ciphertext = encipher(public, "rsa_padding_mode:oaep", digest);
	out.length = RSA_private_decrypt(ciphertext.length, ciphertext.data, out.data, rsa,
					 RSA_PKCS1_OAEP_PADDING);
	EXPECT_TRUE(same(out, digest));
	EXPECT_TRUE(offloaded(before, 2));

	ciphertext = encipher(public, "", digest);
	EXPECT_EQ(32, RSA_private_decrypt(ciphertext.length, ciphertext.data, out.data, rsa,
					  RSA_PKCS1_PADDING));
	EXPECT_EQ(-1, RSA_private_encrypt(300, digest.data, out.data, rsa, RSA_PKCS1_PADDING));
	RSA_free(rsa);
}

TEST(an_ec_structure_and_its_copy_sign_and_agree_on_the_card)
{
	struct key key = load(automatic(), P256_KEY), public = public_part(key);
	struct key peer = load(plain(), "P-256");
	struct bytes digest = pattern(32), out = {};
	EC_KEY *ec = EC_KEY_dup(EVP_PKEY_get0_EC_KEY(key.pkey));
	struct tally before = tally();
	unsigned int length;

	ASSERT_NE(NULL, ec);
	EVP_PKEY_free(key.pkey);
	ASSERT_EQ(1, ECDSA_sign(0, digest.data, digest.length, out.data, &length, ec));
	out.length = length;
	EXPECT_TRUE(verify(public, NULL, "", digest, out));
	out.length = ECDH_compute_key(out.data, sizeof(out.data),
				      EC_KEY_get0_public_key(EVP_PKEY_get0_EC_KEY(peer.pkey)), ec,
				      NULL);
	EXPECT_TRUE(same(out, derive(peer, "", public)));
	EXPECT_TRUE(offloaded(before, 2));
	EXPECT_EQ(0, EC_KEY_generate_key(ec));
	EXPECT_EQ(0, EC_KEY_set_private_key(ec, BN_value_one()));
	EC_KEY_free(ec);
}

TEST(a_structure_signs_when_it_is_wrapped_again)
{
	struct key rsa = load(automatic(), RSA_KEY), ec = load(automatic(), P256_KEY);
	struct key new_rsa = keep(automatic(), EVP_PKEY_new()),
		   new_ec = keep(automatic(), EVP_PKEY_new());
	struct tally before = tally();

	ASSERT_TRUE(EVP_PKEY_assign_RSA(new_rsa.pkey, EVP_PKEY_get1_RSA(rsa.pkey)));
	ASSERT_TRUE(EVP_PKEY_assign_EC_KEY(new_ec.pkey, EVP_PKEY_get1_EC_KEY(ec.pkey)));
	EXPECT_TRUE(verify(public_part(rsa), "SHA256", "", pattern(5),
			   sign(new_rsa, "SHA256", "", pattern(5))));
	EXPECT_TRUE(verify(public_part(ec), "SHA256", "", pattern(5),
			   sign(new_ec, "SHA256", "", pattern(5))));
	EXPECT_TRUE(offloaded(before, 2));
}

TEST(no_false_private_key_can_be_saved)
{
	struct key rsa = load(automatic(), RSA_KEY), ec = load(automatic(), P256_KEY);
	const RSA *rsa_structure = EVP_PKEY_get0_RSA(rsa.pkey);
	const EC_KEY *ec_structure = EVP_PKEY_get0_EC_KEY(ec.pkey);
	BIO *out = BIO_new(BIO_s_mem());

	ASSERT_TRUE(rsa_structure && ec_structure);
	EXPECT_TRUE(RSA_get0_d(rsa_structure) && EC_KEY_get0_private_key(ec_structure));
	EXPECT_NE(1, RSA_check_key(rsa_structure));
	EXPECT_NE(1, EC_KEY_check_key(ec_structure));
	EXPECT_FALSE(PEM_write_bio_RSAPrivateKey(out, rsa_structure, NULL, NULL, 0, NULL, NULL));
	EXPECT_FALSE(PEM_write_bio_ECPrivateKey(out, ec_structure, NULL, NULL, 0, NULL, NULL));
	EXPECT_LE(i2b_PrivateKey_bio(out, rsa.pkey), 0);
	EXPECT_EQ(0, BIO_pending(out));
	BIO_free(out);
}

TEST_HARNESS_MAIN
