// SPDX-License-Identifier: BSD-2-Clause
/* New pairs on a curve, or of a parameter set. */
#include "family.h"

CK_RV pair_choose(struct key_pair *pair, struct attributes template)
{
	CK_ATTRIBUTE_TYPE name = schema_shape(pair->public.list) & SHAPE_ML ? CKA_PARAMETER_SET :
									      CKA_EC_PARAMS;
	const CK_ATTRIBUTE *given = attribute_find(template, name);

	if (!given)
		return CKR_TEMPLATE_INCOMPLETE;
	draft_set(&pair->private, name, given->pValue, given->ulValueLen);
	return pair->type ? CKR_OK : key_type_unknown(pair->public.list);
}

CK_RV pair_generate(struct key_pair *pair)
{
	const struct kw_key_info *type = pair->type;
	uint8_t *private = pair->plain.bytes;
	struct keyway_request request = {
		.operation = KEYWAY_GENERATE,
		.out = private,
		.room = sizeof(pair->plain.bytes),
	};
	ssize_t result = keyway_key_transient(card_context(), type->type, NULL, 0, &request.key);

	if (!result) {
		result = keyway_run(&request);
		keyway_key_close(request.key);
	}
	pair->plain.field[KEYWAY_STRING_PRIVATE] = BYTES(private, type->private_bytes);
	pair->plain.field[KEYWAY_STRING_PUBLIC] = BYTES(private + type->private_bytes,
							type->public_bytes);
	return card_error(result, CKR_FUNCTION_FAILED);
}
