// SPDX-License-Identifier: GPL-2.0
/* Every signature mechanism agrees with libcrypto, and runs on the card. */
#include <openssl/evp.h>

#include "lib/harness.h"

static const struct hash {
	const char *name;
	enum kw_hash id;
	CK_MECHANISM_TYPE digest, pkcs1, pss, ecdsa;
	CK_ULONG mgf;
} hashes[] = {
	{ "SHA1", KW_HASH_SHA1, CKM_SHA_1, CKM_SHA1_RSA_PKCS, CKM_SHA1_RSA_PKCS_PSS, CKM_ECDSA_SHA1,
	  CKG_MGF1_SHA1 },
	{ "SHA224", KW_HASH_SHA224, CKM_SHA224, CKM_SHA224_RSA_PKCS, CKM_SHA224_RSA_PKCS_PSS,
	  CKM_ECDSA_SHA224, CKG_MGF1_SHA224 },
	{ "SHA256", KW_HASH_SHA256, CKM_SHA256, CKM_SHA256_RSA_PKCS, CKM_SHA256_RSA_PKCS_PSS,
	  CKM_ECDSA_SHA256, CKG_MGF1_SHA256 },
	{ "SHA384", KW_HASH_SHA384, CKM_SHA384, CKM_SHA384_RSA_PKCS, CKM_SHA384_RSA_PKCS_PSS,
	  CKM_ECDSA_SHA384, CKG_MGF1_SHA384 },
	{ "SHA512", KW_HASH_SHA512, CKM_SHA512, CKM_SHA512_RSA_PKCS, CKM_SHA512_RSA_PKCS_PSS,
	  CKM_ECDSA_SHA512, CKG_MGF1_SHA512 },
};

#define for_each_hash(one) \
	for (const struct hash *(one) = hashes; (one) < hashes + ARRAY_SIZE(hashes); (one)++)

struct signer {
	CK_SESSION_HANDLE session;
	struct key key;
	struct pair pair;
};

static struct signer signer_with(CK_SESSION_HANDLE session, struct key key)
{
	struct pair pair = { create(session, public_key(&key)),
			     create(session, private_key(&key)) };

	return (struct signer){ session, key, pair };
}

static struct bytes digest_of(const struct hash *hash, struct bytes message)
{
	struct bytes digest = bytes_zero(EVP_MAX_MD_SIZE);

	MUST(EVP_Q_digest(NULL, hash->name, NULL, message.data, message.length, digest.data,
			  &digest.length));
	return digest;
}

/* With a hash, the mechanism takes a message, and may take it in parts. */
static void check_mechanism(struct __test_metadata *_metadata, const struct signer *signer,
			    CK_MECHANISM mechanism, const struct hash *hash,
			    struct kw_rsa_params params, struct bytes input)
{
	struct operation signing = { SIGN, signer->session, mechanism, signer->pair.private };
	struct operation checking = { VERIFY, signer->session, mechanism, signer->pair.public };
	struct bytes digest = hash ? digest_of(hash, input) : input;
	struct bytes theirs = oracle_sign(&signer->key, params, digest), ours;
	size_t part = hash ? 100 : 0;

	ours = ON_CARD(in_one_part_asking(signing, input));
	EXPECT_TRUE(bytes_equal(ours, theirs) ||
		    oracle_verifies(&signer->key, params, ours, digest))
	TH_LOG("mechanism %#lx", mechanism.mechanism);
	if (hash) {
		ours = in_parts_asking(signing, input, part);
		EXPECT_EQ(CKR_OK, verify(checking, input, ours, 0));
	}
	EXPECT_EQ(CKR_OK, ON_CARD(verify(checking, input, theirs, part)));
	EXPECT_EQ(CKR_SIGNATURE_INVALID,
		  verify(checking, input, bytes_with_bit_flipped(theirs, theirs.length - 1), part));
	EXPECT_EQ(CKR_SIGNATURE_INVALID,
		  verify(checking, bytes_with_bit_flipped(input, input.length - 1), theirs, 0));
	theirs.length--;
	EXPECT_EQ(CKR_SIGNATURE_LEN_RANGE, verify(checking, input, theirs, part));
}

SESSION_TEST(rsa_pkcs1_with_and_without_each_hash)
{
	struct signer signer = signer_with(session, rsa_key(1025));
	struct kw_rsa_params params = { KW_PADDING_PKCS1 };

	check_mechanism(_metadata, &signer, MECHANISM(CKM_RSA_PKCS), NULL, params,
			bytes_random(36));
	check_mechanism(_metadata, &signer, MECHANISM(CKM_RSA_PKCS), NULL, params,
			bytes_random(129 - 11));
	for_each_hash(hash) {
		params.hash = hash->id;
		check_mechanism(_metadata, &signer, MECHANISM(hash->pkcs1), hash, params,
				bytes_random(250));
	}
}

SESSION_TEST(rsa_pss_with_each_hash_mask_and_several_salts)
{
	struct signer signer = signer_with(session, rsa_key(1025));

	for_each_hash(hash) {
		const struct hash *mask = &hashes[ARRAY_SIZE(hashes) - 1 - (hash - hashes)];
		CK_RSA_PKCS_PSS_PARAMS pss = { hash->digest, mask->mgf, 15 * (hash - hashes) };
		struct kw_rsa_params params = { KW_PADDING_PSS, hash->id, mask->id,
						.salt_length = pss.sLen };

		check_mechanism(_metadata, &signer, MECHANISM_WITH(CKM_RSA_PKCS_PSS, pss), NULL,
				params, bytes_random(hash_size(hash->id)));
		check_mechanism(_metadata, &signer, MECHANISM_WITH(hash->pss, pss), hash, params,
				bytes_random(250));
	}
}

SESSION_TEST(raw_rsa_takes_a_short_input_as_a_number)
{
	struct signer signer = signer_with(session, rsa_key(1024));
	struct operation signing = { SIGN, session, MECHANISM(CKM_RSA_X_509), signer.pair.private };
	struct operation checking = { VERIFY, session, signing.mechanism, signer.pair.public };
	struct bytes input = bytes_random(50), signature;

	signature = ON_CARD(in_one_part_asking(signing, input));
	EXPECT_BYTES(oracle_power(input, signer.key.field[KW_RSA_D], signer.key.field[KW_RSA_N]),
		     signature);
	EXPECT_EQ(CKR_OK, ON_CARD(verify(checking, input, signature, 0)));
	EXPECT_EQ(CKR_SIGNATURE_INVALID, verify(checking, bytes_random(50), signature, 0));
	EXPECT_EQ(CKR_SIGNATURE_INVALID, verify(checking, input, bytes_filled(128, 0xff), 0));
	EXPECT_EQ(CKR_DATA_INVALID, attempt(signing, signer.key.field[KW_RSA_N], NULL));
	EXPECT_EQ(CKR_DATA_LEN_RANGE, attempt(signing, bytes_random(129), NULL));
}

SESSION_TEST(rsa_keys_of_every_form_sign)
{
	struct key whole = rsa_key(2048), padded = whole;
	const struct key keys[] = {
		whole,
		key_up_to(whole, KW_RSA_P),
		key_up_to(whole, KW_RSA_DP),
		rsa_key_from_primes(whole.field[KW_RSA_Q], whole.field[KW_RSA_P],
				    whole.field[KW_RSA_E]),
	};
	struct operation signing = { SIGN, session, MECHANISM(CKM_RSA_PKCS) };
	struct bytes input = bytes_random(32);
	struct bytes expected = oracle_sign(&whole, (struct kw_rsa_params){ KW_PADDING_PKCS1 },
					    input);

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
		signing.key = create(session, private_key(&keys[i]));
		EXPECT_BYTES(expected, ON_CARD(in_one_part(signing, input)));
	}
	/* As Java writes its numbers. */
	for (int i = 0; i < KW_KEY_FIELDS; i++)
		padded.field[i] = bytes_join(bytes_zero(1), whole.field[i]);
	signing.key = create(session, private_key(&padded));
	EXPECT_BYTES(expected, ON_CARD(in_one_part_asking(signing, input)));
}

SESSION_TEST(ecdsa_on_each_curve_and_with_each_hash)
{
	struct kw_rsa_params none = {};
	struct signer signer;

	for (size_t i = 0; nth_curve(i); i++) {
		signer = signer_with(session, ec_key(nth_curve(i)));
		check_mechanism(_metadata, &signer, MECHANISM(CKM_ECDSA), NULL, none,
				bytes_random(32));
	}
	signer = signer_with(session, ec_key(KW_KEY_P256));
	for_each_hash(hash)
		check_mechanism(_metadata, &signer, MECHANISM(hash->ecdsa), hash, none,
				bytes_random(250));
}

SESSION_TEST(a_signature_costs_one_request_and_asking_for_its_length_none)
{
	const struct key keys[] = { rsa_key(1024), ec_key(KW_KEY_P256) };
	const CK_MECHANISM_TYPE types[] = { CKM_SHA256_RSA_PKCS, CKM_ECDSA_SHA256 };

	for (int i = 0; i < 2; i++) {
		struct operation signing = { SIGN, session, MECHANISM(types[i]),
					     create(session, private_key(&keys[i])) };
		struct counters before;

		in_one_part(signing, NO_BYTES);
		before = counters_read();
		for (int round = 0; round < 10; round++) {
			signing.session = session_open(READ_ONLY);
			in_one_part_asking(signing, bytes_random(100));
			in_parts_asking(signing, bytes_random(100), 30);
		}
		EXPECT_EQ(20, counters_since(before).completed);
	}
}

SESSION_TEST(a_key_and_a_mechanism_must_fit)
{
	struct signer rsa = signer_with(session, rsa_key(1024));
	CK_MECHANISM_TYPE only = CKM_SHA256_RSA_PKCS;
	struct attributes key = private_key(&rsa.key);
	CK_OBJECT_HANDLE forbidden = create(session, WITH(key, no(CKA_SIGN)));
	CK_OBJECT_HANDLE narrow = create(session, WITH(key, number(CKA_ALLOWED_MECHANISMS, only)));
	const struct {
		CK_RV rv;
		CK_MECHANISM_TYPE type;
		CK_OBJECT_HANDLE key;
	} cases[] = {
		{ CKR_MECHANISM_INVALID, CKM_DSA, rsa.pair.private },
		{ CKR_MECHANISM_INVALID, CKM_RSA_PKCS_OAEP, rsa.pair.private },
		{ CKR_MECHANISM_PARAM_INVALID, CKM_RSA_PKCS_PSS, rsa.pair.private },
		{ CKR_KEY_TYPE_INCONSISTENT, CKM_ECDSA, rsa.pair.private },
		{ CKR_KEY_HANDLE_INVALID, CKM_RSA_PKCS, CK_INVALID_HANDLE },
		{ CKR_KEY_FUNCTION_NOT_PERMITTED, CKM_RSA_PKCS, forbidden },
		{ CKR_MECHANISM_INVALID, CKM_RSA_PKCS, narrow },
		{ CKR_OK, only, narrow },
		{ CKR_OPERATION_ACTIVE, only, narrow },
	};

	EXPECT_NE(CKR_OK,
		  begin((struct operation){ SIGN, session, MECHANISM(only), rsa.pair.public }));
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct operation signing = { SIGN, session, MECHANISM(cases[i].type),
					     cases[i].key };

		EXPECT_EQ(cases[i].rv, begin(signing))
		TH_LOG("case %zu", i);
	}
}

SESSION_TEST(bad_parameters_or_input_end_the_operation_with_their_error)
{
	struct signer rsa = signer_with(session, rsa_key(1024));
	struct operation signing = { SIGN, session, MECHANISM(CKM_RSA_PKCS), rsa.pair.private };
	CK_RSA_PKCS_PSS_PARAMS good = { CKM_SHA256, CKG_MGF1_SHA256, 128 - 32 - 2 }, bad[] = {
		{ CKM_MD5, CKG_MGF1_SHA256, 32 },
		{ CKM_SHA384, CKG_MGF1_SHA256, 32 },
		{ CKM_SHA256, 99, 32 },
		{ CKM_SHA256, CKG_MGF1_SHA256, good.sLen + 1 },
		{ CKM_SHA256, CKG_MGF1_SHA256, 0xffff },
		{ CKM_SHA256, CKG_MGF1_SHA256, (1UL << 32) + 32 },
	};

	EXPECT_EQ(CKR_DATA_LEN_RANGE, attempt(signing, bytes_random(128 - 10), NULL));
	EXPECT_EQ(CKR_DATA_LEN_RANGE, attempt(signing, bytes_random(100000), NULL));
	signing.mechanism = MECHANISM_WITH(CKM_RSA_PKCS_PSS, good);
	EXPECT_EQ(CKR_DATA_LEN_RANGE, attempt(signing, bytes_random(31), NULL));
	EXPECT_EQ(CKR_OK, attempt(signing, bytes_random(32), NULL));
	signing.mechanism.ulParameterLen--;
	EXPECT_EQ(CKR_MECHANISM_PARAM_INVALID, begin(signing));
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++) {
		signing.mechanism = MECHANISM_WITH(CKM_SHA256_RSA_PKCS_PSS, bad[i]);
		EXPECT_EQ(CKR_MECHANISM_PARAM_INVALID, attempt(signing, bytes_random(32), NULL))
		TH_LOG("case %zu", i);
	}
}
