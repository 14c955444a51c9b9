/* SPDX-License-Identifier: BSD-2-Clause */
/* What RSA's and ECDSA's signatures each do for themselves. The calls are OpenSSL's sign and verify. */
#ifndef KEYWAY_PROVIDER_SIGNATURE_H
#define KEYWAY_PROVIDER_SIGNATURE_H

#include "libuser/provider/shared/operation.h"

OSSL_FUNC_signature_sign_fn rsa_sign, ecdsa_sign;
OSSL_FUNC_signature_verify_fn rsa_verify, ecdsa_verify;
OSSL_FUNC_signature_verify_recover_fn rsa_recover;

#endif /* KEYWAY_PROVIDER_SIGNATURE_H */
