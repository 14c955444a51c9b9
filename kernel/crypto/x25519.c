// SPDX-License-Identifier: GPL-2.0
/* Key agreement on Curve25519. */
#include "agreement.h"
#include "families.h"
#include "software.h"

static int kw_x25519_software(struct kw_pubkey_request *pk)
{
	static const u8 zero[32];
	struct kw_number scalar = kw_key_field(&pk->ctx->key, KW_EC_PRIVATE);
	int err = kw_software_kpp(pk, scalar.bytes, scalar.length);

	/* The sign of a peer of small order, which curve25519-generic lets through. */
	return !err && !crypto_memneq(pk->data, zero, sizeof(zero)) ? -EINVAL : err;
}

/* The CPU's drivers take anything but zero. */
static bool kw_is_private_value(const struct kw_pubkey *ctx, struct kw_number x)
{
	return x.length;
}

static int kw_x25519_set_secret(struct crypto_kpp *tfm, const void *secret, unsigned int length)
{
	return kw_kpp_set_scalar(kpp_tfm_ctx(tfm), secret, length, kw_is_private_value);
}

const struct kw_algorithm kw_x25519 = KW_AGREEMENT("", kw_x25519_set_secret, kw_x25519_software);
