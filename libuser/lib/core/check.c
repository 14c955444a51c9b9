// SPDX-License-Identifier: BSD-2-Clause
/* Checks keys and requests before either transport sees them, so that both give the same errors. */
#include <errno.h>
#include <limits.h>
#include <sys/param.h>

#include "check.h"

static const struct family {
	int (*check_shape)(struct kw_shape *shape);
	int (*check_request)(const struct keyway_request *request, const struct kw_shape *shape);
} families[KW_FAMILIES] = {
	[KW_FAMILY_RSA] = { kw_rsa_check_shape, kw_rsa_check_request },
	[KW_FAMILY_EC] = { kw_ec_check_shape, kw_ec_check_request },
	[KW_FAMILY_X25519] = { kw_strings_check_shape, NULL },
	[KW_FAMILY_DH] = { kw_dh_check_shape, NULL },
	[KW_FAMILY_MESSAGE] = { kw_strings_check_shape, kw_message_check_request },
	[KW_FAMILY_KEM] = { kw_strings_check_shape, NULL },
	[KW_FAMILY_AES] = { kw_aes_check_shape, NULL },
};

static bool suits(const struct kw_shape *shape, enum kw_intent intent)
{
	bool is_only_a_group = capability_for(shape->info, KEYWAY_GENERATE) &&
			       !shape->has_private && !shape->public_value.length;

	return intent == KW_INTENT_TRANSIENT || is_only_a_group == (intent == KW_INTENT_GENERATE);
}

int kw_check_shape(struct kw_shape *shape, enum keyway_key_type type,
		   const struct keyway_field *fields, size_t count, enum kw_intent intent)
{
	const struct kw_key_info *info = kw_key_info(type);

	if (count > KW_KEY_FIELDS)
		return -EINVAL;
	if (!info || (intent == KW_INTENT_GENERATE && !capability_for(info, KEYWAY_GENERATE)))
		return -EOPNOTSUPP;

	*shape = (struct kw_shape){ .info = info, .size = info->private_bytes };
	for (size_t i = 0; i < count; i++) {
		if (i >= info->fields && fields[i].length)
			return -EINVAL;
		shape->fields[i] = fields[i];
	}
	return families[info->family].check_shape(shape) ?: suits(shape, intent) ? 0 : -EINVAL;
}

static ssize_t check_bulk(const struct keyway_request *request, const struct kw_bulk *bulk)
{
	size_t size = request->length;

	if ((request->operation != KEYWAY_ENCRYPT && request->operation != KEYWAY_DECRYPT) ||
	    (!request->iv && bulk->info->iv_bytes))
		return -EINVAL;
	if (size > SSIZE_MAX - KW_AES_BLOCK_BYTES)
		return -EMSGSIZE;
	if (!kw_cipher_takes_text(bulk->info, size))
		return -EINVAL;

	if (request->operation == KEYWAY_ENCRYPT)
		size += bulk->tag_length;
	else if (size >= bulk->tag_length)
		size -= bulk->tag_length;
	else
		return -EINVAL;
	return request->room < size ? -EOVERFLOW : (ssize_t)size;
}

static bool has_a_peers_value(const struct keyway_request *request, const struct kw_shape *shape)
{
	size_t length = kw_pubkey_input(request).length;

	if (shape->info->public_bytes)
		return length == shape->info->public_bytes;
	return length && length <= shape->size;
}

size_t kw_result_size(const struct kw_shape *shape, enum keyway_operation operation)
{
	const struct kw_key_info *info = shape->info;

	switch (operation) {
	case KEYWAY_ENCRYPT:
	case KEYWAY_DECRYPT:
		return shape->size;
	case KEYWAY_SIGN:
		return info->signature_bytes ?: shape->size;
	case KEYWAY_GENERATE:
		return shape->size + kw_public_size(shape);
	case KEYWAY_PUBLIC:
		return kw_public_size(shape);
	case KEYWAY_AGREE:
	case KEYWAY_DECAPSULATE:
		return info->secret_bytes ?: shape->size;
	case KEYWAY_ENCAPSULATE:
		return (size_t)info->secret_bytes + info->ciphertext_bytes;
	default:
		return 0;
	}
}

static int check_input(const struct keyway_request *request, const struct kw_shape *shape)
{
	switch (request->operation) {
	case KEYWAY_VERIFY:
		/* The digest is found by counting off a signature of the right size. */
		return request->extra.length == kw_result_size(shape, KEYWAY_SIGN) ? 0 :
										     -EKEYREJECTED;
	case KEYWAY_AGREE:
		return has_a_peers_value(request, shape) ? 0 : -EINVAL;
	case KEYWAY_CHECK:
		return !request->length || has_a_peers_value(request, shape) ? 0 : -EINVAL;
	case KEYWAY_DECAPSULATE:
		return request->length == shape->info->ciphertext_bytes ? 0 : -EINVAL;
	default:
		return 0;
	}
}

static ssize_t check_pubkey(const struct keyway_request *request, const struct kw_shape *shape)
{
	const struct family *family = &families[shape->info->family];
	int err;

	if (!capability_for(shape->info, request->operation))
		return request->operation == KEYWAY_GENERATE ? -EOPNOTSUPP : -EINVAL;
	if ((operation_row(request->operation)->traits & KW_NEEDS_PRIVATE) && !shape->has_private)
		return -EINVAL;
	err = family->check_request ? family->check_request(request, shape) : 0;
	if (!err)
		err = check_input(request, shape);
	return err ?: (ssize_t)kw_result_size(shape, request->operation);
}

ssize_t kw_check_request(const struct keyway_request *request)
{
	ssize_t size;

	if (!!request->key + !!request->cipher + !!request->aead != 1)
		return -EINVAL;
	if (!request->key)
		return check_bulk(request, kw_bulk_of(request));
	size = check_pubkey(request, &request->key->shape);
	return size < 0 ? size : (ssize_t)MIN((size_t)size, request->room);
}

struct keyway_field kw_pubkey_input(const struct keyway_request *request)
{
	const struct kw_key_info *info = request->key->shape.info;
	struct keyway_field input = { request->in, request->length };

	switch (request->operation) {
	case KEYWAY_SIGN:
	case KEYWAY_VERIFY:
		if (info->digest_bytes)
			input.length = MIN(input.length, info->digest_bytes);
		return input;
	case KEYWAY_AGREE:
	case KEYWAY_CHECK:
		/* A peer's value that has no fixed size is a number. */
		return info->public_bytes ? input : kw_strip_zeros(input);
	case KEYWAY_GENERATE:
	case KEYWAY_PUBLIC:
	case KEYWAY_ENCAPSULATE:
		return (struct keyway_field){};
	default:
		return input;
	}
}
