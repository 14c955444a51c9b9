// SPDX-License-Identifier: BSD-2-Clause
#include <errno.h>
#include <openssl/ec.h>
#include <string.h>

#include "libuser/base/secret_memory.h"
#include "uapi/keyway_card.h"
#include "values.h"

/* One more than the card has, to notice a third prime. */
#define RSA_THIRD_PRIME (KEYWAY_RSA_QINV + 1)
#define MAX_VALUES	(RSA_THIRD_PRIME + 1)

static const struct {
	const char *name, *nist_name;
	int bits;
	size_t signature_size;
} curves[] = {
	[KEYWAY_KEY_P256] = { "prime256v1", "P-256", 256, 72 },
	[KEYWAY_KEY_P384] = { "secp384r1", "P-384", 384, 104 },
	[KEYWAY_KEY_P521] = { "secp521r1", "P-521", 521, 139 },
};

static const struct key_shape x25519 = { .type = KEYWAY_KEY_X25519, .bits = 253, .size = 32 };

/* OpenSSL's names for the fields of each part. */
static const char *const field_names[KINDS][PARTS][MAX_VALUES] = {
	[KIND_RSA][PART_PUBLIC] = { OSSL_PKEY_PARAM_RSA_N, OSSL_PKEY_PARAM_RSA_E },
	[KIND_RSA][PART_PRIVATE] = { OSSL_PKEY_PARAM_RSA_N, OSSL_PKEY_PARAM_RSA_E,
				     OSSL_PKEY_PARAM_RSA_D, OSSL_PKEY_PARAM_RSA_FACTOR1,
				     OSSL_PKEY_PARAM_RSA_FACTOR2, OSSL_PKEY_PARAM_RSA_EXPONENT1,
				     OSSL_PKEY_PARAM_RSA_EXPONENT2,
				     OSSL_PKEY_PARAM_RSA_COEFFICIENT1,
				     OSSL_PKEY_PARAM_RSA_FACTOR3 },
	[KIND_EC][PART_PUBLIC] = { NULL, OSSL_PKEY_PARAM_ENCODED_PUBLIC_KEY },
	[KIND_EC][PART_PRIVATE] = { OSSL_PKEY_PARAM_PRIV_KEY },
	[KIND_EC][PART_AGREEING] = { OSSL_PKEY_PARAM_PRIV_KEY },
	[KIND_X25519][PART_AGREEING] = { OSSL_PKEY_PARAM_PRIV_KEY },
	[KIND_DH][PART_GROUP] = { OSSL_PKEY_PARAM_FFC_P, OSSL_PKEY_PARAM_FFC_G,
				  OSSL_PKEY_PARAM_FFC_Q },
	/* Without q: OpenSSL asks for the subgroup check by itself, as the peer is set. */
	[KIND_DH][PART_AGREEING] = { OSSL_PKEY_PARAM_FFC_P, OSSL_PKEY_PARAM_FFC_G, NULL,
				     OSSL_PKEY_PARAM_PRIV_KEY },
};

/* A key that lacks something is left to the default provider, which then says so itself. */
static bool get_quietly(struct key *key, OSSL_PARAM params[])
{
	bool got;

	key->provider->set_error_mark(key->provider->handle);
	got = key->keymgmt->get_params(key->software, params);
	key->provider->pop_errors_to_mark(key->provider->handle);
	return got;
}

/* Between the card's order and the machine's, which is OSSL_PARAM's. */
static void swap_order(uint8_t *number, size_t length)
{
	if (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)
		return;
	for (size_t low = 0, high = length; low + 1 < high; low++, high--) {
		uint8_t byte = number[low];

		number[low] = number[high - 1];
		number[high - 1] = byte;
	}
}

static struct key_shape curve_shape(enum keyway_key_type type)
{
	return (struct key_shape){
		.type = type,
		.bits = curves[type].bits,
		.size = nist_curve_bytes(type),
		.signature_size = curves[type].signature_size,
	};
}

struct key_shape values_curve(const char *name)
{
	for (size_t type = KEYWAY_KEY_P256; type < ARRAY_SIZE(curves); type++)
		if (!OPENSSL_strcasecmp(name, curves[type].name) ||
		    !strcmp(name, curves[type].nist_name))
			return curve_shape(type);
	return (struct key_shape){};
}

static struct key_shape describe_curve(struct key *key)
{
	char name[KEY_NAME_MAX] = "";
	OSSL_PARAM params[] = {
		OSSL_PARAM_utf8_string(OSSL_PKEY_PARAM_GROUP_NAME, name, sizeof(name)),
		OSSL_PARAM_END,
	};

	return values_curve(get_quietly(key, params) ? name : "");
}

static struct key_shape describe_modulus(struct key *key, enum keyway_key_type type, int min_bits,
					 int max_bits)
{
	int modulus = key_is_rsa(key) ? OSSL_KEYMGMT_SELECT_PUBLIC_KEY :
					OSSL_KEYMGMT_SELECT_DOMAIN_PARAMETERS;
	struct key_shape shape = {};
	OSSL_PARAM params[] = {
		OSSL_PARAM_int(OSSL_PKEY_PARAM_BITS, &shape.bits),
		OSSL_PARAM_END,
	};

	if (!key->keymgmt->has(key->software, modulus) || !get_quietly(key, params) ||
	    shape.bits < min_bits || shape.bits > max_bits)
		return (struct key_shape){};
	shape.type = type;
	shape.size = (shape.bits + 7) / 8;
	shape.signature_size = shape.size;
	return shape;
}

static struct key_shape describe_dh(struct key *key)
{
	struct key_shape shape = describe_modulus(key, KEYWAY_KEY_DH, KW_DH_MIN_BITS,
						  KW_DH_MAX_BITS);
	uint8_t order[KEY_MAX_BYTES];
	char name[KEY_NAME_MAX] = "";
	OSSL_PARAM params[] = {
		OSSL_PARAM_BN(OSSL_PKEY_PARAM_FFC_Q, order, shape.size),
		OSSL_PARAM_utf8_string(OSSL_PKEY_PARAM_GROUP_NAME, name, sizeof(name)),
		OSSL_PARAM_int(OSSL_PKEY_PARAM_SECURITY_BITS, &shape.security_bits),
		OSSL_PARAM_END,
	};

	if (!shape.type || !get_quietly(key, params))
		return (struct key_shape){};
	shape.named = *name;
	if (!OSSL_PARAM_modified(params))
		return shape;

	swap_order(order, shape.size);
	shape.order_bits = number_bits((struct keyway_field){ order, shape.size });
	return shape;
}

struct key_shape values_shape(struct key *key)
{
	struct key_shape shape;

	if (key->kind == KIND_X25519)
		return x25519;
	if (key->shape_state == SHAPE_KNOWN)
		return key->shape;

	if (key->kind == KIND_EC)
		shape = describe_curve(key);
	else if (key->kind == KIND_DH)
		shape = describe_dh(key);
	else
		shape = describe_modulus(key, KEYWAY_KEY_RSA, KW_RSA_MIN_BITS, KW_RSA_MAX_BITS);
	key_note_shape(key, shape);
	return shape;
}

static struct keyway_field to_field(const struct key *key, const OSSL_PARAM *param)
{
	const uint8_t *data = param->data;

	if (!OSSL_PARAM_modified(param))
		return (struct keyway_field){};
	if (param->data_type == OSSL_PARAM_UNSIGNED_INTEGER) {
		swap_order(param->data, param->data_size);
		return (struct keyway_field){ data, param->data_size };
	}
	if (key->kind == KIND_EC)
		return (struct keyway_field){ data + 1, param->return_size - 1 };
	return (struct keyway_field){ data, param->return_size };
}

struct keyway_field values_public(struct key *key, uint8_t buffer[KEY_MAX_BYTES])
{
	OSSL_PARAM params[] = {
		OSSL_PARAM_octet_string(OSSL_PKEY_PARAM_ENCODED_PUBLIC_KEY, buffer, KEY_MAX_BYTES),
		OSSL_PARAM_END,
	};

	if (!key->keymgmt->has(key->software, OSSL_KEYMGMT_SELECT_PUBLIC_KEY) ||
	    !get_quietly(key, params))
		return (struct keyway_field){};
	return to_field(key, params);
}

/* Numbers are padded to size, so that the time taken says nothing of their length. */
static bool read_fields(struct key *key, enum key_part part, size_t size, uint8_t *buffer,
			struct keyway_field *fields)
{
	const char *const *names = field_names[key_is_rsa(key) ? KIND_RSA : key->kind][part];
	bool point = key->kind == KIND_EC && part == PART_PUBLIC;
	OSSL_PARAM params[MAX_VALUES + 1] = {}, *param = params;

	for (int i = 0; i < MAX_VALUES; i++) {
		if (!names[i])
			continue;
		if (point || key->kind == KIND_X25519)
			*param++ = OSSL_PARAM_construct_octet_string(names[i], buffer,
								     1 + 2 * size);
		else
			*param++ = OSSL_PARAM_construct_BN(names[i], buffer + i * size, size);
	}
	if (param != params && !get_quietly(key, params))
		return false;

	param = params;
	for (int i = 0; i < MAX_VALUES; i++)
		if (names[i])
			fields[i] = to_field(key, param++);
	return true;
}

static int make_handle(struct key *key, struct keyway *keyway, enum key_part part,
		       struct keyway_key **handle)
{
	struct keyway_field fields[MAX_VALUES] = {};
	struct key_shape shape = values_shape(key);
	uint8_t *buffer = secret_alloc(MAX_VALUES * shape.size);
	size_t count = RSA_THIRD_PRIME;
	int err = -EINVAL;

	if (!buffer)
		return -ENOMEM;
	if (read_fields(key, part, shape.size, buffer, fields)) {
		/* The card does such a key without its factors. */
		if (fields[RSA_THIRD_PRIME].length)
			count = KEYWAY_RSA_D + 1;
		while (count && !fields[count - 1].length)
			count--;
		if (part == PART_PRIVATE) {
			err = keyway_key_import(keyway, shape.type, fields, count, handle);
			key->refused = err == -EINVAL;
		} else {
			err = keyway_key_transient(keyway, shape.type, fields, count, handle);
		}
	}
	secret_free(buffer, MAX_VALUES * shape.size);
	return err;
}

int values_handle(struct key *key, struct keyway *keyway, enum key_part part,
		  struct keyway_key **handle)
{
	struct keyway_key *made;
	int err;

	*handle = key->handles[part];
	if (*handle)
		return 0;

	if (part == PART_PRIVATE && key->refused)
		return -EINVAL;
	if (key_is_sealed(key, part))
		err = keyway_key_import_sealed(keyway, key->blob, key->blob_length, &made);
	else
		err = make_handle(key, keyway, part, &made);
	if (err)
		return err;
	if (atomic_compare_exchange_strong(&key->handles[part], handle, made))
		*handle = made;
	else
		keyway_key_close(made);
	return 0;
}

OSSL_PARAM values_number(const char *name, uint8_t *number, size_t length)
{
	swap_order(number, length);
	return OSSL_PARAM_construct_BN(name, number, length);
}

void values_point(OSSL_PARAM params[2], enum keyway_key_type type, const void *point,
		  uint8_t buffer[POINT_MAX_BYTES])
{
	size_t length = 2 * nist_curve_bytes(type);

	buffer[0] = POINT_CONVERSION_UNCOMPRESSED;
	memcpy(buffer + 1, point, length);
	params[0] = OSSL_PARAM_construct_utf8_string(OSSL_PKEY_PARAM_GROUP_NAME,
						     (char *)curves[type].name, 0);
	params[1] = OSSL_PARAM_construct_octet_string(OSSL_PKEY_PARAM_PUB_KEY, buffer, 1 + length);
}

ECDSA_SIG *values_signature(const uint8_t *raw, size_t size)
{
	BIGNUM *r = BN_bin2bn(raw, size, NULL), *s = BN_bin2bn(raw + size, size, NULL);
	ECDSA_SIG *signature = ECDSA_SIG_new();

	if (signature && ECDSA_SIG_set0(signature, r, s))
		return signature;
	ECDSA_SIG_free(signature);
	BN_free(s);
	BN_free(r);
	return NULL;
}
