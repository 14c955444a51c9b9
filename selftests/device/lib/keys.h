/* SPDX-License-Identifier: GPL-2.0 */
/* Private keys for the tests: the same in every run, and quick to make. */
#ifndef KEYWAY_DEVICE_KEYS_H
#define KEYWAY_DEVICE_KEYS_H

#include <openssl/bn.h>
#include <openssl/ec.h>

#include "request.h"
#include "uapi/keyway_algorithms.h"

/* Declares @name, and gives it each type of key in the table whose family is among the bits. */
#define for_each_type(name, families)                    \
	kw_for_each(_row, kw_key_types)                  \
		for (enum kw_key_type name = _row->type; \
		     (name) && ((1 << _row->family) & (families)); (name) = 0)
#define CURVES (1 << KW_FAMILY_EC)

struct bytes number_plus(struct bytes number, int addend);
BIGNUM *number_from(struct bytes bytes);

/* Size 0 is as few bytes as will do. */
struct bytes number_bytes(const BIGNUM *number, size_t size);

/* With every CRT value and p > q. Bits is 1024, 1025, 2048, 3072 or 4096. */
struct key rsa_key(unsigned int bits);
struct key rsa_key_from_primes(struct bytes p, struct bytes q, struct bytes e);

/* A curve's key has a private value; ec_public_key() gives the one with its point. */
struct key ec_key(enum kw_key_type type);
struct key ec_public_key(const struct key *private_key);
size_t curve_size(enum kw_key_type type);
EC_GROUP *curve_group(enum kw_key_type type);

/* A group of RFC 3526, with Q. */
struct key dh_key(unsigned int bits);

#endif /* KEYWAY_DEVICE_KEYS_H */
