// SPDX-License-Identifier: GPL-2.0
/* Key agreement on P-256, P-384 and Curve25519. Card and CPU both check a NIST peer's point. */
#include <crypto/scatterwalk.h>
#include <linux/random.h>

#include "curve.h"
#include "software.h"

static bool kw_is_x25519(const struct kw_pubkey *ctx)
{
	return ctx->algorithm->key_type == KW_KEY_X25519;
}

static unsigned int kw_public_size(const struct kw_pubkey *ctx)
{
	return kw_is_x25519(ctx) ? ctx->size : 2 * ctx->size;
}

static int kw_nist_software(struct kw_pubkey_request *pk)
{
	struct kw_number scalar = kw_key_field(&pk->ctx->key, KW_EC_PRIVATE);
	struct ecdh params = { .key = (char *)scalar.bytes, .key_size = scalar.length };
	char secret[sizeof(struct kpp_secret) + sizeof(params.key_size) + KW_MAX_COORDINATE];
	unsigned int length = crypto_ecdh_key_len(&params);
	int err;

	err = crypto_ecdh_encode_key(secret, length, &params);
	if (!err)
		err = kw_software_kpp(pk, secret, length);
	memzero_explicit(secret, sizeof(secret));
	return err;
}

static int kw_x25519_software(struct kw_pubkey_request *pk)
{
	static const u8 zero[32];
	struct kw_number scalar = kw_key_field(&pk->ctx->key, KW_EC_PRIVATE);
	int err = kw_software_kpp(pk, scalar.bytes, scalar.length);

	/* The sign of a peer of small order, which curve25519-generic lets through. */
	return !err && !crypto_memneq(pk->data, zero, sizeof(zero)) ? -EINVAL : err;
}

static int kw_ecdh_begin(struct kpp_request *caller, u8 opcode)
{
	struct kw_pubkey *ctx = kpp_tfm_ctx(crypto_kpp_reqtfm(caller));
	struct kw_pubkey_request *pk = kpp_request_ctx(caller);

	if (!ctx->key.data)
		return -EINVAL;
	kw_pubkey_begin(pk, ctx, &caller->base, opcode);
	return kw_pubkey_set_output(pk, caller->dst, &caller->dst_len,
				    opcode == KW_OP_AGREE ? ctx->size : kw_public_size(ctx));
}

static int kw_ecdh_public(struct kpp_request *caller)
{
	return kw_ecdh_begin(caller, KW_OP_PUBLIC) ?: kw_pubkey_dispatch(kpp_request_ctx(caller));
}

static int kw_ecdh_agree(struct kpp_request *caller)
{
	struct kw_pubkey_request *pk = kpp_request_ctx(caller);
	int err = kw_ecdh_begin(caller, KW_OP_AGREE);

	if (err)
		return err;
	if (caller->src_len != kw_public_size(pk->ctx) ||
	    sg_nents_for_len(caller->src, caller->src_len) < 0)
		return -EINVAL;

	scatterwalk_map_and_copy(pk->data, caller->src, 0, caller->src_len, 0);
	pk->req.src.length = caller->src_len;
	pk->req.verdicts = BIT(KW_STATUS_BAD_INPUT);
	return kw_pubkey_dispatch(pk);
}

/* The CPU's drivers take 2 to n - 3 on the NIST curves, and anything but zero on Curve25519. */
static bool kw_is_private_value(const struct kw_pubkey *ctx, const u8 *scalar)
{
	struct kw_number x = kw_number(scalar, ctx->size);

	if (kw_is_x25519(ctx))
		return x.length;
	return kw_number_bits(x) > 1 && kw_curve_is_scalar(ctx->algorithm->key_type, x, 2);
}

/* With no @bytes, draws a private value. */
static int kw_ecdh_adopt(struct kw_pubkey *ctx, const u8 *bytes, unsigned int length)
{
	u8 drawn[KW_MAX_COORDINATE];
	struct kw_number scalar = { length ? bytes : drawn, ctx->size };
	int err = 0;

	if (length && (length != ctx->size || !kw_is_private_value(ctx, bytes)))
		return -EINVAL;
	if (!length) {
		do {
			err = get_random_bytes_wait(drawn, ctx->size);
		} while (!err && !kw_is_private_value(ctx, drawn));
	}

	err = err ?: kw_key_set_fields(&ctx->key, ctx->algorithm->key_type, &scalar, 1);
	memzero_explicit(drawn, sizeof(drawn));
	return err;
}

static int kw_ecdh_set_secret(struct crypto_kpp *tfm, const void *secret, unsigned int length)
{
	struct kw_pubkey *ctx = kpp_tfm_ctx(tfm);
	struct ecdh params;

	kw_key_clear(&ctx->key);
	if (kw_is_x25519(ctx))
		return kw_ecdh_adopt(ctx, secret, length);
	if (crypto_ecdh_decode_key(secret, length, &params))
		return -EINVAL;
	return kw_ecdh_adopt(ctx, (const u8 *)params.key, params.key_size);
}

static unsigned int kw_ecdh_max_size(struct crypto_kpp *tfm)
{
	return kw_public_size(kpp_tfm_ctx(tfm));
}

static int kw_ecdh_init(struct crypto_kpp *tfm)
{
	struct kw_pubkey *ctx = kpp_tfm_ctx(tfm);

	ctx->algorithm = container_of(crypto_kpp_alg(tfm), struct kw_algorithm, kpp);
	ctx->software = kw_is_x25519(ctx) ? kw_x25519_software : kw_nist_software;
	ctx->size = kw_curve_size(ctx->algorithm->key_type);
	kpp_set_reqsize(tfm, sizeof(struct kw_pubkey_request) + kw_public_size(ctx));
	return 0;
}

#define KW_ECDH_ALGORITHM(name, ability, curve)                                   \
	{                                                                         \
		.type = KW_KPP, .capability = ability, .key_type = curve,         \
		.kpp = {.base = KW_ALG_BASE(name, name "-keyway", KW_PRIORITY, 0, \
					    struct kw_pubkey),                    \
			.set_secret = kw_ecdh_set_secret,                         \
			.generate_public_key = kw_ecdh_public,                    \
			.compute_shared_secret = kw_ecdh_agree,                   \
			.max_size = kw_ecdh_max_size,                             \
			.init = kw_ecdh_init,                                     \
			.exit = kw_kpp_exit,                                      \
		}                                                                 \
	}

struct kw_algorithm kw_ecdh_p256 = KW_ECDH_ALGORITHM("ecdh-nist-p256", KW_CAP_ECDH, KW_KEY_P256);
struct kw_algorithm kw_ecdh_p384 = KW_ECDH_ALGORITHM("ecdh-nist-p384", KW_CAP_ECDH, KW_KEY_P384);
struct kw_algorithm kw_x25519 = KW_ECDH_ALGORITHM("curve25519", KW_CAP_X25519, KW_KEY_X25519);
