// SPDX-License-Identifier: BSD-2-Clause
#include <errno.h>
#include <string.h>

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
	if (derive_key(BYTES(binding->agreed, result), "keyway token card 2", binding->key))
		return -ENOMEM;
	return 0;
}

int binding_generate(struct binding *binding)
{
	int err = card_generate(kw_key_info(KW_KEY_P256), 0, KEYWAY_USE_AGREE, &binding->blob) ?:
			  agree_with_itself(blob_contents(&binding->blob), binding);

	if (err)
		binding->blob.length = 0;
	return err;
}

uint64_t binding_master(const struct binding *binding)
{
	return sealed_master(blob_contents(&binding->blob));
}

/* A previous master key serves only to reseal, so in a rotation a resealed copy does the work. */
static CK_RV find_key(struct binding *binding)
{
	int err = agree_with_itself(blob_contents(&binding->blob), binding);
	struct blob copy;

	if (err == -ENOKEY)
		err = card_reseal(blob_contents(&binding->blob), &copy) ?:
			      agree_with_itself(blob_contents(&copy), binding);
	if (!err)
		return CKR_OK;
	/* The card refuses these only of a blob that is not a card key. */
	if (err == -EINVAL || err == -EPERM)
		err = -EILSEQ;
	return card_refusal(err, "the token", blob_contents(&binding->blob));
}

CK_RV binding_open(const struct key_record *keys, struct binding *binding, struct keyring *keyring)
{
	struct keyway_field blob = key_record_blob(keys), hidden = record_hidden(&keys->record);
	CK_RV rv = CKR_OK;

	binding->blob.length = blob.length;
	memcpy(binding->blob.data, blob.data, blob.length);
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
	uint8_t *hidden = key_record_start(keys, keyring, blob_contents(&binding->blob));

	if (!hidden)
		return CKR_HOST_MEMORY;
	if (binding->blob.length)
		return box_close(binding->key, record_prefix((const struct record *)keys->data),
				 BYTES(keyring, sizeof(*keyring)), hidden);
	memcpy(hidden, keyring, sizeof(*keyring));
	return CKR_OK;
}
