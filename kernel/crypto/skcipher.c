// SPDX-License-Identifier: GPL-2.0
/* AES in ECB, CBC, CTR and XTS. */
#include <crypto/aes.h>
#include <crypto/scatterwalk.h>
#include <crypto/xts.h>

#include "delivery.h"
#include "families.h"

/* Fits the bounce space together with its segment lists. */
#define KW_PIECE SZ_128K

struct kw_skcipher {
	struct kw_algorithm *algorithm;
	struct crypto_skcipher *software;
	atomic_t makes_ivs;
	struct kw_key key;
	u8 key_bytes[KW_AES_KEY_SPACE];
};

struct kw_skcipher_request {
	struct kw_request piece;
	struct skcipher_request *caller;
	struct scatterlist src_rest[2];
	struct scatterlist dst_rest[2];
	struct skcipher_request software; /* last: its own context follows */
};

#define to_skcipher_request(req) container_of(req, struct kw_skcipher_request, piece)

static __always_inline int kw_run_software(struct kw_skcipher *ctx,
					   struct skcipher_request *software, u8 flags)
{
	skcipher_request_set_tfm(software, ctx->software);
	return flags & KW_FLAG_DECRYPT ? crypto_skcipher_decrypt(software) :
					 crypto_skcipher_encrypt(software);
}

/* Once one piece has gone to the CPU, so does the rest. */
static int kw_skcipher_on_cpu(struct kw_request *piece)
{
	struct kw_skcipher *ctx = container_of(piece->key, struct kw_skcipher, key);
	struct kw_skcipher_request *rctx = to_skcipher_request(piece);
	struct skcipher_request *caller = rctx->caller, *software = &rctx->software;
	struct scatterlist *src = caller->src, *dst = caller->dst;
	u32 offset = piece->src.offset;

	if (offset) {
		src = scatterwalk_ffwd(rctx->src_rest, src, offset);
		dst = dst == caller->src ? src : scatterwalk_ffwd(rctx->dst_rest, dst, offset);
	}
	piece->src.length = caller->cryptlen - offset;

	kw_set_software_callback(&software->base, piece, &caller->base);
	skcipher_request_set_crypt(software, src, dst, piece->src.length, piece->params.cipher.iv);
	return kw_run_software(ctx, software, piece->flags);
}

static int kw_dispatch_piece(struct kw_skcipher_request *rctx, u32 offset)
{
	struct skcipher_request *caller = rctx->caller;
	struct kw_request *piece = &rctx->piece;
	u32 length = caller->cryptlen - offset;

	if (piece->opcode != KW_OP_AES_XTS)
		length = min_t(u32, length, KW_PIECE);

	piece->src = (struct kw_data){ .sg = caller->src, .offset = offset, .length = length };
	piece->dst = (struct kw_data){ .sg = caller->dst, .offset = offset, .length = length };
	piece->cost = kw_bulk_cost(length);
	return kw_dispatch(piece);
}

/* Carries on after a piece that returned @err. Each starts from the IV that the last one left. */
static int kw_continue(struct kw_skcipher_request *rctx, int err)
{
	struct kw_request *piece = &rctx->piece;

	while (!err) {
		u32 done = piece->src.offset + piece->src.length;

		if (done == rctx->caller->cryptlen) {
			if (piece->opcode == KW_OP_AES_CBC || piece->opcode == KW_OP_AES_CTR)
				memcpy(rctx->caller->iv, piece->params.cipher.iv, AES_BLOCK_SIZE);
			break;
		}
		err = kw_dispatch_piece(rctx, done);
	}
	return err;
}

static void kw_skcipher_complete(struct kw_request *piece, int err)
{
	struct kw_skcipher_request *rctx = to_skcipher_request(piece);

	if (err != -EINPROGRESS) {
		err = kw_continue(rctx, err);
		if (kw_is_pending(err))
			return;
	}
	skcipher_request_complete(rctx->caller, err);
}

static const struct kw_request_ops kw_skcipher_ops = {
	.run_on_cpu = kw_skcipher_on_cpu,
	.complete = kw_skcipher_complete,
};

static int kw_start_pieces(struct kw_request *piece)
{
	struct kw_skcipher_request *rctx = to_skcipher_request(piece);

	return kw_continue(rctx, kw_dispatch_piece(rctx, 0));
}

/*
 * dm-crypt's IV modes "eboiv" and "elephant" encrypt one block, with no flags, before each
 * sector. Nothing else shows that a disk has such a mode. One with several keys does this on
 * its first transform only, so it is noted for the whole algorithm.
 */
static __always_inline void kw_note_iv_maker(struct kw_skcipher *ctx,
					     const struct skcipher_request *caller)
{
	if (unlikely(caller->cryptlen == AES_BLOCK_SIZE) &&
	    !(caller->base.flags & KW_WAITING_FLAGS) && !atomic_read_acquire(&ctx->makes_ivs)) {
		/* Counted first, so that no other CPU goes on to its sector before then. */
		atomic_inc(&ctx->algorithm->iv_makers);
		if (atomic_xchg(&ctx->makes_ivs, 1))
			atomic_dec(&ctx->algorithm->iv_makers);
	}
}

/* Out of line, so that a request that bypasses it saves no registers. */
static noinline int kw_skcipher_start(struct kw_skcipher *ctx, struct skcipher_request *caller,
				      u8 flags)
{
	struct kw_skcipher_request *rctx = skcipher_request_ctx(caller);
	struct kw_request *piece = &rctx->piece;
	u8 opcode = ctx->algorithm->opcode;

	rctx->caller = caller;
	piece->ops = &kw_skcipher_ops;
	piece->key = &ctx->key;
	piece->params = (union kw_params){};
	if (ctx->algorithm->cipher->iv_bytes)
		memcpy(piece->params.cipher.iv, caller->iv, AES_BLOCK_SIZE);
	piece->capability = ctx->algorithm->capability;
	piece->verdicts = 0;
	piece->opcode = opcode;
	piece->flags = flags;
	/* CTR's two directions are the same, so either may be given the plaintext. */
	piece->input_is_public = (flags & KW_FLAG_DECRYPT) && opcode != KW_OP_AES_CTR;
	return kw_deliver_cipher(ctx->algorithm, &caller->base, piece, kw_start_pieces);
}

static __always_inline int kw_skcipher_crypt(struct skcipher_request *caller, u8 flags)
{
	struct kw_skcipher *ctx = crypto_skcipher_ctx(crypto_skcipher_reqtfm(caller));
	struct kw_skcipher_request *rctx = skcipher_request_ctx(caller);
	struct skcipher_request *software = &rctx->software;
	u8 opcode = ctx->algorithm->opcode, *iv = caller->iv;

	if (!kw_cipher_takes_text(ctx->algorithm->cipher, caller->cryptlen))
		return -EINVAL;
	if (!caller->cryptlen)
		return 0;
	kw_note_iv_maker(ctx, caller);
	if (!kw_bypasses(&caller->base, ctx->algorithm, caller->cryptlen, &software->base))
		return kw_skcipher_start(ctx, caller, flags);

	/* Some CPU drivers overwrite the tweak. A card does not, and the route must not show. */
	if (opcode == KW_OP_AES_XTS)
		iv = memcpy(rctx->piece.params.cipher.iv, iv, AES_BLOCK_SIZE);
	skcipher_request_set_crypt(software, caller->src, caller->dst, caller->cryptlen, iv);
	return kw_run_software(ctx, software, flags);
}

static int kw_skcipher_encrypt(struct skcipher_request *caller)
{
	return kw_skcipher_crypt(caller, 0);
}

static int kw_skcipher_decrypt(struct skcipher_request *caller)
{
	return kw_skcipher_crypt(caller, KW_FLAG_DECRYPT);
}

static int kw_set_checked_key(struct crypto_skcipher *tfm, const u8 *key, unsigned int length,
			      int err)
{
	struct kw_skcipher *ctx = crypto_skcipher_ctx(tfm);

	kw_key_clear(&ctx->key);
	if (err)
		return err;

	crypto_skcipher_clear_flags(ctx->software, CRYPTO_TFM_REQ_MASK);
	crypto_skcipher_set_flags(ctx->software,
				  crypto_skcipher_get_flags(tfm) & CRYPTO_TFM_REQ_MASK);
	err = crypto_skcipher_setkey(ctx->software, key, length);
	if (!err)
		kw_key_set_aes(&ctx->key, ctx->key_bytes, key, length);
	return err;
}

static int kw_aes_setkey(struct crypto_skcipher *tfm, const u8 *key, unsigned int length)
{
	return kw_set_checked_key(tfm, key, length, aes_check_keylen(length));
}

static int kw_xts_setkey(struct crypto_skcipher *tfm, const u8 *key, unsigned int length)
{
	struct kw_skcipher *ctx = crypto_skcipher_ctx(tfm);
	unsigned int half = length / 2;
	int err;

	err = xts_verify_key(tfm, key, length) ?: aes_check_keylen(half);
	err = kw_set_checked_key(tfm, key, length, err);
	/* Linux allows both, though the XTS standard does not. */
	if (!err)
		ctx->key.cpu_only = half == AES_KEYSIZE_192 ||
				    !crypto_memneq(key, key + half, half);
	return err;
}

static int kw_skcipher_init(struct crypto_skcipher *tfm)
{
	struct skcipher_alg *alg = crypto_skcipher_alg(tfm);
	struct kw_skcipher *ctx = crypto_skcipher_ctx(tfm);

	ctx->algorithm = container_of(alg, struct kw_algorithm, skcipher);
	/* Not a synchronous one: on older kernels that would rule out AES-NI. */
	ctx->software = crypto_alloc_skcipher(alg->base.cra_name, 0, KW_SOFTWARE_CIPHER_MASK);
	if (IS_ERR(ctx->software))
		return PTR_ERR(ctx->software);

	crypto_skcipher_set_reqsize(tfm, sizeof(struct kw_skcipher_request) +
						 crypto_skcipher_reqsize(ctx->software));
	return 0;
}

static void kw_skcipher_exit(struct crypto_skcipher *tfm)
{
	struct kw_skcipher *ctx = crypto_skcipher_ctx(tfm);

	atomic_sub(atomic_read(&ctx->makes_ivs), &ctx->algorithm->iv_makers);
	kw_key_clear(&ctx->key);
	crypto_free_skcipher(ctx->software);
}

void kw_skcipher_describe(struct kw_algorithm *algorithm, const struct kw_cipher_info *cipher)
{
	unsigned int block_size = max(cipher->text_multiple, cipher->min_text_bytes);
	bool xts = cipher->opcode == KW_OP_AES_XTS;

	algorithm->type = KW_SKCIPHER;
	algorithm->skcipher = (struct skcipher_alg){
		.base = KW_ALG_BASE("", xts ? KW_PRIORITY_COMBINED : KW_PRIORITY, block_size,
				    struct kw_skcipher),
		.min_keysize = cipher->key_bytes[0],
		.ivsize = cipher->iv_bytes,
		.chunksize = AES_BLOCK_SIZE,
		.setkey = xts ? kw_xts_setkey : kw_aes_setkey,
		.encrypt = kw_skcipher_encrypt,
		.decrypt = kw_skcipher_decrypt,
		.init = kw_skcipher_init,
		.exit = kw_skcipher_exit,
	};
	kw_for_each(size, cipher->key_bytes)
		algorithm->skcipher.max_keysize = max_t(u32, algorithm->skcipher.max_keysize,
							*size);
}
