// SPDX-License-Identifier: BSD-2-Clause
/* Turns a request that has been checked into the driver's. */
#include <endian.h>
#include <string.h>

#include "dev.h"

KW_SAME_NUMBER(KEYWAY_KEY_DH, KW_KEY_DH);
KW_SAME_NUMBER(KEYWAY_KEY_RSA_PSS, KW_KEY_RSA_PSS);
KW_SAME_NUMBER(KEYWAY_PADDING_TLS, KW_PADDING_TLS);
KW_SAME_NUMBER(KEYWAY_HASH_SHA3_512, KW_HASH_SHA3_512);
KW_SAME_NUMBER(KEYWAY_SALT_ANY, KW_SALT_ANY);

static void translate_bulk(struct kw_dev_request *out, const struct keyway_request *request)
{
	const struct kw_bulk *bulk = kw_bulk_of(request);
	struct kw_cipher_params *params = &out->params.cipher;

	out->opcode = bulk->info->opcode;
	out->flags = request->operation == KEYWAY_DECRYPT ? KW_FLAG_DECRYPT : 0;
	if (bulk->secret.sealed)
		out->flags |= KW_FLAG_TYPED_KEY;
	out->src[1] = kw_dev_buffer(request->in, request->length);
	if (bulk->info->iv_bytes)
		memcpy(params->iv, request->iv, bulk->info->iv_bytes);

	if (request->aead) {
		out->src[0] = kw_dev_buffer(request->extra.data, request->extra.length);
		params->assoc_length = htole32(request->extra.length);
		params->tag_length = bulk->tag_length;
	}
}

/* The card wants 0 in whatever the scheme does not use. */
static void translate_padding(struct kw_dev_request *out, const struct keyway_padding *padding)
{
	struct kw_rsa_params *params = &out->params.rsa;

	params->padding = padding->scheme;
	switch (padding->scheme) {
	case KEYWAY_PADDING_NONE:
		return;
	case KEYWAY_PADDING_PKCS1:
		if (out->opcode == KW_OP_SIGN || out->opcode == KW_OP_VERIFY)
			params->hash = padding->hash;
		else if (out->opcode == KW_OP_RSA_DECRYPT)
			params->padding = KW_PADDING_IMPLICIT;
		return;
	case KEYWAY_PADDING_PKCS1_EXPLICIT:
		params->padding = KW_PADDING_PKCS1;
		return;
	case KEYWAY_PADDING_CONTEXT:
		out->params.message =
			(struct kw_message_params){ .context_length = padding->label.length };
		out->context = kw_dev_buffer(padding->label.data, padding->label.length);
		return;
	case KEYWAY_PADDING_PREHASHED:
		out->params.message = (struct kw_message_params){ .prehashed = 1 };
		return;
	case KEYWAY_PADDING_TLS:
		params->tls_version = htole16(padding->tls_version);
		params->tls_version2 = htole16(padding->tls_version2);
		return;
	case KEYWAY_PADDING_PSS:
		params->salt_length = htole16(padding->salt_length);
		break;
	case KEYWAY_PADDING_OAEP:
		params->label_length = htole16(padding->label.length);
		out->src[1] = kw_dev_buffer(padding->label.data, padding->label.length);
		break;
	}
	params->hash = padding->hash;
	params->mgf1_hash = padding->mgf1_hash ? padding->mgf1_hash : padding->hash;
}

static bool takes_padding(enum keyway_operation operation)
{
	return operation == KEYWAY_ENCRYPT || operation == KEYWAY_DECRYPT ||
	       operation == KEYWAY_SIGN || operation == KEYWAY_VERIFY;
}

static void translate_pubkey(struct kw_dev_request *out, const struct keyway_request *request)
{
	struct keyway_field input = kw_pubkey_input(request);

	out->opcode = operation_row(request->operation)->opcode;
	if (request->operation == KEYWAY_VERIFY) {
		out->src[0] = kw_dev_buffer(request->extra.data, request->extra.length);
		out->src[1] = kw_dev_buffer(input.data, input.length);
	} else {
		out->src[0] = kw_dev_buffer(input.data, input.length);
	}
	if (request->padding && takes_padding(request->operation))
		translate_padding(out, request->padding);
}

void kw_dev_translate(struct kw_dev_request *out, const struct keyway_request *request, size_t room)
{
	*out = (struct kw_dev_request){
		.user_data = (uintptr_t)request,
		.dst = kw_dev_buffer(request->out, room),
	};
	if (request->key)
		translate_pubkey(out, request);
	else
		translate_bulk(out, request);
}

void kw_dev_name_key(struct kw_dev_request *out, const struct kw_secret *secret)
{
	out->handle = secret->handle;
	if (!out->handle)
		out->key = kw_dev_buffer(secret->bytes, secret->length);
}
