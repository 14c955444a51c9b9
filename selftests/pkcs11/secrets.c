// SPDX-License-Identifier: GPL-2.0
/* Secret keys: sealing, CTR, GCM's other IVs, key wrap, HMAC and ECDH's KDF, against libcrypto. */
#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <openssl/sha.h>

#include "lib/harness.h"
#include "libuser/pkcs11/base/version3.h"

static struct bytes libcrypto_encrypts(const EVP_CIPHER *cipher, struct bytes key, struct bytes iv,
				       struct bytes text)
{
	bool is_gcm = EVP_CIPHER_get_mode(cipher) == EVP_CIPH_GCM_MODE;
	struct bytes out = bytes_zero(text.length + 32);
	EVP_CIPHER_CTX *ctx = EVP_CIPHER_CTX_new();
	int length, last;

	MUST(EVP_EncryptInit(ctx, cipher, NULL, NULL) &&
	     (!is_gcm || EVP_CIPHER_CTX_ctrl(ctx, EVP_CTRL_AEAD_SET_IVLEN, (int)iv.length, NULL)) &&
	     EVP_EncryptInit(ctx, NULL, key.data, iv.length ? iv.data : NULL) &&
	     EVP_EncryptUpdate(ctx, out.data, &length, text.data, (int)text.length) &&
	     EVP_EncryptFinal(ctx, out.data + length, &last) &&
	     (!is_gcm || EVP_CIPHER_CTX_ctrl(ctx, EVP_CTRL_AEAD_GET_TAG, 16, out.data + length)));
	EVP_CIPHER_CTX_free(ctx);
	return bytes_slice(out, 0, length + (is_gcm ? 16 : 0));
}

/* A key on the token, which is sealed there. */
static CK_OBJECT_HANDLE sealed(CK_SESSION_HANDLE session, struct bytes value)
{
	log_in(session);
	return ON_CARD(create(session, WITH(on_token(secret_key(value)), yes(CKA_SENSITIVE),
					    no(CKA_EXTRACTABLE), yes(CKA_WRAP), yes(CKA_UNWRAP))));
}

static void check_both_ways(struct __test_metadata *_metadata, struct operation operation,
			    struct bytes text, struct bytes ciphertext)
{
	EXPECT_BYTES(ciphertext, ON_CARD(in_one_part_asking(operation, text)));
	EXPECT_BYTES(ciphertext, in_parts_asking(operation, text, 23));
	operation.verb = DECRYPT;
	EXPECT_BYTES(text, ON_CARD(in_parts_asking(operation, ciphertext, 37)));
}

/* Compares in complement, so that the search itself holds no copy. */
static bool memory_holds_complement_of(struct bytes complement)
{
	FILE *maps = fopen("/proc/self/maps", "re");
	bool found = false;
	char line[512];

	while (!found && fgets(line, sizeof(line), maps)) {
		char *rest;
		const uint8_t *at = (uint8_t *)strtoul(line, &rest, 16);
		const uint8_t *end = (uint8_t *)strtoul(rest + 1, &rest, 16);

		/* The large one is the tests' own stack of strings. */
		if (strncmp(rest, " rw", 3) != 0 || end - at > 16 << 20)
			continue;
		for (size_t same = 0; !found && at + complement.length <= end; at++) {
			for (same = 0; same < complement.length &&
				       (at[same] ^ complement.data[same]) == 0xff;)
				same++;
			found = same == complement.length;
		}
	}
	MUST(!fclose(maps));
	return found;
}

SESSION_TEST(a_token_key_is_not_in_memory_where_a_session_key_is)
{
	uint8_t iv[16] = {};

	for (int on_the_token = 0; on_the_token < 2; on_the_token++) {
		struct bytes complement = bytes_random(32), value = bytes_zero(32);
		struct operation encryption = { ENCRYPT, session,
						MECHANISM_WITH(CKM_AES_CBC_PAD, iv) };
		struct attributes list;

		for (size_t i = 0; i < value.length; i++)
			value.data[i] = ~complement.data[i];
		list = secret_key(value);
		if (on_the_token) {
			log_in(session);
			list = WITH(on_token(list), yes(CKA_SENSITIVE), no(CKA_EXTRACTABLE));
		}
		encryption.key = create(session, list);
		for (CK_ULONG i = 0; i < list.count; i++)
			if (list.at[i].type == CKA_VALUE)
				explicit_bzero(list.at[i].pValue, list.at[i].ulValueLen);
		explicit_bzero(value.data, value.length);
		ON_CARD(in_one_part(encryption, bytes_zero(40)));
		EXPECT_EQ(!on_the_token, memory_holds_complement_of(complement));
	}
}

SESSION_TEST(cbc_pads_with_a_sealed_key)
{
	struct bytes key = bytes_random(16), iv = bytes_random(16), text = bytes_random(100);
	struct operation operation = {
		ENCRYPT, session, { CKM_AES_CBC_PAD, iv.data, iv.length }, sealed(session, key)
	};
	struct bytes padded = bytes_join(text, bytes_filled(12, 12));

	check_both_ways(_metadata, operation, text,
			libcrypto_encrypts(EVP_aes_128_cbc(), key, iv, padded));
}

SESSION_TEST(ctr_counts_and_does_not_overflow)
{
	struct bytes key = bytes_random(32), text = bytes_random(200);
	CK_AES_CTR_PARAMS params = { .ulCounterBits = 16, .cb = { 1, [15] = 0xfa } };
	struct operation operation = { ENCRYPT, session, MECHANISM_WITH(CKM_AES_CTR, params),
				       sealed(session, key) };

	check_both_ways(_metadata, operation, text,
			libcrypto_encrypts(EVP_aes_256_ctr(), key, bytes_copy(params.cb, 16),
					   text));
	params.ulCounterBits = 8;
	EXPECT_EQ(CKR_OK, attempt(operation, bytes_zero(96), NULL));
	EXPECT_EQ(CKR_DATA_LEN_RANGE, attempt(operation, bytes_zero(97), NULL));
}

SESSION_TEST(gcm_takes_any_iv_and_both_forms_of_parameters)
{
	static const size_t lengths[] = { 1, 12, 16, 60 };
	struct bytes key = bytes_random(32), text = bytes_random(100);
	CK_OBJECT_HANDLE handle = sealed(session, key);

	for (size_t i = 0; i < ARRAY_SIZE(lengths); i++) {
		struct bytes iv = bytes_random(lengths[i]),
			     ciphertext = libcrypto_encrypts(EVP_aes_256_gcm(), key, iv, text);
		CK_ULONG six[] = { (CK_ULONG)iv.data, iv.length, 8 * iv.length, 0, 0, 128 };
		CK_ULONG five[] = { (CK_ULONG)iv.data, iv.length, 0, 0, 128 };
		struct operation operation = { ENCRYPT, session, MECHANISM_WITH(CKM_AES_GCM, six),
					       handle };

		check_both_ways(_metadata, operation, text, ciphertext);
		operation.mechanism = MECHANISM_WITH(CKM_AES_GCM, five);
		check_both_ways(_metadata, operation, text, ciphertext);
		operation.verb = DECRYPT;
		EXPECT_EQ(CKR_ENCRYPTED_DATA_INVALID,
			  attempt(operation, bytes_with_bit_flipped(ciphertext, 3), NULL));
	}
}

SESSION_TEST(keys_are_wrapped_with_and_without_padding)
{
	struct attributes list = readable_secret(CKK_GENERIC_SECRET);
	struct bytes key = bytes_random(32);
	CK_OBJECT_HANDLE wrapper = sealed(session, key), unwrapped;

	for (int padded = 0; padded < 2; padded++) {
		CK_MECHANISM mechanism = MECHANISM(padded ? CKM_AES_KEY_WRAP_KWP :
							    CKM_AES_KEY_WRAP);
		struct bytes value = bytes_random(padded ? 21 : 24), wrapped = bytes_zero(64);
		CK_OBJECT_HANDLE secret = create(session,
						 WITH(list, number(CKA_CLASS, CKO_SECRET_KEY),
						      octets(CKA_VALUE, value)));

		ASSERT_EQ(CKR_OK, ON_CARD(p11->C_WrapKey(session, &mechanism, wrapper, secret,
							 wrapped.data, &wrapped.length)));
		EXPECT_BYTES(libcrypto_encrypts(padded ? EVP_aes_256_wrap_pad() :
							 EVP_aes_256_wrap(),
						key, NO_BYTES, value),
			     wrapped);
		ASSERT_EQ(CKR_OK, ON_CARD(p11->C_UnwrapKey(session, &mechanism, wrapper,
							   wrapped.data, wrapped.length, list.at,
							   list.count, &unwrapped)));
		EXPECT_BYTES(value, value_of(session, unwrapped, CKA_VALUE));
		wrapped.data[9] ^= 1;
		EXPECT_EQ(CKR_WRAPPED_KEY_INVALID,
			  p11->C_UnwrapKey(session, &mechanism, wrapper, wrapped.data,
					   wrapped.length, list.at, list.count, &unwrapped));
	}
}

SESSION_TEST(hmac_signs_and_verifies)
{
	struct bytes key = bytes_random(40), text = bytes_random(300), mac = bytes_zero(48);
	struct operation operation = { SIGN, session, MECHANISM(CKM_SHA384_HMAC),
				       create(session, WITH(readable_secret(CKK_GENERIC_SECRET),
							    number(CKA_CLASS, CKO_SECRET_KEY),
							    octets(CKA_VALUE, key))) };

	MUST(HMAC(EVP_sha384(), key.data, (int)key.length, text.data, text.length, mac.data, NULL));
	EXPECT_BYTES(mac, in_parts_asking(operation, text, 70));
	operation.verb = VERIFY;
	EXPECT_EQ(CKR_OK, verify(operation, text, mac, 0));
	EXPECT_EQ(CKR_SIGNATURE_INVALID,
		  verify(operation, text, bytes_with_bit_flipped(mac, 47), 0));
}

SESSION_TEST(ecdh_runs_the_kdf_of_x9_63)
{
	struct key ours = ec_key(KW_KEY_P256);
	struct bytes point = oracle_public(&ours), peer = bytes_join(bytes_filled(1, 4), point);
	struct bytes shared = bytes_random(9), expected = bytes_zero(32);
	struct bytes hashed =
		bytes_join(bytes_join(oracle_agree(&ours, point), bytes_hex("00000001")), shared);
	CK_ECDH1_DERIVE_PARAMS params = { CKD_SHA256_KDF, shared.length, shared.data, peer.length,
					  peer.data };
	struct attributes list = WITH(readable_secret(CKK_AES), number(CKA_VALUE_LEN, 24));
	CK_OBJECT_HANDLE key = create(session, private_key(&ours)), secret;

	SHA256(hashed.data, hashed.length, expected.data);
	ASSERT_EQ(CKR_OK,
		  ON_CARD(p11->C_DeriveKey(session, &MECHANISM_WITH(CKM_ECDH1_DERIVE, params), key,
					   list.at, list.count, &secret)));
	EXPECT_BYTES(bytes_slice(expected, 0, 24), value_of(session, secret, CKA_VALUE));
}
