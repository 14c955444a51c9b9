// SPDX-License-Identifier: BSD-2-Clause
#include <string.h>

#include "api/session.h"
#include "base/card.h"
#include "base/random.h"
#include "census.h"
#include "mirror.h"
#include "rekey.h"
#include "token.h"

CK_RV rekey_new_token(const struct store_header *header, struct keyway_field so_pin,
		      struct buffer *keys)
{
	struct unlocked *next = NULL;
	CK_RV rv = pin_check_length(so_pin) ?: unlocked_new(&next);

	if (rv)
		return rv;
	binding_generate(&next->binding);
	rv = random_bytes(next->credentials.root_key, BOX_KEY_SIZE) ?:
		     pin_set(&next->keyring.pins[CKU_SO], serial_of(header), so_pin,
			     next->binding.length, &next->credentials);
	if (!rv)
		rv = keyring_renew(&next->keyring, CKU_SO, &next->credentials) ?:
			     binding_close(&next->binding, &next->keyring, keys);
	unlocked_free(next);
	return rv;
}

struct rekey {
	const struct unlocked *old;
	struct unlocked *next; /* starts as a copy, with a new card key if a card could make one */
	struct census census;
	struct buffer log;
};

static CK_RV start(struct rekey *rekey, const struct unlocked *old)
{
	CK_RV rv = unlocked_new(&rekey->next);

	if (rv)
		return rv;
	rekey->old = old;
	*rekey->next = *old;
	binding_generate(&rekey->next->binding);
	return token_read_all(&rekey->log);
}

static void end(struct rekey *rekey)
{
	unlocked_free(rekey->next);
	buffer_free(&rekey->log);
}

static CK_RV take_census(struct rekey *rekey)
{
	return census_take(buffer_contents(&rekey->log), rekey->old,
			   binding_master(&rekey->next->binding), &rekey->census);
}

/*
 * Goes back to the old binding, or to none, unless the new card key is safe to take. A visit to a
 * machine with another master key must not tie the token to that one. And the card key is all that
 * shows without a PIN, so it must not be under a new master key while another key needs the old.
 */
static CK_RV choose_binding(struct rekey *rekey)
{
	const struct binding *old = &rekey->old->binding;
	const struct census *census = &rekey->census;
	struct binding *next = &rekey->next->binding;
	bool safe = binding_master(next) == binding_master(old);
	CK_RV rv = CKR_OK;

	if (!old->length && next->length) {
		rv = take_census(rekey);
		safe = !census->waiting && !census->stranded && (census->arrived || !census->all);
	}
	if (!safe)
		*next = *old;
	return rv;
}

static CK_RV finish(struct rekey *rekey, CK_USER_TYPE user)
{
	struct keyway_field log = buffer_contents(&rekey->log);
	struct unlocked *next = rekey->next;
	const struct record *record;
	struct buffer keys = {};
	CK_RV rv = keyring_renew(&next->keyring, user, &next->credentials) ?:
			   binding_close(&next->binding, &next->keyring, &keys);

	while (!rv && (record = log_next(&log)))
		rv = token_explain(record_rekey((struct record *)record,
						rekey->old->credentials.token_key,
						next->credentials.token_key));
	if (!rv)
		rv = token_rewrite(buffer_contents(&keys), buffer_contents(&rekey->log), user,
				   &next->credentials);
	buffer_free(&keys);
	return rv;
}

CK_RV rekey_set_pin(struct unlocked *unlocked, CK_USER_TYPE user, struct keyway_field pin)
{
	CK_USER_TYPE other = user == CKU_SO ? CKU_USER : CKU_SO;
	struct rekey rekey = {};
	CK_RV rv = pin_check_length(pin) ?: start(&rekey, unlocked);

	if (!rv)
		rv = choose_binding(&rekey);
	if (!rv)
		rv = pin_set(&rekey.next->keyring.pins[user], serial_of(token_header()), pin,
			     rekey.next->binding.length, &rekey.next->credentials);
	if (!rv)
		rv = finish(&rekey, user);
	if (!rv && keyring_awaits(&rekey.next->keyring, other))
		say("the %s must log in once, or copies from before format 2 still open this token",
		    other == CKU_SO ? "officer" : "user");
	end(&rekey);
	return rv;
}

bool rekey_is_due(const struct unlocked *unlocked)
{
	struct unlocked *trial;
	bool can_bind;

	if (token_is_read_only())
		return false;
	if (keyring_awaits(&unlocked->keyring, unlocked->user) || !token_is_tidy())
		return true;
	if (unlocked->binding.length || unlocked_new(&trial))
		return false;
	can_bind = !binding_generate(&trial->binding);
	unlocked_free(trial);
	return can_bind;
}

static CK_RV upgrade(struct rekey *rekey, CK_USER_TYPE user)
{
	const struct unlocked *old = rekey->old;
	CK_RV rv = choose_binding(rekey);
	bool binds = !old->binding.length && rekey->next->binding.length;

	if (rv)
		return rv;
	return binds || keyring_awaits(&old->keyring, user) ? finish(rekey, user) : token_tidy();
}

static CK_RV check_none_waits(const struct rekey *rekey)
{
	if (!rekey->census.waiting)
		return CKR_OK;
	return report(
		CKR_FUNCTION_FAILED,
		"the token has not moved, since %zu of its keys must be resealed first: keep the old master key",
		rekey->census.waiting);
}

/* A new card key is under the first card's master key, which may be nothing to do with the token. */
static CK_RV follow_old_master(struct rekey *rekey)
{
	struct unlocked *resealed;
	CK_RV rv = unlocked_new(&resealed);

	if (rv)
		return rv;
	resealed->binding = rekey->old->binding;
	rv = card_error(binding_reseal(&resealed->binding), CKR_DEVICE_ERROR);
	if (binding_master(&rekey->next->binding) != binding_master(&resealed->binding))
		rekey->next->binding = resealed->binding;
	unlocked_free(resealed);
	return rv;
}

static CK_RV move(struct rekey *rekey, CK_USER_TYPE user)
{
	uint64_t master;
	CK_RV rv;

	if (!rekey->old->binding.length)
		return upgrade(rekey, user) ?: check_none_waits(rekey);
	rv = follow_old_master(rekey);
	master = binding_master(&rekey->next->binding);
	if (rv || master == binding_master(&rekey->old->binding))
		return rv;
	rv = take_census(rekey) ?: check_none_waits(rekey);
	if (!rv)
		rv = finish(rekey, user);
	if (!rv)
		say("the token is now bound to master key %016llx", (unsigned long long)master);
	return rv;
}

static CK_RV with_login(enum file_lock lock, CK_RV (*work)(struct rekey *, CK_USER_TYPE))
{
	struct unlocked *unlocked = NULL;
	struct rekey rekey = {};
	CK_RV rv = token_begin(lock);

	if (rv)
		return rv;
	rv = unlocked_new(&unlocked) ?: token_unlock_again(unlocked);
	if (!rv)
		rv = start(&rekey, unlocked) ?: work(&rekey, unlocked->user);
	token_end();
	end(&rekey);
	unlocked_free(unlocked);
	return rv;
}

void rekey_upgrade(void)
{
	CK_RV rv = with_login(FILE_WRITE_IF_FREE, upgrade);

	if (rv && rv != CKR_CANT_LOCK)
		say("the token could not be upgraded, and the next login will try again");
}

/* With no lock for writing, so that a token with nothing to move need not be writable. */
static CK_RV move_is_due(bool *due)
{
	struct unlocked *unlocked = NULL;
	CK_RV rv = token_begin(FILE_READ);

	if (rv)
		return rv;
	rv = unlocked_new(&unlocked) ?: token_unlock_again(unlocked);
	if (!rv && unlocked->binding.length) {
		uint64_t master = binding_master(&unlocked->binding);

		rv = card_error(binding_reseal(&unlocked->binding), CKR_DEVICE_ERROR);
		*due = binding_master(&unlocked->binding) != master;
	} else if (!rv) {
		*due = rekey_is_due(unlocked);
	}
	token_end();
	unlocked_free(unlocked);
	return rv;
}

CK_RV rekey_to_new_master(void)
{
	bool due = false;
	CK_RV rv = move_is_due(&due);

	return rv || !due ? rv : with_login(FILE_WRITE, move);
}
