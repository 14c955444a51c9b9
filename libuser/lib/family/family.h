/* SPDX-License-Identifier: BSD-2-Clause */
/* The checks that a row of the table cannot express. A key's values are for the driver to check. */
#ifndef LIBKEYWAY_FAMILY_H
#define LIBKEYWAY_FAMILY_H

#include <stdbool.h>

#include "libuser/base/fields.h"
#include "libuser/base/operations.h"

/* Which values a key has, and their sizes. */
struct kw_shape {
	const struct kw_key_info *info;
	size_t size; /* of the modulus, or of a curve's private value */
	bool has_private;
	struct keyway_field fields[KW_KEY_FIELDS];
	struct keyway_field public_value; /* if it is known without asking the card */
};

/* Of a public value, as it is sent to a peer. */
static inline size_t kw_public_size(const struct kw_shape *shape)
{
	return shape->info->public_bytes ?: shape->size;
}

static inline bool kw_has_point(const struct kw_shape *shape)
{
	return shape->info->family == KW_FAMILY_EC && shape->fields[KEYWAY_EC_POINT].length;
}

/* Of any key but an RSA one. */
static inline struct keyway_field *kw_private_field(struct kw_shape *shape)
{
	return &shape->fields[shape->info->family == KW_FAMILY_DH ? KEYWAY_DH_PRIVATE :
								    KEYWAY_EC_PRIVATE];
}

struct keyway_field kw_strip_zeros(struct keyway_field integer);

/* For a key of integers, of which the first is the modulus and no other is longer. */
int kw_check_integers(struct kw_shape *shape);

/* Each completes a shape that has its row and its fields. A key may be only a group. */
int kw_rsa_check_shape(struct kw_shape *shape);
int kw_ec_check_shape(struct kw_shape *shape);
int kw_strings_check_shape(struct kw_shape *shape);
int kw_aes_check_shape(struct kw_shape *shape);
int kw_dh_check_shape(struct kw_shape *shape);

/* The key's type has the request's operation. */
int kw_rsa_check_request(const struct keyway_request *request, const struct kw_shape *shape);
int kw_ec_check_request(const struct keyway_request *request, const struct kw_shape *shape);
int kw_message_check_request(const struct keyway_request *request, const struct kw_shape *shape);

#endif /* LIBKEYWAY_FAMILY_H */
