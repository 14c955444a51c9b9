/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Public keys of any type: from a row of the table to its family. */
#ifndef KEYWAY_ENGINE_KEY_H
#define KEYWAY_ENGINE_KEY_H

#include "alg/family.h"
#include "vault.h"

/* One engine's means of working with each type. NULL if memory runs out. */
typedef struct KwKeyTypes KwKeyTypes;

KwKeyTypes *kw_key_types_new(void);
void kw_key_types_free(KwKeyTypes *types);
/* The capabilities that need something which libcrypto lacks. */
uint32_t kw_key_types_lacking(const KwKeyTypes *types);
/* NULL if libcrypto lacks @type, which must have a row. */
const KwFamily *kw_key_family(const KwKeyTypes *types, uint8_t type);

/* Checks the key's values, opening it first if it is sealed. */
enum kw_status kw_key_load(const KwKeyTypes *types, const KwVault *vault,
                           const KwKeyParts *parts, KwPubkeyJob *job,
                           KwKey **loaded);
/* Runs an operation that the key's row has. */
enum kw_status kw_key_run(const KwKeyTypes *types, KwPubkey *key,
                          KwPubkeyJob *job);

#endif
