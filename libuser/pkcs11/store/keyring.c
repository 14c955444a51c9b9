// SPDX-License-Identifier: BSD-2-Clause
#include <string.h>

#include <openssl/err.h>

#include "keyring.h"
#include "libuser/base/secret_memory.h"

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
			       cpu_context(), NULL))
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

struct work {
	uint8_t private[X25519_SIZE];
	/* The root key is in it so that someone who can only write the file cannot forge a box. */
	struct {
		uint8_t root_key[BOX_KEY_SIZE];
		uint8_t agreed[X25519_SIZE];
	} material;
	uint8_t box_key[BOX_KEY_SIZE];
};

static EVP_PKEY *load_private(const uint8_t *private)
{
	return EVP_PKEY_new_raw_private_key_ex(cpu_context(), "X25519", NULL, private, X25519_SIZE);
}

static CK_RV public_of(const uint8_t *private, uint8_t *public)
{
	EVP_PKEY *key = load_private(private);
	size_t length = X25519_SIZE;
	bool ok = key && EVP_PKEY_get_raw_public_key(key, public, &length);

	EVP_PKEY_free(key);
	return ok ? CKR_OK : CKR_HOST_MEMORY;
}

static CK_RV agree(const uint8_t *private, const uint8_t *public, uint8_t *agreed)
{
	EVP_PKEY *own = load_private(private);
	EVP_PKEY *peer = EVP_PKEY_new_raw_public_key_ex(cpu_context(), "X25519", NULL, public,
							X25519_SIZE);
	EVP_PKEY_CTX *context = own ? EVP_PKEY_CTX_new_from_pkey(cpu_context(), own, NULL) : NULL;
	size_t length = X25519_SIZE;
	CK_RV rv = CKR_HOST_MEMORY;

	ERR_set_mark();
	if (context && peer && EVP_PKEY_derive_init(context) > 0 &&
	    EVP_PKEY_derive_set_peer(context, peer) > 0)
		rv = EVP_PKEY_derive(context, agreed, &length) > 0 ? CKR_OK :
								     CKR_ENCRYPTED_DATA_INVALID;
	ERR_pop_to_mark();
	EVP_PKEY_CTX_free(context);
	EVP_PKEY_free(peer);
	EVP_PKEY_free(own);
	return rv;
}

static CK_RV private_of(const struct credentials *credentials, uint8_t *private)
{
	return derive_key(BYTES(credentials->pin_key, BOX_KEY_SIZE), "keyway token pin 2", private);
}

bool keyring_awaits(const struct keyring *keyring, CK_USER_TYPE user)
{
	return keyring->pins[user].method != PIN_UNSET &&
	       all_zero(keyring->public[user], X25519_SIZE);
}

/* The key of @user's box, from one private half in @work and the other pair's @public half. */
static CK_RV make_box_key(const struct keyring *keyring, CK_USER_TYPE user, const uint8_t *public,
			  const struct credentials *credentials, struct work *work)
{
	CK_RV rv = CKR_OK;

	memcpy(work->material.root_key, credentials->root_key, BOX_KEY_SIZE);
	memset(work->material.agreed, 0, X25519_SIZE);
	if (!keyring_awaits(keyring, user))
		rv = agree(work->private, public, work->material.agreed);
	return rv ?: derive_key(BYTES_OF(work->material), "keyway token box 2", work->box_key);
}

/* So that opening one box proves the other PIN's public key, before anything is sent to it. */
static struct keyway_field before_boxes(const struct keyring *keyring)
{
	return BYTES(keyring, offsetof(struct keyring, boxes));
}

CK_RV keyring_unlock(const struct keyring *keyring, struct keyway_field serial, CK_USER_TYPE user,
		     struct credentials *credentials)
{
	struct keyway_field box = { keyring->boxes[user], sizeof(keyring->boxes[user]) };
	CK_RV rv = pin_open(&keyring->pins[user], serial, credentials);
	struct work *work;

	if (rv)
		return rv;
	if (all_zero(keyring->ephemeral, X25519_SIZE)) {
		memcpy(credentials->token_key, credentials->root_key, BOX_KEY_SIZE);
		return CKR_OK;
	}
	work = secret_alloc(sizeof(*work));
	if (!work)
		return CKR_HOST_MEMORY;
	rv = private_of(credentials, work->private) ?:
		     make_box_key(keyring, user, keyring->ephemeral, credentials, work);
	if (!rv)
		rv = box_open(work->box_key, before_boxes(keyring), box, credentials->token_key);
	secret_free(work, sizeof(*work));
	if (rv == CKR_ENCRYPTED_DATA_INVALID)
		return report(CKR_DEVICE_ERROR, "the token is damaged: its keyring was changed");
	return rv;
}

CK_RV keyring_renew(struct keyring *keyring, CK_USER_TYPE user, struct credentials *credentials)
{
	struct keyway_field text = { credentials->token_key, BOX_KEY_SIZE };
	struct work *work = secret_alloc(sizeof(*work));
	CK_RV rv;

	if (!work)
		return CKR_HOST_MEMORY;
	rv = private_of(credentials, work->private) ?:
						      public_of(work->private, keyring->public[user]);
	if (!rv)
		rv = random_bytes(work->private, X25519_SIZE) ?:
			     public_of(work->private, keyring->ephemeral);
	if (!rv)
		rv = random_bytes(credentials->token_key, BOX_KEY_SIZE);
	for (CK_USER_TYPE each = CKU_SO; each <= CKU_USER && !rv; each++)
		if (keyring->pins[each].method != PIN_UNSET)
			rv = make_box_key(keyring, each, keyring->public[each], credentials, work) ?:
				     box_close(work->box_key, before_boxes(keyring), text,
					       keyring->boxes[each]);
	secret_free(work, sizeof(*work));
	return rv;
}
