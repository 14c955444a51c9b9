// SPDX-License-Identifier: BSD-2-Clause
/* ML-KEM. OpenSSL builds its hybrids, such as X25519MLKEM768, on this and our key agreement. */
#include <string.h>

#include "families.h"
#include "libuser/provider/shared/offload.h"
#include "libuser/provider/shared/values.h"

static bool has_room(const void *out, const size_t *room, size_t needed)
{
	return out && room && *room >= needed;
}

enum outcome ml_kem_encapsulate(struct operation *operation, uint8_t *out, size_t *out_length,
				uint8_t *secret, size_t *secret_length)
{
	const struct kw_key_info *type = values_shape(operation->key).type;
	uint8_t both[KW_MAX_PUBLIC_BYTES];
	struct keyway_request request = {
		.operation = KEYWAY_ENCAPSULATE,
		.out = both,
		.room = sizeof(both),
	};
	enum outcome outcome;

	if (!has_room(out, out_length, type->ciphertext_bytes) ||
	    !has_room(secret, secret_length, type->secret_bytes))
		return OUTCOME_SOFTWARE;
	/* The default provider uses the caller's randomness once. */
	if (operation->noted.unusual) {
		operation->noted.unusual = false;
		return offload_lacking(operation->key, PART_PUBLIC, "a way to take randomness");
	}
	outcome = offload(operation->key, PART_PUBLIC, &request);
	if (outcome == OUTCOME_DONE) {
		*secret_length = type->secret_bytes;
		*out_length = type->ciphertext_bytes;
		memcpy(secret, both, *secret_length);
		memcpy(out, both + *secret_length, *out_length);
	}
	OPENSSL_cleanse(both, type->secret_bytes);
	return outcome;
}

enum outcome ml_kem_decapsulate(struct operation *operation, uint8_t *out, size_t *out_length,
				struct keyway_field ciphertext)
{
	const struct kw_key_info *type = values_shape(operation->key).type;
	struct keyway_request request = {
		.operation = KEYWAY_DECAPSULATE,
		.in = ciphertext.data,
		.length = ciphertext.length,
		.out = out,
		.room = type->secret_bytes,
	};
	enum outcome outcome;

	if (!out && out_length) {
		*out_length = request.room;
		return OUTCOME_DONE;
	}
	if (!out || (out_length && *out_length < request.room))
		return operation->key->blob ? OUTCOME_FAILED : OUTCOME_SOFTWARE;
	outcome = offload(operation->key, PART_AGREEING, &request);
	if (outcome == OUTCOME_DONE && out_length)
		*out_length = request.room;
	return outcome;
}

#define KEM(name)                                                                    \
	{                                                                            \
		.kind = KIND_##name, .family = KW_FAMILY_KEM, .type = KW_KEY_##name, \
		.fields = { [PART_AGREEING] = FIELD(KEYWAY_STRING_PRIVATE) },        \
	}

const struct algorithm ml_kem_768_algorithm = KEM(ML_KEM_768);
const struct algorithm ml_kem_1024_algorithm = KEM(ML_KEM_1024);
