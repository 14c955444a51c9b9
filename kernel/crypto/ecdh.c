// SPDX-License-Identifier: GPL-2.0
/* Key agreement on the NIST curves. Card and CPU both check a peer's point. */
#include "agreement.h"
#include "curve.h"
#include "families.h"
#include "software.h"

static int kw_ecdh_software(struct kw_pubkey_request *pk)
{
	struct kw_number scalar = kw_key_field(&pk->ctx->key, KW_EC_PRIVATE);
	struct ecdh params = { .key = (char *)scalar.bytes, .key_size = scalar.length };
	char secret[sizeof(struct kpp_secret) + sizeof(params.key_size) + KW_MAX_CURVE_BYTES];
	unsigned int length = crypto_ecdh_key_len(&params);
	int err;

	err = crypto_ecdh_encode_key(secret, length, &params);
	if (!err)
		err = kw_software_kpp(pk, secret, length);
	memzero_explicit(secret, sizeof(secret));
	return err;
}

/* The CPU's drivers take 2 to n - 3. */
static bool kw_is_private_value(const struct kw_pubkey *ctx, struct kw_number x)
{
	return kw_number_bits(x) > 1 && kw_curve_is_scalar(ctx->algorithm->key, x, 2);
}

static int kw_ecdh_set_secret(struct crypto_kpp *tfm, const void *secret, unsigned int length)
{
	struct kw_pubkey *ctx = kpp_tfm_ctx(tfm);
	struct ecdh params;

	kw_key_clear(&ctx->key);
	if (crypto_ecdh_decode_key(secret, length, &params))
		return -EINVAL;
	return kw_kpp_set_scalar(ctx, (const u8 *)params.key, params.key_size, kw_is_private_value);
}

const struct kw_algorithm kw_ecdh = KW_AGREEMENT("ecdh-", kw_ecdh_set_secret, kw_ecdh_software);
