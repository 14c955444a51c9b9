// SPDX-License-Identifier: BSD-2-Clause
/* RSA, with each of its paddings. */
#include <stdlib.h>
#include <string.h>

#include <openssl/rsa.h>

#include "libuser/ossl/hash.h"
#include "operation.h"

#define MAX_SIZE       (KW_RSA_MAX_BITS / 8)
#define NEW_EXPONENT   "\x01\x00\x01"
#define PKCS1_OVERHEAD 11
#define MAX_LABEL      4096

static const struct mechanism mechanisms[] = {
	{ CKM_RSA_PKCS_KEY_PAIR_GEN, .flags = CKF_GENERATE_KEY_PAIR },
	{ CKM_RSA_PKCS, SIGNS | WRAPS, .scheme = KEYWAY_PADDING_PKCS1 },
	{ CKM_RSA_X_509, SIGNS | ENCRYPTS, .scheme = KEYWAY_PADDING_NONE },
	{ CKM_RSA_PKCS_OAEP, WRAPS, .scheme = KEYWAY_PADDING_OAEP },
	{ CKM_RSA_PKCS_PSS, SIGNS, .scheme = KEYWAY_PADDING_PSS },
	{ CKM_SHA1_RSA_PKCS, SIGNS, KEYWAY_HASH_SHA1, .scheme = KEYWAY_PADDING_PKCS1 },
	{ CKM_SHA224_RSA_PKCS, SIGNS, KEYWAY_HASH_SHA224, .scheme = KEYWAY_PADDING_PKCS1 },
	{ CKM_SHA256_RSA_PKCS, SIGNS, KEYWAY_HASH_SHA256, .scheme = KEYWAY_PADDING_PKCS1 },
	{ CKM_SHA384_RSA_PKCS, SIGNS, KEYWAY_HASH_SHA384, .scheme = KEYWAY_PADDING_PKCS1 },
	{ CKM_SHA512_RSA_PKCS, SIGNS, KEYWAY_HASH_SHA512, .scheme = KEYWAY_PADDING_PKCS1 },
	{ CKM_SHA1_RSA_PKCS_PSS, SIGNS, KEYWAY_HASH_SHA1, .scheme = KEYWAY_PADDING_PSS },
	{ CKM_SHA224_RSA_PKCS_PSS, SIGNS, KEYWAY_HASH_SHA224, .scheme = KEYWAY_PADDING_PSS },
	{ CKM_SHA256_RSA_PKCS_PSS, SIGNS, KEYWAY_HASH_SHA256, .scheme = KEYWAY_PADDING_PSS },
	{ CKM_SHA384_RSA_PKCS_PSS, SIGNS, KEYWAY_HASH_SHA384, .scheme = KEYWAY_PADDING_PSS },
	{ CKM_SHA512_RSA_PKCS_PSS, SIGNS, KEYWAY_HASH_SHA512, .scheme = KEYWAY_PADDING_PSS },
	{ CKM_SHA3_224_RSA_PKCS, SIGNS, KEYWAY_HASH_SHA3_224, .scheme = KEYWAY_PADDING_PKCS1 },
	{ CKM_SHA3_256_RSA_PKCS, SIGNS, KEYWAY_HASH_SHA3_256, .scheme = KEYWAY_PADDING_PKCS1 },
	{ CKM_SHA3_384_RSA_PKCS, SIGNS, KEYWAY_HASH_SHA3_384, .scheme = KEYWAY_PADDING_PKCS1 },
	{ CKM_SHA3_512_RSA_PKCS, SIGNS, KEYWAY_HASH_SHA3_512, .scheme = KEYWAY_PADDING_PKCS1 },
	{ CKM_SHA3_224_RSA_PKCS_PSS, SIGNS, KEYWAY_HASH_SHA3_224, .scheme = KEYWAY_PADDING_PSS },
	{ CKM_SHA3_256_RSA_PKCS_PSS, SIGNS, KEYWAY_HASH_SHA3_256, .scheme = KEYWAY_PADDING_PSS },
	{ CKM_SHA3_384_RSA_PKCS_PSS, SIGNS, KEYWAY_HASH_SHA3_384, .scheme = KEYWAY_PADDING_PSS },
	{ CKM_SHA3_512_RSA_PKCS_PSS, SIGNS, KEYWAY_HASH_SHA3_512, .scheme = KEYWAY_PADDING_PSS },
};

/* The hashes that a parameter of PSS or OAEP names. Returns the first one's size, or 0. */
static size_t take_hashes(struct keyway_padding *padding, CK_MECHANISM_TYPE hash,
			  CK_RSA_PKCS_MGF_TYPE mgf)
{
	static const enum keyway_hash mgf1[] = {
		[CKG_MGF1_SHA1] = KEYWAY_HASH_SHA1,
		[CKG_MGF1_SHA224] = KEYWAY_HASH_SHA224,
		[CKG_MGF1_SHA256] = KEYWAY_HASH_SHA256,
		[CKG_MGF1_SHA384] = KEYWAY_HASH_SHA384,
		[CKG_MGF1_SHA512] = KEYWAY_HASH_SHA512,
		[CKG_MGF1_SHA3_224] = KEYWAY_HASH_SHA3_224,
		[CKG_MGF1_SHA3_256] = KEYWAY_HASH_SHA3_256,
		[CKG_MGF1_SHA3_384] = KEYWAY_HASH_SHA3_384,
		[CKG_MGF1_SHA3_512] = KEYWAY_HASH_SHA3_512,
	};
	const struct mechanism *digest = family_find(&digest_family, hash);

	if (!digest || mgf >= KW_ROWS(mgf1) || !mgf1[mgf])
		return 0;
	padding->hash = digest->hash;
	padding->mgf1_hash = mgf1[mgf];
	return hash_bytes(digest->hash);
}

static CK_RV prepare_pss(struct operation *operation, const CK_MECHANISM *mechanism)
{
	size_t encoded_size = (modulus_bits(operation->key->list) + 6) / 8, hash_size;
	enum keyway_hash implied = operation->mechanism->hash;
	CK_RSA_PKCS_PSS_PARAMS given;

	if (mechanism_parameter(mechanism, &given, sizeof(given)))
		return CKR_MECHANISM_PARAM_INVALID;
	hash_size = take_hashes(&operation->padding, given.hashAlg, given.mgf);
	if (!hash_size || (implied && implied != operation->padding.hash) ||
	    given.sLen > encoded_size || given.sLen + hash_size + 2 > encoded_size)
		return CKR_MECHANISM_PARAM_INVALID;
	operation->padding.salt_length = given.sLen;
	operation->least_input = hash_size;
	operation->most_input = hash_size;
	return CKR_OK;
}

static CK_RV prepare_oaep(struct operation *operation, const CK_MECHANISM *mechanism)
{
	CK_RSA_PKCS_OAEP_PARAMS given;
	size_t hash_size;
	CK_RV rv = mechanism_parameter(mechanism, &given, sizeof(given));

	if (rv)
		return rv;
	hash_size = take_hashes(&operation->padding, given.hashAlg, given.mgf);
	if (!hash_size || given.ulSourceDataLen > MAX_LABEL ||
	    (given.ulSourceDataLen && !given.pSourceData))
		return CKR_MECHANISM_PARAM_INVALID;
	/* Some callers with no label leave the source 0. */
	if (given.source != CKZ_DATA_SPECIFIED && (given.source || given.ulSourceDataLen))
		return CKR_MECHANISM_PARAM_INVALID;
	if (2 * hash_size + 2 > operation->size)
		return CKR_KEY_SIZE_RANGE;
	operation->most_input -= 2 * hash_size + 2;
	rv = buffer_append(&operation->extra, given.pSourceData, given.ulSourceDataLen);
	operation->padding.label = buffer_contents(&operation->extra);
	return rv;
}

static CK_RV prepare_padding(struct operation *operation, const CK_MECHANISM *given)
{
	const unsigned int both = KEYWAY_USE_SIGN | KEYWAY_USE_DECRYPT;

	switch (operation->padding.scheme) {
	case KEYWAY_PADDING_PSS:
		return prepare_pss(operation, given);
	case KEYWAY_PADDING_OAEP:
		return prepare_oaep(operation, given);
	case KEYWAY_PADDING_PKCS1:
		operation->least_input = 1;
		operation->most_input -= PKCS1_OVERHEAD;
		break;
	default:
		/* As for one that CKA_ALLOWED_MECHANISMS leaves out, so that the caller tries another. */
		if ((uses_allowed(operation->key->list) & both) != both)
			return CKR_MECHANISM_INVALID;
	}
	return mechanism_parameter(given, NULL, 0);
}

static CK_RV prepare(struct operation *operation, const CK_MECHANISM *given)
{
	size_t bits = modulus_bits(operation->key->list);

	if (!modulus_bits_fit(bits))
		return CKR_KEY_SIZE_RANGE;
	operation->size = (bits + 7) / 8;
	operation->most_input = operation->size;
	operation->padding.scheme = operation->mechanism->scheme;
	operation->padding.hash = operation->mechanism->hash;
	return prepare_padding(operation, given) ?:
						   object_key(operation->key, &operation->card_key);
}

static bool is_raw(const struct operation *operation)
{
	return operation->padding.scheme == KEYWAY_PADDING_NONE;
}

/* Raw RSA's input, with zeros before it up to the modulus's size. */
static struct keyway_field widen(const struct operation *operation, struct keyway_field in,
				 uint8_t *room)
{
	memset(room, 0, operation->size - in.length);
	memcpy(room + operation->size - in.length, in.data, in.length);
	return BYTES(room, operation->size);
}

static CK_RV rsa_encrypt(struct operation *operation, const struct call *call)
{
	uint8_t wide[MAX_SIZE];
	struct keyway_field in;
	ssize_t length;
	CK_RV rv;

	if (!operation_gather(operation, call, operation->most_input, &in, &rv) ||
	    !output_fits(call->out, call->room, operation->size, &rv))
		return rv;
	if (is_raw(operation))
		in = widen(operation, in, wide);
	length = keyway_encrypt(operation->card_key, &operation->padding, in.data, in.length,
				call->out, operation->size);
	explicit_bzero(wide, sizeof(wide));
	return card_error(length, CKR_DATA_INVALID);
}

static CK_RV rsa_decrypt(struct operation *operation, const struct call *call)
{
	uint8_t text[MAX_SIZE];
	struct keyway_field in;
	ssize_t length;
	CK_RV rv;

	if (!operation_gather(operation, call, operation->size, &in, &rv))
		return rv;
	if (in.length != operation->size)
		return CKR_DATA_LEN_RANGE;
	/* Only decrypting would give the exact length, and a query may be told a little more. */
	if (!call->out) {
		*call->room = operation->most_input;
		return CKR_OK;
	}
	if (operation->padding.scheme == KEYWAY_PADDING_PKCS1 &&
	    !strcmp(secure_getenv("KEYWAY_TOKEN_PADDING") ?: "", "explicit"))
		operation->padding.scheme = KEYWAY_PADDING_PKCS1_EXPLICIT;
	length = keyway_decrypt(operation->card_key, &operation->padding, in.data, in.length, text,
				sizeof(text));
	rv = card_error(length, CKR_ENCRYPTED_DATA_INVALID);
	if (!rv && output_fits(call->out, call->room, length, &rv))
		memcpy(call->out, text, length);
	explicit_bzero(text, sizeof(text));
	return rv;
}

static CK_RV sign(struct operation *operation, struct keyway_field in, uint8_t *signature)
{
	uint8_t wide[MAX_SIZE];

	if (is_raw(operation))
		in = widen(operation, in, wide);
	return card_error((is_raw(operation) ? keyway_decrypt : keyway_sign)(
				  operation->card_key, &operation->padding, in.data, in.length,
				  signature, operation->size),
			  CKR_DATA_INVALID);
}

static CK_RV verify(struct operation *operation, struct keyway_field in, const uint8_t *signature)
{
	uint8_t wide[MAX_SIZE], found[MAX_SIZE];
	size_t size = operation->size;
	ssize_t result;

	if (!is_raw(operation))
		return operation_verify(operation, in, signature);
	result = keyway_encrypt(operation->card_key, NULL, signature, size, found, sizeof(found));
	if (result >= 0 && CRYPTO_memcmp(found, widen(operation, in, wide).data, size))
		return CKR_SIGNATURE_INVALID;
	return card_error(result, CKR_SIGNATURE_INVALID);
}

static CK_RV choose_pair(struct key_pair *pair, struct attributes template)
{
	struct keyway_field e =
		without_leading_zeros(attribute_bytes(template, CKA_PUBLIC_EXPONENT));

	if (!attribute_find(template, CKA_MODULUS_BITS))
		return CKR_TEMPLATE_INCOMPLETE;
	pair->bits = attribute_number(template, CKA_MODULUS_BITS);
	if (!modulus_bits_fit(pair->bits) || pair->bits % 8)
		return CKR_KEY_SIZE_RANGE;
	if (attribute_find(template, CKA_PUBLIC_EXPONENT) &&
	    (e.length != sizeof(NEW_EXPONENT) - 1 || memcmp(e.data, NEW_EXPONENT, e.length)))
		return report(CKR_ATTRIBUTE_VALUE_INVALID,
			      "a new RSA key's exponent must be 65537");
	draft_set_number(&pair->private, CKA_MODULUS_BITS, pair->bits);
	return CKR_OK;
}

/* The card never lets out an RSA key that it has made. */
static CK_RV generate_pair(struct key_pair *pair)
{
	EVP_PKEY *key = EVP_PKEY_Q_keygen(cpu_context(), NULL, "RSA", (size_t)pair->bits);
	bool made = key && !key_fields_from_pkey(key, &pair->plain);

	EVP_PKEY_free(key);
	if (!made)
		return CKR_FUNCTION_FAILED;
	keyway_count_fallbacks(card_context(), KEYWAY_FALLBACK_UNSUPPORTED, 1);
	return CKR_OK;
}

const struct family rsa_family = {
	.key_type = CKK_RSA,
	.mechanisms = mechanisms,
	.count = KW_ROWS(mechanisms),
	.prepare = prepare,
	.encrypt = rsa_encrypt,
	.decrypt = rsa_decrypt,
	.sign = sign,
	.verify = verify,
	.choose_pair = choose_pair,
	.generate_pair = generate_pair,
};
