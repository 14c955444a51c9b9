// SPDX-License-Identifier: BSD-2-Clause
/* RSA keys, and the paddings that go with each operation. */
#include <errno.h>
#include <string.h>

#include "family.h"

int kw_rsa_check_shape(struct kw_shape *shape)
{
	struct keyway_field *fields = shape->fields;
	bool has_crt_values = true;

	shape->has_private = fields[KEYWAY_RSA_D].length;
	if (!fields[KEYWAY_RSA_E].length)
		return -EINVAL;
	for (int i = KEYWAY_RSA_P; i <= KEYWAY_RSA_QINV; i++) {
		if (fields[i].length && !shape->has_private)
			return -EINVAL;
		has_crt_values &= number_bits(fields[i]) > 0;
	}
	if (!has_crt_values)
		for (int i = KEYWAY_RSA_P; i <= KEYWAY_RSA_QINV; i++)
			fields[i].length = 0;
	return kw_check_integers(shape);
}

static bool is_known(enum keyway_hash hash)
{
	return (unsigned int)hash <= KEYWAY_HASH_SHA3_512;
}

static int check_hashes(const struct keyway_padding *padding, bool uses_mgf1)
{
	if (!is_known(padding->hash) || (uses_mgf1 && !is_known(padding->mgf1_hash)))
		return -EOPNOTSUPP;
	return uses_mgf1 && padding->hash == KEYWAY_HASH_NONE ? -EINVAL : 0;
}

static int check_signature(const struct keyway_request *request, const struct kw_shape *shape)
{
	const struct keyway_padding *padding = request->padding;

	if (!padding || !request->length || request->length > shape->size)
		return -EINVAL;

	switch (padding->scheme) {
	case KEYWAY_PADDING_PKCS1:
		return check_hashes(padding, false);
	case KEYWAY_PADDING_PSS:
		return padding->salt_length > KEYWAY_SALT_ANY ? -EINVAL :
								check_hashes(padding, true);
	case KEYWAY_PADDING_NONE:
	case KEYWAY_PADDING_OAEP:
	case KEYWAY_PADDING_TLS:
	case KEYWAY_PADDING_PKCS1_EXPLICIT:
	case KEYWAY_PADDING_CONTEXT:
	case KEYWAY_PADDING_PREHASHED:
		return -EINVAL;
	}
	return -EOPNOTSUPP;
}

static int check_encryption(const struct keyway_request *request, const struct kw_shape *shape)
{
	const struct keyway_padding *padding = request->padding;
	enum keyway_scheme scheme = padding ? padding->scheme : KEYWAY_PADDING_NONE;
	bool decrypt = request->operation == KEYWAY_DECRYPT;
	int err = 0;

	if (request->length > shape->size ||
	    (request->length < shape->size && (decrypt || scheme == KEYWAY_PADDING_NONE)))
		return -EINVAL;

	switch (scheme) {
	case KEYWAY_PADDING_NONE:
		return 0;
	case KEYWAY_PADDING_TLS:
		return decrypt ? 0 : -EINVAL;
	case KEYWAY_PADDING_PKCS1:
	case KEYWAY_PADDING_PKCS1_EXPLICIT:
		break;
	case KEYWAY_PADDING_OAEP:
		/* The card's field has 16 bits. The driver has its own limit on the whole input. */
		if (padding->label.length > UINT16_MAX)
			return -EMSGSIZE;
		err = check_hashes(padding, true);
		break;
	case KEYWAY_PADDING_PSS:
		return -EINVAL;
	default:
		return -EOPNOTSUPP;
	}

	/* RFC 8017 has one error for every bad ciphertext. Both of these numbers are public. */
	if (!err && decrypt &&
	    memcmp(request->in, shape->fields[KEYWAY_RSA_N].data, shape->size) >= 0)
		return -EBADMSG;
	return err;
}

int kw_rsa_check_request(const struct keyway_request *request, const struct kw_shape *shape)
{
	if (request->operation == KEYWAY_SIGN || request->operation == KEYWAY_VERIFY)
		return check_signature(request, shape);
	if (request->operation == KEYWAY_CHECK)
		return request->length ? -EINVAL : 0;
	return check_encryption(request, shape);
}
