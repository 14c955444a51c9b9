/* SPDX-License-Identifier: GPL-2.0 */
/* What each family's file gives registry.c, which makes an algorithm of it for each row. */
#ifndef KEYWAY_FAMILIES_H
#define KEYWAY_FAMILIES_H

#include "algorithms.h"

void kw_skcipher_describe(struct kw_algorithm *algorithm, const struct kw_cipher_info *cipher);
void kw_aead_describe(struct kw_algorithm *algorithm, const struct kw_cipher_info *cipher);

extern const struct kw_algorithm kw_rsa, kw_rsa_implicit, kw_dh, kw_ecdsa, kw_ecdh, kw_x25519;
extern const struct kw_algorithm kw_mldsa, kw_paes;

#endif /* KEYWAY_FAMILIES_H */
