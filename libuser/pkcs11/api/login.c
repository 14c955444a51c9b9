// SPDX-License-Identifier: BSD-2-Clause
/* The calls that take a PIN. */
#include <string.h>

#include "reseal.h"
#include "session.h"
#include "store/mirror.h"
#include "store/rekey.h"
#include "store/token.h"

/* C_InitToken has one PIN for the old token and the new, and format 1 allowed a shorter one. */
static CK_RV check_pin_can_stay(struct keyway_field so_pin)
{
	struct store_header header;
	bool has_user_pin;

	if (so_pin.length >= PIN_MIN || token_describe(&header, &has_user_pin) || !header.version)
		return CKR_OK;
	return report(
		CKR_PIN_LEN_RANGE,
		"a token that is initialised again keeps its officer's PIN, which needs %d bytes or more: if it has fewer, change the officer's PIN first",
		PIN_MIN);
}

static CK_RV initialize(struct keyway_field so_pin, const char *label)
{
	struct store_header header = {};
	SCOPED_BUFFER keys = {};
	CK_RV rv;

	/* The standard has it padded with spaces, but some callers give a C string. */
	memset(header.label, ' ', sizeof(header.label));
	memcpy(header.label, label, strnlen(label, sizeof(header.label)));
	rv = random_bytes(header.serial, sizeof(header.serial)) ?:
		     rekey_new_token(&header, so_pin, &keys);
	return rv ?: token_initialize(&header, buffer_contents(&keys), so_pin);
}

CK_RV C_InitToken(CK_SLOT_ID slot, CK_UTF8CHAR *pin, CK_ULONG length, CK_UTF8CHAR *label)
{
	struct keyway_field so_pin = { pin, length };
	CK_ULONG all, read_write;
	CK_RV rv = slot_enter(slot);

	if (rv)
		return rv;
	sessions_count(&all, &read_write);
	state_unlock();
	if (!pin || !label)
		return CKR_ARGUMENTS_BAD;
	if (all)
		return CKR_SESSION_EXISTS;
	return check_pin_can_stay(so_pin) ?: initialize(so_pin, (const char *)label);
}

/* Whose PIN the session may change. */
static CK_RV pin_owner(CK_SESSION_HANDLE handle, CK_USER_TYPE *user)
{
	SCOPED_SESSION *session = NULL;
	CK_RV rv = session_enter(handle, &session);

	if (rv)
		return rv;
	*user = logged_in() == CKU_SO ? CKU_SO : CKU_USER;
	return session->read_write ? CKR_OK : CKR_SESSION_READ_ONLY;
}

/* With no @old PIN, this is the officer setting the user's. */
static CK_RV change_pin(CK_SESSION_HANDLE session, const struct keyway_field *old,
			struct keyway_field pin)
{
	SCOPED_UNLOCKED *unlocked = NULL;
	SCOPED_STORE *store = NULL;
	CK_USER_TYPE user = NOBODY;
	CK_RV rv = token_begin(FILE_WRITE, &store) ?: pin_owner(session, &user);

	if (!old && user == CKU_USER)
		return CKR_USER_NOT_LOGGED_IN;
	if (!rv)
		rv = old ? token_try_pin(user, *old, &unlocked) : token_unlock_again(&unlocked);
	return rv ?: rekey_set_pin(store, unlocked, old ? user : CKU_USER, pin);
}

CK_RV C_InitPIN(CK_SESSION_HANDLE session, CK_UTF8CHAR *pin, CK_ULONG length)
{
	return session_check(session, pin) ?: change_pin(session, NULL, BYTES(pin, length));
}

CK_RV C_SetPIN(CK_SESSION_HANDLE session, CK_UTF8CHAR *old_pin, CK_ULONG old_length,
	       CK_UTF8CHAR *pin, CK_ULONG length)
{
	struct keyway_field old = { old_pin, old_length };

	return session_check(session, old_pin && pin) ?:
							change_pin(session, &old, BYTES(pin, length));
}

static CK_RV may_log_in(CK_USER_TYPE user)
{
	CK_ULONG all, read_write;

	sessions_count(&all, &read_write);
	/* A login that has gone stale can be made again. */
	if (logged_in() == user)
		return mirror_token_key() ? CKR_USER_ALREADY_LOGGED_IN : CKR_OK;
	if (logged_in() != NOBODY)
		return CKR_USER_ANOTHER_ALREADY_LOGGED_IN;
	return user == CKU_SO && all > read_write ? CKR_SESSION_READ_ONLY_EXISTS : CKR_OK;
}

/* With no @credentials, only sees if it could be done. */
static CK_RV log_in(CK_SESSION_HANDLE handle, CK_USER_TYPE user,
		    const struct credentials *credentials)
{
	SCOPED_SESSION *session = NULL;
	CK_RV rv = session_enter(handle, &session) ?: may_log_in(user);

	return rv || !credentials ? rv : token_explain(mirror_log_in(user, credentials));
}

static CK_RV log_in_by_pin(CK_SESSION_HANDLE session, CK_USER_TYPE user, struct keyway_field pin,
			   bool *upgrade)
{
	SCOPED_UNLOCKED *unlocked = NULL;
	SCOPED_STORE *store = NULL;
	CK_RV rv = token_begin(FILE_READ, &store) ?: log_in(session, user, NULL);

	if (rv || !pin.data)
		return rv ?: CKR_ARGUMENTS_BAD;
	rv = token_try_pin(user, pin, &unlocked) ?: log_in(session, user, &unlocked->credentials);
	*upgrade = !rv && rekey_is_due(store, unlocked);
	return rv;
}

CK_RV C_Login(CK_SESSION_HANDLE session, CK_USER_TYPE user, CK_UTF8CHAR *pin, CK_ULONG length)
{
	bool upgrade = false;
	CK_RV rv = session_check(session, true);

	if (rv)
		return rv;
	/* No key here asks for a login of its own. */
	if (user == CKU_CONTEXT_SPECIFIC)
		return CKR_OPERATION_NOT_INITIALIZED;
	if (user != CKU_SO && user != CKU_USER)
		return CKR_USER_TYPE_INVALID;
	rv = log_in_by_pin(session, user, BYTES(pin, length), &upgrade);
	if (upgrade)
		rekey_upgrade();
	if (!rv && user == CKU_USER) {
		rv = reseal_if_asked(session);
		if (rv)
			C_Logout(session);
		else
			seal_aes_keys(session);
	}
	return rv;
}

/* The token has one user, so any name is that user's. */
CK_RV C_LoginUser(CK_SESSION_HANDLE session, CK_USER_TYPE user, CK_UTF8CHAR *pin, CK_ULONG length,
		  CK_UTF8CHAR *name, CK_ULONG name_length)
{
	return session_check(session, name || !name_length) ?: C_Login(session, user, pin, length);
}

CK_RV C_Logout(CK_SESSION_HANDLE handle)
{
	SCOPED_SESSION *session = NULL;
	CK_RV rv = session_enter(handle, &session);

	if (rv || logged_in() == NOBODY)
		return rv ?: CKR_USER_NOT_LOGGED_IN;
	mirror_log_out();
	return CKR_OK;
}
