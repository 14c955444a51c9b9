// SPDX-License-Identifier: GPL-2.0
/* What a public-key command costs. An RSA-2048 signature is about 1000. */
#include <linux/kernel.h>

#include "cost.h"

#define KW_SMALL_CURVE_COST 64
#define KW_LARGE_CURVE_COST 1024
#define KW_RSA_SEARCH_COST  (1 << 18)
#define KW_DH_DRAWN_BYTES   32

/* Of raising a number of @modulus bytes to a power of @exponent bytes. */
static u32 kw_power_cost(u32 modulus, u32 exponent)
{
	modulus = min_t(u32, modulus, KW_MAX_PUBKEY_BYTES);
	return 1 + modulus * modulus / 64 * min(exponent, modulus) / 64;
}

static u32 kw_rsa_cost(const struct kw_key *key, u8 opcode)
{
	const struct kw_sealed_header *sealed = kw_key_sealed_header(key);
	u32 n = kw_key_field(key, KW_RSA_N).length, e = kw_key_field(key, KW_RSA_E).length;

	if (sealed) {
		n = le16_to_cpu(sealed->public_length[0]);
		e = le16_to_cpu(sealed->public_length[1]);
	}
	if (opcode == KW_OP_GENERATE_SEALED)
		return KW_RSA_SEARCH_COST;
	if (opcode == KW_OP_RSA_ENCRYPT || opcode == KW_OP_VERIFY)
		return kw_power_cost(n, e);
	if (sealed || kw_key_field(key, KW_RSA_P).length)
		return 2 * kw_power_cost(n / 2, n / 2);
	return kw_power_cost(n, n);
}

static u32 kw_dh_cost(const struct kw_key *key, u8 opcode)
{
	u32 p = kw_key_field(key, KW_DH_P).length, q = kw_key_field(key, KW_DH_Q).length;
	u32 x = kw_key_field(key, KW_DH_PRIVATE).length;

	if (opcode == KW_OP_GENERATE)
		return kw_power_cost(p, q ? KW_DH_DRAWN_BYTES : p);
	return kw_power_cost(p, x) + (opcode == KW_OP_PUBLIC ? 0 : kw_power_cost(p, q));
}

u32 kw_pubkey_cost(const struct kw_key *key, u8 opcode)
{
	u32 multiplications = opcode == KW_OP_VERIFY ? 2 : 1;

	switch (kw_key_algorithm(key)) {
	case KW_KEY_RSA:
		return kw_rsa_cost(key, opcode);
	case KW_KEY_DH:
		return kw_dh_cost(key, opcode);
	case KW_KEY_P384:
	case KW_KEY_P521:
		return multiplications * KW_LARGE_CURVE_COST;
	default:
		return multiplications * KW_SMALL_CURVE_COST;
	}
}
