// SPDX-License-Identifier: BSD-2-Clause
#include <errno.h>
#include <string.h>

#include "base/card.h"
#include "binding.h"

/* The card key agrees with its own point. Knowing only that point, nobody else can. */
static int agree_with_itself(struct keyway_field blob, struct binding *binding)
{
	struct keyway_sealed_info info;
	struct keyway_key *key;
	ssize_t result = keyway_sealed_inspect(blob.data, blob.length, &info) ?:
				 keyway_key_import_sealed(card_context(), blob.data, blob.length,
							  &key);

	if (result)
		return result;
	result = keyway_agree(key, info.fields[KEYWAY_EC_POINT].data,
			      info.fields[KEYWAY_EC_POINT].length, binding->agreed,
			      sizeof(binding->agreed));
	keyway_key_close(key);
	if (result < 0)
		return result;
	if (derive_key((struct keyway_field){ binding->agreed, result }, "keyway token card 2",
		       binding->key))
		return -ENOMEM;
	return 0;
}

static struct keyway_field blob_of(const struct binding *binding)
{
	return (struct keyway_field){ binding->blob, binding->length };
}

int binding_generate(struct binding *binding)
{
	ssize_t length = keyway_sealed_generate(card_context(), KEYWAY_KEY_P256, 0,
						KEYWAY_USE_AGREE, binding->blob,
						sizeof(binding->blob));
	int err = length < 0 ? length :
			       agree_with_itself((struct keyway_field){ binding->blob, length },
						 binding);

	binding->length = err ? 0 : length;
	return err;
}

int binding_reseal(struct binding *binding)
{
	uint8_t blob[KEYWAY_SEALED_MAX];
	ssize_t length = keyway_reseal(card_context(), binding->blob, binding->length, blob,
				       sizeof(blob));

	if (length < 0)
		return length;
	memcpy(binding->blob, blob, length);
	binding->length = length;
	return 0;
}

uint64_t binding_master(const struct binding *binding)
{
	return sealed_master(blob_of(binding));
}

/* A previous master key serves only to reseal, so in a rotation a resealed copy does the work. */
static CK_RV find_key(struct binding *binding)
{
	int err = agree_with_itself(blob_of(binding), binding);
	uint8_t copy[KEYWAY_SEALED_MAX];
	ssize_t length;

	if (err == -ENOKEY) {
		length = keyway_reseal(card_context(), binding->blob, binding->length, copy,
				       sizeof(copy));
		err = length < 0 ?
			      length :
			      agree_with_itself((struct keyway_field){ copy, length }, binding);
	}
	if (!err)
		return CKR_OK;
	/* The card refuses these only of a blob that is not a card key. */
	if (err == -EINVAL || err == -EPERM)
		err = -EILSEQ;
	return card_refusal(err, "the token", blob_of(binding));
}

CK_RV binding_open(const struct key_record *keys, struct binding *binding, struct keyring *keyring)
{
	struct keyway_field blob = key_record_blob(keys), hidden = record_hidden(&keys->record);
	CK_RV rv = CKR_OK;

	binding->length = blob.length;
	memcpy(binding->blob, blob.data, blob.length);
	if (blob.length)
		rv = find_key(binding) ?:
					 box_open(binding->key, record_prefix(&keys->record), hidden,
						  (uint8_t *)keyring);
	else
		memcpy(keyring, hidden.data, sizeof(*keyring));
	if (rv == CKR_ENCRYPTED_DATA_INVALID || (!rv && !keyring_is_valid(keyring)))
		return report(CKR_DEVICE_ERROR, "the token is damaged: its keyring is not valid");
	return rv;
}

CK_RV binding_close(const struct binding *binding, const struct keyring *keyring,
		    struct buffer *keys)
{
	uint8_t *hidden = key_record_start(keys, keyring, blob_of(binding));

	if (!hidden)
		return CKR_HOST_MEMORY;
	if (binding->length)
		return box_close(binding->key, record_prefix((const struct record *)keys->data),
				 (struct keyway_field){ keyring, sizeof(*keyring) }, hidden);
	memcpy(hidden, keyring, sizeof(*keyring));
	return CKR_OK;
}
