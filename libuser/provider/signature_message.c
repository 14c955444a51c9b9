// SPDX-License-Identifier: BSD-2-Clause
/* Signatures of whole messages. Which of these calls exist depends on OpenSSL's version. */
#include "alg/families.h"
#include "dispatch.h"
#include "shared/offload.h"
#include "signature_message.h"

static int set_params(void *operation, const OSSL_PARAM params[])
{
	return operation_set_params(operation, params) && message_note_params(operation, params);
}

static int started(struct operation *operation, struct key *key, const OSSL_PARAM params[])
{
	if (key)
		key_hold(&operation->key, key);
	operation->noted.prehashed = false;
	return message_note_params(operation, params);
}

static int start(struct operation *operation, int id, struct key *key, const OSSL_PARAM params[])
{
	OSSL_FUNC_signature_sign_init_fn *init = software_function(operation->functions->table, id);

	if (id == OSSL_FUNC_SIGNATURE_SIGN_INIT || id == OSSL_FUNC_SIGNATURE_VERIFY_INIT)
		operation->noted.unusual |= MESSAGE_IS_A_DIGEST;
	return init && init(operation->software, key ? key->software : NULL, params) &&
	       started(operation, key, params);
}

DEFINE_INIT(sign_init, start, SIGNATURE_SIGN_INIT)
DEFINE_INIT(verify_init, start, SIGNATURE_VERIFY_INIT)
DEFINE_INIT(sign_message_init, start, SIGNATURE_SIGN_MESSAGE_INIT)
DEFINE_INIT(verify_message_init, start, SIGNATURE_VERIFY_MESSAGE_INIT)

/* The default provider starts both directions with one function. */
static int digest_init(void *context, const char *digest, void *keydata, const OSSL_PARAM params[])
{
	struct operation *operation = context;
	OSSL_FUNC_signature_digest_sign_init_fn *init = SOFTWARE(operation,
								 SIGNATURE_DIGEST_SIGN_INIT);
	struct key *key = keydata;

	return init(operation->software, digest, key ? key->software : NULL, params) &&
	       started(operation, key, params);
}

static int sign(void *context, unsigned char *out, size_t *out_length, size_t room,
		const unsigned char *message, size_t length)
{
	struct operation *operation = context;
	OSSL_FUNC_signature_digest_sign_fn *on_cpu = SOFTWARE(operation, SIGNATURE_DIGEST_SIGN);

	/* The default provider's ML-DSA wants a private value even to give the size. */
	if (!out && operation->key->blob) {
		*out_length = kw_key_info(operation->key->algorithm->type)->signature_bytes;
		return 1;
	}
	return operation_sign(operation, on_cpu, out, out_length, room,
			      (struct keyway_field){ message, length });
}

static int verify(void *context, const unsigned char *signature, size_t signature_length,
		  const unsigned char *message, size_t length)
{
	struct operation *operation = context;
	OSSL_FUNC_signature_digest_verify_fn *on_cpu = SOFTWARE(operation, SIGNATURE_DIGEST_VERIFY);

	return operation_verify(operation, on_cpu,
				(struct keyway_field){ signature, signature_length },
				(struct keyway_field){ message, length });
}

/* OpenSSL 3.6 can take a message in pieces. That is left to it. */
static int update(void *context, const unsigned char *piece, size_t length)
{
	struct operation *operation = context;
	OSSL_FUNC_signature_digest_sign_update_fn *on_cpu = SOFTWARE(operation,
								     SIGNATURE_SIGN_MESSAGE_UPDATE);

	return on_cpu && on_cpu(operation->software, piece, length);
}

static int sign_final(void *context, unsigned char *out, size_t *out_length, size_t room)
{
	struct operation *operation = context;
	OSSL_FUNC_signature_digest_sign_final_fn *on_cpu = SOFTWARE(operation,
								    SIGNATURE_SIGN_MESSAGE_FINAL);

	return on_cpu &&
	       (!out || offload_lacking(operation->key, PART_PRIVATE, "messages in pieces")) &&
	       on_cpu(operation->software, out, out_length, room);
}

static int verify_final(void *context)
{
	struct operation *operation = context;
	typeof(verify_final) *on_cpu = SOFTWARE(operation, SIGNATURE_VERIFY_MESSAGE_FINAL);

	return on_cpu && offload_lacking(operation->key, PART_PUBLIC, "messages in pieces") &&
	       on_cpu(operation->software);
}

#define DEFINE_SIGNATURE(name)                                                \
	DEFINE_CREATE_SIGNATURE(name)                                         \
	DEFINE_PARAM_LISTS(name)                                              \
	const OSSL_DISPATCH name##_signature[] = {                            \
		CONTEXT_FUNCTIONS(SIGNATURE, name),                           \
		PARAM_FUNCTIONS(SIGNATURE, name, set_params),                 \
		DISPATCH(SIGNATURE_SIGN_INIT, sign_init),                     \
		DISPATCH(SIGNATURE_SIGN_MESSAGE_INIT, sign_message_init),     \
		DISPATCH(SIGNATURE_SIGN_MESSAGE_UPDATE, update),              \
		DISPATCH(SIGNATURE_SIGN_MESSAGE_FINAL, sign_final),           \
		DISPATCH(SIGNATURE_SIGN, sign),                               \
		DISPATCH(SIGNATURE_VERIFY_INIT, verify_init),                 \
		DISPATCH(SIGNATURE_VERIFY_MESSAGE_INIT, verify_message_init), \
		DISPATCH(SIGNATURE_VERIFY_MESSAGE_UPDATE, update),            \
		DISPATCH(SIGNATURE_VERIFY_MESSAGE_FINAL, verify_final),       \
		DISPATCH(SIGNATURE_VERIFY, verify),                           \
		DISPATCH(SIGNATURE_DIGEST_SIGN_INIT, digest_init),            \
		DISPATCH(SIGNATURE_DIGEST_SIGN, sign),                        \
		DISPATCH(SIGNATURE_DIGEST_VERIFY_INIT, digest_init),          \
		DISPATCH(SIGNATURE_DIGEST_VERIFY, verify),                    \
		{},                                                           \
	}

DEFINE_SIGNATURE(ed25519);
DEFINE_SIGNATURE(ml_dsa_44);
DEFINE_SIGNATURE(ml_dsa_65);
DEFINE_SIGNATURE(ml_dsa_87);
