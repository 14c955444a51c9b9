// SPDX-License-Identifier: BSD-2-Clause
/* ML-KEM. */
#include "operation.h"

static const struct mechanism mechanisms[] = {
	{ CKM_ML_KEM_KEY_PAIR_GEN, .flags = CKF_GENERATE_KEY_PAIR },
	{ CKM_ML_KEM, .flags = CKF_ENCAPSULATE | CKF_DECAPSULATE },
};

static CK_RV prepare(struct operation *operation, const CK_MECHANISM *given)
{
	const struct kw_key_info *type = key_type_of(operation->key->list);

	if (!type)
		return CKR_KEY_SIZE_RANGE;
	operation->size = type->secret_bytes;
	operation->most_input = type->ciphertext_bytes;
	return mechanism_parameter(given, NULL, 0) ?:
						     object_key(operation->key, &operation->card_key);
}

const struct family ml_kem_family = {
	.key_type = CKK_ML_KEM,
	.mechanisms = mechanisms,
	.count = KW_ROWS(mechanisms),
	.prepare = prepare,
	.choose_pair = pair_choose,
	.generate_pair = pair_generate,
};
