/* SPDX-License-Identifier: BSD-2-Clause */
/* Starting an operation for a caller, with the checks of its mechanism and key. */
#ifndef KEYWAY_PKCS11_OPERATIONS_H
#define KEYWAY_PKCS11_OPERATIONS_H

#include "mech/operation.h"

/* One that no session holds. Some purposes take no @key. *operation is set even after a failure. */
CK_RV operation_new(CK_SESSION_HANDLE session, enum purpose purpose, const CK_MECHANISM *mechanism,
		    CK_OBJECT_HANDLE key, struct operation **operation);

static inline void operation_release(struct operation **operation)
{
	operation_free(*operation);
}

#define SCOPED_OPERATION SCOPED(operation_release) struct operation

#endif /* KEYWAY_PKCS11_OPERATIONS_H */
