/* SPDX-License-Identifier: BSD-2-Clause */
/* What every file of the module needs. */
#ifndef KEYWAY_PKCS11_CRYPTOKI_H
#define KEYWAY_PKCS11_CRYPTOKI_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "libuser/lib/keyway.h"
#include "uapi/keyway_algorithms.h"
#include "version3.h"

#define BYTES(data, length) ((struct keyway_field){ data, length })
#define BYTES_OF(thing)	    BYTES(&(thing), sizeof(thing))

/* Calls @release with a variable's address when it goes out of scope. Always initialise it. */
#define SCOPED(release) __attribute__((cleanup(release)))

/* Says on standard error what a return value cannot, unless that was the last thing said. */
void say(const char *format, ...) __attribute__((format(printf, 1, 2)));
#define report(rv, ...) (say(__VA_ARGS__), (rv))

/*
 * The standard's convention for output: *room becomes @needed. If there is no @out, or it is too
 * small, this is false and *rv is the call's answer. Otherwise *rv is CKR_OK.
 */
static inline bool output_fits(const void *out, CK_ULONG *room, size_t needed, CK_RV *rv)
{
	*rv = out && *room < needed ? CKR_BUFFER_TOO_SMALL : CKR_OK;
	*room = needed;
	return out && !*rv;
}

/* For telling things apart quickly, not for security. */
uint32_t quick_hash(const void *data, size_t length);

#endif /* KEYWAY_PKCS11_CRYPTOKI_H */
