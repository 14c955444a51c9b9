// SPDX-License-Identifier: GPL-2.0
#include "module.h"

#include <dlfcn.h>

CK_FUNCTION_LIST_PTR p11;
CK_SLOT_ID slot;

void must_be_ok(CK_RV rv, const char *call, const char *file, int line)
{
	if (rv != CKR_OK)
		die("%s:%d: %s gave %#lx", file, line, call, rv);
}

void *module_load(const char *path)
{
	void *library = dlopen(path, RTLD_NOW);
	CK_C_GetFunctionList get_list = library ? dlsym(library, "C_GetFunctionList") : NULL;

	if (!get_list)
		die("%s", dlerror());
	MUST_OK(get_list(&p11));
	return library;
}

void module_start(void)
{
	CK_C_INITIALIZE_ARGS threaded = { .flags = CKF_OS_LOCKING_OK };
	CK_SLOT_ID slots[4];
	CK_ULONG count;

	MUST_OK(p11->C_Initialize(&threaded));
	MUST_OK(p11->C_GetSlotList(CK_TRUE, NULL, &count));
	MUST(count && count <= ARRAY_SIZE(slots));
	MUST_OK(p11->C_GetSlotList(CK_TRUE, slots, &count));
	slot = slots[0];
}

void module_restart(void)
{
	MUST_OK(p11->C_Finalize(NULL));
	module_start();
}

void token_initialize(void)
{
	CK_SESSION_HANDLE session;

	MUST_OK(p11->C_InitToken(slot, PIN(SO_PIN), LABEL));
	session = session_open(READ_WRITE);
	MUST_OK(p11->C_Login(session, CKU_SO, PIN(SO_PIN)));
	MUST_OK(p11->C_InitPIN(session, PIN(USER_PIN)));
	MUST_OK(p11->C_CloseSession(session));
}

CK_TOKEN_INFO token_info(void)
{
	CK_TOKEN_INFO info;

	MUST_OK(p11->C_GetTokenInfo(slot, &info));
	return info;
}

CK_SESSION_HANDLE session_open(CK_FLAGS flags)
{
	CK_SESSION_HANDLE session;

	MUST_OK(p11->C_OpenSession(slot, flags, NULL, NULL, &session));
	MUST(session != CK_INVALID_HANDLE);
	return session;
}

void log_in(CK_SESSION_HANDLE session)
{
	MUST_OK(p11->C_Login(session, CKU_USER, PIN(USER_PIN)));
}
