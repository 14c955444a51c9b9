// SPDX-License-Identifier: BSD-2-Clause
/* Has a card make, seal and reseal keys, and loads the blobs. */
#include <endian.h>
#include <errno.h>

#include "dev.h"

/* The card answers every quarter of a second while it searches for an RSA key. */
#define MAX_ASKS 2400

KW_SAME_NUMBER(KEYWAY_SEALED_MAX, KW_SEALED_MAX_BYTES);
KW_SAME_NUMBER(KEYWAY_USE_SIGN, KW_USE_SIGN);
KW_SAME_NUMBER(KEYWAY_USE_DECRYPT, KW_USE_DECRYPT);
KW_SAME_NUMBER(KEYWAY_USE_AGREE, KW_USE_AGREE);
KW_SAME_NUMBER(KEYWAY_USE_CIPHER, KW_USE_CIPHER);
KW_SAME_NUMBER(KEYWAY_ORIGIN_UNKNOWN, KW_ORIGIN_UNKNOWN);
KW_SAME_NUMBER(KEYWAY_ORIGIN_GENERATED, KW_ORIGIN_GENERATED);
KW_SAME_NUMBER(KEYWAY_ORIGIN_IMPORTED, KW_ORIGIN_IMPORTED);

static int check_purpose(const struct kw_key_info *info, unsigned int uses, uint64_t expires)
{
	if (!info || !info->uses)
		return -EOPNOTSUPP;
	return kw_key_takes_uses(info, uses) && expires <= UINT32_MAX ? 0 : -EINVAL;
}

static ssize_t make_blob(struct kw_secret *secret, enum kw_opcode opcode,
			 struct kw_seal_params params, void *out, size_t room)
{
	struct kw_dev_run run = {
		.request.dst = kw_dev_buffer(out, MIN(room, KEYWAY_SEALED_MAX)),
		.request.params.seal = params,
		.request.opcode = opcode,
	};

	return kw_dev_call(secret, &run);
}

ssize_t keyway_sealed_generate_until(struct keyway *keyway, enum keyway_key_type type,
				     unsigned int bits, unsigned int uses, uint64_t expires,
				     void *out, size_t room)
{
	struct kw_seal_params params = { .uses = uses,
					 .rsa_bits = htole16(bits),
					 .expires = htole32(expires) };
	struct kw_key_header header = { .type = type };
	struct kw_secret secret = { .keyway = keyway, .bytes = &header, .length = sizeof(header) };
	ssize_t result = check_purpose(kw_key_info(type), uses, expires);
	int asks = 0;

	if (result)
		return result;
	if (bits > KW_RSA_MAX_BITS) /* the card checks the rest */
		return -EINVAL;
	do {
		result = make_blob(&secret, KW_OP_GENERATE_SEALED, params, out, room);
	} while (result == -ETIME && ++asks < MAX_ASKS);
	return result;
}

ssize_t keyway_sealed_generate(struct keyway *keyway, enum keyway_key_type type, unsigned int bits,
			       unsigned int uses, void *out, size_t room)
{
	return keyway_sealed_generate_until(keyway, type, bits, uses, 0, out, room);
}

ssize_t keyway_seal_until(struct keyway_key *key, unsigned int uses, uint64_t expires, void *out,
			  size_t room)
{
	struct kw_seal_params params = { .uses = uses, .expires = htole32(expires) };
	int err = key->secret.over_dev ? check_purpose(key->shape.info, uses, expires) :
					 -EOPNOTSUPP;

	if (err)
		return err;
	if (!key->shape.has_private || key->secret.sealed)
		return -EINVAL;
	return make_blob(&key->secret, KW_OP_SEAL, params, out, room);
}

ssize_t keyway_seal(struct keyway_key *key, unsigned int uses, void *out, size_t room)
{
	return keyway_seal_until(key, uses, 0, out, room);
}

static ssize_t reseal(struct keyway_key *key, void *out, size_t room)
{
	return make_blob(&key->secret, KW_OP_RESEAL, (struct kw_seal_params){}, out, room);
}

/* To the card, the key is the blob. To the library's checks, it has the shape of what is inside. */
static int wrap_blob(struct keyway *keyway, const void *blob, size_t length,
		     struct keyway_key **result)
{
	struct kw_shape outside = { .fields = { { blob, length } } };
	struct keyway_sealed_info info;
	struct keyway_key *key;
	int err = keyway_sealed_inspect(blob, length, &info);

	if (err)
		return err;
	key = kw_key_new(keyway, KW_KEY_SEALED, &outside, true);
	if (!key)
		return -ENOMEM;

	/* Again, so that the fields point into the copy. */
	err = keyway_sealed_inspect(key->shape.fields[0].data, length, &info);
	if (err || kw_check_shape(&key->shape, info.type, info.fields, 2, KW_INTENT_IMPORT)) {
		kw_dev_key_close(key);
		return -EILSEQ;
	}
	key->shape.has_private = true;
	key->secret.sealed = true;
	*result = key;
	return 0;
}

ssize_t keyway_reseal(struct keyway *keyway, const void *blob, size_t length, void *out,
		      size_t room)
{
	struct keyway_key *key;
	ssize_t result = wrap_blob(keyway, blob, length, &key);

	if (result)
		return result;
	result = reseal(key, out, room);
	kw_dev_key_close(key);
	return result;
}

/* Says why no card would use a blob. A previous master key may open one only to reseal it. */
static int explain_missing_master(struct keyway_key *key)
{
	uint8_t discarded[KEYWAY_SEALED_MAX];
	ssize_t result = reseal(key, discarded, sizeof(discarded));
	uint32_t capabilities;

	if (result >= 0)
		return -ESTALE;
	if (result == -ENOKEY && !kw_link_capabilities(key->secret.keyway, true, &capabilities) &&
	    !(capabilities & KW_CAP_SEALED))
		return -ENOMEDIUM;
	return (int)result;
}

int keyway_sealed_check(struct keyway *keyway, const void *blob, size_t length)
{
	struct kw_dev_run run = { .request.opcode = KW_OP_CHECK };
	struct keyway_key *key;
	int err = wrap_blob(keyway, blob, length, &key);

	if (err)
		return err;
	err = (int)kw_dev_call(&key->secret, &run);
	if (err == -ENOKEY)
		err = explain_missing_master(key);
	kw_dev_key_close(key);
	return err;
}

int keyway_key_import_sealed(struct keyway *keyway, const void *blob, size_t length,
			     struct keyway_key **result)
{
	struct keyway_key *key;
	int err = wrap_blob(keyway, blob, length, &key);

	*result = NULL;
	if (err)
		return err;
	err = kw_dev_key_open(&key, KW_INTENT_IMPORT);
	if (err) {
		kw_dev_key_close(key);
		return err;
	}
	*result = key;
	return 0;
}
