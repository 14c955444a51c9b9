// SPDX-License-Identifier: BSD-2-Clause
#include <string.h>

#include "pin.h"
#include "random.h"

/* 8 MiB, which an emulated CPU fills in a tenth of a second or two. Each PIN records its own. */
#define LOG2_N 13

#define MAX_MEMORY (2ULL << 30)

static CK_RV stretch(const struct stored_pin *stored, struct keyway_field pin, uint8_t *key)
{
	uint8_t salt[sizeof(stored->salt) + 1];

	/* Without the length, scrypt could not tell a PIN from itself followed by zero bytes. */
	memcpy(salt, stored->salt, sizeof(stored->salt));
	salt[sizeof(stored->salt)] = pin.length;
	if (!EVP_PBE_scrypt_ex(pin.data, pin.length, salt, sizeof(salt), 1ULL << stored->log2_n,
			       stored->r, stored->p, MAX_MEMORY, key, BOX_KEY_SIZE,
			       software_context(), NULL))
		return CKR_HOST_MEMORY;
	return CKR_OK;
}

CK_RV pin_set(struct store_header *header, CK_USER_TYPE user, struct keyway_field pin,
	      const uint8_t *token_key)
{
	struct keyway_field serial = { header->serial, sizeof(header->serial) };
	struct keyway_field text = { token_key, BOX_KEY_SIZE };
	struct stored_pin *stored = &header->pins[user];
	uint8_t key[BOX_KEY_SIZE];
	CK_RV rv;

	if (pin.length < PIN_MIN || pin.length > PIN_MAX)
		return CKR_PIN_LEN_RANGE;
	*stored = (struct stored_pin){ .method = PIN_SCRYPT, .log2_n = LOG2_N, .r = 8, .p = 1 };
	rv = random_bytes(stored->salt, sizeof(stored->salt));
	if (!rv)
		rv = stretch(stored, pin, key);
	if (!rv)
		rv = box_close(key, serial, text, stored->box);
	explicit_bzero(key, sizeof(key));
	return rv;
}

CK_RV pin_try(const struct store_header *header, CK_USER_TYPE user, struct keyway_field pin,
	      uint8_t *token_key)
{
	const struct stored_pin *stored = &header->pins[user];
	struct keyway_field serial = { header->serial, sizeof(header->serial) };
	struct keyway_field box = { stored->box, sizeof(stored->box) };
	uint8_t key[BOX_KEY_SIZE];
	CK_RV rv;

	if (stored->method == PIN_UNSET)
		return CKR_USER_PIN_NOT_INITIALIZED;
	if (pin.length < PIN_MIN || pin.length > PIN_MAX)
		return CKR_PIN_INCORRECT;
	rv = stretch(stored, pin, key) ?: box_open(key, serial, box, token_key);
	explicit_bzero(key, sizeof(key));
	return rv == CKR_ENCRYPTED_DATA_INVALID ? CKR_PIN_INCORRECT : rv;
}
