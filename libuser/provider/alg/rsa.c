// SPDX-License-Identifier: BSD-2-Clause
/* RSA's signatures: PKCS#1 v1.5, PSS, and no padding. */
#include <sys/param.h>

#include "libuser/provider/shared/digest.h"
#include "libuser/provider/shared/offload.h"
#include "libuser/provider/legacy/padding.h"
#include "families.h"
#include "libuser/provider/shared/values.h"

#define MD5_SHA1_SIZE 36

/* Negative if no salt fits. */
static int salt_length(int asked, const struct key_shape *shape, int digest_size, bool verifying)
{
	int most = (shape->bits + 6) / 8 - digest_size - 2;

	switch (asked) {
	case RSA_PSS_SALTLEN_DIGEST:
		return digest_size;
	case RSA_PSS_SALTLEN_MAX:
		return most;
	case RSA_PSS_SALTLEN_AUTO:
		return verifying ? KEYWAY_SALT_ANY : most;
	case RSA_PSS_SALTLEN_AUTO_DIGEST_MAX:
		return verifying ? KEYWAY_SALT_ANY : MIN(most, digest_size);
	}
	return asked <= most ? asked : -1;
}

/* Returns what the card lacks, or NULL. */
static const char *make_plan(struct operation *operation, bool verifying)
{
	struct key_shape shape = values_shape(operation->key);
	char digest[DIGEST_NAME_MAX] = "", mgf1[DIGEST_NAME_MAX] = "";
	struct signature_plan *plan = &operation->plan;
	int mode = 0, salt = 0;
	OSSL_PARAM params[] = {
		OSSL_PARAM_int(OSSL_SIGNATURE_PARAM_PAD_MODE, &mode),
		OSSL_PARAM_utf8_string(OSSL_SIGNATURE_PARAM_DIGEST, digest, sizeof(digest)),
		OSSL_PARAM_utf8_string(OSSL_SIGNATURE_PARAM_MGF1_DIGEST, mgf1, sizeof(mgf1)),
		OSSL_PARAM_int(OSSL_SIGNATURE_PARAM_PSS_SALTLEN, &salt),
		OSSL_PARAM_END,
	};

	*plan = (struct signature_plan){ .known = true };
	if (!shape.type)
		return "this size of key";
	if (!operation_get_params(operation, params))
		return "these parameters";
	if (mode == RSA_NO_PADDING && !*digest && !verifying) {
		plan->digest_size = shape.size;
		return NULL;
	}
	if (mode != RSA_PKCS1_PADDING && mode != RSA_PKCS1_PSS_PADDING)
		return "this padding";

	plan->padding.scheme = mode == RSA_PKCS1_PADDING ? KEYWAY_PADDING_PKCS1 :
							   KEYWAY_PADDING_PSS;
	plan->padding.hash = digest_for_card(digest);
	plan->digest_size = digest_size(plan->padding.hash);
	if (mode == RSA_PKCS1_PADDING) {
		/* The pair of digests that TLS signed before 1.2 has no DigestInfo. */
		if (!OPENSSL_strcasecmp(digest, OSSL_DIGEST_NAME_MD5_SHA1))
			plan->digest_size = MD5_SHA1_SIZE;
		return *digest && !plan->digest_size ? "this digest" : NULL;
	}

	plan->padding.mgf1_hash = digest_for_card(mgf1);
	if (!plan->padding.hash || !plan->padding.mgf1_hash)
		return "this digest";
	salt = salt_length(salt, &shape, plan->digest_size, verifying);
	plan->padding.salt_length = salt;
	return salt < 0 ? "room for this salt" : NULL;
}

static const struct signature_plan *plan_of(struct operation *operation, bool verifying)
{
	if (!operation->plan.known)
		operation->plan.lacking = make_plan(operation, verifying);
	return &operation->plan;
}

static enum outcome try_card(struct operation *operation, enum key_part part,
			     struct keyway_request *request)
{
	const struct signature_plan *plan = plan_of(operation, part == PART_PUBLIC);

	if (plan->lacking)
		return offload_lacking(operation->key, part, plan->lacking);
	if (plan->digest_size && request->length != plan->digest_size)
		return offload_lacking(operation->key, part, "a way to sign input of this length");
	if (plan->padding.scheme == KEYWAY_PADDING_NONE)
		request->operation = KEYWAY_DECRYPT;
	request->padding = &plan->padding;
	return offload(operation->key, part, request);
}

int rsa_sign(void *context, unsigned char *signature, size_t *signature_length, size_t room,
	     const unsigned char *digest, size_t length)
{
	struct operation *operation = context;
	struct keyway_request request = {
		.operation = KEYWAY_SIGN,
		.in = digest,
		.length = length,
		.out = signature,
		.room = room,
	};
	enum outcome outcome = OUTCOME_SOFTWARE;

	if (signature && room >= values_shape(operation->key).signature_size) {
		if (operation->key->blob && plan_of(operation, false)->lacking)
			return padding_sign(operation, signature, signature_length, digest, length);
		outcome = try_card(operation, PART_PRIVATE, &request);
	}
	if (outcome == OUTCOME_SOFTWARE)
		return software_of(operation)->rsa.sign(operation->software, signature,
							signature_length, room, digest, length);
	if (outcome == OUTCOME_DONE)
		*signature_length = request.result;
	return outcome;
}

int rsa_verify(void *context, const unsigned char *signature, size_t signature_length,
	       const unsigned char *digest, size_t length)
{
	struct operation *operation = context;
	struct keyway_request request = {
		.operation = KEYWAY_VERIFY,
		.extra = { signature, signature_length },
		.in = digest,
		.length = length,
	};
	enum outcome outcome = try_card(operation, PART_PUBLIC, &request);

	if (outcome != OUTCOME_SOFTWARE)
		return outcome;
	return software_of(operation)->rsa.verify(operation->software, signature, signature_length,
						  digest, length);
}

int rsa_recover(void *context, unsigned char *out, size_t *length, size_t room,
		const unsigned char *signature, size_t signature_length)
{
	struct operation *operation = context;

	if (out && !offload_lacking(operation->key, PART_PUBLIC, "recovery of signed data"))
		return 0;
	return software_of(operation)->rsa.recover(operation->software, out, length, room,
						   signature, signature_length);
}
