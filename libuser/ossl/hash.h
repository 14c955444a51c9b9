/* SPDX-License-Identifier: BSD-2-Clause */
/* The hashes that the card's paddings know, by libcrypto's names. */
#ifndef KEYWAY_OSSL_HASH_H
#define KEYWAY_OSSL_HASH_H

#include "libuser/lib/keyway.h"

/* The length of an array with a place for each enum keyway_hash. */
#define HASH_SLOTS (KEYWAY_HASH_SHA3_512 + 1)

/* By any of its names, or its OID. KEYWAY_HASH_NONE if the card lacks it. */
enum keyway_hash hash_by_name(const char *name);

/* NULL and 0 for KEYWAY_HASH_NONE. */
const char *hash_name(enum keyway_hash hash);
size_t hash_bytes(enum keyway_hash hash);

#endif
