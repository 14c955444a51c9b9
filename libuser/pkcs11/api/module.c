// SPDX-License-Identifier: BSD-2-Clause
/* Starting, stopping and fork(). */
#include <pthread.h>

#include "base/card.h"
#include "base/cpu.h"
#include "session.h"
#include "store/token.h"

/* Guarded by the store lock. */
static bool initialized;
static bool initialized_by_parent;
/* A child may be unable to open these again, so it keeps the token's file and /dev/keyway. */
static bool keep_descriptors;

static void before_fork(void)
{
	token_lock();
	state_lock();
}

static void after_fork(void)
{
	state_unlock();
	token_unlock();
}

/* The child may carry on with the parent's sessions, or call C_Initialize to start afresh. */
static void after_fork_in_child(void)
{
	initialized_by_parent = initialized;
	keep_descriptors |= initialized;
	sessions_after_fork();
	after_fork();
}

static int watch_error;

static void watch_forks(void)
{
	watch_error = pthread_atfork(before_fork, after_fork, after_fork_in_child);
}

static void stop(void)
{
	state_lock();
	sessions_stop();
	state_unlock();
	token_close(keep_descriptors);
	state_lock();
	handles_free();
	state_unlock();
	if (!keep_descriptors)
		card_close();
	initialized = false;
	initialized_by_parent = false;
}

static CK_RV start(void)
{
	CK_RV rv = card_open() ?: token_open();

	if (rv) {
		stop();
		return rv;
	}
	state_lock();
	sessions_start();
	state_unlock();
	initialized = true;
	return CKR_OK;
}

static CK_RV check_arguments(const CK_C_INITIALIZE_ARGS *arguments)
{
	int callbacks;

	if (!arguments)
		return CKR_OK;
	callbacks = !!arguments->CreateMutex + !!arguments->DestroyMutex + !!arguments->LockMutex +
		    !!arguments->UnlockMutex;
	if (arguments->pReserved || (callbacks && callbacks != 4))
		return CKR_ARGUMENTS_BAD;
	return callbacks && !(arguments->flags & CKF_OS_LOCKING_OK) ? CKR_CANT_LOCK : CKR_OK;
}

CK_RV C_Initialize(void *arguments)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	CK_RV rv = check_arguments(arguments) ?: cpu_start();

	if (rv)
		return rv;
	pthread_once(&once, watch_forks);
	if (watch_error)
		return CKR_HOST_MEMORY;
	token_lock();
	if (initialized_by_parent)
		stop();
	rv = initialized ? CKR_CRYPTOKI_ALREADY_INITIALIZED : start();
	token_unlock();
	return rv;
}

CK_RV C_Finalize(void *unused)
{
	CK_RV rv = CKR_OK;

	token_lock();
	if (!initialized)
		rv = CKR_CRYPTOKI_NOT_INITIALIZED;
	else if (unused)
		rv = CKR_ARGUMENTS_BAD;
	else
		stop();
	token_unlock();
	return rv;
}
