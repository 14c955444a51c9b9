// SPDX-License-Identifier: GPL-2.0
/* AES-GCM. */
#include <crypto/aes.h>
#include <crypto/gcm.h>

#include "delivery.h"
#include "families.h"

struct kw_aead {
	const struct kw_algorithm *algorithm;
	struct crypto_aead *software;
	struct kw_key key;
	u8 key_bytes[KW_AES_KEY_SPACE];
};

struct kw_aead_request {
	struct kw_request req;
	struct aead_request *caller;
	struct aead_request software; /* last: its own context follows */
};

/* Its callback is already set. */
static __always_inline int kw_run_software(struct aead_request *caller, u8 flags, u8 *iv)
{
	struct kw_aead *ctx = crypto_aead_ctx(crypto_aead_reqtfm(caller));
	struct kw_aead_request *rctx = aead_request_ctx(caller);
	struct aead_request *software = &rctx->software;

	aead_request_set_tfm(software, ctx->software);
	aead_request_set_crypt(software, caller->src, caller->dst, caller->cryptlen, iv);
	aead_request_set_ad(software, caller->assoclen);
	return flags & KW_FLAG_DECRYPT ? crypto_aead_decrypt(software) :
					 crypto_aead_encrypt(software);
}

static int kw_aead_on_cpu(struct kw_request *req)
{
	struct kw_aead_request *rctx = container_of(req, struct kw_aead_request, req);

	kw_set_software_callback(&rctx->software.base, req, &rctx->caller->base);
	/* This can be long after submission, and AF_ALG gives its next request the same IV buffer. */
	return kw_run_software(rctx->caller, req->flags, req->params.cipher.iv);
}

static void kw_aead_complete(struct kw_request *req, int err)
{
	aead_request_complete(container_of(req, struct kw_aead_request, req)->caller, err);
}

static const struct kw_request_ops kw_aead_ops = {
	.run_on_cpu = kw_aead_on_cpu,
	.complete = kw_aead_complete,
};

static int kw_aead_crypt(struct aead_request *caller, u8 flags)
{
	struct kw_aead_request *rctx = aead_request_ctx(caller);
	struct crypto_aead *tfm = crypto_aead_reqtfm(caller);
	unsigned int tag_length = crypto_aead_authsize(tfm);
	struct kw_aead *ctx = crypto_aead_ctx(tfm);
	struct kw_request *req = &rctx->req;
	u32 input, output;

	if (check_add_overflow(caller->assoclen, caller->cryptlen, &input))
		return -EINVAL;
	if (flags & KW_FLAG_DECRYPT ? check_sub_overflow(caller->cryptlen, tag_length, &output) :
				      check_add_overflow(caller->cryptlen, tag_length, &output))
		return -EINVAL;
	if (kw_bypasses(&caller->base, ctx->algorithm, input, &rctx->software.base))
		return kw_run_software(caller, flags, caller->iv);

	rctx->caller = caller;
	req->ops = &kw_aead_ops;
	req->key = &ctx->key;
	req->src = (struct kw_data){ .sg = caller->src, .length = input };
	req->dst =
		(struct kw_data){ .sg = caller->dst, .offset = caller->assoclen, .length = output };
	req->params.cipher = (struct kw_cipher_params){
		.assoc_length = cpu_to_le32(caller->assoclen),
		.tag_length = tag_length,
	};
	memcpy(req->params.cipher.iv, caller->iv, GCM_AES_IV_SIZE);
	req->capability = ctx->algorithm->capability;
	req->cost = kw_bulk_cost(input);
	req->verdicts = flags & KW_FLAG_DECRYPT ? BIT(KW_STATUS_BAD_TAG) : 0;
	req->opcode = ctx->algorithm->opcode;
	req->flags = flags;
	req->input_is_public = flags & KW_FLAG_DECRYPT;
	return kw_deliver_cipher(ctx->algorithm, &caller->base, req, kw_dispatch);
}

static int kw_aead_encrypt(struct aead_request *caller)
{
	return kw_aead_crypt(caller, 0);
}

static int kw_aead_decrypt(struct aead_request *caller)
{
	return kw_aead_crypt(caller, KW_FLAG_DECRYPT);
}

static int kw_aead_setkey(struct crypto_aead *tfm, const u8 *key, unsigned int length)
{
	struct kw_aead *ctx = crypto_aead_ctx(tfm);
	int err;

	kw_key_clear(&ctx->key);
	err = aes_check_keylen(length) ?: crypto_aead_setkey(ctx->software, key, length);
	if (!err)
		kw_key_set_aes(&ctx->key, ctx->key_bytes, key, length);
	return err;
}

static int kw_aead_setauthsize(struct crypto_aead *tfm, unsigned int size)
{
	struct kw_aead *ctx = crypto_aead_ctx(tfm);

	return crypto_gcm_check_authsize(size) ?: crypto_aead_setauthsize(ctx->software, size);
}

static int kw_aead_init(struct crypto_aead *tfm)
{
	struct kw_aead *ctx = crypto_aead_ctx(tfm);

	ctx->algorithm = container_of(crypto_aead_alg(tfm), struct kw_algorithm, aead);
	ctx->software = crypto_alloc_aead(ctx->algorithm->aead.base.cra_name, 0,
					  KW_SOFTWARE_CIPHER_MASK);
	if (IS_ERR(ctx->software))
		return PTR_ERR(ctx->software);

	crypto_aead_set_reqsize(tfm, sizeof(struct kw_aead_request) +
					     crypto_aead_reqsize(ctx->software));
	return 0;
}

static void kw_aead_exit(struct crypto_aead *tfm)
{
	struct kw_aead *ctx = crypto_aead_ctx(tfm);

	kw_key_clear(&ctx->key);
	crypto_free_aead(ctx->software);
}

void kw_aead_describe(struct kw_algorithm *algorithm, const struct kw_cipher_info *cipher)
{
	algorithm->type = KW_AEAD;
	algorithm->aead = (struct aead_alg){
		.base = KW_ALG_BASE("", KW_PRIORITY_COMBINED, cipher->text_multiple,
				    struct kw_aead),
		.ivsize = cipher->iv_bytes,
		.maxauthsize = AES_BLOCK_SIZE,
		.chunksize = AES_BLOCK_SIZE,
		.setkey = kw_aead_setkey,
		.setauthsize = kw_aead_setauthsize,
		.encrypt = kw_aead_encrypt,
		.decrypt = kw_aead_decrypt,
		.init = kw_aead_init,
		.exit = kw_aead_exit,
	};
}
