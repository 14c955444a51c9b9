// SPDX-License-Identifier: BSD-2-Clause
/* The RSA_METHOD of a sealed key. Its public operations are OpenSSL's own. */
#define OPENSSL_SUPPRESS_DEPRECATED
#include <pthread.h>

#include "libuser/provider/shared/offload.h"
#include "libuser/provider/shared/values.h"
#include "method.h"

/*
 * More than the largest number that OpenSSH or Microsoft's formats take. PKCS#1 cannot be written
 * either, for want of the primes.
 */
#define STAND_IN_BITS (OPENSSL_RSA_MAX_MODULUS_BITS + 64)

static RSA_METHOD *method;
static int key_index;

/* Returns the result's length, or -1. */
static int run(RSA *rsa, enum keyway_operation operation, struct keyway_padding padding,
	       const uint8_t *in, int length, uint8_t *out)
{
	struct keyway_request request = {
		.operation = operation,
		.padding = &padding,
		.in = in,
		.length = length,
		.out = out,
		.room = RSA_size(rsa),
	};

	if (offload(RSA_get_ex_data(rsa, key_index), PART_PRIVATE, &request) != OUTCOME_DONE)
		return -1;
	return request.result;
}

static int run_raw(RSA *rsa, const uint8_t *in, int length, uint8_t *out)
{
	return run(rsa, KEYWAY_DECRYPT, (struct keyway_padding){}, in, length, out);
}

static int refuse(RSA *rsa, const char *what)
{
	offload_lacking(RSA_get_ex_data(rsa, key_index), PART_PRIVATE, what);
	return -1;
}

/* X9.31's signature is the smaller of the result and its negative. */
static int sign_x931(RSA *rsa, const uint8_t *in, int length, uint8_t *out)
{
	BIGNUM *result = BN_new(), *negative = BN_new();
	uint8_t padded[KEY_MAX_BYTES];
	int size = RSA_size(rsa), written = -1;

	if (result && negative && RSA_padding_add_X931(padded, size, in, length) > 0 &&
	    run_raw(rsa, padded, size, out) == size && BN_bin2bn(out, size, result) &&
	    BN_sub(negative, RSA_get0_n(rsa), result))
		written = BN_bn2binpad(BN_cmp(result, negative) > 0 ? negative : result, out, size);
	BN_free(negative);
	BN_free(result);
	return written;
}

static int private_encrypt(int length, const unsigned char *in, unsigned char *out, RSA *rsa,
			   int mode)
{
	struct keyway_padding pkcs1 = { .scheme = KEYWAY_PADDING_PKCS1 };

	switch (mode) {
	case RSA_PKCS1_PADDING:
		return run(rsa, KEYWAY_SIGN, pkcs1, in, length, out);
	case RSA_NO_PADDING:
		return run_raw(rsa, in, length, out);
	case RSA_X931_PADDING:
		return sign_x931(rsa, in, length, out);
	}
	return refuse(rsa, "this padding");
}

static int private_decrypt(int length, const unsigned char *in, unsigned char *out, RSA *rsa,
			   int mode)
{
	const struct key *key = RSA_get_ex_data(rsa, key_index);
	struct keyway_padding padding = {};
	uint8_t buffer[KEY_MAX_BYTES];
	struct keyway_field ciphertext = values_widen(in, length, RSA_size(rsa), buffer);

	if (mode == RSA_PKCS1_PADDING &&
	    legacy_pkcs1_rejects_implicitly(key->provider->core.version)) {
		padding.scheme = KEYWAY_PADDING_PKCS1;
	} else if (mode == RSA_PKCS1_PADDING || mode == RSA_PKCS1_NO_IMPLICIT_REJECT_PADDING) {
		padding.scheme = KEYWAY_PADDING_PKCS1_EXPLICIT;
	} else if (mode == RSA_PKCS1_OAEP_PADDING) {
		padding.scheme = KEYWAY_PADDING_OAEP;
		padding.hash = KEYWAY_HASH_SHA1;
	} else if (mode != RSA_NO_PADDING) {
		return refuse(rsa, "this padding");
	}
	return run(rsa, KEYWAY_DECRYPT, padding, ciphertext.data, ciphertext.length, out);
}

static void make_method(void)
{
	key_index = legacy_new_index(CRYPTO_EX_INDEX_RSA);
	method = key_index < 0 ? NULL : RSA_meth_dup(RSA_PKCS1_OpenSSL());
	if (!method)
		return;
	RSA_meth_set_priv_enc(method, private_encrypt);
	RSA_meth_set_priv_dec(method, private_decrypt);
}

bool legacy_rsa_attach(RSA *rsa, struct key *key)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	BIGNUM *stand_in = BN_new();

	pthread_once(&once, make_method);
	if (!method || !stand_in || !BN_set_bit(stand_in, STAND_IN_BITS) ||
	    !RSA_set0_key(rsa, NULL, NULL, stand_in)) {
		BN_free(stand_in);
		return false;
	}
	if (!RSA_set_method(rsa, method) || !RSA_set_ex_data(rsa, key_index, key))
		return false;
	key->references++;
	return true;
}
