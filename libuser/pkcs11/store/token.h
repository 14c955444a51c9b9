/* SPDX-License-Identifier: BSD-2-Clause */
/* Keeps the mirror in step with the store, which other processes may be changing. */
#ifndef KEYWAY_PKCS11_TOKEN_H
#define KEYWAY_PKCS11_TOKEN_H

#include "store.h"
#include "unlock.h"

/*
 * The store lock lets one thread at a time use the store. It is taken before the state lock,
 * and is held while waiting for the disk, so an operation with a key never waits for it.
 */
void token_lock(void);
void token_unlock(void);

/* These need the store lock. With @keep_file, a later token_open() needs no access to it. */
CK_RV token_open(void);
void token_close(bool keep_file);

/* Takes the store lock and catches up. A writer keeps the file's too. On failure, it holds neither. */
CK_RV token_begin(enum file_lock lock, struct store **store);
/* Gives both up, when the variable that token_begin() has set goes out of scope. */
void token_end(struct store **store);
#define SCOPED_STORE SCOPED(token_end) struct store

/* Between those two. The caller frees *unlocked, even after a failure. */
CK_RV token_try_pin(CK_USER_TYPE user, struct keyway_field pin, struct unlocked **unlocked);
/* For whoever is logged in, with no PIN. CKR_USER_NOT_LOGGED_IN if theirs has changed since. */
CK_RV token_unlock_again(struct unlocked **unlocked);

/* These also need a lock for writing, and leave the mirror up to date. */
uint64_t token_new_id(void);
CK_RV token_change(struct keyway_field records);
/* If @user is logged in here, the login goes on with @credentials. */
CK_RV token_rewrite(struct keyway_field keys, struct keyway_field log, CK_USER_TYPE user,
		    const struct credentials *credentials);

/* Says that a record which passed its checksum could not be decoded, if that is what @rv means. */
CK_RV token_explain(CK_RV rv);

/* These take the locks themselves. */
CK_RV token_refresh(void);
/* Refreshes about once a second, if that needs no waiting. False if the latest try failed. */
bool token_poll(void);
/* False, with nothing said, for a user who may not read it: p11-kit loads us into all programs. */
bool token_is_present(void);
/* As last seen. */
bool token_is_read_only(void);
/* *header is all zero if the token has not been initialised. */
CK_RV token_describe(struct store_header *header, bool *has_user_pin);
/* Replaces any token that there is, if @so_pin is its own, with an empty one. */
CK_RV token_initialize(const struct store_header *header, struct keyway_field keys,
		       struct keyway_field so_pin);

#endif /* KEYWAY_PKCS11_TOKEN_H */
