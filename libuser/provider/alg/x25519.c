// SPDX-License-Identifier: BSD-2-Clause
/* X25519: new keys and agreement. */
#include "families.h"
#include "libuser/provider/shared/offload.h"
#include "libuser/provider/shared/values.h"

/* OpenSSL imports an X25519 key into ordinary memory, but copies one into the secure heap. */
static void move_to_secure_heap(struct key *key)
{
	void *copy = NULL;

	if (key->keymgmt->has(key->software, OSSL_KEYMGMT_SELECT_PRIVATE_KEY))
		copy = key->keymgmt->dup(key->software, OSSL_KEYMGMT_SELECT_ALL);
	if (!copy)
		return;
	key->keymgmt->destroy(key->software);
	key->software = copy;
}

static enum outcome generate(const struct key_order *order, struct key **key, uint8_t *values)
{
	size_t size = values_shape(*key).size;
	OSSL_PARAM params[] = {
		OSSL_PARAM_octet_string(OSSL_PKEY_PARAM_PRIV_KEY, values, size),
		OSSL_PARAM_octet_string(OSSL_PKEY_PARAM_PUB_KEY, values + size, size),
		OSSL_PARAM_END,
	};
	enum outcome outcome = offload_generate(*key, values);

	(void)order;
	if (outcome != OUTCOME_DONE)
		return outcome;
	/* OpenSSL stores its own keys clamped, as RFC 7748 uses them. */
	values[0] &= 0xf8;
	values[size - 1] = (values[size - 1] & 0x7f) | 0x40;
	return values_import(*key, OSSL_KEYMGMT_SELECT_KEYPAIR, params);
}

static enum outcome derive(struct operation *operation, uint8_t *out, size_t *length, size_t room)
{
	if (room < values_shape(operation->key).size)
		return OUTCOME_SOFTWARE;
	return offload_agree(operation->key, operation->peer, out, length, room);
}

const struct algorithm x25519_algorithm = {
	.kind = KIND_X25519,
	.family = KW_FAMILY_X25519,
	.type = KW_KEY_X25519,
	.fields = { [PART_AGREEING] = FIELD(KEYWAY_EC_PRIVATE) },
	.after_import = move_to_secure_heap,
	.generate = generate,
	.derive = derive,
};
