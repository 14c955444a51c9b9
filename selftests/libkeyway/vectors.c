// SPDX-License-Identifier: GPL-2.0
/* Every CAVP case. Only P-521 and PSS are beyond AF_ALG. */
#include "cavp.h"
#include "expect.h"

#define MAX_RESULT 8192

static uint8_t out[MAX_RESULT];

static enum cavp_verdict verdict(bool passed)
{
	return passed ? CAVP_PASSED : CAVP_FAILED;
}

static bool gave(ssize_t result, struct cavp_bytes expected)
{
	return result == (ssize_t)expected.length && (!result || !memcmp(out, BYTES(expected)));
}

static enum cavp_verdict run_cipher(const struct cavp_case *vector)
{
	static const enum keyway_cipher_mode modes[] = {
		[CAVP_AES_ECB] = KEYWAY_AES_ECB,
		[CAVP_AES_CBC] = KEYWAY_AES_CBC,
		[CAVP_AES_XTS] = KEYWAY_AES_XTS,
	};
	const struct cavp_cipher *c = &vector->cipher;
	uint8_t iv[KEYWAY_IV_SIZE] = {};
	struct keyway_cipher *cipher;
	int err;

	if (keyway_cipher_open(context(), modes[vector->set], BYTES(c->key), &cipher))
		return CAVP_FAILED;
	if (c->iv.length)
		memcpy(iv, BYTES(c->iv));
	err = c->decrypt ? keyway_cipher_decrypt(cipher, iv, BYTES(c->input), out) :
			   keyway_cipher_encrypt(cipher, iv, BYTES(c->input), out);
	keyway_cipher_close(cipher);
	return verdict(!err && gave((ssize_t)c->input.length, c->expected));
}

static enum cavp_verdict run_gcm(const struct cavp_case *vector)
{
	const struct cavp_cipher *c = &vector->cipher;
	struct keyway_aead *aead;
	ssize_t result;

	if (keyway_aead_open(context(), KEYWAY_AES_GCM, BYTES(c->key), c->tag_length, &aead))
		return CAVP_FAILED;
	result = (c->decrypt ? keyway_aead_decrypt :
			       keyway_aead_encrypt)(aead, c->iv.data, BYTES(c->aad),
						    BYTES(c->input), out, sizeof(out));
	keyway_aead_close(aead);
	return verdict(vector->must_fail ? result == -EBADMSG : gave(result, c->expected));
}

static enum keyway_hash hash_of(const struct cavp_digest *digest)
{
	static const unsigned int bits[] = { 0, 160, 224, 256, 384, 512 };
	enum keyway_hash hash = KEYWAY_HASH_SHA512;

	while (hash && bits[hash] != digest->bits)
		hash--;
	return hash;
}

static enum cavp_verdict run_rsa(const struct cavp_case *vector)
{
	const struct cavp_rsa *c = &vector->rsa;
	const struct keyway_field fields[] = {
		{ BYTES(c->n) }, { BYTES(c->e) }, { BYTES(c->d) }, { BYTES(c->p) }, { BYTES(c->q) },
	};
	const struct keyway_padding padding = { .scheme = KEYWAY_PADDING_PKCS1,
						.hash = hash_of(&c->digest) };
	struct keyway_key *key;
	ssize_t result;
	int err = 0;

	if (keyway_key_import(context(), KEYWAY_KEY_RSA, fields, ARRAY_SIZE(fields), &key))
		return CAVP_FAILED;
	if (vector->set == CAVP_RSA_RAW) {
		result = keyway_decrypt(key, NULL, BYTES(c->input), out, sizeof(out));
	} else {
		result = keyway_sign(key, &padding, BYTES(c->digest.value), out, sizeof(out));
		err = keyway_verify(key, &padding, BYTES(c->digest.value), BYTES(c->signature));
	}
	keyway_key_close(key);
	return verdict(vector->must_fail ? result == -EINVAL : !err && gave(result, c->signature));
}

static enum cavp_verdict run_pss(const struct cavp_case *vector)
{
	const struct cavp_rsa *c = &vector->rsa;
	const struct keyway_field fields[] = { { BYTES(c->n) }, { BYTES(c->e) } };
	const struct keyway_padding padding = {
		.scheme = KEYWAY_PADDING_PSS,
		.hash = hash_of(&c->digest),
		.salt_length = c->salt_length,
	};
	struct keyway_key *key;
	int err;

	if (keyway_key_transient(context(), KEYWAY_KEY_RSA, fields, ARRAY_SIZE(fields), &key))
		return CAVP_FAILED;
	err = keyway_verify(key, &padding, BYTES(c->digest.value), BYTES(c->signature));
	keyway_key_close(key);
	return verdict(err == (vector->must_fail ? -EKEYREJECTED : 0));
}

static int import_curve_key(unsigned int bits, struct cavp_bytes private_value,
			    struct cavp_bytes point, struct keyway_key **key)
{
	const struct keyway_field fields[] = { { BYTES(private_value) }, { BYTES(point) } };
	enum keyway_key_type type = KEYWAY_KEY_P256;

	if (bits != 256)
		type = bits == 384 ? KEYWAY_KEY_P384 : KEYWAY_KEY_P521;
	return keyway_key_import(context(), type, fields, ARRAY_SIZE(fields), key);
}

static enum cavp_verdict run_ecdsa(const struct cavp_case *vector)
{
	const struct cavp_ecdsa *c = &vector->ecdsa;
	struct keyway_key *key;
	int err;

	if (c->curve_bits == 521 && !over_dev())
		return CAVP_DID_NOT_APPLY;
	if (import_curve_key(c->curve_bits, (struct cavp_bytes){}, c->point, &key))
		return CAVP_FAILED;
	err = keyway_verify(key, NULL, BYTES(c->digest.value), BYTES(c->signature));
	keyway_key_close(key);
	return verdict(err == (vector->must_fail ? -EKEYREJECTED : 0));
}

static enum cavp_verdict run_ecdh(const struct cavp_case *vector)
{
	const struct cavp_ecdh *c = &vector->ecdh;
	struct keyway_key *key;
	bool passed;

	if (c->curve_bits == 521 && !over_dev())
		return CAVP_DID_NOT_APPLY;
	if (import_curve_key(c->curve_bits, c->private_value, (struct cavp_bytes){}, &key))
		return CAVP_FAILED;
	passed = gave(keyway_key_public(key, out, sizeof(out)), c->point) &&
		 gave(keyway_agree(key, BYTES(c->peer_point), out, sizeof(out)), c->secret);
	keyway_key_close(key);
	return verdict(passed);
}

FIXTURE(cavp)
{
	struct cavp_tally tally;
};

FIXTURE_VARIANT(cavp)
{
	enum cavp_set set;
	enum cavp_verdict (*run)(const struct cavp_case *vector);
};

/* clang-format off */
FIXTURE_VARIANT_ADD(cavp, ecb) { CAVP_AES_ECB, run_cipher };
FIXTURE_VARIANT_ADD(cavp, cbc) { CAVP_AES_CBC, run_cipher };
FIXTURE_VARIANT_ADD(cavp, xts) { CAVP_AES_XTS, run_cipher };
FIXTURE_VARIANT_ADD(cavp, gcm) { CAVP_AES_GCM, run_gcm };
FIXTURE_VARIANT_ADD(cavp, rsa_raw) { CAVP_RSA_RAW, run_rsa };
FIXTURE_VARIANT_ADD(cavp, rsa_pkcs1) { CAVP_RSA_PKCS1_SIGN, run_rsa };
FIXTURE_VARIANT_ADD(cavp, rsa_pss) { CAVP_RSA_PSS_VERIFY, run_pss };
FIXTURE_VARIANT_ADD(cavp, ecdsa) { CAVP_ECDSA_VERIFY, run_ecdsa };
FIXTURE_VARIANT_ADD(cavp, ecdh) { CAVP_ECDH, run_ecdh };
/* clang-format on */

FIXTURE_SETUP(cavp)
{
	if (!cavp_available())
		SKIP(return, CAVP_SKIP_REASON);
	if (variant->set <= CAVP_AES_GCM && !ciphers_are_reachable())
		SKIP(return, NO_CIPHERS);
	if (variant->set == CAVP_RSA_PSS_VERIFY && !over_dev())
		SKIP(return, "AF_ALG has no PSS");
}

FIXTURE_TEARDOWN(cavp)
{
}

TEST_F(cavp, passes_on_the_card)
{
	struct cavp_reader *reader = cavp_open(variant->set);
	struct counters before = counters_read();
	unsigned int refused_by_the_driver = 0;
	const struct cavp_case *vector;

	while ((vector = cavp_next(reader))) {
		cavp_record(reader, variant->run(vector));
		refused_by_the_driver += vector->set == CAVP_RSA_RAW && vector->must_fail;
	}
	EXPECT_TRUE(cavp_close(reader, &self->tally));
	EXPECT_ON_CARD(before, self->tally.ran - refused_by_the_driver);
}

TEST_HARNESS_MAIN
