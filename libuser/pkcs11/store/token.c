// SPDX-License-Identifier: BSD-2-Clause
#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <time.h>

#include "mirror.h"
#include "object/handles.h"
#include "token.h"

static pthread_mutex_t store_lock = PTHREAD_MUTEX_INITIALIZER;
static struct store store = { .file.fd = -1 };
static bool is_open;
static uint64_t last_id;
static struct buffer seen_keys; /* the key record that the mirror's records go with */
static bool may_follow;		/* a stale login has not yet been shown to have an old PIN */

/* For those who do not take the lock. */
static _Atomic CK_RV latest_outcome = CKR_CRYPTOKI_NOT_INITIALIZED;
static atomic_long polled_at;
static atomic_bool read_only;

void token_lock(void)
{
	pthread_mutex_lock(&store_lock);
}

void token_unlock(void)
{
	pthread_mutex_unlock(&store_lock);
}

CK_RV token_explain(CK_RV rv)
{
	if (rv == CKR_DEVICE_ERROR)
		say("%s is damaged: a record is not valid", store.file.path);
	return rv;
}

static void forget_token(void)
{
	state_lock();
	mirror_log_out();
	mirror_clear();
	state_unlock();
}

static CK_RV notice_new_keys(void)
{
	if (seen_keys.length == store.keys.length &&
	    !memcmp(seen_keys.data, store.keys.data, seen_keys.length))
		return CKR_OK;
	mirror_lose_key();
	may_follow = logged_in() != NOBODY;
	seen_keys.length = 0;
	return buffer_append(&seen_keys, store.keys.data, store.keys.length);
}

CK_RV token_try_pin(CK_USER_TYPE user, struct keyway_field pin, struct unlocked **unlocked)
{
	return unlocked_new(unlocked) ?:
		       unlock(&store.header, store_keys(&store), user, &pin, *unlocked);
}

CK_RV token_unlock_again(struct unlocked **unlocked)
{
	CK_USER_TYPE user;
	CK_RV rv = unlocked_new(unlocked);

	if (rv)
		return rv;
	state_lock();
	user = logged_in();
	if (user != NOBODY)
		memcpy((*unlocked)->credentials.pin_key, mirror_pin_key(), BOX_KEY_SIZE);
	state_unlock();
	if (user == NOBODY)
		return CKR_USER_NOT_LOGGED_IN;
	rv = unlock(&store.header, store_keys(&store), user, NULL, *unlocked);
	return rv == CKR_PIN_INCORRECT ? CKR_USER_NOT_LOGGED_IN : rv;
}

/* Does nothing unless @user is still logged in. */
static CK_RV renew_login(CK_USER_TYPE user, const struct credentials *credentials)
{
	CK_RV rv = CKR_OK;

	state_lock();
	if (logged_in() == user) {
		rv = token_explain(mirror_log_in(user, credentials));
		may_follow = false;
	}
	state_unlock();
	return rv;
}

/* A login whose own PIN is unchanged finds the new key. With no card now, it tries again later. */
static void follow_new_key(void)
{
	SCOPED_UNLOCKED *unlocked = NULL;
	CK_RV rv;

	if (!may_follow)
		return;
	rv = token_unlock_again(&unlocked) ?: renew_login(unlocked->user, &unlocked->credentials);
	may_follow = rv && rv != CKR_USER_NOT_LOGGED_IN;
}

static CK_RV read_news(bool *start_over)
{
	uint64_t given_out = le64toh(store.header.last_id);
	uint8_t serial[sizeof(store.header.serial)];
	SCOPED_BUFFER log = {};
	bool whole = false;
	CK_RV rv;

	memcpy(serial, store.header.serial, sizeof(serial));
	rv = store_read(&store, &log, &whole);
	if (!rv && memcmp(serial, store.header.serial, sizeof(serial)))
		forget_token();
	if (!rv && (whole || log.length)) {
		state_lock();
		if (whole)
			rv = notice_new_keys() ?:
						 token_explain(mirror_replace(buffer_contents(&log)));
		else
			rv = mirror_extend(buffer_contents(&log), given_out);
		state_unlock();
		store.known = !rv;
		*start_over = rv && !whole;
	}
	return rv;
}

static CK_RV catch_up(void)
{
	bool start_over = false;
	CK_RV rv = read_news(&start_over);

	/* A restored backup can bring back old ids at the end of the log, which is no damage. */
	if (start_over)
		rv = read_news(&start_over);
	last_id = le64toh(store.header.last_id);
	if (!rv)
		follow_new_key();
	return rv;
}

/*
 * With the store lock. FILE_ABSENT means that there is no file. Only a writer keeps the
 * file's lock: a reader goes on from its copy, and so holds up no other process.
 */
static CK_RV enter(enum file_lock lock)
{
	CK_RV rv = is_open ? file_lock(&store.file, lock) : CKR_CRYPTOKI_NOT_INITIALIZED;

	read_only = store.file.fd >= 0 && store.file.read_only;
	if (rv == CKR_CANT_LOCK || rv == CKR_TOKEN_WRITE_PROTECTED)
		return rv;
	if (rv == FILE_ABSENT) {
		store.known = false;
		forget_token();
	} else if (!rv) {
		rv = catch_up();
		if (rv || !lock_is_for_writing(lock))
			file_unlock(&store.file);
	}
	latest_outcome = rv;
	return rv;
}

/* With no file the slot has a blank token. With another user's file it has none. */
static CK_RV for_callers(CK_RV rv)
{
	if (rv == FILE_FORBIDDEN)
		return report(CKR_TOKEN_NOT_PRESENT, "cannot open %s: %s", store.file.path,
			      strerrordesc_np(EACCES));
	return rv == FILE_ABSENT ? CKR_TOKEN_NOT_RECOGNIZED : rv;
}

CK_RV token_open(void)
{
	CK_RV rv = file_set_folder(&store.file, file_folder());

	if (rv)
		return rv == CKR_HOST_MEMORY ? rv : CKR_FUNCTION_FAILED;
	is_open = true;
	/* Now, before the program drops root. A fault will be met again by the call that it stops. */
	enter(FILE_READ);
	return CKR_OK;
}

void token_close(bool keep_file)
{
	forget_token();
	is_open = false;
	store_forget(&store);
	buffer_free(&seen_keys);
	latest_outcome = CKR_CRYPTOKI_NOT_INITIALIZED;
	if (!keep_file)
		file_close(&store.file);
}

CK_RV token_begin(enum file_lock lock, struct store **held)
{
	CK_RV rv;

	token_lock();
	rv = enter(lock);
	if (rv)
		token_unlock();
	*held = rv ? NULL : &store;
	return for_callers(rv);
}

void token_end(struct store **held)
{
	if (!*held)
		return;
	file_unlock(&store.file);
	token_unlock();
}

/* Following the clock keeps an id from meaning two objects after a backup has been restored. */
uint64_t token_new_id(void)
{
	struct timespec now;
	uint64_t microseconds;

	clock_gettime(CLOCK_REALTIME, &now);
	microseconds = now.tv_sec * 1000000ULL + now.tv_nsec / 1000;
	last_id = microseconds > last_id ? microseconds : last_id + 1;
	return last_id;
}

CK_RV token_change(struct keyway_field records)
{
	uint64_t given_out = le64toh(store.header.last_id);
	bool erased = false;
	CK_RV rv = store_change(&store, records, last_id, &erased);

	if (rv)
		return rv;
	state_lock();
	rv = mirror_extend(records, given_out);
	state_unlock();
	if (rv)
		store.known = false;
	if (!rv && !erased && record_removes(records.data))
		return report(CKR_DEVICE_ERROR,
			      "the object is destroyed, but stays in %s until a write succeeds",
			      store.file.path);
	return rv;
}

CK_RV token_rewrite(struct keyway_field keys, struct keyway_field log, CK_USER_TYPE user,
		    const struct credentials *credentials)
{
	CK_RV rv = store_rewrite(&store, &store.header, keys, log);
	bool start_over;

	if (rv)
		return rv;
	/* The change has been made. A fault in reading it back will be met by the next call. */
	if (!read_news(&start_over)) {
		renew_login(user, credentials);
		follow_new_key();
	}
	return CKR_OK;
}

static CK_RV refresh(void)
{
	CK_RV rv;

	token_lock();
	rv = enter(FILE_READ);
	token_unlock();
	return rv;
}

CK_RV token_refresh(void)
{
	return for_callers(refresh());
}

bool token_poll(void)
{
	struct timespec now;

	/* This clock needs no system call. */
	clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
	if (now.tv_sec != polled_at && !pthread_mutex_trylock(&store_lock)) {
		if (enter(FILE_READ_IF_FREE) != CKR_CANT_LOCK)
			polled_at = now.tv_sec;
		token_unlock();
	}
	return !latest_outcome;
}

bool token_is_read_only(void)
{
	return read_only;
}

CK_RV token_describe(struct store_header *header, bool *has_user_pin)
{
	CK_RV rv;

	token_lock();
	enter(FILE_READ);
	rv = latest_outcome;
	*header = rv ? (struct store_header){} : store.header;
	*has_user_pin = !rv && store_keys(&store)->has_user_pin;
	token_unlock();
	if (rv == FILE_FORBIDDEN)
		return CKR_TOKEN_NOT_PRESENT;
	return rv == FILE_ABSENT ? CKR_OK : rv;
}

bool token_is_present(void)
{
	/* Callers ask often, and a file that is open cannot be forbidden. */
	return latest_outcome != FILE_FORBIDDEN || refresh() != FILE_FORBIDDEN;
}

static CK_RV replace_token(const struct store_header *header, struct keyway_field keys,
			   struct keyway_field so_pin)
{
	SCOPED_UNLOCKED *old = NULL;
	CK_RV rv = token_try_pin(CKU_SO, so_pin, &old);

	if (!rv)
		rv = store_rewrite(&store, header, keys, (struct keyway_field){});
	if (!rv)
		forget_token();
	return rv ?: catch_up();
}

CK_RV token_initialize(const struct store_header *header, struct keyway_field keys,
		       struct keyway_field so_pin)
{
	bool made = false;
	CK_RV rv;

	token_lock();
	rv = enter(FILE_WRITE);
	if (rv == FILE_ABSENT)
		rv = store_create(&store, header, keys, &made) ?: enter(FILE_WRITE);
	if (!rv) {
		rv = made ? CKR_OK : replace_token(header, keys, so_pin);
		file_unlock(&store.file);
	}
	token_unlock();
	return for_callers(rv);
}
