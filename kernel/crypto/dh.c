// SPDX-License-Identifier: GPL-2.0
/* Finite-field Diffie-Hellman. */
#include <crypto/dh.h>
#include <linux/random.h>

#include "agreement.h"
#include "families.h"
#include "number.h"
#include "software.h"

static int kw_dh_software(struct kw_pubkey_request *pk)
{
	struct kw_number p = kw_key_field(&pk->ctx->key, KW_DH_P);
	struct kw_number g = kw_key_field(&pk->ctx->key, KW_DH_G);
	struct kw_number x = kw_key_field(&pk->ctx->key, KW_DH_PRIVATE);
	struct dh params = {
		.p = p.bytes,
		.p_size = p.length,
		.g = g.bytes,
		.g_size = g.length,
		.key = x.bytes,
		.key_size = x.length,
	};
	unsigned int length = crypto_dh_key_len(&params);
	char *secret = kmalloc(length, GFP_KERNEL);
	int err;

	if (!secret)
		return -ENOMEM;
	err = crypto_dh_encode_key(secret, length, &params) ?: kw_software_kpp(pk, secret, length);
	kfree_sensitive(secret);
	return err;
}

/* The group's order is not known, so a drawn private value is nearly as long as p. */
static int kw_dh_adopt_random(struct kw_pubkey *ctx, struct kw_number *fields, unsigned int count)
{
	unsigned int length = fields[KW_DH_P].length - 1;
	u8 *x = kmalloc(length, GFP_KERNEL);
	int err;

	if (!x)
		return -ENOMEM;
	fields[KW_DH_PRIVATE] = (struct kw_number){ x, length };
	err = get_random_bytes_wait(x, length);
	if (!err)
		err = kw_key_set_fields(&ctx->key, ctx->algorithm->key, fields, count);
	kfree_sensitive(x);
	return err;
}

/* The kernel's decoder reads as far as a secret's three sizes say, whatever its real length. */
static bool kw_dh_sizes_fit(const u8 *secret, unsigned int length)
{
	u32 sizes[3];
	size_t header = sizeof(struct kpp_secret) + sizeof(sizes);

	if (!secret || length < header)
		return false;
	memcpy(sizes, secret + sizeof(struct kpp_secret), sizeof(sizes));
	return (u64)sizes[0] + sizes[1] + sizes[2] <= length - header;
}

static int kw_dh_set_secret(struct crypto_kpp *tfm, const void *secret, unsigned int length)
{
	struct kw_number fields[KW_DH_PRIVATE + 1] = {}, p, x;
	struct kw_pubkey *ctx = kpp_tfm_ctx(tfm);
	struct dh params;
	int err;

	kw_key_clear(&ctx->key);
	ctx->size = 0;
	if (!kw_dh_sizes_fit(secret, length) || crypto_dh_decode_key(secret, length, &params))
		return -EINVAL;

	p = kw_number(params.p, params.p_size);
	x = kw_number(params.key, params.key_size);
	fields[KW_DH_P] = p;
	fields[KW_DH_G] = kw_number(params.g, params.g_size);
	fields[KW_DH_PRIVATE] = x;
	if (p.length < KW_DH_MIN_BITS / BITS_PER_BYTE || p.length > KW_DH_MAX_SIZE ||
	    !kw_number_is_odd(p) || !kw_number_is_nontrivial(fields[KW_DH_G], p) ||
	    x.length > p.length || (params.key_size && !x.length))
		return -EINVAL;

	err = x.length ? kw_key_set_fields(&ctx->key, ctx->algorithm->key, fields,
					   ARRAY_SIZE(fields)) :
			 kw_dh_adopt_random(ctx, fields, ARRAY_SIZE(fields));
	if (err)
		return err;
	ctx->key.cpu_only |= kw_number_bits(p) < KW_DH_MIN_BITS ||
			     kw_number_bits(p) > KW_DH_MAX_BITS;
	ctx->size = p.length;
	return 0;
}

const struct kw_algorithm kw_dh = KW_AGREEMENT("dh", kw_dh_set_secret, kw_dh_software);
