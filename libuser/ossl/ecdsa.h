/* SPDX-License-Identifier: BSD-2-Clause */
/* ECDSA signatures. libcrypto's are DER. The card's are raw: r and then s, of the curve's size. */
#ifndef KEYWAY_OSSL_ECDSA_H
#define KEYWAY_OSSL_ECDSA_H

#include <openssl/ec.h>
#include <stdbool.h>
#include <stdint.h>

#include "uapi/keyway_algorithms.h"

#define ECDSA_RAW_MAX (2 * KW_MAX_CURVE_BYTES)
#define ECDSA_DER_MAX (ECDSA_RAW_MAX + 9)

/* The room that libcrypto demands for a signature. */
size_t ecdsa_der_room(const struct kw_key_info *curve);

/* These two return NULL or 0 if memory runs out. */
ECDSA_SIG *ecdsa_from_raw(const struct kw_key_info *curve, const uint8_t *raw);
size_t ecdsa_raw_to_der(const struct kw_key_info *curve, const uint8_t *raw, uint8_t *der);

/* Like libcrypto, this takes only the one encoding that it would write itself. */
bool ecdsa_der_to_raw(const struct kw_key_info *curve, const uint8_t *der, size_t length,
		      uint8_t *raw);

#endif
