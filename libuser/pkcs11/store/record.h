/* SPDX-License-Identifier: BSD-2-Clause */
/* Objects to records and back. */
#ifndef KEYWAY_PKCS11_RECORD_H
#define KEYWAY_PKCS11_RECORD_H

#include "base/buffer.h"
#include "format.h"
#include "object/object.h"

/* Appends a record to @log. @token_key is read only if needs_token_key(). */
CK_RV record_encode(struct buffer *log, uint64_t id, struct attributes list,
		    const uint8_t *token_key);
/* With no @token_key, the hidden part is left out: *object is NULL if that is all there is. */
CK_RV record_decode(const struct record *record, const uint8_t *token_key, struct object **object);
/* Encrypts the hidden part again, where it lies. */
CK_RV record_rekey(struct record *record, const uint8_t *old_key, const uint8_t *new_key);

#endif /* KEYWAY_PKCS11_RECORD_H */
