// SPDX-License-Identifier: BSD-2-Clause
/* Ed25519 and ML-DSA. The CPU makes ordinary keys: importing a card's would cost it as much. */
#include <string.h>

#include "families.h"
#include "libuser/ossl/prehash.h"
#include "libuser/provider/shared/offload.h"
#include "libuser/provider/shared/values.h"

/* A longer message goes as its hash, which takes the CPU no longer than copying it twice. */
#define LONG_MESSAGE 32768

static bool is_number(const OSSL_PARAM *param, int wanted)
{
	int number;

	return OSSL_PARAM_get_int(param, &number) && number == wanted;
}

static bool is_pure_ed25519(const OSSL_PARAM *instance)
{
	const char *name;

	return OSSL_PARAM_get_utf8_string_ptr(instance, &name) &&
	       !OPENSSL_strcasecmp(name, "Ed25519");
}

static void note(struct noted_params *noted, enum message_oddity oddity, bool present)
{
	noted->unusual = present ? noted->unusual | oddity : noted->unusual & ~oddity;
}

static bool note_context(struct noted_params *noted, const OSSL_PARAM *param)
{
	OPENSSL_free(noted->context);
	noted->context = param->data_size ? OPENSSL_memdup(param->data, param->data_size) : NULL;
	noted->context_length = noted->context ? param->data_size : 0;
	return noted->context_length == param->data_size;
}

bool message_note_params(struct operation *operation, const OSSL_PARAM params[])
{
	const OSSL_PARAM *known = operation_list(operation->functions->settable_params, operation,
						 operation->provider);
	struct noted_params *noted = &operation->noted;

	for (const OSSL_PARAM *param = params; param && param->key; param++) {
		/* The default provider ignores any other, and heeds only the first of a name. */
		if (!OSSL_PARAM_locate_const(known, param->key) ||
		    OSSL_PARAM_locate_const(params, param->key) != param)
			continue;
		if (!strcmp(param->key, "context-string") && !note_context(noted, param))
			return false;
		if (!strcmp(param->key, "mu"))
			noted->prehashed = !is_number(param, 0);
		else if (!strcmp(param->key, "instance"))
			note(noted, MESSAGE_OTHER_INSTANCE, !is_pure_ed25519(param));
		else if (!strcmp(param->key, "deterministic"))
			note(noted, MESSAGE_DETERMINISTIC, !is_number(param, 0));
		else if (!strcmp(param->key, "message-encoding"))
			note(noted, MESSAGE_UNENCODED, !is_number(param, 1));
		else if (strcmp(param->key, "context-string") != 0)
			note(noted, MESSAGE_OTHER_PARAMETER, true);
	}
	return true;
}

static bool prehash(struct key *key, struct keyway_field context, struct keyway_field message,
		    uint8_t hash[PREHASH_BYTES])
{
	EVP_MD *digest = EVP_MD_fetch(key->provider->libctx, PREHASH_DIGEST, NULL);
	EVP_MD_CTX *hashing = EVP_MD_CTX_new();
	uint8_t public_key[KW_MAX_PUBLIC_BYTES];
	bool done = digest && hashing &&
		    prehash_start(hashing, digest, values_public_string(key, public_key),
				  context) &&
		    EVP_DigestUpdate(hashing, message.data, message.length) &&
		    EVP_DigestFinalXOF(hashing, hash, PREHASH_BYTES);

	EVP_MD_CTX_free(hashing);
	EVP_MD_free(digest);
	return done;
}

static enum outcome try_card(struct operation *operation, enum key_part part,
			     struct keyway_field message, struct keyway_request request)
{
	const struct kw_key_info *type = values_shape(operation->key).type;
	const struct noted_params *noted = &operation->noted;
	struct keyway_padding padding = {
		.scheme = noted->prehashed ? KEYWAY_PADDING_PREHASHED : KEYWAY_PADDING_CONTEXT,
		.label = { noted->context, noted->context_length },
	};
	uint8_t hash[PREHASH_BYTES];

	if (noted->unusual || noted->context_length > type->max_context_bytes)
		return offload_lacking(operation->key, part, "these parameters");
	if (message.length > LONG_MESSAGE && type->prehash_bytes && !noted->prehashed) {
		if (!prehash(operation->key, padding.label, message, hash))
			return offload_no_memory(operation->key, part);
		message = (struct keyway_field){ hash, sizeof(hash) };
		padding.scheme = KEYWAY_PADDING_PREHASHED;
	}
	request.padding = &padding;
	request.in = message.data;
	request.length = message.length;
	return offload(operation->key, part, &request);
}

static enum outcome sign(struct operation *operation, uint8_t *out, size_t *out_length, size_t room,
			 struct keyway_field message)
{
	struct keyway_request request = { .operation = KEYWAY_SIGN, .out = out, .room = room };
	size_t size = values_shape(operation->key).type->signature_bytes;
	enum outcome outcome = OUTCOME_SOFTWARE;

	if (room >= size)
		outcome = try_card(operation, PART_PRIVATE, message, request);
	if (outcome == OUTCOME_DONE)
		*out_length = size;
	return outcome;
}

static enum outcome verify(struct operation *operation, struct keyway_field signature,
			   struct keyway_field message)
{
	return try_card(operation, PART_PUBLIC, message,
			(struct keyway_request){ .operation = KEYWAY_VERIFY, .extra = signature });
}

#define SIGNER(name)                                                                       \
	{                                                                                  \
		.kind = KIND_##name, .family = KW_FAMILY_MESSAGE, .type = KW_KEY_##name,   \
		.fields = { [PART_PRIVATE] = FIELD(KEYWAY_STRING_PRIVATE) }, .sign = sign, \
		.verify = verify,                                                          \
	}

const struct algorithm ed25519_algorithm = SIGNER(ED25519);
const struct algorithm ml_dsa_44_algorithm = SIGNER(ML_DSA_44);
const struct algorithm ml_dsa_65_algorithm = SIGNER(ML_DSA_65);
const struct algorithm ml_dsa_87_algorithm = SIGNER(ML_DSA_87);
