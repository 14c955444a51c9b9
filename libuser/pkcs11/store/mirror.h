/* SPDX-License-Identifier: BSD-2-Clause */
/* This process's copy of the store's records, and who is logged in. Needs the state lock. */
#ifndef KEYWAY_PKCS11_MIRROR_H
#define KEYWAY_PKCS11_MIRROR_H

#include "keyring.h"
#include "record.h"

#define NOBODY ((CK_USER_TYPE)-1)

/* These bring the records, and their objects' handles, up to date with what store_read() gave. */
CK_RV mirror_replace(struct keyway_field log);
/* @last_id is the highest that had been given out before these records. */
CK_RV mirror_extend(struct keyway_field log, uint64_t last_id);
void mirror_clear(void);
/* CK_INVALID_HANDLE if the object is gone, or is private and no user is logged in. */
CK_OBJECT_HANDLE mirror_handle(uint64_t id);

/* The user's login shows the hidden parts. After a failure, nobody is logged in. */
CK_RV mirror_log_in(CK_USER_TYPE user, const struct credentials *credentials);
void mirror_log_out(void);
/* Any call may find the token replaced, and must then wipe whatever depended on the login. */
void mirror_watch_logouts(void (*watcher)(void));
CK_USER_TYPE logged_in(void);

/*
 * The token has a new key, so the login is stale until mirror_log_in(). Its objects stay as they
 * are, unless they are destroyed, so that a change of PIN does not stop a running server.
 */
void mirror_lose_key(void);
/* NULL if nobody is logged in, or the login is stale. */
const uint8_t *mirror_token_key(void);
/* Valid while someone is logged in. */
const uint8_t *mirror_pin_key(void);

#endif /* KEYWAY_PKCS11_MIRROR_H */
