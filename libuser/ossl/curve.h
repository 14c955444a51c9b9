/* SPDX-License-Identifier: BSD-2-Clause */
/* The curves of KW_FAMILY_EC, by libcrypto's names and numbers for them. */
#ifndef KEYWAY_OSSL_CURVE_H
#define KEYWAY_OSSL_CURVE_H

#include "libuser/lib/keyway.h"
#include "uapi/keyway_algorithms.h"

/* Each returns NULL if the table has no such curve. */
const struct kw_key_info *curve_by_name(const char *name);
const struct kw_key_info *curve_by_oid(struct keyway_field der);

int curve_nid(const struct kw_key_info *curve);

#endif
