/* SPDX-License-Identifier: GPL-2.0 */
/* One face for akcipher and, where the kernel has moved signatures there, for sig. */
#ifndef KEYWAY_ALGIF_SIGNER_H
#define KEYWAY_ALGIF_SIGNER_H

#include <crypto/akcipher.h>

#include "kernel/base/compat.h"
#include "transform.h"

void *kw_akcipher_alloc(const char *driver);
void kw_akcipher_free(void *tfm);
/* Returns the key's size in bytes. */
int kw_akcipher_set_key(void *tfm, const u8 *key, unsigned int length, bool private);
/* Returns the result's size. */
int kw_akcipher_run(void *tfm, int (*start)(struct akcipher_request *request),
		    const struct kw_call *operation, unsigned int room);

/* The same for a transform that signs or verifies. */
#ifdef KW_HAVE_SIG_ALG
void *kw_signer_alloc(const char *driver);
void kw_signer_free(void *tfm);
int kw_signer_set_key(void *tfm, const u8 *key, unsigned int length, bool private);
#else
#define kw_signer_alloc	  kw_akcipher_alloc
#define kw_signer_free	  kw_akcipher_free
#define kw_signer_set_key kw_akcipher_set_key
#endif
int kw_signer_sign(void *tfm, const struct kw_call *operation, unsigned int room);

/* The input is a signature of signature_length bytes, then the digest. Returns 0 if good. */
int kw_signer_verify(void *tfm, const u8 *input, unsigned int signature_length,
		     unsigned int digest_length);

/* Turns a verifier's answer into a socket's: all bad signatures get one error. */
int kw_signer_verdict(const struct kw_call *operation, int err);

#endif /* KEYWAY_ALGIF_SIGNER_H */
