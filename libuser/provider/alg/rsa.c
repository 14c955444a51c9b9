// SPDX-License-Identifier: BSD-2-Clause
/* RSA: signatures, encryption and key encapsulation. The card makes only sealed RSA keys. */
#include <openssl/prov_ssl.h>
#include <sys/param.h>

#include "families.h"
#include "libuser/provider/legacy/padding.h"
#include "libuser/provider/shared/offload.h"
#include "libuser/provider/shared/values.h"

#define MD5_SHA1_SIZE 36

static struct key_shape describe(struct key *key)
{
	return values_modulus_shape(key, kw_key_info(KW_KEY_RSA), OSSL_KEYMGMT_SELECT_PUBLIC_KEY);
}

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
	plan->padding.hash = hash_by_name(digest);
	plan->digest_size = hash_bytes(plan->padding.hash);
	if (mode == RSA_PKCS1_PADDING) {
		/* The pair of digests that TLS signed before 1.2 has no DigestInfo. */
		if (!OPENSSL_strcasecmp(digest, OSSL_DIGEST_NAME_MD5_SHA1))
			plan->digest_size = MD5_SHA1_SIZE;
		return *digest && !plan->digest_size ? "this digest" : NULL;
	}

	plan->padding.mgf1_hash = hash_by_name(mgf1);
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

static enum outcome sign(struct operation *operation, uint8_t *out, size_t *out_length, size_t room,
			 struct keyway_field digest)
{
	struct keyway_request request = {
		.operation = KEYWAY_SIGN,
		.in = digest.data,
		.length = digest.length,
		.out = out,
		.room = room,
	};
	enum outcome outcome;

	if (room < values_shape(operation->key).size)
		return OUTCOME_SOFTWARE;
	if (operation->key->blob && plan_of(operation, false)->lacking)
		return padding_sign(operation, out, out_length, digest.data, digest.length);
	outcome = try_card(operation, PART_PRIVATE, &request);
	if (outcome == OUTCOME_DONE)
		*out_length = request.result;
	return outcome;
}

static enum outcome verify(struct operation *operation, struct keyway_field signature,
			   struct keyway_field digest)
{
	struct keyway_request request = {
		.operation = KEYWAY_VERIFY,
		.extra = signature,
		.in = digest.data,
		.length = digest.length,
	};

	return try_card(operation, PART_PUBLIC, &request);
}

int rsa_recover(void *context, unsigned char *out, size_t *length, size_t room,
		const unsigned char *signature, size_t signature_length)
{
	struct operation *operation = context;
	OSSL_FUNC_signature_verify_recover_fn *on_cpu = SOFTWARE(operation,
								 SIGNATURE_VERIFY_RECOVER);

	if (out && !offload_lacking(operation->key, PART_PUBLIC, "recovery of signed data"))
		return 0;
	return on_cpu(operation->software, out, length, room, signature, signature_length);
}

/* Returns what the card lacks, or NULL. The label stays the default provider's. */
static const char *read_padding(struct operation *operation, bool decrypting,
				struct keyway_padding *padding)
{
	char digest[DIGEST_NAME_MAX] = "", mgf1[DIGEST_NAME_MAX] = "";
	unsigned int version = 0, version2 = 0, implicit_rejection = 0;
	void *label = NULL;
	int mode = 0;
	OSSL_PARAM params[] = {
		OSSL_PARAM_octet_ptr(OSSL_ASYM_CIPHER_PARAM_OAEP_LABEL, &label, 0),
		OSSL_PARAM_int(OSSL_ASYM_CIPHER_PARAM_PAD_MODE, &mode),
		OSSL_PARAM_utf8_string(OSSL_ASYM_CIPHER_PARAM_OAEP_DIGEST, digest, sizeof(digest)),
		OSSL_PARAM_utf8_string(OSSL_ASYM_CIPHER_PARAM_MGF1_DIGEST, mgf1, sizeof(mgf1)),
		OSSL_PARAM_uint(OSSL_ASYM_CIPHER_PARAM_TLS_CLIENT_VERSION, &version),
		OSSL_PARAM_uint(OSSL_ASYM_CIPHER_PARAM_TLS_NEGOTIATED_VERSION, &version2),
		OSSL_PARAM_uint(OSSL_ASYM_CIPHER_PARAM_IMPLICIT_REJECTION, &implicit_rejection),
		OSSL_PARAM_END,
	};

	if (!operation_get_params(operation, params))
		return "these parameters";
	switch (mode) {
	case RSA_NO_PADDING:
		padding->scheme = KEYWAY_PADDING_NONE;
		return NULL;
	case RSA_PKCS1_PADDING:
		padding->scheme = implicit_rejection ? KEYWAY_PADDING_PKCS1 :
						       KEYWAY_PADDING_PKCS1_EXPLICIT;
		return NULL;
	case RSA_PKCS1_OAEP_PADDING:
		padding->scheme = KEYWAY_PADDING_OAEP;
		padding->hash = hash_by_name(digest);
		padding->mgf1_hash = hash_by_name(mgf1);
		padding->label = (struct keyway_field){ label, label ? params[0].return_size : 0 };
		return padding->hash && padding->mgf1_hash ? NULL : "this digest";
	case RSA_PKCS1_WITH_TLS_PADDING:
		padding->scheme = KEYWAY_PADDING_TLS;
		padding->tls_version = version;
		padding->tls_version2 = version2;
		if (!decrypting || !version || (version | version2) > UINT16_MAX)
			break;
		return NULL;
	}
	return "this padding";
}

int rsa_encrypt(void *context, unsigned char *out, size_t *out_length, size_t room,
		const unsigned char *in, size_t length)
{
	struct operation *operation = context;
	OSSL_FUNC_asym_cipher_encrypt_fn *on_cpu = SOFTWARE(operation, ASYM_CIPHER_ENCRYPT);
	size_t size = values_shape(operation->key).size;
	struct keyway_padding padding = {};
	const char *lacking = read_padding(operation, false, &padding);
	struct keyway_request request = {
		.operation = KEYWAY_ENCRYPT,
		.padding = &padding,
		.in = in,
		.length = length,
		.out = out,
		.room = room,
	};
	enum outcome outcome;

	if (!lacking && size && padding.scheme == KEYWAY_PADDING_NONE && length != size)
		lacking = "a way to encrypt input of this length";
	if (!out)
		outcome = OUTCOME_SOFTWARE;
	else if (lacking)
		outcome = offload_lacking(operation->key, PART_PUBLIC, lacking);
	else
		outcome = offload(operation->key, PART_PUBLIC, &request);

	if (outcome == OUTCOME_SOFTWARE)
		return on_cpu(operation->software, out, out_length, room, in, length);
	if (outcome == OUTCOME_DONE)
		*out_length = request.result;
	return outcome;
}

int rsa_decrypt(void *context, unsigned char *out, size_t *out_length, size_t room,
		const unsigned char *in, size_t length)
{
	struct operation *operation = context;
	OSSL_FUNC_asym_cipher_decrypt_fn *on_cpu = SOFTWARE(operation, ASYM_CIPHER_DECRYPT);
	size_t size = values_shape(operation->key).size;
	struct keyway_padding padding = {};
	const char *lacking = read_padding(operation, true, &padding);
	uint8_t buffer[KEY_MAX_BYTES];
	struct keyway_field ciphertext = values_widen(in, length, size, buffer);
	struct keyway_request request = {
		.operation = KEYWAY_DECRYPT,
		.padding = &padding,
		.in = ciphertext.data,
		.length = ciphertext.length,
		.out = out,
		.room = room,
	};
	enum outcome outcome;

	if (!out ||
	    room < (padding.scheme == KEYWAY_PADDING_TLS ? SSL_MAX_MASTER_KEY_LENGTH : size))
		outcome = OUTCOME_SOFTWARE;
	else if (lacking && operation->key->blob && padding.scheme == KEYWAY_PADDING_OAEP)
		return padding_decrypt_oaep(operation, padding.label, out, out_length, in, length);
	else if (lacking)
		outcome = offload_lacking(operation->key, PART_PRIVATE, lacking);
	else
		outcome = offload(operation->key, PART_PRIVATE, &request);

	if (outcome == OUTCOME_SOFTWARE)
		return on_cpu(operation->software, out, out_length, room, in, length);
	if (outcome == OUTCOME_DONE)
		*out_length = request.result;
	return outcome;
}

/* The one mode, RSASVE, is raw RSA on a random number. Only a sealed key goes to the card. */
int rsa_decapsulate(void *context, unsigned char *out, size_t *out_length, const unsigned char *in,
		    size_t length)
{
	struct operation *operation = context;
	OSSL_FUNC_kem_decapsulate_fn *on_cpu = SOFTWARE(operation, KEM_DECAPSULATE);
	struct keyway_request request = {
		.operation = KEYWAY_DECRYPT,
		.in = in,
		.length = length,
		.out = out,
	};
	int result;

	if (!out || !operation->key->blob)
		return on_cpu(operation->software, out, out_length, in, length);
	/* Asking for the size also checks the mode. */
	result = on_cpu(operation->software, NULL, &request.room, in, length);
	if (result <= 0)
		return result;
	if (out_length && *out_length < request.room)
		request.room = *out_length;
	if (offload(operation->key, PART_PRIVATE, &request) != OUTCOME_DONE)
		return 0;
	if (out_length)
		*out_length = request.result;
	return 1;
}

#define RSA_ALGORITHM(which)                                                                   \
	{                                                                                      \
		.kind = KIND_##which, .family = KW_FAMILY_RSA, .type = KW_KEY_##which,         \
		.fields = { [PART_PUBLIC] = FIELD(KEYWAY_RSA_N) | FIELD(KEYWAY_RSA_E),         \
			    [PART_PRIVATE] = ALL_FIELDS },                                     \
		.describe = describe, .signature_name = "RSA", .sign = sign, .verify = verify, \
	}

const struct algorithm rsa_algorithm = RSA_ALGORITHM(RSA);
const struct algorithm rsa_pss_algorithm = RSA_ALGORITHM(RSA_PSS);
