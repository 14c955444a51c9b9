/* SPDX-License-Identifier: BSD-2-Clause */
/* Which attributes each kind of object has, and who may give, change and read them. */
#ifndef KEYWAY_PKCS11_SCHEMA_H
#define KEYWAY_PKCS11_SCHEMA_H

#include "attributes.h"

#define MAX_VALUE_LENGTH (1 << 20)

enum shape {
	SHAPE_DATA = 0x01,
	SHAPE_CERTIFICATE = 0x02,
	SHAPE_RSA_PUBLIC = 0x04,
	SHAPE_EC_PUBLIC = 0x08,
	SHAPE_RSA_PRIVATE = 0x10,
	SHAPE_EC_PRIVATE = 0x20,
	SHAPE_SECRET = 0x40,
	SHAPE_ML_PUBLIC = 0x80, /* ML-DSA and ML-KEM */
	SHAPE_ML_PRIVATE = 0x100,

	SHAPE_PUBLIC = SHAPE_RSA_PUBLIC | SHAPE_EC_PUBLIC | SHAPE_ML_PUBLIC,
	SHAPE_PRIVATE = SHAPE_RSA_PRIVATE | SHAPE_EC_PRIVATE | SHAPE_ML_PRIVATE,
	SHAPE_RSA = SHAPE_RSA_PUBLIC | SHAPE_RSA_PRIVATE,
	SHAPE_EC = SHAPE_EC_PUBLIC | SHAPE_EC_PRIVATE,
	SHAPE_ML = SHAPE_ML_PUBLIC | SHAPE_ML_PRIVATE,
	SHAPE_KEY = SHAPE_PUBLIC | SHAPE_PRIVATE | SHAPE_SECRET,
	SHAPE_ANY = SHAPE_DATA | SHAPE_CERTIFICATE | SHAPE_KEY,
};

enum value_kind {
	VALUE_UNKNOWN,
	VALUE_BOOL,
	VALUE_NUMBER,
	VALUE_BYTES,
	VALUE_DATE,
	VALUE_MECHANISMS,
};

enum template_use {
	TEMPLATE_CREATE,
	TEMPLATE_GENERATE, /* or derive, or unwrap */
	TEMPLATE_COPY,
	TEMPLATE_CHANGE,
};

enum value_kind schema_kind(CK_ATTRIBUTE_TYPE type);
bool schema_is_hmac_key(CK_KEY_TYPE type);
/* 0 if the class and type are not those of any object here. */
enum shape schema_shape(struct attributes list);

/* Checks a template and merges it into a draft, which may have a class and type already. */
CK_RV schema_apply(struct draft *draft, struct attributes template, enum template_use use);
void schema_add_defaults(struct draft *draft);
/* Whether every attribute belongs to the object and is well formed. */
bool schema_fits(struct attributes list);
/* CKR_OK, CKR_ATTRIBUTE_SENSITIVE or CKR_ATTRIBUTE_TYPE_INVALID. */
CK_RV schema_may_read(struct attributes list, CK_ATTRIBUTE_TYPE type);
void schema_copy_without_secrets(struct draft *draft, struct attributes from);

#endif /* KEYWAY_PKCS11_SCHEMA_H */
