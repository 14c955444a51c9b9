// SPDX-License-Identifier: BSD-2-Clause
#include <errno.h>

#include "card.h"
#include "object/key_values.h"

static struct keyway *context;

CK_RV card_open(void)
{
	int err = context ? 0 : keyway_open_dev(&context);

	if (err == -ENOMEM)
		return CKR_HOST_MEMORY;
	return err ? report(CKR_FUNCTION_FAILED, "%s", keyway_strerror(err)) : CKR_OK;
}

void card_close(void)
{
	keyway_close(context);
	context = NULL;
}

struct keyway *card_context(void)
{
	return context;
}

static CK_RV answer_to(int error)
{
	switch (-error) {
	case ENOMEM:
		return CKR_HOST_MEMORY;
	case ENODEV:
	case ENOPKG:
	case ENXIO:
		return CKR_DEVICE_REMOVED;
	case ENOKEY:
		return CKR_KEY_NEEDED;
	case ENOSPC:
	case EAGAIN:
	case ENOBUFS:
		return CKR_DEVICE_MEMORY;
	default:
		return CKR_DEVICE_ERROR;
	}
}

CK_RV card_error(ssize_t result, CK_RV invalid)
{
	if (result >= 0)
		return CKR_OK;
	switch (-result) {
	case EINVAL:
		return invalid;
	case EKEYREJECTED:
		return CKR_SIGNATURE_INVALID;
	case EBADMSG:
		return CKR_ENCRYPTED_DATA_INVALID;
	case EPERM:
		return CKR_KEY_FUNCTION_NOT_PERMITTED;
	case ENOMEM:
		return CKR_HOST_MEMORY;
	}
	return report(answer_to(result), "%s", keyway_strerror(result));
}

uint64_t sealed_master(struct keyway_field blob)
{
	struct keyway_sealed_info info;

	return keyway_sealed_inspect(blob.data, blob.length, &info) ? 0 : info.master;
}

CK_RV card_refusal(int error, const char *whom, struct keyway_field blob)
{
	unsigned long long master = sealed_master(blob);

	if (error != -ENOKEY)
		say("%s cannot be used: %s", whom, keyway_strerror(error));
	else if (keyway_sealed_check(context, blob.data, blob.length) == -EKEYEXPIRED)
		say("no card in service has master key %016llx, which %s needs, except as its previous one: log in with KEYWAY_TOKEN_RESEAL=1",
		    master, whom);
	else
		say("no card in service has master key %016llx, which %s needs", master, whom);
	return answer_to(error);
}

/* Threads may race to load a key. Returns @handle if it lost, for the caller to close. */
static void *install(lazy_handle *place, void *handle)
{
	void *none = NULL;

	return atomic_compare_exchange_strong(place, &none, handle) ? NULL : handle;
}

static CK_RV load_key(struct attributes list, struct keyway_key **key)
{
	struct keyway_field blob = attribute_bytes(list, CKA_KEYWAY_SEALED), fields[KW_KEY_FIELDS];
	enum keyway_key_type type;
	size_t count;
	int err;

	if (blob.length) {
		err = keyway_key_import_sealed(context, blob.data, blob.length, key);
		return err ? card_refusal(err, "this key", blob) : CKR_OK;
	}
	count = fields_of(list, &type, fields);
	err = keyway_key_import(context, type, fields, count, key);
	if (err == -EINVAL)
		say("the card does not accept this key's values");
	return card_error(err, CKR_KEY_TYPE_INCONSISTENT);
}

CK_RV card_key(struct object *object, struct keyway_key **key)
{
	if (!object->key) {
		CK_RV rv = load_key(object->list, key);

		if (rv)
			return rv;
		keyway_key_close(install(&object->key, *key));
	}
	*key = object->key;
	return CKR_OK;
}

CK_RV card_cbc(struct object *object, struct keyway_cipher **cipher)
{
	if (!object->cbc) {
		struct keyway_field key = attribute_bytes(object->list, CKA_VALUE);
		int err = keyway_cipher_open(context, KEYWAY_AES_CBC, key.data, key.length, cipher);

		if (err)
			return card_error(err, CKR_KEY_SIZE_RANGE);
		keyway_cipher_close(install(&object->cbc, *cipher));
	}
	*cipher = object->cbc;
	return CKR_OK;
}

CK_RV card_gcm(struct object *object, size_t tag_length, struct keyway_aead **aead)
{
	if (!object->gcm[tag_length]) {
		struct keyway_field key = attribute_bytes(object->list, CKA_VALUE);
		int err = keyway_aead_open(context, KEYWAY_AES_GCM, key.data, key.length,
					   tag_length, aead);

		if (err)
			return card_error(err, CKR_KEY_SIZE_RANGE);
		keyway_aead_close(install(&object->gcm[tag_length], *aead));
	}
	*aead = object->gcm[tag_length];
	return CKR_OK;
}
