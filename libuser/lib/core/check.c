// SPDX-License-Identifier: BSD-2-Clause
/* Checks a request before either transport sees it, so that both give the same errors. */
#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/param.h>

#include "handle.h"

static ssize_t check_cipher(const struct keyway_request *request, int mode)
{
	bool whole_blocks = mode == KEYWAY_AES_ECB || mode == KEYWAY_AES_CBC;

	if ((whole_blocks && request->length % KW_BLOCK_SIZE) ||
	    (mode == KEYWAY_AES_XTS && request->length < KW_BLOCK_SIZE))
		return -EINVAL;
	return (ssize_t)request->length;
}

static ssize_t check_aead(const struct keyway_request *request, size_t tag_length)
{
	if (request->operation == KEYWAY_ENCRYPT)
		return (ssize_t)(request->length + tag_length);
	return request->length < tag_length ? -EINVAL : (ssize_t)(request->length - tag_length);
}

static ssize_t check_bulk(const struct keyway_request *request, const struct kw_bulk *bulk)
{
	ssize_t size;

	if ((request->operation != KEYWAY_ENCRYPT && request->operation != KEYWAY_DECRYPT) ||
	    (!request->iv && bulk->mode != KEYWAY_AES_ECB))
		return -EINVAL;
	if (request->length > SSIZE_MAX - KW_BLOCK_SIZE)
		return -EMSGSIZE;
	if (request->aead)
		size = check_aead(request, bulk->tag_length);
	else
		size = check_cipher(request, bulk->mode);
	return size >= 0 && request->room < (size_t)size ? -EOVERFLOW : size;
}

static int check_hashes(const struct keyway_padding *padding, bool uses_mgf1)
{
	if ((size_t)padding->hash > KEYWAY_HASH_SHA512 ||
	    (uses_mgf1 && (size_t)padding->mgf1_hash > KEYWAY_HASH_SHA512))
		return -EOPNOTSUPP;
	return uses_mgf1 && padding->hash == KEYWAY_HASH_NONE ? -EINVAL : 0;
}

static int wrong_scheme(enum keyway_scheme scheme)
{
	return (size_t)scheme > KEYWAY_PADDING_TLS ? -EOPNOTSUPP : -EINVAL;
}

static int check_signature(const struct keyway_request *request, const struct kw_shape *shape)
{
	const struct keyway_padding *padding = request->padding;

	if (!request->length)
		return -EINVAL;
	if (kw_is_nist_curve(shape->type))
		return padding ? -EINVAL : 0;
	if (shape->type != KEYWAY_KEY_RSA || !padding || request->length > shape->size)
		return -EINVAL;
	if (padding->scheme == KEYWAY_PADDING_PKCS1)
		return check_hashes(padding, false);
	if (padding->scheme != KEYWAY_PADDING_PSS)
		return wrong_scheme(padding->scheme);
	return padding->salt_length > KEYWAY_SALT_ANY ? -EINVAL : check_hashes(padding, true);
}

static int check_encryption(const struct keyway_request *request, const struct kw_shape *shape)
{
	const struct keyway_padding *padding = request->padding;
	enum keyway_scheme scheme = padding ? padding->scheme : KEYWAY_PADDING_NONE;
	bool decrypt = request->operation == KEYWAY_DECRYPT;
	int err = 0;

	if (shape->type != KEYWAY_KEY_RSA || request->length > shape->size ||
	    (request->length < shape->size && (decrypt || scheme == KEYWAY_PADDING_NONE)))
		return -EINVAL;

	switch (scheme) {
	case KEYWAY_PADDING_NONE:
		return 0;
	case KEYWAY_PADDING_TLS:
		return decrypt ? 0 : -EINVAL;
	case KEYWAY_PADDING_PKCS1:
		break;
	case KEYWAY_PADDING_OAEP:
		if (padding->label.length > KW_MAX_PUBKEY_BYTES - request->length)
			return -EMSGSIZE;
		err = check_hashes(padding, true);
		break;
	default:
		return wrong_scheme(scheme);
	}

	/* RFC 8017 has one error for every bad ciphertext. Both of these numbers are public. */
	if (!err && decrypt &&
	    memcmp(request->in, shape->fields[KEYWAY_RSA_N].data, shape->size) >= 0)
		return -EBADMSG;
	return err;
}

static int check_peer(const struct keyway_request *request, const struct kw_shape *shape)
{
	size_t length = kw_pubkey_input(request).length;

	if (shape->type == KEYWAY_KEY_DH)
		return length && length <= shape->size ? 0 : -EINVAL;
	return shape->type != KEYWAY_KEY_RSA && length == kw_public_size(shape) ? 0 : -EINVAL;
}

static ssize_t size_unless(int err, size_t size)
{
	return err ? err : (ssize_t)size;
}

static ssize_t check_pubkey(const struct keyway_request *request, const struct kw_shape *shape)
{
	size_t public_size = kw_public_size(shape);
	bool is_rsa = shape->type == KEYWAY_KEY_RSA;
	int err;

	switch (request->operation) {
	case KEYWAY_SIGN:
		if (!shape->has_private)
			return -EINVAL;
		return size_unless(check_signature(request, shape), public_size);
	case KEYWAY_VERIFY:
		err = check_signature(request, shape);
		/* The digest is found by counting off a signature of the right size. */
		return !err && request->extra.length != public_size ? -EKEYREJECTED : err;
	case KEYWAY_ENCRYPT:
		return size_unless(check_encryption(request, shape), shape->size);
	case KEYWAY_DECRYPT:
		if (!shape->has_private)
			return -EINVAL;
		return size_unless(check_encryption(request, shape), shape->size);
	case KEYWAY_GENERATE:
		return is_rsa ? -EOPNOTSUPP : (ssize_t)(shape->size + public_size);
	case KEYWAY_PUBLIC:
		return is_rsa || !shape->has_private ? -EINVAL : (ssize_t)public_size;
	case KEYWAY_AGREE:
		if (!shape->has_private)
			return -EINVAL;
		return size_unless(check_peer(request, shape), shape->size);
	case KEYWAY_CHECK:
		return request->length ? check_peer(request, shape) : 0;
	}
	return -EINVAL;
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
	struct keyway_field input = { request->in, request->length };
	const struct kw_shape *shape = &request->key->shape;

	switch (request->operation) {
	case KEYWAY_SIGN:
	case KEYWAY_VERIFY:
		/* ECDSA reads no more of a digest than this. RSA has refused a longer one. */
		input.length = MIN(input.length, shape->size);
		return input;
	case KEYWAY_AGREE:
	case KEYWAY_CHECK:
		return shape->type == KEYWAY_KEY_DH ? kw_strip_zeros(input) : input;
	case KEYWAY_GENERATE:
	case KEYWAY_PUBLIC:
		return (struct keyway_field){};
	default:
		return input;
	}
}
