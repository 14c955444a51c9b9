// SPDX-License-Identifier: GPL-2.0
/* Key agreement. The kernel's packing of secrets is its own affair, so users give plain values. */
#include <crypto/dh.h>
#include <crypto/ecdh.h>
#include <linux/slab.h>

#include "kernel/base/waiting.h"
#include "transform.h"
#include "uapi/keyway_card.h"

static void *alloc_kpp(const char *driver)
{
	return crypto_alloc_kpp(driver, 0, 0);
}

static void free_kpp(void *tfm)
{
	crypto_free_kpp(tfm);
}

static int set_secret(struct kw_transform *transform, const u8 *secret, unsigned int length)
{
	return crypto_kpp_set_secret(transform->tfm, secret, length) ?:
		       crypto_kpp_maxsize(transform->tfm);
}

static int set_dh_values(struct kw_transform *transform, const struct dh *values)
{
	unsigned int length = crypto_dh_key_len(values);
	char *secret = kmalloc(length, GFP_KERNEL);
	int size;

	if (!secret)
		return -ENOMEM;
	size = crypto_dh_encode_key(secret, length, values) ?:
							      set_secret(transform, secret, length);
	kfree_sensitive(secret);
	return size >= 0 && size < KW_DH_MIN_BITS / 8 ? -EINVAL : size;
}

static int set_dh_key(struct kw_transform *transform, const u8 *key, unsigned int length)
{
	struct kw_alg_dh_key header;
	struct dh values;

	if (length < sizeof(header))
		return -EINVAL;
	memcpy(&header, key, sizeof(header));
	if (header.reserved ||
	    length != sizeof(header) + header.p_length + header.g_length + header.private_length)
		return -EINVAL;

	values = (struct dh){
		.p = key + sizeof(header),
		.p_size = header.p_length,
		.g = key + sizeof(header) + header.p_length,
		.g_size = header.g_length,
		.key = key + length - header.private_length,
		.key_size = header.private_length,
	};
	return set_dh_values(transform, &values);
}

static int set_ffdhe_key(struct kw_transform *transform, const u8 *key, unsigned int length)
{
	struct dh values = { .p = "", .g = "", .key = key, .key_size = length };

	return set_dh_values(transform, &values);
}

static int set_ecdh_key(struct kw_transform *transform, const u8 *key, unsigned int length)
{
	struct ecdh values = { .key = (char *)key, .key_size = length };
	unsigned int secret_length = crypto_ecdh_key_len(&values);
	char *secret;
	int size;

	if (length && length != transform->algorithm.size)
		return -EINVAL;
	secret = kmalloc(secret_length, GFP_KERNEL);
	if (!secret)
		return -ENOMEM;
	size = crypto_ecdh_encode_key(secret, secret_length, &values) ?:
		       set_secret(transform, secret, secret_length);
	kfree_sensitive(secret);
	return size;
}

/* On a curve a peer's value has one size. In DH it may have lost its leading zeros. */
static bool input_fits(const struct kw_transform *transform, const struct kw_call *operation)
{
	if (operation->op == KW_ALG_OP_PUBLIC)
		return !operation->input_length;
	if (transform->algorithm.size)
		return operation->input_length == transform->size;
	return operation->input_length && operation->input_length <= transform->size;
}

static int run(const struct kw_transform *transform, const struct kw_call *operation)
{
	bool agree = operation->op == KW_ALG_OP_AGREE;
	/* Worked out here, because the ffdhe templates do not pass dst_len back. */
	unsigned int size = (agree ? transform->algorithm.size : 0) ?: transform->size;
	int err;

	if (!input_fits(transform, operation))
		return -EINVAL;
	err = kw_kpp_wait(transform->tfm, operation->input, operation->input_length,
			  operation->output, size);
	return err ?: size;
}

#define KPP_SCHEME(set_key_function)                                                           \
	{                                                                                      \
		.type = "kpp", .ops = BIT(KW_ALG_OP_PUBLIC) | BIT(KW_ALG_OP_AGREE),            \
		.alloc = alloc_kpp, .free = free_kpp, .set_key = set_key_function, .run = run, \
	}

const struct kw_scheme kw_dh = KPP_SCHEME(set_dh_key);
const struct kw_scheme kw_ffdhe = KPP_SCHEME(set_ffdhe_key);
const struct kw_scheme kw_ecdh = KPP_SCHEME(set_ecdh_key);
const struct kw_scheme kw_x25519 = KPP_SCHEME(set_secret);
