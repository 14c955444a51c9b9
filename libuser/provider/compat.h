/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * What differs between versions of OpenSSL 3. A module that was built for one runs on all that
 * follow, so behaviour depends on the library that is loaded and never on the headers.
 */
#ifndef KEYWAY_PROVIDER_COMPAT_H
#define KEYWAY_PROVIDER_COMPAT_H

#include <openssl/core_names.h>
#include <openssl/crypto.h>
#include <openssl/rsa.h>
#include <stdbool.h>

#if !OPENSSL_VERSION_PREREQ(3, 1)
#define RSA_PSS_SALTLEN_AUTO_DIGEST_MAX (-4)
#endif

#if !OPENSSL_VERSION_PREREQ(3, 2)
#define OSSL_ASYM_CIPHER_PARAM_IMPLICIT_REJECTION "implicit-rejection"
#define OSSL_SIGNATURE_PARAM_NONCE_TYPE		  "nonce-type"
#endif

/* Whether the default provider's full check of a value in a safe-prime group is only of its range. */
static inline bool named_dh_check_is_quick(void)
{
	return OPENSSL_version_major() > 3 || OPENSSL_version_minor() >= 4;
}

#endif /* KEYWAY_PROVIDER_COMPAT_H */
