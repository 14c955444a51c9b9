// SPDX-License-Identifier: GPL-2.0
/* ML-DSA as Linux has it: only verification, of a whole message with no context. */
#include "families.h"
#include "software.h"

#ifdef KW_HAVE_MLDSA

static int kw_mldsa_software(struct kw_pubkey_request *pk)
{
	const struct kw_algorithm *algorithm = pk->ctx->algorithm;
	struct crypto_sig *tfm = crypto_alloc_sig(algorithm->sig.base.cra_name, 0,
						  KW_SOFTWARE_MASK);
	struct kw_number key = kw_key_field(&pk->ctx->key, KW_STRING_PUBLIC);
	unsigned int size = algorithm->key->signature_bytes;
	int err;

	if (IS_ERR(tfm))
		return kw_software_error(tfm);
	err = crypto_sig_set_pubkey(tfm, key.bytes, key.length);
	if (!err)
		err = crypto_sig_verify(tfm, pk->data, size, pk->data + size,
					pk->req.src.length - size);
	crypto_free_sig(tfm);
	return err;
}

static int kw_mldsa_verify(struct crypto_sig *tfm, const void *signature, unsigned int size,
			   const void *message, unsigned int length)
{
	struct kw_pubkey *ctx = crypto_sig_ctx(tfm);
	struct crypto_async_request caller = {
		.tfm = crypto_sig_tfm(tfm),
		.flags = CRYPTO_TFM_REQ_MAY_BACKLOG,
	};
	struct kw_pubkey_request *pk;
	int err;

	if (!ctx->key.data)
		return -EINVAL;
	if (size != ctx->algorithm->key->signature_bytes)
		return -EBADMSG;
	if (length > INT_MAX / 2)
		return -EMSGSIZE;
	pk = kvmalloc(struct_size(pk, data, size + length), GFP_KERNEL);
	if (!pk)
		return -ENOMEM;

	kw_pubkey_begin(pk, ctx, &caller, KW_OP_VERIFY);
	memcpy(pk->data, signature, size);
	memcpy(pk->data + size, message, length);
	pk->req.src.length = size + length;
	pk->req.verdicts = BIT(KW_STATUS_BAD_SIGNATURE);
	err = kw_pubkey_dispatch(pk);
	kvfree(pk);
	return err;
}

static int kw_mldsa_set_pub_key(struct crypto_sig *tfm, const void *key, unsigned int length)
{
	struct kw_number fields[] = { [KW_STRING_PUBLIC] = { key, length } };
	struct kw_pubkey *ctx = crypto_sig_ctx(tfm);

	kw_key_clear(&ctx->key);
	if (length != ctx->algorithm->key->public_bytes)
		return -EINVAL;
	return kw_key_set_fields(&ctx->key, ctx->algorithm->key, fields, ARRAY_SIZE(fields));
}

static unsigned int kw_mldsa_key_size(struct crypto_sig *tfm)
{
	const struct kw_pubkey *ctx = crypto_sig_ctx(tfm);

	return ctx->algorithm->key->public_bytes;
}

static unsigned int kw_mldsa_max_size(struct crypto_sig *tfm)
{
	const struct kw_pubkey *ctx = crypto_sig_ctx(tfm);

	return ctx->algorithm->key->signature_bytes;
}

static int kw_mldsa_init(struct crypto_sig *tfm)
{
	struct kw_pubkey *ctx = crypto_sig_ctx(tfm);

	ctx->algorithm = container_of(crypto_sig_alg(tfm), struct kw_algorithm, sig);
	/* We rank below the kernel's own driver, so the caller has named us, or there is none. */
	ctx->marked = true;
	return 0;
}

static void kw_mldsa_exit(struct crypto_sig *tfm)
{
	struct kw_pubkey *ctx = crypto_sig_ctx(tfm);

	kw_key_clear(&ctx->key);
}

const struct kw_algorithm kw_mldsa = {
	.type = KW_SIG,
	.software = kw_mldsa_software,
	.sig = {
		.base = KW_ALG_BASE("", KW_PRIORITY_NAMED, 0, struct kw_pubkey),
		.verify = kw_mldsa_verify,
		.set_pub_key = kw_mldsa_set_pub_key,
		.key_size = kw_mldsa_key_size,
		.max_size = kw_mldsa_max_size,
		.init = kw_mldsa_init,
		.exit = kw_mldsa_exit,
	},
};

#endif /* KW_HAVE_MLDSA */
