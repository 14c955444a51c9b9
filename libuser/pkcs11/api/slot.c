// SPDX-License-Identifier: BSD-2-Clause
/* The calls that describe the module, its one slot, the token in it and its mechanisms. */
#include <stdio.h>
#include <string.h>

#include "mech/mechanism.h"
#include "session.h"
#include "store/token.h"

static const CK_VERSION version = { 1, 0 };

#define SET_TEXT(field, text) set_text(field, sizeof(field), text)

static void set_text(CK_UTF8CHAR *field, size_t size, const char *text)
{
	memset(field, ' ', size);
	memcpy(field, text, strnlen(text, size));
}

CK_RV C_GetInfo(CK_INFO *info)
{
	CK_RV rv = slot_check(THE_SLOT, info);

	if (rv)
		return rv;
	*info = (CK_INFO){ .cryptokiVersion = { 2, 40 }, .libraryVersion = version };
	SET_TEXT(info->manufacturerID, "Keyway");
	SET_TEXT(info->libraryDescription, "Keyway PKCS#11 module");
	return CKR_OK;
}

CK_RV C_GetSlotList(CK_BBOOL with_token, CK_SLOT_ID *slots, CK_ULONG *count)
{
	CK_RV rv = slot_check(THE_SLOT, count);

	if (!rv && output_fits(slots, count, !with_token || token_is_present(), &rv) && *count)
		slots[0] = THE_SLOT;
	return rv;
}

CK_RV C_GetSlotInfo(CK_SLOT_ID slot, CK_SLOT_INFO *info)
{
	CK_RV rv = slot_check(slot, info);

	if (rv)
		return rv;
	*info = (CK_SLOT_INFO){ .flags = CKF_TOKEN_PRESENT | CKF_HW_SLOT,
				.hardwareVersion = version,
				.firmwareVersion = version };
	SET_TEXT(info->slotDescription, "Keyway cards");
	SET_TEXT(info->manufacturerID, "Keyway");
	if (!token_is_present()) {
		/* The standard lets only a removable token be absent. */
		info->flags = CKF_REMOVABLE_DEVICE | CKF_HW_SLOT;
		SET_TEXT(info->slotDescription, "Keyway cards (no permission to read the token)");
	}
	return CKR_OK;
}

static void describe_token(CK_TOKEN_INFO *info, const struct store_header *header,
			   bool has_user_pin)
{
	char serial[2 * sizeof(header->serial) + 1] = "";

	SET_TEXT(info->label, "");
	if (header->version) {
		info->flags |= CKF_TOKEN_INITIALIZED;
		memcpy(info->label, header->label, sizeof(info->label));
		for (size_t i = 0; i < sizeof(header->serial); i++)
			snprintf(serial + 2 * i, 3, "%02x", header->serial[i]);
	}
	if (has_user_pin)
		info->flags |= CKF_USER_PIN_INITIALIZED;
	if (token_is_read_only())
		info->flags |= CKF_WRITE_PROTECTED;
	SET_TEXT(info->serialNumber, serial);
	SET_TEXT(info->manufacturerID, "Keyway");
	SET_TEXT(info->model, "Keyway");
	SET_TEXT(info->utcTime, "");
}

CK_RV C_GetTokenInfo(CK_SLOT_ID slot, CK_TOKEN_INFO *info)
{
	struct store_header header;
	bool has_user_pin;
	CK_RV rv = slot_check(slot, info) ?: token_describe(&header, &has_user_pin);

	if (rv)
		return rv;
	*info = (CK_TOKEN_INFO){
		.flags = CKF_RNG | CKF_LOGIN_REQUIRED,
		.ulMaxSessionCount = CK_EFFECTIVELY_INFINITE,
		.ulMaxRwSessionCount = CK_EFFECTIVELY_INFINITE,
		.ulMaxPinLen = PIN_MAX,
		.ulMinPinLen = PIN_MIN,
		.ulTotalPublicMemory = CK_UNAVAILABLE_INFORMATION,
		.ulFreePublicMemory = CK_UNAVAILABLE_INFORMATION,
		.ulTotalPrivateMemory = CK_UNAVAILABLE_INFORMATION,
		.ulFreePrivateMemory = CK_UNAVAILABLE_INFORMATION,
		.hardwareVersion = version,
		.firmwareVersion = version,
	};
	describe_token(info, &header, has_user_pin);
	state_lock();
	sessions_count(&info->ulSessionCount, &info->ulRwSessionCount);
	state_unlock();
	return CKR_OK;
}

CK_RV C_GetMechanismList(CK_SLOT_ID slot, CK_MECHANISM_TYPE *list, CK_ULONG *count)
{
	CK_RV rv = slot_check(slot, count);

	if (!rv && output_fits(list, count, mechanism_list(NULL), &rv))
		mechanism_list(list);
	return rv;
}

CK_RV C_GetMechanismInfo(CK_SLOT_ID slot, CK_MECHANISM_TYPE type, CK_MECHANISM_INFO *info)
{
	const struct family *family;
	const struct mechanism *mechanism = mechanism_find(type, &family);
	CK_RV rv = slot_check(slot, info);

	if (rv || !mechanism)
		return rv ?: CKR_MECHANISM_INVALID;
	*info = (CK_MECHANISM_INFO){ .flags = mechanism->flags };
	/* The CPU does the hashing and makes most secret keys, and a card does the rest. */
	if (!(info->flags & (CKF_DIGEST | CKF_GENERATE)) && !mechanism->mac)
		info->flags |= CKF_HW;
	key_size_range(family->key_type, info);
	return CKR_OK;
}

/* The slot never changes, so waiting would be for ever. */
CK_RV C_WaitForSlotEvent(CK_FLAGS flags, CK_SLOT_ID *slot __attribute__((unused)),
			 void *unused __attribute__((unused)))
{
	return slot_check(THE_SLOT, true) ?:
		       (flags & CKF_DONT_BLOCK ? CKR_NO_EVENT : CKR_FUNCTION_NOT_SUPPORTED);
}
