// SPDX-License-Identifier: BSD-2-Clause
/* What can be done with a key. */
#include <errno.h>
#include <string.h>

#include "key.h"
#include "uapi/keyway_alg.h"

/* use may be an error, which is passed on. */
static ssize_t run(struct keyway_key *key, int use, uint32_t op, const void *in, size_t length,
		   void *out, size_t room)
{
	struct iovec parts[2] = { { (void *)in, length } };

	return use < 0 ? use : kw_key_run(key, use, op, parts, out, room);
}

static int agreement_use(const struct keyway_key *key)
{
	return key->type != KEYWAY_KEY_RSA && key->has_private ? KW_USE_AGREEMENT : -EINVAL;
}

static int signature_use(const struct keyway_key *key, const struct keyway_padding *padding)
{
	if (kw_is_nist_curve(key) && !padding)
		return KW_USE_ECDSA;
	if (key->type != KEYWAY_KEY_RSA || !padding || padding->scheme == KEYWAY_PADDING_NONE)
		return -EINVAL;
	if (padding->scheme != KEYWAY_PADDING_PKCS1 || (size_t)padding->hash > KEYWAY_HASH_SHA512)
		return -EOPNOTSUPP;
	return KW_USE_RSA_SIGNATURE + (int)padding->hash;
}

static int encryption_use(const struct keyway_key *key, const struct keyway_padding *padding)
{
	if (key->type != KEYWAY_KEY_RSA)
		return -EINVAL;
	if (!padding || padding->scheme == KEYWAY_PADDING_NONE)
		return KW_USE_RSA_RAW;
	return padding->scheme == KEYWAY_PADDING_PKCS1 ? KW_USE_RSA_ENCRYPTION : -EOPNOTSUPP;
}

ssize_t keyway_key_public(struct keyway_key *key, void *out, size_t room)
{
	const struct keyway_field *point = &key->fields[KEYWAY_EC_POINT];

	if (key->has_private || !kw_is_nist_curve(key))
		return run(key, agreement_use(key), KW_ALG_OP_PUBLIC, NULL, 0, out, room);
	if (room < point->length)
		return -EOVERFLOW;
	memcpy(out, point->data, point->length);
	return (ssize_t)point->length;
}

ssize_t keyway_agree(struct keyway_key *key, const void *peer, size_t length, void *out,
		     size_t room)
{
	struct keyway_field value = { peer, length };

	if (key->type == KEYWAY_KEY_DH)
		value = kw_strip_zeros(value);
	return run(key, agreement_use(key), KW_ALG_OP_AGREE, value.data, value.length, out, room);
}

ssize_t keyway_sign(struct keyway_key *key, const struct keyway_padding *padding,
		    const void *digest, size_t length, void *out, size_t room)
{
	int use = signature_use(key, padding);

	if (use == KW_USE_ECDSA)
		return key->has_private ? -EOPNOTSUPP : -EINVAL;
	return run(key, use, KW_ALG_OP_SIGN, digest, length, out, room);
}

int keyway_verify(struct keyway_key *key, const struct keyway_padding *padding, const void *digest,
		  size_t length, const void *signature, size_t signature_length)
{
	struct iovec in[2] = { { (void *)signature, signature_length },
			       { (void *)digest, length } };
	int use = signature_use(key, padding);
	uint8_t verdict = 0;
	ssize_t result;

	if (use < 0)
		return use;
	/* The kernel finds the digest by counting off a signature of the right size. */
	if (signature_length != (use == KW_USE_ECDSA ? 2 : 1) * key->size)
		return -EKEYREJECTED;

	result = kw_key_run(key, use, KW_ALG_OP_VERIFY, in, &verdict, sizeof(verdict));
	if (result < 0)
		return (int)result;
	return verdict == KW_ALG_VERIFIED ? 0 : -EIO;
}

ssize_t keyway_encrypt(struct keyway_key *key, const struct keyway_padding *padding, const void *in,
		       size_t length, void *out, size_t room)
{
	return run(key, encryption_use(key, padding), KW_ALG_OP_ENCRYPT, in, length, out, room);
}

ssize_t keyway_decrypt(struct keyway_key *key, const struct keyway_padding *padding, const void *in,
		       size_t length, void *out, size_t room)
{
	return run(key, encryption_use(key, padding), KW_ALG_OP_DECRYPT, in, length, out, room);
}
