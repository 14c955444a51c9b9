// SPDX-License-Identifier: BSD-2-Clause
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "mirror.h"
#include "pin.h"
#include "session.h"
#include "token.h"

#define DEFAULT_FOLDER "/var/lib/keyway/token"

/* A file this small is compacted at every chance, so that nothing destroyed lingers in it. */
#define SMALL_FILE (64 << 10)

static pthread_mutex_t store_lock = PTHREAD_MUTEX_INITIALIZER;
static struct store store = { .file.fd = -1 };
static bool is_open;
static uint64_t last_id;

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
	sessions_log_out();
	mirror_clear();
	state_unlock();
}

static CK_RV read_news(bool *start_over)
{
	uint64_t given_out = le64toh(store.header.last_id);
	uint8_t serial[sizeof(store.header.serial)];
	struct buffer log = {};
	bool whole = false;
	CK_RV rv;

	memcpy(serial, store.header.serial, sizeof(serial));
	rv = store_read(&store, &log, &whole);
	if (!rv && memcmp(serial, store.header.serial, sizeof(serial)))
		forget_token();
	if (!rv && (whole || log.length)) {
		state_lock();
		if (whole)
			rv = token_explain(mirror_replace(buffer_contents(&log)));
		else
			rv = mirror_extend(buffer_contents(&log), given_out);
		state_unlock();
		store.known = !rv;
		*start_over = rv && !whole;
	}
	buffer_free(&log);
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
		if (rv || lock != FILE_WRITE)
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
	const char *folder = secure_getenv("KEYWAY_TOKEN_DIR");
	CK_RV rv = file_set_folder(&store.file, folder && *folder ? folder : DEFAULT_FOLDER);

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
	store.known = false;
	latest_outcome = CKR_CRYPTOKI_NOT_INITIALIZED;
	if (!keep_file)
		file_close(&store.file);
}

CK_RV token_begin(enum file_lock lock)
{
	CK_RV rv;

	token_lock();
	rv = enter(lock);
	if (rv)
		token_unlock();
	return for_callers(rv);
}

void token_end(void)
{
	file_unlock(&store.file);
	token_unlock();
}

const struct store_header *token_header(void)
{
	return &store.header;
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

/* A large file waits until half of it is waste, so that the work stays in step with the changes. */
static bool worth_compacting(void)
{
	uint64_t size = le64toh(store.header.end) - sizeof(store.header), needed;

	state_lock();
	needed = mirror_size();
	state_unlock();
	return size > needed && (size <= SMALL_FILE || size > 2 * needed);
}

CK_RV token_append(struct keyway_field records)
{
	CK_RV rv = store_append(&store, records, last_id) ?: catch_up();

	/* The change has been made, whether or not there is room for this. */
	if (!rv && worth_compacting())
		store_compact(&store);
	return rv;
}

CK_RV token_set_header(struct store_header *header)
{
	return store_set_header(&store, header) ?: catch_up();
}

CK_RV token_refresh(void)
{
	CK_RV rv = token_begin(FILE_READ);

	if (!rv)
		token_unlock();
	return rv;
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

CK_RV token_describe(struct store_header *header)
{
	CK_RV rv;

	token_lock();
	enter(FILE_READ);
	rv = latest_outcome;
	*header = rv ? (struct store_header){} : store.header;
	token_unlock();
	if (rv == FILE_FORBIDDEN)
		return CKR_TOKEN_NOT_PRESENT;
	return rv == FILE_ABSENT ? CKR_OK : rv;
}

bool token_is_present(void)
{
	bool present;

	/* Callers ask often, and a file that is open cannot be forbidden. */
	if (latest_outcome != FILE_FORBIDDEN)
		return true;
	token_lock();
	present = enter(FILE_READ) != FILE_FORBIDDEN;
	token_unlock();
	return present;
}

CK_RV token_initialize(struct store_header *header, struct keyway_field so_pin)
{
	uint8_t old_key[BOX_KEY_SIZE];
	bool made = false;
	CK_RV rv;

	token_lock();
	rv = enter(FILE_WRITE);
	if (rv == FILE_ABSENT)
		rv = file_create(&store.file, header, sizeof(*header), &made) ?: enter(FILE_WRITE);
	if (rv) {
		token_unlock();
		return for_callers(rv);
	}
	if (!made)
		rv = pin_try(&store.header, CKU_SO, so_pin, old_key) ?: token_set_header(header);
	explicit_bzero(old_key, sizeof(old_key));
	token_end();
	return rv;
}
