/* SPDX-License-Identifier: GPL-2.0 */
/* What the algorithms have in common: their description, and their dealings with the crypto API. */
#ifndef KEYWAY_CRYPTO_ALGORITHMS_H
#define KEYWAY_CRYPTO_ALGORITHMS_H

#include <crypto/internal/aead.h>
#include <crypto/internal/akcipher.h>
#include <crypto/internal/kpp.h>
#include <crypto/internal/skcipher.h>
#include <linux/module.h>

#include "kernel/base/compat.h"
#include "kernel/base/cost.h"
#include "kernel/base/trace.h"
#include "kernel/route/dispatch.h"
#include "kernel/route/policy.h"
#include "keys.h"

#ifdef KW_HAVE_SIG_ALG
#include <crypto/internal/sig.h>
#endif

/* Above every CPU driver. */
#define KW_PRIORITY 1000
/* For modes that a template could also build on our ECB or CTR, and at their priority. */
#define KW_PRIORITY_COMBINED 2000
/* Below every other, so for callers who name our driver. */
#define KW_PRIORITY_NAMED 1

/* Selects a CPU driver: not us, no template over us, no other accelerator. */
#define KW_SOFTWARE_MASK	(CRYPTO_ALG_NEED_FALLBACK | CRYPTO_ALG_KERN_DRIVER_ONLY)
#define KW_SOFTWARE_CIPHER_MASK (KW_SOFTWARE_MASK | CRYPTO_ALG_ALLOCATES_MEMORY)

/* registry.c completes the names. */
#define KW_ALG_BASE(name, priority, block_size, context)                                       \
	{                                                                                      \
		.cra_name = name, .cra_priority = priority,                                    \
		.cra_flags = CRYPTO_ALG_ASYNC | KW_SOFTWARE_MASK, .cra_blocksize = block_size, \
		.cra_ctxsize = sizeof(context), .cra_module = THIS_MODULE                      \
	}

enum kw_algorithm_type {
	KW_SKCIPHER,
	KW_AEAD,
	KW_AKCIPHER,
	KW_KPP,
#ifdef KW_HAVE_SIG_ALG
	KW_SIG,
#endif
};

struct kw_pubkey_request;

struct kw_algorithm {
	enum kw_algorithm_type type;
	u32 capability;
	const struct kw_cipher_info *cipher; /* its row: one of these two */
	const struct kw_key_info *key;
	/* Does a public-key request with the kernel's own driver. May sleep. */
	int (*software)(struct kw_pubkey_request *pk);
	struct kw_cipher_policy *policy;
	u8 opcode; /* of a cipher */
	bool registered;
	bool card_only;	    /* this kernel has no CPU driver for it */
	atomic_t iv_makers; /* a cipher's transforms that also make a disk's IVs */
	union {
		struct skcipher_alg skcipher;
		struct aead_alg aead;
		struct akcipher_alg akcipher;
		struct kpp_alg kpp;
#ifdef KW_HAVE_SIG_ALG
		struct sig_alg sig;
#endif
	};
};

void kw_set_software_callback(struct crypto_async_request *software, struct kw_request *req,
			      const struct crypto_async_request *caller);
void kw_bypass_done(kw_callback_arg *arg, int err);

static inline u16 kw_options_for(const struct crypto_async_request *caller)
{
	u16 options = caller->flags & CRYPTO_TFM_REQ_MAY_BACKLOG ? KW_REQ_MAY_BACKLOG : 0;

	/* The kernel's self-test has to test the card, however small its vectors. */
	if (unlikely(!(READ_ONCE(caller->tfm->__crt_alg->cra_flags) & CRYPTO_ALG_TESTED)))
		options |= KW_REQ_PREFER_CARD;
	return options;
}

/*
 * Whether a cipher request can skip dispatch and go straight to the CPU's driver.
 * If so, it is counted, and @software is set to answer to @caller.
 */
static __always_inline bool kw_bypasses(struct crypto_async_request *caller,
					const struct kw_algorithm *algorithm, u32 length,
					struct crypto_async_request *software)
{
	if (!kw_policy_is_plainly_for_cpu(algorithm->policy, length, kw_options_for(caller)))
		return false;

	this_cpu_inc(kw_fallbacks[KW_FALLBACK_CHEAPER]);
	trace_keyway_fallback(algorithm->opcode, length, KW_FALLBACK_CHEAPER);
	software->complete = kw_bypass_done;
	software->data = caller;
	software->flags = caller->flags;
	return true;
}

#endif /* KEYWAY_CRYPTO_ALGORITHMS_H */
