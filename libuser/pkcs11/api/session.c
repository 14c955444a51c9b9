// SPDX-License-Identifier: BSD-2-Clause
#include <stdlib.h>

#include "session.h"
#include "store/mirror.h"
#include "store/token.h"

static bool started;
static struct table sessions;
static CK_SESSION_HANDLE last_handle;
static size_t read_write_count;

void session_detach(struct operation *operation)
{
	if (operation->place)
		*operation->place = NULL;
	operation->place = NULL;
}

/* If a thread is in the operation, that thread frees it. */
static void cancel(struct operation *operation)
{
	session_detach(operation);
	if (!operation->busy)
		operation_free(operation);
}

CK_RV session_cancel(CK_SESSION_HANDLE handle, unsigned int purposes)
{
	SCOPED_SESSION *session = NULL;
	CK_RV rv = session_enter(handle, &session);

	for (size_t i = 0; i < PURPOSES && !rv; i++)
		if ((purposes & 1U << i) && session->operations[i])
			cancel(session->operations[i]);
	return rv;
}

static void drop_private_things(struct session *session)
{
	struct entry *entry, *next;

	for (size_t i = 0; i < PURPOSES; i++) {
		struct operation *operation = session->operations[i];

		if (operation && operation->key &&
		    (attribute_true(operation->key->list, CKA_PRIVATE) ||
		     needs_token_key(operation->key->list)))
			cancel(operation);
	}
	for (entry = LIST_FIRST(&session->objects); entry; entry = next) {
		next = LIST_NEXT(entry, same_session);
		if (attribute_true(entry->object->list, CKA_PRIVATE))
			handle_remove(entry->handle);
	}
}

static void end_login(void)
{
	struct session *session;
	size_t cursor = 0;

	while ((session = table_next(&sessions, &cursor)))
		drop_private_things(session);
}

CK_RV slot_enter(CK_SLOT_ID slot)
{
	CK_RV rv;

	state_lock();
	if (started && slot == THE_SLOT)
		return CKR_OK;
	rv = started ? CKR_SLOT_ID_INVALID : CKR_CRYPTOKI_NOT_INITIALIZED;
	state_unlock();
	return rv;
}

CK_RV session_enter(CK_SESSION_HANDLE handle, struct session **session)
{
	CK_RV rv = slot_enter(THE_SLOT);

	if (rv)
		return rv;
	*session = table_get(&sessions, handle);
	if (*session)
		return CKR_OK;
	state_unlock();
	return CKR_SESSION_HANDLE_INVALID;
}

void session_leave(struct session **session)
{
	if (*session)
		state_unlock();
}

CK_RV slot_check(CK_SLOT_ID slot, bool arguments_good)
{
	CK_RV rv = slot_enter(slot);

	if (!rv)
		state_unlock();
	return rv || arguments_good ? rv : CKR_ARGUMENTS_BAD;
}

CK_RV session_check(CK_SESSION_HANDLE handle, bool arguments_good)
{
	SCOPED_SESSION *session = NULL;

	return session_enter(handle, &session) ?: (arguments_good ? CKR_OK : CKR_ARGUMENTS_BAD);
}

void sessions_count(CK_ULONG *all, CK_ULONG *read_write)
{
	*all = sessions.items;
	*read_write = read_write_count;
}

static void close_session(struct session *session)
{
	for (size_t i = 0; i < PURPOSES; i++)
		if (session->operations[i])
			cancel(session->operations[i]);
	while (!LIST_EMPTY(&session->objects))
		handle_remove(LIST_FIRST(&session->objects)->handle);
	buffer_free(&session->found);
	table_remove(&sessions, session->handle);
	read_write_count -= session->read_write;
	free(session);
	if (!sessions.items)
		mirror_log_out();
}

static void close_all(void)
{
	struct session *session;
	size_t cursor = 0;

	while ((session = table_next(&sessions, &cursor)))
		close_session(session);
	table_free(&sessions);
}

void sessions_start(void)
{
	started = true;
	mirror_watch_logouts(end_login);
}

void sessions_stop(void)
{
	started = false;
	close_all();
}

void sessions_after_fork(void)
{
	struct session *session;
	size_t cursor = 0;

	/* They may have been half way through anything, so it is not safe even to free them. */
	while ((session = table_next(&sessions, &cursor)))
		for (size_t i = 0; i < PURPOSES; i++)
			if (session->operations[i] && session->operations[i]->busy)
				session->operations[i] = NULL;
}

static CK_RV add_session(bool read_write, CK_SESSION_HANDLE *handle)
{
	struct session *session;

	if (!read_write && logged_in() == CKU_SO)
		return CKR_SESSION_READ_WRITE_SO_EXISTS;
	/* Even on a write-protected token: OpenSSH asks for read-write, and never writes. */
	session = calloc(1, sizeof(*session));
	if (!session || table_put_next(&sessions, &last_handle, session)) {
		free(session);
		return CKR_HOST_MEMORY;
	}
	session->handle = last_handle;
	session->read_write = read_write;
	read_write_count += read_write;
	*handle = session->handle;
	return CKR_OK;
}

CK_RV C_OpenSession(CK_SLOT_ID slot, CK_FLAGS flags, void *application __attribute__((unused)),
		    CK_NOTIFY notify __attribute__((unused)), CK_SESSION_HANDLE *handle)
{
	CK_RV rv = slot_check(slot, handle);

	if (rv)
		return rv;
	if (!(flags & CKF_SERIAL_SESSION))
		return CKR_SESSION_PARALLEL_NOT_SUPPORTED;
	/* NSS opens a session for each signature, so the file is read only if it was in trouble. */
	if (!token_poll())
		rv = token_refresh();
	if (!rv)
		rv = slot_enter(slot);
	if (rv)
		return rv;
	rv = add_session(flags & CKF_RW_SESSION, handle);
	state_unlock();
	return rv;
}

CK_RV C_CloseSession(CK_SESSION_HANDLE handle)
{
	SCOPED_SESSION *session = NULL;
	CK_RV rv = session_enter(handle, &session);

	if (!rv)
		close_session(session);
	return rv;
}

CK_RV C_CloseAllSessions(CK_SLOT_ID slot)
{
	CK_RV rv = slot_enter(slot);

	if (rv)
		return rv;
	close_all();
	state_unlock();
	return CKR_OK;
}

static CK_STATE state_of(const struct session *session)
{
	if (logged_in() == CKU_SO)
		return CKS_RW_SO_FUNCTIONS;
	if (logged_in() == CKU_USER)
		return session->read_write ? CKS_RW_USER_FUNCTIONS : CKS_RO_USER_FUNCTIONS;
	return session->read_write ? CKS_RW_PUBLIC_SESSION : CKS_RO_PUBLIC_SESSION;
}

CK_RV C_GetSessionInfo(CK_SESSION_HANDLE handle, CK_SESSION_INFO *info)
{
	SCOPED_SESSION *session = NULL;
	CK_RV rv = session_enter(handle, &session);

	if (rv || !info)
		return rv ?: CKR_ARGUMENTS_BAD;
	*info = (CK_SESSION_INFO){
		.slotID = THE_SLOT,
		.state = state_of(session),
		.flags = CKF_SERIAL_SESSION | (session->read_write ? CKF_RW_SESSION : 0),
	};
	return CKR_OK;
}
