// SPDX-License-Identifier: BSD-2-Clause
#include "libuser/base/secret_memory.h"
#include "unlock.h"

CK_RV unlocked_new(struct unlocked **unlocked)
{
	*unlocked = secret_alloc(sizeof(**unlocked));
	return *unlocked ? CKR_OK : CKR_HOST_MEMORY;
}

void unlocked_free(struct unlocked **unlocked)
{
	secret_free(*unlocked, sizeof(**unlocked));
}

CK_RV unlock(const struct store_header *header, const struct key_record *keys, CK_USER_TYPE user,
	     const struct keyway_field *pin, struct unlocked *unlocked)
{
	CK_RV rv;

	unlocked->user = user;
	if (user == CKU_USER && !keys->has_user_pin)
		return CKR_USER_PIN_NOT_INITIALIZED;
	rv = binding_open(keys, &unlocked->binding, &unlocked->keyring);
	if (!rv && pin)
		rv = pin_stretch(&unlocked->keyring.pins[user], *pin, &unlocked->credentials);
	return rv    ?:
		       keyring_unlock(&unlocked->keyring, serial_of(header), user,
				      &unlocked->credentials);
}
