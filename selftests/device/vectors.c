// SPDX-License-Identifier: GPL-2.0
/* NIST's vectors on the card. */
#include "cavp.h"
#include "lib/harness.h"

static struct bytes bytes_of(struct cavp_bytes bytes)
{
	return (struct bytes){ (uint8_t *)bytes.data, bytes.length };
}

static bool gives(struct card *card, struct request request, struct cavp_bytes expected)
{
	struct result result = card_run(card, request);

	return result.status == KW_STATUS_OK && bytes_equal(result.out, bytes_of(expected));
}

static bool check_cipher(struct card *card, const struct cavp_case *vector)
{
	static const uint8_t opcodes[] = {
		[CAVP_AES_ECB] = KW_OP_AES_ECB,
		[CAVP_AES_CBC] = KW_OP_AES_CBC,
		[CAVP_AES_XTS] = KW_OP_AES_XTS,
		[CAVP_AES_GCM] = KW_OP_AES_GCM,
	};
	const struct cavp_cipher *cipher = &vector->cipher;
	struct request request = {
		.opcode = opcodes[vector->set],
		.flags = cipher->decrypt ? KW_FLAG_DECRYPT : 0,
		.key = bytes_of(cipher->key),
		.src = bytes_join(bytes_of(cipher->aad), bytes_of(cipher->input)),
		.dst_length = cipher->decrypt ? cipher->input.length - cipher->tag_length :
						cipher->expected.length,
		.params.cipher.assoc_length = cipher->aad.length,
		.params.cipher.tag_length = cipher->tag_length,
	};

	if (cipher->iv.length)
		memcpy(request.params.cipher.iv, cipher->iv.data, cipher->iv.length);
	if (vector->must_fail)
		return card_run(card, request).status == KW_STATUS_BAD_TAG;
	return gives(card, request, cipher->expected);
}

static bool check_raw_rsa(struct card *card, const struct cavp_case *vector)
{
	const struct cavp_rsa *rsa = &vector->rsa;
	struct key key = rsa_key_from_primes(bytes_of(rsa->p), bytes_of(rsa->q), bytes_of(rsa->e));
	struct request request = pubkey_request(KW_OP_RSA_DECRYPT, &key, bytes_of(rsa->input));

	if (vector->must_fail)
		return card_run(card, request).status == KW_STATUS_BAD_INPUT;
	return gives(card, request, rsa->signature);
}

static bool check_rsa_signature(struct card *card, const struct cavp_case *vector)
{
	const struct cavp_rsa *rsa = &vector->rsa;
	struct key key = { KW_KEY_RSA, { bytes_of(rsa->n), bytes_of(rsa->e), bytes_of(rsa->d) } };
	struct kw_rsa_params params = { .padding = KW_PADDING_PKCS1, .hash = KW_HASH_SHA1 };
	struct bytes digest = bytes_of(rsa->digest.value);
	struct request request;

	while (hash_size(params.hash) != digest.length)
		params.hash++;
	if (vector->set == CAVP_RSA_PKCS1_SIGN)
		return gives(card, rsa_request(KW_OP_SIGN, &key, params, digest), rsa->signature);

	params.padding = KW_PADDING_PSS;
	params.mgf1_hash = params.hash;
	params.salt_length = rsa->salt_length;
	request = rsa_request(KW_OP_VERIFY, &key, params,
			      bytes_join(bytes_of(rsa->signature), digest));
	return card_run(card, request).status ==
	       (vector->must_fail ? KW_STATUS_BAD_SIGNATURE : KW_STATUS_OK);
}

static enum kw_key_type curve_of(unsigned int bits)
{
	return bits == 256 ? KW_KEY_P256 : bits == 384 ? KW_KEY_P384 : KW_KEY_P521;
}

static bool check_ecdsa(struct card *card, const struct cavp_case *vector)
{
	const struct cavp_ecdsa *ecdsa = &vector->ecdsa;
	struct key key = { .type = curve_of(ecdsa->curve_bits),
			   .field[KW_EC_POINT] = bytes_of(ecdsa->point) };
	struct bytes src = bytes_join(bytes_of(ecdsa->signature), bytes_of(ecdsa->digest.value));

	return card_run(card, pubkey_request(KW_OP_VERIFY, &key, src)).status ==
	       (vector->must_fail ? KW_STATUS_BAD_SIGNATURE : KW_STATUS_OK);
}

static bool check_ecdh(struct card *card, const struct cavp_case *vector)
{
	const struct cavp_ecdh *ecdh = &vector->ecdh;
	struct key key = { .type = curve_of(ecdh->curve_bits),
			   .field[KW_EC_PRIVATE] = bytes_of(ecdh->private_value) };

	return gives(card, pubkey_request(KW_OP_PUBLIC, &key, bytes_zero(0)), ecdh->point) &&
	       gives(card, pubkey_request(KW_OP_AGREE, &key, bytes_of(ecdh->peer_point)),
		     ecdh->secret);
}

static void run_set(struct __test_metadata *_metadata, enum cavp_set set,
		    bool (*check)(struct card *card, const struct cavp_case *vector))
{
	const struct cavp_case *vector;
	struct cavp_reader *reader;
	struct card card = {};

	if (!cavp_available())
		SKIP(return, CAVP_SKIP_REASON);
	card_start(&card, "");
	reader = cavp_open(set);
	while ((vector = cavp_next(reader)))
		cavp_record(reader, check(&card, vector) ? CAVP_PASSED : CAVP_FAILED);
	EXPECT_TRUE(cavp_close(reader, NULL));
	card_stop(&card);
}

TEST(ecb_vectors_pass)
{
	run_set(_metadata, CAVP_AES_ECB, check_cipher);
}

TEST(cbc_vectors_pass)
{
	run_set(_metadata, CAVP_AES_CBC, check_cipher);
}

TEST(xts_vectors_pass)
{
	run_set(_metadata, CAVP_AES_XTS, check_cipher);
}

TEST(gcm_vectors_pass)
{
	run_set(_metadata, CAVP_AES_GCM, check_cipher);
}

TEST(raw_rsa_vectors_pass)
{
	run_set(_metadata, CAVP_RSA_RAW, check_raw_rsa);
}

TEST(pkcs1_signing_vectors_pass)
{
	run_set(_metadata, CAVP_RSA_PKCS1_SIGN, check_rsa_signature);
}

TEST(pss_verification_vectors_pass)
{
	run_set(_metadata, CAVP_RSA_PSS_VERIFY, check_rsa_signature);
}

TEST(ecdsa_verification_vectors_pass)
{
	run_set(_metadata, CAVP_ECDSA_VERIFY, check_ecdsa);
}

TEST(ecdh_vectors_pass)
{
	run_set(_metadata, CAVP_ECDH, check_ecdh);
}

TEST_HARNESS_MAIN
