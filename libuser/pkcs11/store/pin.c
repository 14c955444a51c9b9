// SPDX-License-Identifier: BSD-2-Clause
#include <string.h>

#include "base/random.h"
#include "pin.h"

/* 32 MiB where the PIN is all that guards the file, and 8 MiB otherwise. Each records its own. */
#define LOG2_N_ALONE 15
#define LOG2_N_BOUND 13

#define MAX_MEMORY (2ULL << 30)

CK_RV pin_check_length(struct keyway_field pin)
{
	if (pin.length < PIN_MIN || pin.length > PIN_MAX)
		return report(CKR_PIN_LEN_RANGE, "a new PIN needs %d to %d bytes", PIN_MIN,
			      PIN_MAX);
	return CKR_OK;
}

CK_RV pin_stretch(const struct stored_pin *stored, struct keyway_field pin,
		  struct credentials *credentials)
{
	uint8_t salt[sizeof(stored->salt) + 1];

	if (stored->method == PIN_UNSET)
		return CKR_USER_PIN_NOT_INITIALIZED;
	if (!pin.length || pin.length > PIN_MAX)
		return CKR_PIN_INCORRECT;
	/* Without the length, scrypt could not tell a PIN from itself followed by zero bytes. */
	memcpy(salt, stored->salt, sizeof(stored->salt));
	salt[sizeof(stored->salt)] = pin.length;
	if (!EVP_PBE_scrypt_ex(pin.data, pin.length, salt, sizeof(salt), 1ULL << stored->log2_n,
			       stored->r, stored->p, MAX_MEMORY, credentials->pin_key, BOX_KEY_SIZE,
			       software_context(), NULL))
		return CKR_HOST_MEMORY;
	return CKR_OK;
}

CK_RV pin_set(struct stored_pin *stored, struct keyway_field serial, struct keyway_field pin,
	      bool bound, struct credentials *credentials)
{
	struct keyway_field text = { credentials->root_key, BOX_KEY_SIZE };
	CK_RV rv;

	*stored = (struct stored_pin){
		.method = PIN_SCRYPT,
		.log2_n = bound ? LOG2_N_BOUND : LOG2_N_ALONE,
		.r = 8,
		.p = 1,
	};
	rv = random_bytes(stored->salt, sizeof(stored->salt)) ?:
								pin_stretch(stored, pin, credentials);
	return rv ?: box_close(credentials->pin_key, serial, text, stored->box);
}

CK_RV pin_open(const struct stored_pin *stored, struct keyway_field serial,
	       struct credentials *credentials)
{
	struct keyway_field box = { stored->box, sizeof(stored->box) };
	CK_RV rv = box_open(credentials->pin_key, serial, box, credentials->root_key);

	return rv == CKR_ENCRYPTED_DATA_INVALID ? CKR_PIN_INCORRECT : rv;
}
