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
#define RSA_PKCS1_NO_IMPLICIT_REJECT_PADDING	  8
#endif

#if !OPENSSL_VERSION_PREREQ(3, 4)
#define OSSL_FUNC_SIGNATURE_SIGN_MESSAGE_INIT	  27
#define OSSL_FUNC_SIGNATURE_SIGN_MESSAGE_UPDATE	  28
#define OSSL_FUNC_SIGNATURE_SIGN_MESSAGE_FINAL	  29
#define OSSL_FUNC_SIGNATURE_VERIFY_MESSAGE_INIT	  30
#define OSSL_FUNC_SIGNATURE_VERIFY_MESSAGE_UPDATE 31
#define OSSL_FUNC_SIGNATURE_VERIFY_MESSAGE_FINAL  32
#endif

#define VERSION_OF(major, minor) (100 * (major) + (minor))

/* Whether the default provider's full check of a value in a safe-prime group is only of its range. */
static inline bool named_dh_check_is_quick(int version)
{
	return version >= VERSION_OF(3, 4);
}

/* Whether RSA_private_decrypt() with RSA_PKCS1_PADDING must hide that the padding was bad. */
static inline bool legacy_pkcs1_rejects_implicitly(int version)
{
	return version >= VERSION_OF(3, 2);
}

/* Whether "activate = 0" leaves a provider off. Before, the line activated it with any value. */
static inline bool activate_takes_a_value(int version)
{
	return version >= VERSION_OF(3, 3);
}

#endif /* KEYWAY_PROVIDER_COMPAT_H */
