// SPDX-License-Identifier: BSD-2-Clause
/* RSA encryption and decryption. */
#include <string.h>

#include "base/card.h"
#include "object/key_values.h"
#include "operation.h"

void rsa_widen(const struct operation *operation, struct keyway_field in, uint8_t *out)
{
	memset(out, 0, operation->size - in.length);
	memcpy(out + operation->size - in.length, in.data, in.length);
}

CK_RV rsa_encrypt(struct operation *operation, const struct call *call)
{
	uint8_t wide[RSA_MAX_SIZE];
	struct keyway_field in;
	ssize_t length;
	CK_RV rv = operation_gather(operation, call, rsa_max_input(operation), &in);

	if (rv)
		return rv;
	if (call->step == STEP_PART) {
		*call->room = 0;
		return CKR_OK;
	}
	if (!output_fits(call->out, call->room, operation->size, &rv))
		return rv;
	if (operation->padding.scheme == KEYWAY_PADDING_NONE) {
		rsa_widen(operation, in, wide);
		in = (struct keyway_field){ wide, operation->size };
	}
	length = keyway_encrypt(operation->card_key, &operation->padding, in.data, in.length,
				call->out, operation->size);
	explicit_bzero(wide, sizeof(wide));
	return card_error(length, CKR_DATA_INVALID);
}

CK_RV rsa_decrypt(struct operation *operation, const struct call *call)
{
	uint8_t text[RSA_MAX_SIZE];
	struct keyway_field in;
	ssize_t length;
	CK_RV rv = operation_gather(operation, call, operation->size, &in);

	if (rv)
		return rv == CKR_DATA_LEN_RANGE ? CKR_ENCRYPTED_DATA_LEN_RANGE : rv;
	if (call->step == STEP_PART) {
		*call->room = 0;
		return CKR_OK;
	}
	if (in.length != operation->size)
		return CKR_ENCRYPTED_DATA_LEN_RANGE;
	/* Only decrypting would give the exact length, and a query may be told a little more. */
	if (!call->out) {
		*call->room = rsa_max_input(operation);
		return CKR_OK;
	}
	length = keyway_decrypt(operation->card_key, &operation->padding, in.data, in.length, text,
				sizeof(text));
	rv = card_error(length, CKR_ENCRYPTED_DATA_INVALID);
	if (!rv && output_fits(call->out, call->room, length, &rv))
		memcpy(call->out, text, length);
	explicit_bzero(text, sizeof(text));
	return rv;
}
