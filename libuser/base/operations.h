/* SPDX-License-Identifier: BSD-2-Clause */
/* Finds libkeyway's operations in the table. Its key types and uses have the table's numbers. */
#ifndef KEYWAY_BASE_OPERATIONS_H
#define KEYWAY_BASE_OPERATIONS_H

#include "libuser/lib/keyway.h"
#include "uapi/keyway_algorithms.h"

/* NULL if there is no such operation. */
static inline const struct kw_operation_info *operation_row(enum keyway_operation operation)
{
	static const struct kw_operation_info *const rows[] = {
		[KEYWAY_ENCRYPT] = &kw_operations[KW_ENCRYPT],
		[KEYWAY_DECRYPT] = &kw_operations[KW_DECRYPT],
		[KEYWAY_SIGN] = &kw_operations[KW_SIGN],
		[KEYWAY_VERIFY] = &kw_operations[KW_VERIFY],
		[KEYWAY_GENERATE] = &kw_operations[KW_GENERATE],
		[KEYWAY_PUBLIC] = &kw_operations[KW_PUBLIC],
		[KEYWAY_AGREE] = &kw_operations[KW_AGREE],
		[KEYWAY_CHECK] = &kw_operations[KW_CHECK],
		[KEYWAY_ENCAPSULATE] = &kw_operations[KW_ENCAPSULATE],
		[KEYWAY_DECAPSULATE] = &kw_operations[KW_DECAPSULATE],
	};

	return (size_t)operation < KW_ROWS(rows) ? rows[operation] : NULL;
}

/* A card needs any one of the bits. 0 if keys of this type have no such operation. */
static inline uint32_t capability_for(const struct kw_key_info *key,
				      enum keyway_operation operation)
{
	const struct kw_operation_info *row = operation_row(operation);

	return row ? key->operations[row->operation].capability : 0;
}

#endif /* KEYWAY_BASE_OPERATIONS_H */
