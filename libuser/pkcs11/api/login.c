// SPDX-License-Identifier: BSD-2-Clause
/* The calls that take a PIN. */
#include <string.h>

#include "base/random.h"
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
	struct buffer keys = {};
	CK_RV rv;

	/* The standard has it padded with spaces, but some callers give a C string. */
	memset(header.label, ' ', sizeof(header.label));
	memcpy(header.label, label, strnlen(label, sizeof(header.label)));
	rv = random_bytes(header.serial, sizeof(header.serial)) ?:
		     rekey_new_token(&header, so_pin, &keys);
	if (!rv)
		rv = token_initialize(&header, buffer_contents(&keys), so_pin);
	buffer_free(&keys);
	return rv;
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
	struct session *session;
	CK_RV rv = session_enter(handle, &session);

	if (rv)
		return rv;
	*user = logged_in() == CKU_SO ? CKU_SO : CKU_USER;
	rv = session->read_write ? CKR_OK : CKR_SESSION_READ_ONLY;
	state_unlock();
	return rv;
}

/* With no @old PIN, this is the officer setting the user's. */
static CK_RV change_pin(CK_SESSION_HANDLE session, const struct keyway_field *old,
			struct keyway_field pin)
{
	struct unlocked *unlocked = NULL;
	CK_USER_TYPE user = NOBODY;
	CK_RV rv = token_begin(FILE_WRITE);

	if (rv)
		return rv;
	rv = pin_owner(session, &user);
	if (!old && user == CKU_USER)
		rv = CKR_USER_NOT_LOGGED_IN;
	if (!rv)
		rv = unlocked_new(&unlocked);
	if (!rv)
		rv = old ? token_try_pin(user, *old, unlocked) : token_unlock_again(unlocked);
	if (!rv)
		rv = rekey_set_pin(unlocked, old ? user : CKU_USER, pin);
	token_end();
	unlocked_free(unlocked);
	return rv;
}

CK_RV C_InitPIN(CK_SESSION_HANDLE session, CK_UTF8CHAR *pin, CK_ULONG length)
{
	CK_RV rv = session_check(session);

	if (rv || !pin)
		return rv ?: CKR_ARGUMENTS_BAD;
	return change_pin(session, NULL, (struct keyway_field){ pin, length });
}

CK_RV C_SetPIN(CK_SESSION_HANDLE session, CK_UTF8CHAR *old_pin, CK_ULONG old_length,
	       CK_UTF8CHAR *pin, CK_ULONG length)
{
	struct keyway_field old = { old_pin, old_length };
	CK_RV rv = session_check(session);

	if (rv || !old_pin || !pin)
		return rv ?: CKR_ARGUMENTS_BAD;
	return change_pin(session, &old, (struct keyway_field){ pin, length });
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
	struct session *session;
	CK_RV rv = session_enter(handle, &session);

	if (rv)
		return rv;
	rv = may_log_in(user);
	if (!rv && credentials) {
		rv = token_explain(mirror_log_in(user, credentials));
		if (rv && logged_in() != NOBODY)
			sessions_log_out();
	}
	state_unlock();
	return rv;
}

CK_RV C_Login(CK_SESSION_HANDLE session, CK_USER_TYPE user, CK_UTF8CHAR *pin, CK_ULONG length)
{
	struct unlocked *unlocked = NULL;
	bool upgrade;
	CK_RV rv = session_check(session);

	if (rv)
		return rv;
	/* No key here asks for a login of its own. */
	if (user == CKU_CONTEXT_SPECIFIC)
		return CKR_OPERATION_NOT_INITIALIZED;
	if (user != CKU_SO && user != CKU_USER)
		return CKR_USER_TYPE_INVALID;
	rv = token_begin(FILE_READ);
	if (rv)
		return rv;
	rv = log_in(session, user, NULL);
	if (!rv && !pin)
		rv = CKR_ARGUMENTS_BAD;
	if (!rv)
		rv = unlocked_new(&unlocked) ?:
			     token_try_pin(user, (struct keyway_field){ pin, length }, unlocked);
	if (!rv)
		rv = log_in(session, user, &unlocked->credentials);
	upgrade = !rv && rekey_is_due(unlocked);
	token_end();
	unlocked_free(unlocked);

	if (upgrade)
		rekey_upgrade();
	if (!rv && user == CKU_USER) {
		rv = reseal_if_asked(session);
		if (rv)
			C_Logout(session);
	}
	return rv;
}

CK_RV C_Logout(CK_SESSION_HANDLE handle)
{
	struct session *session;
	CK_RV rv = session_enter(handle, &session);

	if (rv)
		return rv;
	if (logged_in() == NOBODY)
		rv = CKR_USER_NOT_LOGGED_IN;
	else
		sessions_log_out();
	state_unlock();
	return rv;
}
