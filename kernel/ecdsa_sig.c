// SPDX-License-Identifier: GPL-2.0
/* ECDSA on kernels where it is a sig: synchronous, with r and s as little-endian digits. */
#include <crypto/sha2.h>

#include "ecdsa.h"

#ifdef KW_HAVE_SIG_ALG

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

/* The card's requests are asynchronous, so this one stands in for a caller and waits. */
static int kw_ecdsa_sig_verify(struct crypto_sig *tfm, const void *src, unsigned int length,
			       const void *digest, unsigned int digest_length)
{
	struct kw_pubkey *ctx = crypto_sig_ctx(tfm);
	const struct ecdsa_raw_sig *raw = src;
	DECLARE_CRYPTO_WAIT(wait);
	struct crypto_async_request caller = {
		.complete = crypto_req_done,
		.data = &wait,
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
	err = crypto_wait_req(err, &wait);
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

	return ctx->size * BITS_PER_BYTE;
}

static unsigned int kw_ecdsa_digest_size(struct crypto_sig *tfm)
{
	return SHA512_DIGEST_SIZE;
}

static int kw_ecdsa_init(struct crypto_sig *tfm)
{
	struct kw_pubkey *ctx = crypto_sig_ctx(tfm);

	ctx->algorithm = container_of(crypto_sig_alg(tfm), struct kw_algorithm, sig);
	ctx->software = kw_ecdsa_software;
	ctx->size = kw_curve_size(ctx->algorithm->key_type);
	return 0;
}

static void kw_ecdsa_exit(struct crypto_sig *tfm)
{
	struct kw_pubkey *ctx = crypto_sig_ctx(tfm);

	kw_key_clear(&ctx->key);
}

#define KW_ECDSA_ALGORITHM(name, curve)                                           \
	{                                                                         \
		.type = KW_SIG, .capability = KW_CAP_ECDSA, .key_type = curve,    \
		.sig = {.base = KW_ALG_BASE(name, name "-keyway", KW_PRIORITY, 0, \
					    struct kw_pubkey),                    \
			.verify = kw_ecdsa_sig_verify,                            \
			.set_pub_key = kw_ecdsa_set_pub_key,                      \
			.key_size = kw_ecdsa_key_size,                            \
			.digest_size = kw_ecdsa_digest_size,                      \
			.init = kw_ecdsa_init,                                    \
			.exit = kw_ecdsa_exit,                                    \
		}                                                                 \
	}

struct kw_algorithm kw_ecdsa_p256 = KW_ECDSA_ALGORITHM("ecdsa-nist-p256", KW_KEY_P256);
struct kw_algorithm kw_ecdsa_p384 = KW_ECDSA_ALGORITHM("ecdsa-nist-p384", KW_KEY_P384);

#endif /* KW_HAVE_SIG_ALG */
