// SPDX-License-Identifier: BSD-2-Clause
/* The calls that sign, verify and digest. */
#include <openssl/crypto.h>

#include "base/card.h"
#include "mech/operation.h"
#include "object/key_values.h"

/* Far more than any digest. ECDSA uses only as many bits as the curve has. */
#define ECDSA_MAX_INPUT 1024

static bool is_rsa(const struct operation *operation)
{
	return operation->key->shape & SHAPE_RSA;
}

static bool is_raw(const struct operation *operation)
{
	return operation->mechanism->type == CKM_RSA_X_509;
}

static size_t signature_size(const struct operation *operation)
{
	return is_rsa(operation) ? operation->size : 2 * operation->size;
}

static CK_RV add_to_hash(struct operation *operation, struct keyway_field in)
{
	return EVP_DigestUpdate(operation->hash, in.data, in.length) ? CKR_OK : CKR_FUNCTION_FAILED;
}

static CK_RV finish_hash(struct operation *operation, struct keyway_field in, uint8_t *out)
{
	CK_RV rv = add_to_hash(operation, in);

	return rv || EVP_DigestFinal_ex(operation->hash, out, NULL) ? rv : CKR_FUNCTION_FAILED;
}

/* For a mechanism that leaves hashing to the caller. */
static CK_RV gather(struct operation *operation, const struct call *call, struct keyway_field *all)
{
	size_t least = is_raw(operation) ? 0 : 1, most = ECDSA_MAX_INPUT;
	CK_RV rv;

	if (operation->padding.scheme == KEYWAY_PADDING_PSS) {
		most = EVP_MD_get_size(software_hash(operation->padding.hash));
		least = most;
	} else if (is_rsa(operation)) {
		most = rsa_max_input(operation);
	}
	rv = operation_gather(operation, call, most, all);
	return !rv && call->step != STEP_PART && all->length < least ? CKR_DATA_LEN_RANGE : rv;
}

static CK_RV take_part(struct operation *operation, const struct call *call)
{
	struct keyway_field all;

	return operation->hash ? add_to_hash(operation, call->in) : gather(operation, call, &all);
}

/* Gives what the card is to sign or verify, which may be in the RSA_MAX_SIZE bytes of @room. */
static CK_RV take_last(struct operation *operation, const struct call *call, uint8_t *room,
		       struct keyway_field *digest)
{
	CK_RV rv;

	if (operation->hash) {
		*digest = (struct keyway_field){ room, EVP_MD_CTX_get_size(operation->hash) };
		return finish_hash(operation, call->in, room);
	}
	rv = gather(operation, call, digest);
	if (!rv && is_raw(operation)) {
		rsa_widen(operation, *digest, room);
		*digest = (struct keyway_field){ room, operation->size };
	}
	return rv;
}

static CK_RV sign(struct operation *operation, const struct call *call)
{
	size_t size = signature_size(operation);
	struct keyway_field digest;
	uint8_t room[RSA_MAX_SIZE];
	ssize_t length;
	CK_RV rv;

	if (!output_fits(call->out, call->room, size, &rv))
		return rv;
	rv = take_last(operation, call, room, &digest);
	if (rv)
		return rv;
	if (is_raw(operation))
		length = keyway_decrypt(operation->card_key, NULL, digest.data, digest.length,
					call->out, size);
	else
		length = keyway_sign(operation->card_key,
				     is_rsa(operation) ? &operation->padding : NULL, digest.data,
				     digest.length, call->out, size);
	return card_error(length, CKR_DATA_INVALID);
}

static CK_RV verify_raw(struct operation *operation, struct keyway_field expected,
			struct keyway_field signature)
{
	uint8_t found[RSA_MAX_SIZE];
	ssize_t length = keyway_encrypt(operation->card_key, NULL, signature.data, signature.length,
					found, sizeof(found));

	if (length < 0)
		return card_error(length, CKR_SIGNATURE_INVALID);
	return CRYPTO_memcmp(found, expected.data, expected.length) ? CKR_SIGNATURE_INVALID :
								      CKR_OK;
}

static CK_RV verify(struct operation *operation, const struct call *call)
{
	struct keyway_field digest;
	uint8_t room[RSA_MAX_SIZE];
	CK_RV rv;

	if (call->signature.length != signature_size(operation))
		return CKR_SIGNATURE_LEN_RANGE;
	rv = take_last(operation, call, room, &digest);
	if (rv)
		return rv;
	if (is_raw(operation))
		return verify_raw(operation, digest, call->signature);
	return card_error(keyway_verify(operation->card_key,
					is_rsa(operation) ? &operation->padding : NULL, digest.data,
					digest.length, call->signature.data,
					call->signature.length),
			  CKR_DATA_INVALID);
}

static CK_RV finish_digest(struct operation *operation, const struct call *call)
{
	CK_RV rv;

	if (!output_fits(call->out, call->room, EVP_MD_CTX_get_size(operation->hash), &rv))
		return rv;
	return finish_hash(operation, call->in, call->out);
}

CK_RV C_SignInit(CK_SESSION_HANDLE session, CK_MECHANISM *mechanism, CK_OBJECT_HANDLE key)
{
	return operation_start(session, OPERATION_SIGN, mechanism, key);
}

CK_RV C_Sign(CK_SESSION_HANDLE session, CK_BYTE *in, CK_ULONG length, CK_BYTE *out, CK_ULONG *room)
{
	return operation_step(session, OPERATION_SIGN, sign,
			      output_call(STEP_WHOLE, in, length, out, room));
}

CK_RV C_SignUpdate(CK_SESSION_HANDLE session, CK_BYTE *in, CK_ULONG length)
{
	return operation_step(session, OPERATION_SIGN, take_part,
			      input_call(STEP_PART, in, length));
}

CK_RV C_SignFinal(CK_SESSION_HANDLE session, CK_BYTE *out, CK_ULONG *room)
{
	return operation_step(session, OPERATION_SIGN, sign,
			      output_call(STEP_LAST, NULL, 0, out, room));
}

CK_RV C_VerifyInit(CK_SESSION_HANDLE session, CK_MECHANISM *mechanism, CK_OBJECT_HANDLE key)
{
	return operation_start(session, OPERATION_VERIFY, mechanism, key);
}

CK_RV C_Verify(CK_SESSION_HANDLE session, CK_BYTE *in, CK_ULONG length, CK_BYTE *signature,
	       CK_ULONG signature_length)
{
	struct call call = input_call(STEP_WHOLE, in, length);

	call.signature = (struct keyway_field){ signature, signature_length };
	return operation_step(session, OPERATION_VERIFY, verify, call);
}

CK_RV C_VerifyUpdate(CK_SESSION_HANDLE session, CK_BYTE *in, CK_ULONG length)
{
	return operation_step(session, OPERATION_VERIFY, take_part,
			      input_call(STEP_PART, in, length));
}

CK_RV C_VerifyFinal(CK_SESSION_HANDLE session, CK_BYTE *signature, CK_ULONG length)
{
	struct call call = { .step = STEP_LAST, .signature = { signature, length } };

	return operation_step(session, OPERATION_VERIFY, verify, call);
}

CK_RV C_DigestInit(CK_SESSION_HANDLE session, CK_MECHANISM *mechanism)
{
	return operation_start(session, OPERATION_DIGEST, mechanism, CK_INVALID_HANDLE);
}

CK_RV C_Digest(CK_SESSION_HANDLE session, CK_BYTE *in, CK_ULONG length, CK_BYTE *out,
	       CK_ULONG *room)
{
	return operation_step(session, OPERATION_DIGEST, finish_digest,
			      output_call(STEP_WHOLE, in, length, out, room));
}

CK_RV C_DigestUpdate(CK_SESSION_HANDLE session, CK_BYTE *in, CK_ULONG length)
{
	return operation_step(session, OPERATION_DIGEST, take_part,
			      input_call(STEP_PART, in, length));
}

CK_RV C_DigestFinal(CK_SESSION_HANDLE session, CK_BYTE *out, CK_ULONG *room)
{
	return operation_step(session, OPERATION_DIGEST, finish_digest,
			      output_call(STEP_LAST, NULL, 0, out, room));
}
