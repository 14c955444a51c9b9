/* SPDX-License-Identifier: BSD-2-Clause */
/* Lists of attributes: a caller's template, an object's own, or a draft of an object. */
#ifndef KEYWAY_PKCS11_ATTRIBUTES_H
#define KEYWAY_PKCS11_ATTRIBUTES_H

#include "base/cryptoki.h"

/* A sealed key's blob. It is stored, but no caller can name it. */
#define CKA_KEYWAY_SEALED (CKA_VENDOR_DEFINED | 0x4b570001UL)

#define MAX_ATTRIBUTES 64 /* more than the schema gives any object */
#define MAX_MECHANISMS 64
#define POINT_MAX_DER  (4 + 2 * KW_MAX_CURVE_BYTES)

struct attributes {
	const CK_ATTRIBUTE *items;
	size_t count;
};

#define EMPTY_LIST ((struct attributes){})

const CK_ATTRIBUTE *attribute_find(struct attributes list, CK_ATTRIBUTE_TYPE type);
bool attribute_equal(const CK_ATTRIBUTE *a, const CK_ATTRIBUTE *b);
/* An absent or ill-formed attribute is false, CK_UNAVAILABLE_INFORMATION or empty. */
bool attribute_true(struct attributes list, CK_ATTRIBUTE_TYPE type);
CK_ULONG attribute_number(struct attributes list, CK_ATTRIBUTE_TYPE type);
struct keyway_field attribute_bytes(struct attributes list, CK_ATTRIBUTE_TYPE type);

/* Checks the pointers of a template whose values are to be read. */
CK_RV template_check(struct attributes template);

/* Has room for its numbers and its point, but only points to its strings. */
struct draft {
	struct attributes list;
	CK_ATTRIBUTE items[MAX_ATTRIBUTES];
	CK_ULONG numbers[MAX_ATTRIBUTES];
	CK_MECHANISM_TYPE mechanisms[MAX_MECHANISMS];
	uint8_t point[POINT_MAX_DER];
	uint8_t curve[16];
};

void draft_start(struct draft *draft, struct attributes from);
void draft_set(struct draft *draft, CK_ATTRIBUTE_TYPE type, const void *data, size_t length);
void draft_set_bool(struct draft *draft, CK_ATTRIBUTE_TYPE type, bool truth);
void draft_set_number(struct draft *draft, CK_ATTRIBUTE_TYPE type, CK_ULONG number);
void draft_default_bool(struct draft *draft, CK_ATTRIBUTE_TYPE type, bool truth);

#endif /* KEYWAY_PKCS11_ATTRIBUTES_H */
