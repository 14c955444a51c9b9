// SPDX-License-Identifier: BSD-2-Clause
#include <string.h>

#include "card.h"
#include "mirror.h"
#include "random.h"
#include "rekey.h"
#include "session.h"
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
	int card_error;
	struct buffer log;
};

static CK_RV start(struct rekey *rekey, const struct unlocked *old)
{
	CK_RV rv = unlocked_new(&rekey->next);

	if (rv)
		return rv;
	rekey->old = old;
	*rekey->next = *old;
	rekey->card_error = binding_generate(&rekey->next->binding);
	return token_read_all(&rekey->log);
}

static void end(struct rekey *rekey)
{
	unlocked_free(rekey->next);
	buffer_free(&rekey->log);
}

/* Whether the token has sealed keys, and none is under the new card key's master key. */
static bool belongs_elsewhere(const struct rekey *rekey)
{
	struct keyway_field log = buffer_contents(&rekey->log);
	uint64_t master = binding_master(&rekey->next->binding), found = 0;
	const struct record *record;

	while (found != master && (record = log_next(&log))) {
		struct object *object;

		if (record_decode(record, rekey->old->credentials.token_key, &object))
			continue;
		found = sealed_master(attribute_bytes(object->list, CKA_KEYWAY_SEALED)) ?: found;
		object_put(object);
	}
	return found && found != master;
}

/* A visit to a machine with another master key must not tie the token to that one. */
static bool changes_master(const struct rekey *rekey)
{
	if (rekey->old->binding.length)
		return binding_master(&rekey->next->binding) !=
		       binding_master(&rekey->old->binding);
	return belongs_elsewhere(rekey);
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

	if (!rv && changes_master(&rekey))
		rekey.next->binding = unlocked->binding;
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
	bool binds = !old->binding.length && rekey->next->binding.length;

	if (changes_master(rekey)) {
		if (binds)
			return CKR_OK;
		rekey->next->binding = old->binding;
	}
	return binds || keyring_awaits(&old->keyring, user) ? finish(rekey, user) : token_tidy();
}

static CK_RV move(struct rekey *rekey, CK_USER_TYPE user)
{
	uint64_t master = binding_master(&rekey->next->binding);
	CK_RV rv;

	if (!rekey->old->binding.length)
		return upgrade(rekey, user);
	if (rekey->card_error)
		return card_error(rekey->card_error, CKR_DEVICE_ERROR);
	if (!changes_master(rekey))
		return CKR_OK;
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

CK_RV rekey_to_new_master(void)
{
	return with_login(FILE_WRITE, move);
}
