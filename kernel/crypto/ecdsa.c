// SPDX-License-Identifier: GPL-2.0
/* ECDSA verification, behind whichever of ecdsa_sig.c and ecdsa_akcipher.c the kernel needs. */
#include "ecdsa.h"
#include "kernel/base/key_mark.h"

int kw_ecdsa_set_key(struct kw_pubkey *ctx, const u8 *encoded, unsigned int length)
{
	struct kw_number fields[] = { [KW_EC_POINT] = { encoded + 1, 2 * ctx->size } };

	kw_key_clear(&ctx->key);
	ctx->marked = kw_take_key_mark(encoded, &length);
	if (length != 1 + 2 * ctx->size || encoded[0] != KW_UNCOMPRESSED ||
	    !kw_curve_has_point(ctx->algorithm->key, encoded + 1))
		return -EINVAL;
	return kw_key_set_fields(&ctx->key, ctx->algorithm->key, fields, ARRAY_SIZE(fields));
}

unsigned int kw_ecdsa_encode_key(const struct kw_pubkey *ctx, u8 encoded[KW_MAX_ENCODED_POINT])
{
	struct kw_number point = kw_key_field(&ctx->key, KW_EC_POINT);

	encoded[0] = KW_UNCOMPRESSED;
	memcpy(encoded + 1, point.bytes, point.length);
	return 1 + point.length;
}

static void kw_append_padded(struct kw_pubkey_request *pk, const u8 *bytes, unsigned int length)
{
	u8 *field = pk->data + pk->req.src.length;
	unsigned int size = pk->ctx->size;

	memset(field, 0, size - length);
	memcpy(field + size - length, bytes, length);
	pk->req.src.length += size;
}

/* The transform has a key. Only as much of @digest is read as the curve has room for. */
int kw_ecdsa_verify(struct kw_pubkey_request *pk, struct kw_pubkey *ctx,
		    struct crypto_async_request *caller, const struct kw_number signature[2],
		    const u8 *digest, unsigned int digest_length)
{
	unsigned int i;

	kw_pubkey_begin(pk, ctx, caller, KW_OP_VERIFY);
	pk->req.verdicts = BIT(KW_STATUS_BAD_SIGNATURE);
	for (i = 0; i < 2; i++) {
		if (!kw_curve_is_scalar(ctx->algorithm->key, signature[i], 0))
			return -EBADMSG;
		kw_append_padded(pk, signature[i].bytes, signature[i].length);
	}
	kw_append_padded(pk, digest, min(digest_length, ctx->size));
	return kw_pubkey_dispatch(pk);
}
