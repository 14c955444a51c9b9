// SPDX-License-Identifier: BSD-2-Clause
#include <errno.h>
#include <openssl/core_names.h>
#include <openssl/ec.h>
#include <openssl/param_build.h>
#include <stdbool.h>
#include <string.h>

#include "pkey.h"

static const char *const curve_names[] = {
	[KEYWAY_KEY_P256] = SN_X9_62_prime256v1,
	[KEYWAY_KEY_P384] = SN_secp384r1,
	[KEYWAY_KEY_P521] = SN_secp521r1,
};

static const char *const rsa_names[KW_KEY_FIELDS] = {
	[KEYWAY_RSA_N] = OSSL_PKEY_PARAM_RSA_N,
	[KEYWAY_RSA_E] = OSSL_PKEY_PARAM_RSA_E,
	[KEYWAY_RSA_D] = OSSL_PKEY_PARAM_RSA_D,
	[KEYWAY_RSA_P] = OSSL_PKEY_PARAM_RSA_FACTOR1,
	[KEYWAY_RSA_Q] = OSSL_PKEY_PARAM_RSA_FACTOR2,
	[KEYWAY_RSA_DP] = OSSL_PKEY_PARAM_RSA_EXPONENT1,
	[KEYWAY_RSA_DQ] = OSSL_PKEY_PARAM_RSA_EXPONENT2,
	[KEYWAY_RSA_QINV] = OSSL_PKEY_PARAM_RSA_COEFFICIENT1,
};

enum keyway_key_type pkey_type(const EVP_PKEY *pkey)
{
	int bits = EVP_PKEY_get_bits(pkey);
	char name[64];

	if (EVP_PKEY_is_a(pkey, "RSA") || EVP_PKEY_is_a(pkey, "RSA-PSS"))
		return bits >= KW_RSA_MIN_BITS && bits <= KW_RSA_MAX_BITS ? KEYWAY_KEY_RSA : 0;
	if (!EVP_PKEY_is_a(pkey, "EC") || !EVP_PKEY_get_group_name(pkey, name, sizeof(name), NULL))
		return 0;
	for (int type = KEYWAY_KEY_P256; type <= KEYWAY_KEY_P521; type++) {
		if (!strcmp(name, curve_names[type]))
			return type;
	}
	return 0;
}

/* Adds a number to a field, in @size bytes or as few as it needs. False only if it is too long. */
static bool append(struct key_fields *fields, int index, const EVP_PKEY *pkey, const char *name,
		   int size)
{
	struct keyway_field *field = &fields->field[index];
	BIGNUM *number = NULL;
	bool fits;

	if (!EVP_PKEY_get_bn_param(pkey, name, &number))
		return true;
	size = size ?: BN_num_bytes(number);
	fits = field->length + size <= sizeof(fields->bytes[index]) &&
	       BN_bn2binpad(number, fields->bytes[index] + field->length, size) == size;
	field->data = fields->bytes[index];
	field->length += size;
	BN_clear_free(number);
	return fits;
}

static bool take_rsa(struct key_fields *fields, const EVP_PKEY *pkey)
{
	BIGNUM *third = NULL;
	int count = KW_KEY_FIELDS;

	/* The card's CRT has two primes. A key with more works from d alone. */
	if (EVP_PKEY_get_bn_param(pkey, OSSL_PKEY_PARAM_RSA_FACTOR3, &third))
		count = KEYWAY_RSA_D + 1;
	BN_clear_free(third);
	for (int i = 0; i < count; i++) {
		if (!append(fields, i, pkey, rsa_names[i], 0))
			return false;
	}
	return true;
}

static bool take_ec(struct key_fields *fields, const EVP_PKEY *pkey)
{
	int size = nist_curve_bytes(fields->type);

	return append(fields, KEYWAY_EC_PRIVATE, pkey, OSSL_PKEY_PARAM_PRIV_KEY, size) &&
	       append(fields, KEYWAY_EC_POINT, pkey, OSSL_PKEY_PARAM_EC_PUB_X, size) &&
	       append(fields, KEYWAY_EC_POINT, pkey, OSSL_PKEY_PARAM_EC_PUB_Y, size);
}

int key_fields_from_pkey(const EVP_PKEY *pkey, struct key_fields *fields)
{
	memset(fields->field, 0, sizeof(fields->field));
	fields->type = pkey_type(pkey);
	if (!fields->type)
		return -EOPNOTSUPP;
	if (fields->type == KEYWAY_KEY_RSA) {
		fields->count = KW_KEY_FIELDS;
		return take_rsa(fields, pkey) ? 0 : -EINVAL;
	}
	fields->count = KEYWAY_EC_POINT + 1;
	return take_ec(fields, pkey) ? 0 : -EINVAL;
}

void key_fields_wipe(struct key_fields *fields)
{
	OPENSSL_cleanse(fields, sizeof(*fields));
}

static OSSL_PARAM *rsa_parameters(OSSL_PARAM_BLD *builder, const struct keyway_field *field)
{
	BIGNUM *n = BN_bin2bn(field[KEYWAY_RSA_N].data, field[KEYWAY_RSA_N].length, NULL);
	BIGNUM *e = BN_bin2bn(field[KEYWAY_RSA_E].data, field[KEYWAY_RSA_E].length, NULL);
	OSSL_PARAM *parameters = NULL;

	if (n && e && OSSL_PARAM_BLD_push_BN(builder, OSSL_PKEY_PARAM_RSA_N, n) &&
	    OSSL_PARAM_BLD_push_BN(builder, OSSL_PKEY_PARAM_RSA_E, e))
		parameters = OSSL_PARAM_BLD_to_param(builder);
	BN_free(e);
	BN_free(n);
	return parameters;
}

static OSSL_PARAM *ec_parameters(OSSL_PARAM_BLD *builder, enum keyway_key_type type,
				 const struct keyway_field *point)
{
	unsigned char encoded[1 + 2 * CURVE_MAX_BYTES] = { POINT_CONVERSION_UNCOMPRESSED };

	if (!nist_curve_bytes(type) || point->length != 2 * nist_curve_bytes(type))
		return NULL;
	memcpy(encoded + 1, point->data, point->length);
	if (!OSSL_PARAM_BLD_push_utf8_string(builder, OSSL_PKEY_PARAM_GROUP_NAME, curve_names[type],
					     0) ||
	    !OSSL_PARAM_BLD_push_octet_string(builder, OSSL_PKEY_PARAM_PUB_KEY, encoded,
					      1 + point->length))
		return NULL;
	return OSSL_PARAM_BLD_to_param(builder);
}

EVP_PKEY *pkey_from_public_fields(enum keyway_key_type type, const struct keyway_field field[2])
{
	bool rsa = type == KEYWAY_KEY_RSA;
	EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_from_name(NULL, rsa ? "RSA" : "EC", NULL);
	OSSL_PARAM_BLD *builder = OSSL_PARAM_BLD_new();
	OSSL_PARAM *parameters = NULL;
	EVP_PKEY *pkey = NULL;

	if (builder && rsa)
		parameters = rsa_parameters(builder, field);
	else if (builder)
		parameters = ec_parameters(builder, type, &field[KEYWAY_EC_POINT]);
	if (context && parameters && EVP_PKEY_fromdata_init(context) > 0)
		EVP_PKEY_fromdata(context, &pkey, EVP_PKEY_PUBLIC_KEY, parameters);
	OSSL_PARAM_free(parameters);
	OSSL_PARAM_BLD_free(builder);
	EVP_PKEY_CTX_free(context);
	return pkey;
}
