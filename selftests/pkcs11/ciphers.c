// SPDX-License-Identifier: GPL-2.0
/* Encryption, key transport and key agreement agree with libcrypto, and run on the card. */
#include "lib/harness.h"

static struct operation reverse_of(struct operation encryption)
{
	encryption.verb = DECRYPT;
	return encryption;
}

/* Both ways, in one part and in parts that pay no heed to blocks. */
static void check_cipher(struct __test_metadata *_metadata, struct operation encryption,
			 struct bytes plaintext, struct bytes ciphertext)
{
	size_t parts[] = { plaintext.length / 3 + 7, 16 + plaintext.length / 32 * 16 };

	EXPECT_BYTES(ciphertext, in_one_part_asking(encryption, plaintext));
	EXPECT_BYTES(plaintext, in_one_part_asking(reverse_of(encryption), ciphertext));
	for (int i = 0; i < 2; i++) {
		EXPECT_BYTES(ciphertext, in_parts_asking(encryption, plaintext, parts[i]));
		EXPECT_BYTES(plaintext,
			     in_parts_asking(reverse_of(encryption), ciphertext, parts[i]));
	}
	/* A padded block is left to libcrypto. */
	if (plaintext.length >= AES_BLOCK) {
		ON_CARD(in_one_part(encryption, plaintext));
		ON_CARD(in_one_part(reverse_of(encryption), ciphertext));
	}
}

static struct operation cbc(CK_SESSION_HANDLE session, CK_MECHANISM_TYPE type,
			    struct request *request)
{
	return (struct operation){ ENCRYPT, session,
				   MECHANISM_WITH(type, request->params.cipher.iv),
				   create(session, secret_key(request->key)) };
}

SESSION_TEST(aes_cbc_with_each_key_size)
{
	static const size_t lengths[] = { 0, 16, 80, 4096 };

	for (size_t i = 0; i < ARRAY_SIZE(lengths); i++) {
		struct request request = cipher_request(KW_OP_AES_CBC, 16 + i % 3 * 8, lengths[i]);

		check_cipher(_metadata, cbc(session, CKM_AES_CBC, &request), request.src,
			     oracle_encrypt(&request));
	}
}

SESSION_TEST(aes_cbc_chains_through_more_than_one_request_can_carry)
{
	struct request request = cipher_request(KW_OP_AES_CBC, 16, 0);
	struct operation encryption = cbc(session, CKM_AES_CBC, &request);
	struct bytes text = bytes_filled((2 << 20) + 48, 7), ciphertext;

	request.src = bytes_join(text, NO_BYTES);
	ciphertext = oracle_encrypt(&request);
	/* In place, as the standard allows. */
	MUST_OK(begin(encryption));
	ASSERT_EQ(CKR_OK, ON_CARD(p11->C_Encrypt(session, text.data, text.length, text.data,
						 &text.length)));
	EXPECT_BYTES(ciphertext, text);
	MUST_OK(begin(reverse_of(encryption)));
	ASSERT_EQ(CKR_OK, ON_CARD(p11->C_Decrypt(session, text.data, text.length, text.data,
						 &text.length)));
	EXPECT_BYTES(request.src, text);
}

SESSION_TEST(parts_may_be_encrypted_in_place)
{
	struct request request = cipher_request(KW_OP_AES_CBC, 16, 96);
	struct bytes seen = NO_BYTES;

	MUST_OK(begin(cbc(session, CKM_AES_CBC, &request)));
	for (size_t done = 0; done < request.src.length; done += 24) {
		struct bytes part = bytes_join(bytes_slice(request.src, done, 24), bytes_zero(16));

		ASSERT_EQ(CKR_OK, ON_CARD(p11->C_EncryptUpdate(session, part.data, 24, part.data,
							       &part.length)));
		seen = bytes_join(seen, part);
	}
	EXPECT_BYTES(oracle_encrypt(&request), seen);
}

SESSION_TEST(aes_cbc_with_padding)
{
	static const size_t lengths[] = { 0, 1, 15, 16, 47 };

	for (size_t i = 0; i < ARRAY_SIZE(lengths); i++) {
		struct request request = cipher_request(KW_OP_AES_CBC, 32, lengths[i]);
		uint8_t padding = AES_BLOCK - lengths[i] % AES_BLOCK;
		struct bytes plaintext = request.src;

		request.src = bytes_join(plaintext, bytes_filled(padding, padding));
		check_cipher(_metadata, cbc(session, CKM_AES_CBC_PAD, &request), plaintext,
			     oracle_encrypt(&request));
	}
}

SESSION_TEST(aes_cbc_refuses_bad_lengths_and_padding)
{
	static const char *const bad_endings[] = { "0100", "1111", "0102" };
	struct request request = cipher_request(KW_OP_AES_CBC, 16, 32);
	struct operation plain = cbc(session, CKM_AES_CBC, &request);
	struct operation unpadding = reverse_of(cbc(session, CKM_AES_CBC_PAD, &request));
	struct bytes room = bytes_zero(64);

	EXPECT_EQ(CKR_DATA_LEN_RANGE, attempt(plain, bytes_random(17), NULL));
	EXPECT_EQ(CKR_ENCRYPTED_DATA_LEN_RANGE, attempt(reverse_of(plain), bytes_random(17), NULL));
	EXPECT_EQ(CKR_ENCRYPTED_DATA_LEN_RANGE, attempt(unpadding, NO_BYTES, NULL));
	MUST_OK(begin(plain));
	MUST_OK(p11->C_EncryptUpdate(session, room.data, 5, room.data, &room.length));
	EXPECT_EQ(CKR_DATA_LEN_RANGE, p11->C_EncryptFinal(session, room.data, &room.length));
	for (size_t i = 0; i < ARRAY_SIZE(bad_endings); i++) {
		request.src = bytes_join(bytes_filled(30, 0x11), bytes_hex(bad_endings[i]));
		EXPECT_EQ(CKR_ENCRYPTED_DATA_INVALID,
			  attempt(unpadding, oracle_encrypt(&request), NULL));
	}
	plain.mechanism.ulParameterLen--;
	EXPECT_EQ(CKR_MECHANISM_PARAM_INVALID, begin(plain));
}

static CK_GCM_PARAMS gcm_parameters(struct request *request)
{
	struct kw_cipher_params *params = &request->params.cipher;

	return (CK_GCM_PARAMS){ params->iv,	   GCM_IV_SIZE,		 8 * GCM_IV_SIZE,
				request->src.data, params->assoc_length, 8 * params->tag_length };
}

SESSION_TEST(aes_gcm_with_and_without_text_and_associated_data)
{
	static const size_t shapes[][3] = {
		{ 0, 0, 16 }, { 13, 0, 12 }, { 0, 1, 4 }, { 70, 999, 16 }
	};

	for (size_t i = 0; i < ARRAY_SIZE(shapes); i++) {
		struct request request = gcm_request(shapes[i][0], shapes[i][1], shapes[i][2]);
		CK_GCM_PARAMS gcm = gcm_parameters(&request);
		struct operation encryption = { ENCRYPT, session, MECHANISM_WITH(CKM_AES_GCM, gcm),
						create(session, secret_key(request.key)) };

		check_cipher(_metadata, encryption,
			     bytes_slice(request.src, shapes[i][0], shapes[i][1]),
			     oracle_encrypt(&request));
	}
}

SESSION_TEST(aes_gcm_gives_no_plaintext_without_a_good_tag)
{
	struct request request = gcm_request(8, 64, 16);
	CK_GCM_PARAMS gcm = gcm_parameters(&request);
	struct operation decryption = { DECRYPT, session, MECHANISM_WITH(CKM_AES_GCM, gcm),
					create(session, secret_key(request.key)) };
	struct bytes good = oracle_encrypt(&request), forged = bytes_with_bit_flipped(good, 79);
	struct bytes room = bytes_zero(128);
	CK_ULONG length = room.length;

	EXPECT_EQ(CKR_ENCRYPTED_DATA_INVALID, attempt(decryption, forged, NULL));
	EXPECT_EQ(CKR_ENCRYPTED_DATA_LEN_RANGE, attempt(decryption, bytes_random(15), NULL));
	MUST_OK(begin(decryption));
	MUST_OK(p11->C_DecryptUpdate(session, forged.data, forged.length, room.data, &length));
	EXPECT_EQ(0, length);
	length = room.length;
	EXPECT_EQ(CKR_ENCRYPTED_DATA_INVALID, p11->C_DecryptFinal(session, room.data, &length));
	EXPECT_TRUE(all_bytes_are(room.data, room.length, 0));

	/* The parameters are the caller's again once the operation has begun. */
	MUST_OK(begin(decryption));
	memset(gcm.pIv, 0, gcm.ulIvLen);
	memset(gcm.pAAD, 0, gcm.ulAADLen);
	EXPECT_EQ(CKR_OK, p11->C_Decrypt(session, good.data, good.length, room.data, &room.length));
	gcm.ulTagBits = 40;
	EXPECT_EQ(CKR_MECHANISM_PARAM_INVALID, begin(decryption));
	gcm.ulTagBits = 128;
	gcm.ulIvLen = 0;
	EXPECT_EQ(CKR_MECHANISM_PARAM_INVALID, begin(decryption));
}

static void check_rsa(struct __test_metadata *_metadata, CK_SESSION_HANDLE session,
		      CK_MECHANISM mechanism, struct kw_rsa_params params, struct bytes label,
		      size_t longest)
{
	struct key key = rsa_key(1024);
	struct operation encryption = { ENCRYPT, session, mechanism,
					create(session, public_key(&key)) };
	struct operation decryption = { DECRYPT, session, mechanism,
					create(session, private_key(&key)) };

	for (size_t length = 0; length <= longest; length += longest) {
		struct bytes message = bytes_random(length);
		struct bytes ours = ON_CARD(in_one_part_asking(encryption, message));
		struct bytes theirs = oracle_rsa_encrypt(&key, params, message, label);

		EXPECT_BYTES(message, oracle_rsa_decrypt(&key, params, ours, label));
		EXPECT_BYTES(message, ON_CARD(in_one_part_asking(decryption, theirs)));
	}
	EXPECT_EQ(CKR_DATA_LEN_RANGE, attempt(encryption, bytes_random(longest + 1), NULL));
	EXPECT_EQ(CKR_ENCRYPTED_DATA_LEN_RANGE, attempt(decryption, bytes_random(127), NULL));
	/* PKCS#1 v1.5 hides bad padding. */
	EXPECT_EQ(params.padding == KW_PADDING_OAEP ? CKR_ENCRYPTED_DATA_INVALID : CKR_OK,
		  attempt(decryption, bytes_filled(128, 1), NULL));
	setenv("KEYWAY_TOKEN_PADDING", "explicit", 1);
	EXPECT_EQ(CKR_ENCRYPTED_DATA_INVALID, attempt(decryption, bytes_filled(128, 1), NULL));
	unsetenv("KEYWAY_TOKEN_PADDING");
	EXPECT_EQ(CKR_ENCRYPTED_DATA_INVALID, attempt(decryption, bytes_filled(128, 0xff), NULL));
}

SESSION_TEST(rsa_encryption_with_pkcs1_and_oaep)
{
	struct bytes label = bytes_random(9);
	CK_RSA_PKCS_OAEP_PARAMS bare = { CKM_SHA_1, CKG_MGF1_SHA1, CKZ_DATA_SPECIFIED };
	CK_RSA_PKCS_OAEP_PARAMS labelled = { CKM_SHA256, CKG_MGF1_SHA384, CKZ_DATA_SPECIFIED,
					     label.data, label.length };

	check_rsa(_metadata, session, MECHANISM(CKM_RSA_PKCS),
		  (struct kw_rsa_params){ KW_PADDING_PKCS1 }, NO_BYTES, 128 - 11);
	check_rsa(_metadata, session, MECHANISM_WITH(CKM_RSA_PKCS_OAEP, bare),
		  (struct kw_rsa_params){ KW_PADDING_OAEP, KW_HASH_SHA1, KW_HASH_SHA1 }, NO_BYTES,
		  128 - 2 * 20 - 2);
	check_rsa(_metadata, session, MECHANISM_WITH(CKM_RSA_PKCS_OAEP, labelled),
		  (struct kw_rsa_params){ KW_PADDING_OAEP, KW_HASH_SHA256, KW_HASH_SHA384 }, label,
		  128 - 2 * 32 - 2);
}

SESSION_TEST(only_an_extractable_key_is_wrapped_and_it_unwraps_to_the_same)
{
	struct key rsa = rsa_key(1024);
	struct pair pair = { create(session, public_key(&rsa)),
			     create(session, private_key(&rsa)) };
	struct bytes value = bytes_random(32), wrapped = bytes_zero(128);
	CK_OBJECT_HANDLE key = create(session, WITH(secret_key(value), yes(CKA_EXTRACTABLE))), copy;
	struct attributes list = readable_secret(CKK_AES);
	CK_MECHANISM pkcs1 = MECHANISM(CKM_RSA_PKCS);
	CK_ULONG length;

	ASSERT_EQ(CKR_OK, p11->C_WrapKey(session, &pkcs1, pair.public, key, NULL, &length));
	ASSERT_EQ(wrapped.length, length);
	ASSERT_EQ(CKR_OK, ON_CARD(p11->C_WrapKey(session, &pkcs1, pair.public, key, wrapped.data,
						 &length)));
	EXPECT_BYTES(value, oracle_rsa_decrypt(&rsa, (struct kw_rsa_params){ KW_PADDING_PKCS1 },
					       wrapped, NO_BYTES));
	ASSERT_EQ(CKR_OK, ON_CARD(p11->C_UnwrapKey(session, &pkcs1, pair.private, wrapped.data,
						   length, list.at, list.count, &copy)));
	EXPECT_TRUE(has(session, copy, WITH(list, octets(CKA_VALUE, value), no(CKA_LOCAL))));

	MUST_OK(try_set(session, key, ATTRIBUTES(no(CKA_EXTRACTABLE))));
	EXPECT_EQ(CKR_KEY_UNEXTRACTABLE,
		  p11->C_WrapKey(session, &pkcs1, pair.public, key, wrapped.data, &length));
	MUST_OK(try_set(session, pair.private, ATTRIBUTES(no(CKA_UNWRAP))));
	EXPECT_EQ(CKR_KEY_FUNCTION_NOT_PERMITTED,
		  p11->C_UnwrapKey(session, &pkcs1, pair.private, wrapped.data, wrapped.length,
				   list.at, list.count, &copy));
}

SESSION_TEST(ecdh_on_each_curve_with_a_bare_or_encoded_point)
{
	struct attributes generic = readable_secret(CKK_GENERIC_SECRET);
	struct attributes aes = WITH(readable_secret(CKK_AES), number(CKA_VALUE_LEN, 16));
	size_t curves;

	for (curves = 0; nth_curve(curves); curves++) {
		struct key own = ec_key(nth_curve(curves)), peer = ec_key(own.type);
		struct bytes point = oracle_public(&peer), secret = oracle_agree(&own, point);
		struct bytes bare = bytes_join(bytes_hex("04"), point);
		CK_OBJECT_HANDLE key = create(session, private_key(&own)), derived;

		ASSERT_EQ(CKR_OK, ON_CARD(try_derive(session, key, bare, generic, &derived)));
		EXPECT_BYTES(secret, value_of(session, derived, CKA_VALUE));
		/* The standard drops bytes from the leading end. */
		ASSERT_EQ(CKR_OK, try_derive(session, key, encoded_point(point), aes, &derived));
		EXPECT_BYTES(bytes_slice(secret, secret.length - 16, 16),
			     value_of(session, derived, CKA_VALUE));

		EXPECT_EQ(CKR_MECHANISM_PARAM_INVALID,
			  try_derive(session, key, bytes_with_bit_flipped(bare, 9), aes, &derived));
		EXPECT_EQ(CKR_MECHANISM_PARAM_INVALID,
			  try_derive(session, key, bytes_slice(bare, 0, 40), aes, &derived));
		EXPECT_NE(CKR_OK, try_derive(session, key, bare,
					     WITH(generic, number(CKA_VALUE_LEN, 67)), &derived));
	}
	EXPECT_GE(curves, 3);
	EXPECT_EQ(3 * curves, count_matches(session, NO_ATTRIBUTES));
}
