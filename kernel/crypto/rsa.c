// SPDX-License-Identifier: GPL-2.0
/* Raw RSA, to which the kernel's templates add the padding, and one padding that they lack. */
#include <crypto/internal/rsa.h>

#include "families.h"
#include "kernel/base/key_mark.h"
#include "number.h"
#include "software.h"

#define KW_RSA_MAX_SIZE (KW_RSA_MAX_BITS / BITS_PER_BYTE)

/* Loads @count numbers into rsa-generic: two make a public key, nine a private one. */
static struct crypto_akcipher *kw_generic_rsa(const struct kw_number *numbers, unsigned int count)
{
	struct crypto_akcipher *tfm = crypto_alloc_akcipher("rsa-generic", 0, 0);
	unsigned int length;
	int err = -ENOMEM;
	u8 *der;

	if (IS_ERR(tfm))
		return tfm;

	der = kw_der_encode(numbers, count, &length);
	if (der)
		err = count == 2 ? crypto_akcipher_set_pub_key(tfm, der, length) :
				   crypto_akcipher_set_priv_key(tfm, der, length);
	kfree_sensitive(der);
	if (!err)
		return tfm;
	crypto_free_akcipher(tfm);
	return ERR_PTR(err);
}

static int kw_run_generic(const struct kw_number *numbers, unsigned int count, u8 *data,
			  unsigned int size)
{
	struct crypto_akcipher *tfm = kw_generic_rsa(numbers, count);
	int err;

	if (IS_ERR(tfm))
		return kw_software_error(tfm);
	err = kw_software_akcipher(tfm,
				   count == 2 ? crypto_akcipher_encrypt : crypto_akcipher_decrypt,
				   data, size, size, size);
	crypto_free_akcipher(tfm);
	return err;
}

/* Raises @data to one of the key's exponents, by passing that off as a public one. */
static int kw_software_power(const struct kw_pubkey *ctx, enum kw_rsa_field exponent, u8 *data)
{
	struct kw_number numbers[] = { kw_key_field(&ctx->key, KW_RSA_N),
				       kw_key_field(&ctx->key, exponent) };

	return kw_run_generic(numbers, ARRAY_SIZE(numbers), data, ctx->size);
}

/* Like the card, checks the result: wrong CRT values would give one that reveals the key. */
static int kw_software_crt(const struct kw_pubkey *ctx, u8 *data)
{
	struct kw_number numbers[1 + KW_KEY_FIELDS] = { { "", 1 } }; /* version 0 */
	unsigned int i, size = ctx->size;
	u8 *result, *check;
	int err;

	result = kmalloc_array(2, size, GFP_KERNEL);
	if (!result)
		return -ENOMEM;
	check = result + size;

	for (i = 0; i < KW_KEY_FIELDS; i++)
		numbers[1 + i] = kw_key_field(&ctx->key, i);
	memcpy(result, data, size);
	err = kw_run_generic(numbers, ARRAY_SIZE(numbers), result, size);
	memcpy(check, result, size);
	err = err ?: kw_software_power(ctx, KW_RSA_E, check);
	if (!err && crypto_memneq(check, data, size))
		err = -EINVAL;
	if (!err)
		memcpy(data, result, size);
	kfree_sensitive(result);
	return err;
}

static int kw_rsa_software(struct kw_pubkey_request *pk)
{
	if (pk->req.opcode == KW_OP_RSA_ENCRYPT)
		return kw_software_power(pk->ctx, KW_RSA_E, pk->data);
	if (kw_key_field(&pk->ctx->key, KW_RSA_P).length && !kw_software_crt(pk->ctx, pk->data))
		return 0;
	return kw_software_power(pk->ctx, KW_RSA_D, pk->data);
}

static int kw_rsa_crypt(struct akcipher_request *caller, u8 opcode, enum kw_rsa_field exponent)
{
	struct kw_pubkey *ctx = akcipher_tfm_ctx(crypto_akcipher_reqtfm(caller));
	struct kw_pubkey_request *pk = akcipher_request_ctx(caller);
	int err;

	if (!kw_key_field(&ctx->key, exponent).length)
		return -EINVAL;

	kw_pubkey_begin(pk, ctx, &caller->base, opcode);
	if (ctx->algorithm->capability == KW_CAP_IMPLICIT_REJECTION) {
		pk->req.params.rsa.padding = KW_PADDING_IMPLICIT;
		pk->req.options |= KW_REQ_ANY_LENGTH;
	}
	err = kw_pubkey_set_output(pk, caller->dst, &caller->dst_len, ctx->size);
	if (!err)
		err = kw_pubkey_read_residue(pk, caller->src, caller->src_len,
					     kw_key_field(&ctx->key, KW_RSA_N));
	return err ?: kw_pubkey_dispatch(pk);
}

static int kw_rsa_encrypt(struct akcipher_request *caller)
{
	return kw_rsa_crypt(caller, KW_OP_RSA_ENCRYPT, KW_RSA_E);
}

static int kw_rsa_decrypt(struct akcipher_request *caller)
{
	return kw_rsa_crypt(caller, KW_OP_RSA_DECRYPT, KW_RSA_D);
}

/* rsa-generic takes only a few sizes, which it counts in whole words. */
static bool kw_generic_takes(struct kw_number n)
{
	unsigned int bits = round_up(n.length, sizeof(long)) * BITS_PER_BYTE;

	return bits % (bits <= 2048 ? 512 : 1024) == 0;
}

static int kw_rsa_adopt(struct kw_pubkey *ctx, const struct rsa_key *raw)
{
	const struct kw_number fields[KW_KEY_FIELDS] = {
		kw_number(raw->n, raw->n_sz),	kw_number(raw->e, raw->e_sz),
		kw_number(raw->d, raw->d_sz),	kw_number(raw->p, raw->p_sz),
		kw_number(raw->q, raw->q_sz),	kw_number(raw->dp, raw->dp_sz),
		kw_number(raw->dq, raw->dq_sz), kw_number(raw->qinv, raw->qinv_sz),
	};
	struct kw_number n = fields[KW_RSA_N], e = fields[KW_RSA_E], d = fields[KW_RSA_D];
	bool small = kw_number_bits(n) < KW_RSA_MIN_BITS;
	unsigned int i, count = KW_KEY_FIELDS;
	int err;

	if (n.length > KW_RSA_MAX_SIZE || !kw_number_is_odd(n) || !kw_number_is_odd(e) ||
	    !kw_number_is_nontrivial(e, n) || (raw->d && !kw_number_is_nontrivial(d, n)))
		return -EINVAL;

	/* CRT values are of use only if all are there. */
	for (i = KW_RSA_P; i < KW_KEY_FIELDS; i++) {
		if (!fields[i].length || !kw_number_below(fields[i], n, 0))
			count = KW_RSA_P;
	}

	if (small && !kw_generic_takes(n))
		return -EINVAL;
	err = kw_key_set_fields(&ctx->key, ctx->algorithm->key, fields, count);
	if (err)
		return err;
	ctx->key.cpu_only |= small;
	ctx->card_only = !kw_generic_takes(n);
	ctx->size = n.length;
	return 0;
}

static int kw_rsa_set_key(struct crypto_akcipher *tfm, const void *der, unsigned int length,
			  int (*parse)(struct rsa_key *, const void *, unsigned int))
{
	struct kw_pubkey *ctx = akcipher_tfm_ctx(tfm);
	struct rsa_key raw = {};
	int err;

	kw_key_clear(&ctx->key);
	ctx->size = 0;
	ctx->marked = kw_take_key_mark(der, &length);
	err = parse(&raw, der, length);
	if (err)
		return err == -EINVAL ? err : -EBADMSG;
	return kw_rsa_adopt(ctx, &raw);
}

static int kw_rsa_set_pub_key(struct crypto_akcipher *tfm, const void *der, unsigned int length)
{
	return kw_rsa_set_key(tfm, der, length, rsa_parse_pub_key);
}

static int kw_rsa_set_priv_key(struct crypto_akcipher *tfm, const void *der, unsigned int length)
{
	return kw_rsa_set_key(tfm, der, length, rsa_parse_priv_key);
}

static int kw_rsa_init(struct crypto_akcipher *tfm)
{
	struct kw_pubkey *ctx = akcipher_tfm_ctx(tfm);

	ctx->algorithm = container_of(crypto_akcipher_alg(tfm), struct kw_algorithm, akcipher);
	akcipher_set_reqsize(tfm, sizeof(struct kw_pubkey_request) + KW_RSA_MAX_SIZE);
	return 0;
}

const struct kw_algorithm kw_rsa = {
	.type = KW_AKCIPHER,
	.software = kw_rsa_software,
	.akcipher = {
		.base = KW_ALG_BASE("rsa", KW_PRIORITY, 0, struct kw_pubkey),
		.encrypt = kw_rsa_encrypt,
		.decrypt = kw_rsa_decrypt,
		.set_pub_key = kw_rsa_set_pub_key,
		.set_priv_key = kw_rsa_set_priv_key,
		.max_size = kw_akcipher_max_size,
		.init = kw_rsa_init,
		.exit = kw_akcipher_exit,
	},
};

static int kw_rsa_needs_card(struct kw_pubkey_request *pk)
{
	return -ENODEV;
}

/* PKCS#1 v1.5 decryption that does not show whether the padding was good. */
const struct kw_algorithm kw_rsa_implicit = {
	.type = KW_AKCIPHER,
	.capability = KW_CAP_IMPLICIT_REJECTION,
	.card_only = true,
	.software = kw_rsa_needs_card,
	.akcipher = {
		.base = KW_ALG_BASE("rsa-implicit", KW_PRIORITY, 0, struct kw_pubkey),
		.decrypt = kw_rsa_decrypt,
		.set_priv_key = kw_rsa_set_priv_key,
		.max_size = kw_akcipher_max_size,
		.init = kw_rsa_init,
		.exit = kw_akcipher_exit,
	},
};
