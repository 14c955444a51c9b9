// SPDX-License-Identifier: BSD-2-Clause
/* The EC_KEY_METHOD of a sealed key. Its public operations are OpenSSL's own. */
#define OPENSSL_SUPPRESS_DEPRECATED
#include <pthread.h>

#include "libuser/ossl/ecdsa.h"
#include "libuser/provider/shared/offload.h"
#include "libuser/provider/shared/values.h"
#include "method.h"

/* The stand-in is the group's order, shifted so far that no encoding of a private value holds it. */
#define STAND_IN_SHIFT 8

static EC_KEY_METHOD *method;
static int key_index;

static ECDSA_SIG *sign(const unsigned char *digest, int length, const BIGNUM *nonce_inverse,
		       const BIGNUM *r, EC_KEY *ec)
{
	struct key *key = EC_KEY_get_ex_data(ec, key_index);
	uint8_t raw[ECDSA_RAW_MAX];
	struct keyway_request request = {
		.operation = KEYWAY_SIGN,
		.in = digest,
		.length = length,
		.out = raw,
		.room = sizeof(raw),
	};

	if (nonce_inverse && r) {
		offload_lacking(key, PART_PRIVATE, "a way to take the program's nonce");
		return NULL;
	}
	if (offload(key, PART_PRIVATE, &request) != OUTCOME_DONE)
		return NULL;
	return ecdsa_from_raw(values_shape(key).type, raw);
}

static int agree(unsigned char **secret, size_t *length, const EC_POINT *peer, const EC_KEY *ec)
{
	uint8_t point[POINT_MAX_BYTES];
	size_t size = EC_POINT_point2oct(EC_KEY_get0_group(ec), peer, POINT_CONVERSION_UNCOMPRESSED,
					 point, sizeof(point), NULL);
	struct keyway_request request = {
		.operation = KEYWAY_AGREE,
		.in = point + 1,
		.length = size - 1,
		/* OpenSSL wipes and frees it. */
		.out = size ? OPENSSL_malloc(KW_MAX_CURVE_BYTES) : NULL,
		.room = KW_MAX_CURVE_BYTES,
	};

	if (!request.out ||
	    offload(EC_KEY_get_ex_data(ec, key_index), PART_AGREEING, &request) != OUTCOME_DONE) {
		OPENSSL_free(request.out);
		return 0;
	}
	*secret = request.out;
	*length = request.result;
	return 1;
}

/* The structure would show the new key, and go on signing with the sealed one. */
static int refuse_change(EC_KEY *ec)
{
	const struct key *key = EC_KEY_get_ex_data(ec, key_index);

	return provider_error(key->provider, REASON_SEALED_FOR_GOOD, NULL);
}

static int refuse_private_value(EC_KEY *ec, const BIGNUM *value)
{
	(void)value;
	return refuse_change(ec);
}

static void make_method(void)
{
	int (*sign_der)(int type, const unsigned char *digest, int length, unsigned char *out,
			unsigned int *out_length, const BIGNUM *nonce_inverse, const BIGNUM *r,
			EC_KEY *ec);

	key_index = legacy_new_index(CRYPTO_EX_INDEX_EC_KEY);
	method = key_index < 0 ? NULL : EC_KEY_METHOD_new(EC_KEY_OpenSSL());
	if (!method)
		return;
	EC_KEY_METHOD_get_sign(method, &sign_der, NULL, NULL);
	EC_KEY_METHOD_set_sign(method, sign_der, NULL, sign);
	EC_KEY_METHOD_set_compute_key(method, agree);
	EC_KEY_METHOD_set_keygen(method, refuse_change);
	EC_KEY_METHOD_set_init(method, NULL, NULL, NULL, NULL, refuse_private_value, NULL);
}

bool legacy_ec_attach(EC_KEY *ec, struct key *key)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	BIGNUM *stand_in = BN_new();
	bool attached;

	pthread_once(&once, make_method);
	attached = method && stand_in &&
		   BN_lshift(stand_in, EC_GROUP_get0_order(EC_KEY_get0_group(ec)),
			     STAND_IN_SHIFT) &&
		   EC_KEY_set_private_key(ec, stand_in) && EC_KEY_set_method(ec, method) &&
		   EC_KEY_set_ex_data(ec, key_index, key);
	BN_free(stand_in);
	if (attached)
		key->references++;
	return attached;
}
