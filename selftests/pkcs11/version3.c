// SPDX-License-Identifier: GPL-2.0
/* PKCS#11 3.2: its interfaces, and the keys and mechanisms that came with version 3. */
#include <dlfcn.h>
#include <openssl/evp.h>

#include "lib/harness.h"
#include "libuser/pkcs11/base/version3.h"

/* The places that the standard gives these in its list, counted from C_Initialize. */
#define ENCAPSULATE_KEY 92
#define DECAPSULATE_KEY 93

static CK_RV get_interface(const char *name, CK_VERSION *version, CK_INTERFACE **found)
{
	typeof(&C_GetInterface) call = dlsym(library, "C_GetInterface");

	return call((CK_UTF8CHAR *)name, version, found, 0);
}

static void *function_at(unsigned int place)
{
	CK_INTERFACE *found;

	MUST_OK(get_interface(NULL, NULL, &found));
	return ((void **)found->pFunctionList)[1 + place];
}

SESSION_TEST(each_interface_reports_its_own_version)
{
	CK_VERSION versions[] = { { 3, 2 }, { 3, 0 }, { 2, 40 } };
	CK_INTERFACE *found;
	CK_INFO info;

	for (size_t i = 0; i < ARRAY_SIZE(versions); i++) {
		CK_FUNCTION_LIST *list;

		ASSERT_EQ(CKR_OK, get_interface("PKCS 11", i ? &versions[i] : NULL, &found));
		list = found->pFunctionList;
		ASSERT_EQ(CKR_OK, list->C_GetInfo(&info));
		EXPECT_EQ(0, memcmp(&versions[i], &list->version, sizeof(CK_VERSION)));
		EXPECT_EQ(0, memcmp(&versions[i], &info.cryptokiVersion, sizeof(CK_VERSION)));
	}
	EXPECT_EQ(40, p11->version.minor);
	EXPECT_EQ(CKR_ARGUMENTS_BAD, get_interface("PKCS 12", NULL, &found));
}

static struct pair generate(CK_SESSION_HANDLE session, CK_MECHANISM_TYPE type, CK_ATTRIBUTE kind)
{
	struct pair pair;

	MUST_OK(ON_CARD(
		try_generate(session, type, ATTRIBUTES(kind), on_token(NO_ATTRIBUTES), &pair)));
	return pair;
}

/* Without the OCTET STRING that may be around it. */
static struct bytes raw_point(CK_SESSION_HANDLE session, CK_OBJECT_HANDLE key)
{
	struct bytes point = value_of(session, key, CKA_EC_POINT);

	return bytes_slice(point, point.length - 32, 32);
}

SESSION_TEST(eddsa_agrees_with_libcrypto)
{
	/* The curve has an identifier and a name. */
	static const char *const curves[] = { "06032b6570", "130c656477617264733235353139" };

	log_in(session);
	for (size_t i = 0; i < ARRAY_SIZE(curves); i++) {
		struct pair pair = generate(session, CKM_EC_EDWARDS_KEY_PAIR_GEN,
					    octets(CKA_EC_PARAMS, bytes_hex(curves[i])));
		struct operation signing = { SIGN, session, MECHANISM(CKM_EDDSA), pair.private };
		struct operation checking = { VERIFY, session, MECHANISM(CKM_EDDSA), pair.public };
		struct bytes message = bytes_random(500),
			     signature = ON_CARD(in_one_part_asking(signing, message));
		EVP_PKEY *pkey = EVP_PKEY_new_raw_public_key(EVP_PKEY_ED25519, NULL,
							     raw_point(session, pair.public).data,
							     32);
		EVP_MD_CTX *ctx = EVP_MD_CTX_new();

		ASSERT_EQ(1, EVP_DigestVerifyInit(ctx, NULL, NULL, NULL, pkey));
		EXPECT_EQ(1, EVP_DigestVerify(ctx, signature.data, signature.length, message.data,
					      message.length));
		EXPECT_BYTES(signature, in_parts_asking(signing, message, 77));
		EXPECT_EQ(CKR_OK, ON_CARD(verify(checking, message, signature, 0)));
		EXPECT_EQ(CKR_SIGNATURE_INVALID,
			  verify(checking, bytes_with_bit_flipped(message, 499), signature, 0));
		EXPECT_EQ(CKR_ATTRIBUTE_SENSITIVE, try_read(session, pair.private, CKA_VALUE));
		EXPECT_EQ(CKR_DATA_LEN_RANGE, attempt(signing, bytes_zero(65537), NULL));
	}
}

SESSION_TEST(ml_dsa_signs_any_length_with_a_context)
{
	static const size_t signature_bytes[] = { [CKP_ML_DSA_44] = 2420, 3309, 4627 };
	struct sign_context context = { .context = (CK_BYTE *)"ctx", .context_length = 3 };

	log_in(session);
	for (CK_ULONG set = CKP_ML_DSA_44; set <= CKP_ML_DSA_87; set++) {
		struct pair pair = generate(session, CKM_ML_DSA_KEY_PAIR_GEN,
					    number(CKA_PARAMETER_SET, set));
		struct operation signing = { SIGN, session, MECHANISM_WITH(CKM_ML_DSA, context),
					     pair.private };
		struct operation checking = { VERIFY, session, signing.mechanism, pair.public };
		struct bytes message = bytes_filled(set == CKP_ML_DSA_65 ? 200000 : 50, 7);
		struct bytes signature = ON_CARD(in_parts_asking(signing, message, 30000));

		EXPECT_EQ(signature_bytes[set], signature.length);
		EXPECT_EQ(CKR_OK, ON_CARD(verify(checking, message, signature, 0)));
		checking.mechanism = MECHANISM(CKM_ML_DSA);
		EXPECT_EQ(CKR_SIGNATURE_INVALID, verify(checking, message, signature, 0));
	}
	EXPECT_EQ(CKR_PARAMETER_SET_NOT_SUPPORTED,
		  try_generate(session, CKM_ML_DSA_KEY_PAIR_GEN,
			       ATTRIBUTES(number(CKA_PARAMETER_SET, 9)), NO_ATTRIBUTES,
			       &(struct pair){}));
}

SESSION_TEST(ml_kem_carries_a_secret_key)
{
	typeof(&C_EncapsulateKey) encapsulate = function_at(ENCAPSULATE_KEY);
	typeof(&C_DecapsulateKey) decapsulate = function_at(DECAPSULATE_KEY);
	struct attributes list = readable_secret(CKK_GENERIC_SECRET);
	CK_MECHANISM mechanism = MECHANISM(CKM_ML_KEM);
	CK_OBJECT_HANDLE sent, received;
	CK_BYTE ciphertext[2000];

	log_in(session);
	for (CK_ULONG set = CKP_ML_KEM_768; set <= CKP_ML_KEM_1024; set++) {
		struct pair pair = generate(session, CKM_ML_KEM_KEY_PAIR_GEN,
					    number(CKA_PARAMETER_SET, set));
		CK_ULONG length = 0;

		ASSERT_EQ(CKR_OK, encapsulate(session, &mechanism, pair.public, list.at, list.count,
					      NULL, &length, &sent));
		ASSERT_EQ(set == CKP_ML_KEM_768 ? 1088 : 1568, length);
		ASSERT_EQ(CKR_OK, ON_CARD(encapsulate(session, &mechanism, pair.public, list.at,
						      list.count, ciphertext, &length, &sent)));
		ASSERT_EQ(CKR_OK, ON_CARD(decapsulate(session, &mechanism, pair.private, list.at,
						      list.count, ciphertext, length, &received)));
		EXPECT_EQ(32, value_of(session, sent, CKA_VALUE).length);
		EXPECT_BYTES(value_of(session, sent, CKA_VALUE),
			     value_of(session, received, CKA_VALUE));
		EXPECT_NE(CKR_OK, decapsulate(session, &mechanism, pair.private, list.at,
					      list.count, ciphertext, length - 1, &received));
	}
}

SESSION_TEST(a_sealed_x25519_key_agrees_with_libcrypto)
{
	struct key peer = ec_key(KW_KEY_X25519);
	CK_OBJECT_HANDLE secret;
	struct pair pair;

	log_in(session);
	pair = generate(session, CKM_EC_MONTGOMERY_KEY_PAIR_GEN,
			octets(CKA_EC_PARAMS, bytes_hex("06032b656e")));
	ASSERT_EQ(CKR_OK, ON_CARD(try_derive(session, pair.private, oracle_public(&peer),
					     readable_secret(CKK_GENERIC_SECRET), &secret)));
	EXPECT_BYTES(oracle_agree(&peer, raw_point(session, pair.public)),
		     value_of(session, secret, CKA_VALUE));
}
