// SPDX-License-Identifier: BSD-2-Clause
/* ECDSA. OpenSSL's signatures are DER, and the card's are r and then s. */
#include <openssl/ec.h>
#include <openssl/err.h>
#include <string.h>

#include "libuser/provider/shared/offload.h"
#include "families.h"
#include "libuser/provider/shared/values.h"

#define DER_MAX_BYTES (2 * CURVE_MAX_BYTES + 9)

/* Returns the length, or 0. */
static size_t to_der(const uint8_t *raw, size_t size, uint8_t *der)
{
	ECDSA_SIG *signature = values_signature(raw, size);
	int length = signature ? i2d_ECDSA_SIG(signature, &der) : 0;

	ECDSA_SIG_free(signature);
	return length > 0 ? length : 0;
}

/* Like OpenSSL, this takes only the one encoding that it would write itself. */
static bool from_der(const uint8_t *der, size_t length, size_t size, uint8_t *raw)
{
	uint8_t again[DER_MAX_BYTES];
	const uint8_t *next = der;
	ECDSA_SIG *signature;
	bool fits;

	if (length > sizeof(again))
		return false;
	ERR_set_mark();
	signature = d2i_ECDSA_SIG(NULL, &next, length);
	ERR_pop_to_mark();
	fits = signature && BN_bn2binpad(ECDSA_SIG_get0_r(signature), raw, size) > 0 &&
	       BN_bn2binpad(ECDSA_SIG_get0_s(signature), raw + size, size) > 0;
	ECDSA_SIG_free(signature);
	return fits && to_der(raw, size, again) == length && !memcmp(again, der, length);
}

static const struct signature_plan *plan_of(struct operation *operation)
{
	struct signature_plan *plan = &operation->plan;
	unsigned int deterministic = 0;
	OSSL_PARAM params[] = {
		OSSL_PARAM_size_t(OSSL_SIGNATURE_PARAM_DIGEST_SIZE, &plan->digest_size),
		OSSL_PARAM_uint(OSSL_SIGNATURE_PARAM_NONCE_TYPE, &deterministic),
		OSSL_PARAM_END,
	};

	if (plan->known)
		return plan;
	*plan = (struct signature_plan){ .known = true };
	if (!operation_get_params(operation, params))
		plan->lacking = "these parameters";
	else if (deterministic)
		plan->lacking = "deterministic nonces";
	return plan;
}

/* The default provider refuses any other, before it looks at the key. */
static bool digest_fits(struct operation *operation, size_t length)
{
	size_t size = plan_of(operation)->digest_size;

	return !size || length == size;
}

int ecdsa_sign(void *context, unsigned char *signature, size_t *signature_length, size_t room,
	       const unsigned char *digest, size_t length)
{
	struct operation *operation = context;
	struct key_shape shape = values_shape(operation->key);
	uint8_t raw[2 * CURVE_MAX_BYTES];
	struct keyway_request request = {
		.operation = KEYWAY_SIGN,
		.in = digest,
		.length = length,
		.out = raw,
		.room = sizeof(raw),
	};
	enum outcome outcome;

	if (!signature || room < shape.signature_size || !digest_fits(operation, length))
		outcome = OUTCOME_SOFTWARE;
	else if (plan_of(operation)->lacking)
		outcome = offload_lacking(operation->key, PART_PRIVATE, operation->plan.lacking);
	else
		outcome = offload(operation->key, PART_PRIVATE, &request);

	if (outcome == OUTCOME_SOFTWARE)
		return software_of(operation)->ecdsa.sign(operation->software, signature,
							  signature_length, room, digest, length);
	if (outcome == OUTCOME_FAILED)
		return 0;
	*signature_length = to_der(raw, shape.size, signature);
	return *signature_length > 0;
}

int ecdsa_verify(void *context, const unsigned char *signature, size_t signature_length,
		 const unsigned char *digest, size_t length)
{
	struct operation *operation = context;
	struct key_shape shape = values_shape(operation->key);
	uint8_t raw[2 * CURVE_MAX_BYTES];
	struct keyway_request request = {
		.operation = KEYWAY_VERIFY,
		.extra = { raw, 2 * shape.size },
		.in = digest,
		.length = length,
	};
	enum outcome outcome = OUTCOME_SOFTWARE;

	/* What cannot be a signature is not work for anyone: it only needs refusing. */
	if (digest_fits(operation, length) &&
	    (!shape.type || from_der(signature, signature_length, shape.size, raw)))
		outcome = offload(operation->key, PART_PUBLIC, &request);
	if (outcome != OUTCOME_SOFTWARE)
		return outcome;
	return software_of(operation)->ecdsa.verify(operation->software, signature,
						    signature_length, digest, length);
}
