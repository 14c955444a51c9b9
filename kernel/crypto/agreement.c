// SPDX-License-Identifier: GPL-2.0
/* What the families of key agreement share. A curve's row gives its sizes, and DH's key does. */
#include <crypto/scatterwalk.h>
#include <linux/random.h>

#include "agreement.h"
#include "number.h"

unsigned int kw_kpp_max_size(struct crypto_kpp *tfm)
{
	const struct kw_pubkey *ctx = kpp_tfm_ctx(tfm);

	return ctx->algorithm->key->public_bytes ?: ctx->size;
}

static int kw_kpp_begin(struct kpp_request *caller, u8 opcode)
{
	struct crypto_kpp *tfm = crypto_kpp_reqtfm(caller);
	struct kw_pubkey_request *pk = kpp_request_ctx(caller);
	struct kw_pubkey *ctx = kpp_tfm_ctx(tfm);

	if (!ctx->key.data)
		return -EINVAL;
	kw_pubkey_begin(pk, ctx, &caller->base, opcode);
	return kw_pubkey_set_output(pk, caller->dst, &caller->dst_len,
				    opcode == KW_OP_AGREE ? ctx->size : kw_kpp_max_size(tfm));
}

int kw_kpp_public(struct kpp_request *caller)
{
	return kw_kpp_begin(caller, KW_OP_PUBLIC) ?: kw_pubkey_dispatch(kpp_request_ctx(caller));
}

static int kw_read_peer(struct kw_pubkey_request *pk, struct scatterlist *src, unsigned int length)
{
	const struct kw_key *key = &pk->ctx->key;

	if (key->info->family == KW_FAMILY_DH)
		return kw_pubkey_read_residue(pk, src, length, kw_key_field(key, KW_DH_P));
	if (length != key->info->public_bytes || sg_nents_for_len(src, length) < 0)
		return -EINVAL;

	scatterwalk_map_and_copy(pk->data, src, 0, length, 0);
	pk->req.src.length = length;
	pk->req.verdicts = BIT(KW_STATUS_BAD_INPUT);
	return 0;
}

int kw_kpp_agree(struct kpp_request *caller)
{
	struct kw_pubkey_request *pk = kpp_request_ctx(caller);
	int err = kw_kpp_begin(caller, KW_OP_AGREE) ?:
						      kw_read_peer(pk, caller->src, caller->src_len);

	return err ?: kw_pubkey_dispatch(pk);
}

/* Sets a curve's private value. With no @bytes, draws one. */
int kw_kpp_set_scalar(struct kw_pubkey *ctx, const u8 *bytes, unsigned int length,
		      bool (*is_valid)(const struct kw_pubkey *ctx, struct kw_number scalar))
{
	u8 drawn[KW_MAX_CURVE_BYTES];
	struct kw_number scalar = { length ? bytes : drawn, ctx->size };
	int err = 0;

	kw_key_clear(&ctx->key);
	if (length && (length != ctx->size || !is_valid(ctx, kw_number(bytes, length))))
		return -EINVAL;
	if (!length) {
		do {
			err = get_random_bytes_wait(drawn, ctx->size);
		} while (!err && !is_valid(ctx, kw_number(drawn, ctx->size)));
	}

	err = err ?: kw_key_set_fields(&ctx->key, ctx->algorithm->key, &scalar, 1);
	memzero_explicit(drawn, sizeof(drawn));
	return err;
}

int kw_kpp_init(struct crypto_kpp *tfm)
{
	struct kw_pubkey *ctx = kpp_tfm_ctx(tfm);

	ctx->algorithm = container_of(crypto_kpp_alg(tfm), struct kw_algorithm, kpp);
	ctx->size = ctx->algorithm->key->private_bytes;
	kpp_set_reqsize(tfm, sizeof(struct kw_pubkey_request) +
				     (kw_kpp_max_size(tfm) ?: KW_DH_MAX_SIZE));
	return 0;
}

void kw_kpp_exit(struct crypto_kpp *tfm)
{
	struct kw_pubkey *ctx = kpp_tfm_ctx(tfm);

	kw_key_clear(&ctx->key);
}
