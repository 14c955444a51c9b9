/* SPDX-License-Identifier: BSD-2-Clause */
/* The objects that callers can see now, by handle. */
#ifndef KEYWAY_PKCS11_HANDLES_H
#define KEYWAY_PKCS11_HANDLES_H

#include <sys/queue.h>

#include "base/buffer.h"
#include "object.h"

LIST_HEAD(entry_list, entry);

struct entry {
	CK_OBJECT_HANDLE handle; /* never reused */
	struct object *object;
	uint64_t record; /* a token object's id in the store; otherwise 0 */

	LIST_ENTRY(entry) same_id;
	LIST_ENTRY(entry) same_session;
};

/* Guards handles, sessions and the mirror. It is never held while a card or the disk works. */
void state_lock(void);
void state_unlock(void);

/* The rest need that lock. */
struct entry *handle_find(CK_OBJECT_HANDLE handle);
/* These take references of their own. An object has either a @session's list or a @record. */
CK_RV handle_add(struct object *object, struct entry_list *session, uint64_t record,
		 CK_OBJECT_HANDLE *handle);
void handle_replace(struct entry *entry, struct object *object);
/* Does nothing if there is no such handle. */
void handle_remove(CK_OBJECT_HANDLE handle);
/* Appends the handles of the objects that match, oldest first. */
CK_RV handle_search(struct attributes template, struct buffer *found);
/* Once every handle has been removed. */
void handles_free(void);

#endif /* KEYWAY_PKCS11_HANDLES_H */
