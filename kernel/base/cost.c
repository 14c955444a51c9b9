// SPDX-License-Identifier: GPL-2.0
/* What a public-key command asks of a card, in the units of the table of algorithms. */
#include "cost.h"

#define KW_DH_DRAWN_BYTES 32
#define KW_BYTES_PER_COST 512 /* of input, which the card reads and may hash */

static u32 kw_rsa_cost(const struct kw_key *key, u8 opcode)
{
	const struct kw_sealed_header *sealed = kw_key_sealed_header(key);
	u32 n = kw_key_field(key, KW_RSA_N).length, e = kw_key_field(key, KW_RSA_E).length;

	if (sealed) {
		n = le16_to_cpu(sealed->public_length[0]);
		e = le16_to_cpu(sealed->public_length[1]);
	}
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

static u32 kw_sized_cost(const struct kw_key *key, u8 opcode)
{
	return key->info->family == KW_FAMILY_DH ? kw_dh_cost(key, opcode) :
						   kw_rsa_cost(key, opcode);
}

/* Sets the capability and the cost of @req, from its key, its opcode and its input's length. */
void kw_pubkey_rate(struct kw_request *req)
{
	const struct kw_key_info *info = req->key->info;
	const struct kw_key_operation *row;

	/* A damaged blob, which any card with a master key can refuse. */
	if (!info) {
		req->capability = U32_MAX;
		req->cost = KW_QUICK_PUBKEY_COST;
		return;
	}

	row = &info->operations[kw_operation_info(req->opcode)->operation];
	/* A card that knows the type refuses what the type cannot do, once it has read the key. */
	if (!row->capability)
		row = &info->operations[KW_CHECK];
	req->capability = row->capability;
	if (req->opcode == KW_OP_RSA_DECRYPT && req->params.rsa.padding == KW_PADDING_IMPLICIT)
		req->capability = KW_CAP_IMPLICIT_REJECTION;
	req->cost = (row->cost ?: kw_sized_cost(req->key, req->opcode)) +
		    req->src.length / KW_BYTES_PER_COST;
}

/* Whether it makes a key that takes so long to find that the card needs several commands. */
bool kw_pubkey_is_search(const struct kw_request *req)
{
	return req->opcode == KW_OP_GENERATE_SEALED && req->cost >= KW_RSA_SEARCH_COST;
}
