/* SPDX-License-Identifier: GPL-2.0 */
/* A PKCS#11 module, loaded as programs load one, and its first slot. */
#ifndef KEYWAY_SELFTESTS_PKCS11_MODULE_H
#define KEYWAY_SELFTESTS_PKCS11_MODULE_H

#include <p11-kit/pkcs11.h>
#include <string.h>

#include "selftests/device/lib/support.h"

#define KEYWAY_MODULE "build/lib/keyway-pkcs11.so"

#define SO_PIN	  "officer's secret"
#define USER_PIN  "user's secret"
#define PIN(text) (CK_UTF8CHAR *)(text), strlen(text)
#define LABEL	  ((CK_UTF8CHAR *)"Test token                      ")

#define READ_ONLY  CKF_SERIAL_SESSION
#define READ_WRITE (CKF_SERIAL_SESSION | CKF_RW_SESSION)

/* For a call whose success is not what is being tested. */
#define MUST_OK(call) must_be_ok(call, #call, __FILE__, __LINE__)
void must_be_ok(CK_RV rv, const char *call, const char *file, int line);

extern CK_FUNCTION_LIST_PTR p11;
extern CK_SLOT_ID slot;

/* Returns the handle from dlopen(). */
void *module_load(const char *path);

/* C_Initialize, for threads. Sets slot. */
void module_start(void);
void module_restart(void);

/* Gives the token its label and both PINs. */
void token_initialize(void);
CK_TOKEN_INFO token_info(void);

CK_SESSION_HANDLE session_open(CK_FLAGS flags);
void log_in(CK_SESSION_HANDLE session);

#endif /* KEYWAY_SELFTESTS_PKCS11_MODULE_H */
