// SPDX-License-Identifier: BSD-2-Clause
#include <errno.h>

#include "record.h"
#include "rekey.h"
#include "token.h"

CK_RV rekey_new_token(const struct store_header *header, struct keyway_field so_pin,
		      struct buffer *keys)
{
	SCOPED_UNLOCKED *next = NULL;
	CK_RV rv = pin_check_length(so_pin) ?: unlocked_new(&next);

	if (rv)
		return rv;
	binding_generate(&next->binding);
	rv = random_bytes(next->credentials.root_key, BOX_KEY_SIZE) ?:
		     pin_set(&next->keyring.pins[CKU_SO], serial_of(header), so_pin,
			     next->binding.blob.length, &next->credentials);
	if (!rv)
		rv = keyring_renew(&next->keyring, CKU_SO, &next->credentials) ?:
			     binding_close(&next->binding, &next->keyring, keys);
	return rv;
}

/* Where the token's sealed keys stand, when it is about to be bound to a master key. */
struct census {
	size_t all;
	size_t arrived;	 /* under that master key */
	size_t waiting;	 /* can still be resealed, or a card failed to say */
	size_t stranded; /* under some other master key, which no card in service has */
};

struct rekey {
	struct store *store;
	const struct unlocked *old;
	struct unlocked *next; /* starts as a copy, with a new card key if a card could make one */
	struct census census;
	struct buffer log;
};

static void end(struct rekey *rekey)
{
	unlocked_free(&rekey->next);
	buffer_free(&rekey->log);
}

#define SCOPED_REKEY SCOPED(end) struct rekey

static CK_RV start(struct rekey *rekey, struct store *store, const struct unlocked *old)
{
	CK_RV rv = unlocked_new(&rekey->next);

	if (rv)
		return rv;
	rekey->store = store;
	rekey->old = old;
	*rekey->next = *old;
	binding_generate(&rekey->next->binding);
	return store_read_all(store, &rekey->log);
}

static void count_key(struct rekey *rekey, struct keyway_field blob)
{
	struct census *census = &rekey->census;
	uint64_t master = sealed_master(blob);
	struct blob resealed;
	int err;

	census->all++;
	if (master == binding_master(&rekey->next->binding)) {
		census->arrived++;
		return;
	}
	err = card_reseal(blob, &resealed);
	if (!err)
		census->waiting += sealed_master(blob_contents(&resealed)) != master;
	else if (err == -ENOKEY && master != binding_master(&rekey->old->binding))
		census->stranded++;
	else if (err != -EILSEQ && err != -EKEYREVOKED && err != -EKEYEXPIRED)
		census->waiting++; /* no wait will mend those three */
}

static CK_RV take_census(struct rekey *rekey)
{
	struct keyway_field log = buffer_contents(&rekey->log);
	const struct record *record;

	while ((record = log_next(&log))) {
		SCOPED_OBJECT *object = NULL;
		struct keyway_field blob;
		CK_RV rv = record_decode(record, rekey->old->credentials.token_key, &object);

		if (rv)
			return token_explain(rv);
		blob = attribute_bytes(object->list, CKA_KEYWAY_SEALED);
		if (blob.length)
			count_key(rekey, blob);
	}
	return CKR_OK;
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

	if (!old->blob.length && next->blob.length) {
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
	SCOPED_BUFFER keys = {};
	CK_RV rv = keyring_renew(&next->keyring, user, &next->credentials) ?:
			   binding_close(&next->binding, &next->keyring, &keys);

	while (!rv && (record = log_next(&log)))
		rv = token_explain(record_rekey((struct record *)record,
						rekey->old->credentials.token_key,
						next->credentials.token_key));
	log = buffer_contents(&rekey->log);
	return rv ?: token_rewrite(buffer_contents(&keys), log, user, &next->credentials);
}

CK_RV rekey_set_pin(struct store *store, const struct unlocked *unlocked, CK_USER_TYPE user,
		    struct keyway_field pin)
{
	CK_USER_TYPE other = user == CKU_SO ? CKU_USER : CKU_SO;
	SCOPED_REKEY rekey = {};
	CK_RV rv = pin_check_length(pin) ?: start(&rekey, store, unlocked);

	if (!rv)
		rv = choose_binding(&rekey);
	if (!rv)
		rv = pin_set(&rekey.next->keyring.pins[user], serial_of(&store->header), pin,
			     rekey.next->binding.blob.length, &rekey.next->credentials);
	if (!rv)
		rv = finish(&rekey, user);
	if (!rv && keyring_awaits(&rekey.next->keyring, other))
		say("the %s must log in once, or copies from before format 2 still open this token",
		    other == CKU_SO ? "officer" : "user");
	return rv;
}

bool rekey_is_due(const struct store *store, const struct unlocked *unlocked)
{
	SCOPED_UNLOCKED *trial = NULL;

	if (token_is_read_only())
		return false;
	if (keyring_awaits(&unlocked->keyring, unlocked->user) || !store_is_tidy(store))
		return true;
	return !unlocked->binding.blob.length && !unlocked_new(&trial) &&
	       !binding_generate(&trial->binding);
}

static CK_RV upgrade(struct rekey *rekey, CK_USER_TYPE user)
{
	const struct unlocked *old = rekey->old;
	CK_RV rv = choose_binding(rekey);
	bool binds = !old->binding.blob.length && rekey->next->binding.blob.length;

	if (rv)
		return rv;
	return binds || keyring_awaits(&old->keyring, user) ? finish(rekey, user) :
							      store_tidy(rekey->store);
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
	struct binding *next = &rekey->next->binding;
	struct blob resealed;
	int err = card_reseal(blob_contents(&rekey->old->binding.blob), &resealed);

	if (!err && binding_master(next) != sealed_master(blob_contents(&resealed))) {
		*next = rekey->old->binding;
		next->blob = resealed;
	}
	return card_error(err, CKR_DEVICE_ERROR);
}

static CK_RV move(struct rekey *rekey, CK_USER_TYPE user)
{
	uint64_t master;
	CK_RV rv;

	if (!rekey->old->binding.blob.length)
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
	SCOPED_UNLOCKED *unlocked = NULL;
	SCOPED_REKEY rekey = {};
	SCOPED_STORE *store = NULL;
	CK_RV rv = token_begin(lock, &store) ?: token_unlock_again(&unlocked);

	if (!rv)
		rv = start(&rekey, store, unlocked);
	return rv ?: work(&rekey, unlocked->user);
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
	SCOPED_UNLOCKED *unlocked = NULL;
	SCOPED_STORE *store = NULL;
	struct blob resealed;
	CK_RV rv = token_begin(FILE_READ, &store) ?: token_unlock_again(&unlocked);

	if (rv || !unlocked->binding.blob.length) {
		*due = !rv && rekey_is_due(store, unlocked);
		return rv;
	}
	rv = card_error(card_reseal(blob_contents(&unlocked->binding.blob), &resealed),
			CKR_DEVICE_ERROR);
	*due = sealed_master(blob_contents(&resealed)) != binding_master(&unlocked->binding);
	return rv;
}

CK_RV rekey_to_new_master(void)
{
	bool due = false;
	CK_RV rv = move_is_due(&due);

	return rv || !due ? rv : with_login(FILE_WRITE, move);
}
