// SPDX-License-Identifier: BSD-2-Clause
#include <stdlib.h>
#include <string.h>

#include "libuser/ossl/prehash.h"
#include "operation.h"

CK_RV mechanism_parameter(const CK_MECHANISM *given, void *out, size_t size)
{
	if (given->ulParameterLen != size || (size && !given->pParameter))
		return CKR_MECHANISM_PARAM_INVALID;
	if (size)
		memcpy(out, given->pParameter, size);
	return CKR_OK;
}

CK_RV operation_prepare(struct operation *operation, const CK_MECHANISM *given)
{
	enum keyway_hash hash = operation->mechanism->hash;

	if (hash) {
		operation->hash = EVP_MD_CTX_new();
		if (!operation->hash || !EVP_DigestInit_ex2(operation->hash, cpu_hash(hash), NULL))
			return CKR_HOST_MEMORY;
	}
	if (!operation->key)
		return mechanism_parameter(given, NULL, 0);
	return operation->family->prepare(operation, given);
}

void operation_free(struct operation *operation)
{
	if (!operation)
		return;
	object_put(operation->key);
	EVP_MD_CTX_free(operation->hash);
	EVP_MAC_CTX_free(operation->mac);
	explicit_bzero(operation->stream, sizeof(operation->stream));
	buffer_free(&operation->other_iv);
	buffer_free(&operation->input);
	buffer_free(&operation->extra);
	free(operation);
}

static const struct keyway_padding *padding_of(const struct operation *operation)
{
	return operation->padding.scheme ? &operation->padding : NULL;
}

CK_RV operation_sign(struct operation *operation, struct keyway_field in, uint8_t *signature)
{
	return card_error(keyway_sign(operation->card_key, padding_of(operation), in.data,
				      in.length, signature, operation->size),
			  CKR_DATA_INVALID);
}

CK_RV operation_verify(struct operation *operation, struct keyway_field in,
		       const uint8_t *signature)
{
	return card_error(keyway_verify(operation->card_key, padding_of(operation), in.data,
					in.length, signature, operation->size),
			  CKR_DATA_INVALID);
}

static bool has_room(const struct call *call, size_t size, CK_RV *rv)
{
	return !call->has_output || output_fits(call->out, call->room, size, rv);
}

bool operation_gather(struct operation *operation, const struct call *call, size_t limit,
		      struct keyway_field *all, CK_RV *rv)
{
	*rv = call->in.length > limit - operation->input.length ? CKR_DATA_LEN_RANGE : CKR_OK;
	if (!*rv && call->step == STEP_PART && has_room(call, 0, rv))
		*rv = buffer_append(&operation->input, call->in.data, call->in.length);
	*all = call->step == STEP_WHOLE ? call->in : buffer_contents(&operation->input);
	if (!all->data)
		all->data = "";
	return !*rv && call->step != STEP_PART;
}

/* As operation_gather(), but if the mechanism hashes, @all is the hash, which goes in @room. */
static bool hash_or_gather(struct operation *operation, const struct call *call, uint8_t *room,
			   struct keyway_field *all, CK_RV *rv)
{
	bool last = call->step != STEP_PART;

	if (operation->mac) {
		*all = BYTES(room, operation->size);
		if (!EVP_MAC_update(operation->mac, call->in.data, call->in.length) ||
		    (last && !EVP_MAC_final(operation->mac, room, NULL, operation->size)))
			*rv = CKR_FUNCTION_FAILED;
	} else if (operation->padding.scheme == KEYWAY_PADDING_PREHASHED) {
		*all = BYTES(room, PREHASH_BYTES);
		if (!EVP_DigestUpdate(operation->hash, call->in.data, call->in.length) ||
		    (last && !EVP_DigestFinalXOF(operation->hash, room, PREHASH_BYTES)))
			*rv = CKR_FUNCTION_FAILED;
	} else if (operation->hash) {
		*all = BYTES(room, EVP_MD_CTX_get_size(operation->hash));
		if (!EVP_DigestUpdate(operation->hash, call->in.data, call->in.length) ||
		    (last && !EVP_DigestFinal_ex(operation->hash, room, NULL)))
			*rv = CKR_FUNCTION_FAILED;
	} else if (operation_gather(operation, call, operation->most_input, all, rv) &&
		   all->length < operation->least_input) {
		*rv = CKR_DATA_LEN_RANGE;
	}
	return last && !*rv;
}

CK_RV operation_work(struct operation *operation, const struct call *call)
{
	const struct family *family = operation->family;
	uint8_t hash[EVP_MAX_MD_SIZE];
	struct keyway_field in;
	CK_RV rv = CKR_OK;

	switch (operation->purpose) {
	case PURPOSE_ENCRYPT:
	case PURPOSE_WRAP:
		return family->encrypt(operation, call);
	case PURPOSE_DECRYPT:
	case PURPOSE_UNWRAP:
		rv = family->decrypt(operation, call);
		return rv == CKR_DATA_LEN_RANGE ? CKR_ENCRYPTED_DATA_LEN_RANGE : rv;
	case PURPOSE_SIGN:
		if (has_room(call, operation->size, &rv) &&
		    hash_or_gather(operation, call, hash, &in, &rv))
			rv = family->sign(operation, in, call->out);
		return rv;
	case PURPOSE_VERIFY:
		if (call->step != STEP_PART && call->signature.length != operation->size)
			return CKR_SIGNATURE_LEN_RANGE;
		if (hash_or_gather(operation, call, hash, &in, &rv))
			rv = family->verify(operation, in, call->signature.data);
		return rv;
	case PURPOSE_DIGEST:
		if (has_room(call, EVP_MD_CTX_get_size(operation->hash), &rv))
			hash_or_gather(operation, call, call->out, &in, &rv);
		return rv;
	default:
		return CKR_GENERAL_ERROR;
	}
}
