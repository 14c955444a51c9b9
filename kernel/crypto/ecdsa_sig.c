// SPDX-License-Identifier: GPL-2.0
/* ECDSA on kernels where it is a sig: synchronous, with r and s as little-endian digits. */
#include <crypto/sha2.h>

#include "ecdsa.h"
#include "families.h"

#ifdef KW_HAVE_SIG_ALG

/* What key_size() counts for a byte: 1 or 8, or 0 until that is known. */
static unsigned int kw_units_per_byte;

static int kw_ecdsa_software(struct kw_pubkey_request *pk)
{
	const char *name = pk->ctx->algorithm->sig.base.cra_name;
	struct crypto_sig *tfm = crypto_alloc_sig(name, 0, KW_SOFTWARE_MASK);
	struct ecdsa_raw_sig raw = {};
	unsigned int size = pk->ctx->size;
	u8 key[KW_MAX_ENCODED_POINT];
	int err;

	if (IS_ERR(tfm))
		return kw_software_error(tfm);

	ecc_swap_digits(pk->data, raw.r, size / sizeof(u64));
	ecc_swap_digits(pk->data + size, raw.s, size / sizeof(u64));
	err = crypto_sig_set_pubkey(tfm, key, kw_ecdsa_encode_key(pk->ctx, key));
	if (!err)
		err = crypto_sig_verify(tfm, &raw, sizeof(raw), pk->data + 2 * size, size);
	crypto_free_sig(tfm);
	return err;
}

/* A sig has no request, so this makes one up. With no callback, it is answered in the call. */
static int kw_ecdsa_sig_verify(struct crypto_sig *tfm, const void *src, unsigned int length,
			       const void *digest, unsigned int digest_length)
{
	struct kw_pubkey *ctx = crypto_sig_ctx(tfm);
	const struct ecdsa_raw_sig *raw = src;
	struct crypto_async_request caller = {
		.tfm = crypto_sig_tfm(tfm),
		.flags = CRYPTO_TFM_REQ_MAY_BACKLOG,
	};
	u64 r[ECC_MAX_DIGITS], s[ECC_MAX_DIGITS];
	struct kw_number signature[2];
	struct kw_pubkey_request *pk;
	int err;

	if (!ctx->key.data || length != sizeof(*raw))
		return -EINVAL;

	ecc_swap_digits(raw->r, r, ctx->size / sizeof(u64));
	ecc_swap_digits(raw->s, s, ctx->size / sizeof(u64));
	signature[0] = kw_number(r, ctx->size);
	signature[1] = kw_number(s, ctx->size);

	pk = kmalloc(KW_ECDSA_REQUEST_SIZE, GFP_KERNEL);
	if (!pk)
		return -ENOMEM;
	err = kw_ecdsa_verify(pk, ctx, &caller, signature, digest, digest_length);
	kfree(pk);
	return err;
}

static int kw_ecdsa_set_pub_key(struct crypto_sig *tfm, const void *key, unsigned int length)
{
	return kw_ecdsa_set_key(crypto_sig_ctx(tfm), key, length);
}

static unsigned int kw_ecdsa_key_size(struct crypto_sig *tfm)
{
	const struct kw_pubkey *ctx = crypto_sig_ctx(tfm);

	return ctx->size * (READ_ONCE(kw_units_per_byte) ?: 1);
}

static unsigned int kw_ecdsa_digest_size(struct crypto_sig *tfm)
{
	return SHA512_DIGEST_SIZE;
}

/*
 * Linux changed key_size() from bytes to bits, in stable releases too, and the templates
 * overrun their stack if given bits for bytes. So we answer as the CPU's driver does.
 */
static int kw_learn_key_size_units(const char *name, unsigned int bytes)
{
	struct crypto_sig *software = crypto_alloc_sig(name, 0, KW_SOFTWARE_MASK);

	/* The templates come with that driver, so without it none will ask. */
	if (IS_ERR(software))
		return PTR_ERR(software) == -ENOENT ? 0 : PTR_ERR(software);
	WRITE_ONCE(kw_units_per_byte, crypto_sig_keysize(software) / bytes);
	crypto_free_sig(software);
	return 0;
}

static int kw_ecdsa_init(struct crypto_sig *tfm)
{
	struct kw_pubkey *ctx = crypto_sig_ctx(tfm);

	ctx->algorithm = container_of(crypto_sig_alg(tfm), struct kw_algorithm, sig);
	ctx->size = ctx->algorithm->key->private_bytes;
	if (READ_ONCE(kw_units_per_byte))
		return 0;
	return kw_learn_key_size_units(ctx->algorithm->sig.base.cra_name, ctx->size);
}

static void kw_ecdsa_exit(struct crypto_sig *tfm)
{
	struct kw_pubkey *ctx = crypto_sig_ctx(tfm);

	kw_key_clear(&ctx->key);
}

const struct kw_algorithm kw_ecdsa = {
	.type = KW_SIG,
	.software = kw_ecdsa_software,
	.sig = {
		.base = KW_ALG_BASE("ecdsa-", KW_PRIORITY, 0, struct kw_pubkey),
		.verify = kw_ecdsa_sig_verify,
		.set_pub_key = kw_ecdsa_set_pub_key,
		.key_size = kw_ecdsa_key_size,
		.digest_size = kw_ecdsa_digest_size,
		.init = kw_ecdsa_init,
		.exit = kw_ecdsa_exit,
	},
};

#endif /* KW_HAVE_SIG_ALG */
