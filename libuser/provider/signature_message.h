/* SPDX-License-Identifier: BSD-2-Clause */
/* The functions of the algorithms that sign whole messages. */
#ifndef KEYWAY_PROVIDER_SIGNATURE_MESSAGE_H
#define KEYWAY_PROVIDER_SIGNATURE_MESSAGE_H

#include <openssl/core.h>

extern const OSSL_DISPATCH ed25519_signature[], ml_dsa_44_signature[], ml_dsa_65_signature[],
	ml_dsa_87_signature[];

#endif /* KEYWAY_PROVIDER_SIGNATURE_MESSAGE_H */
