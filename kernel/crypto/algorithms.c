// SPDX-License-Identifier: GPL-2.0
/*
 * Registers each algorithm once a card can do it, so that the kernel's self-test
 * tests a card. It then stays until the module goes: open transforms outlive cards.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/fips.h>
#include <linux/mutex.h>

#include "algorithms.h"
#include "kernel/route/policy.h"

#define KW_PRIORITY_NAMED 1

static DEFINE_MUTEX(kw_algorithms_lock); /* guards "registered" */

static struct kw_algorithm *const kw_algorithms[] = {
	&kw_ecb,	&kw_cbc,	&kw_ctr, &kw_xts,	&kw_gcm,       &kw_rsa,
	&kw_ecdsa_p256, &kw_ecdsa_p384, &kw_dh,	 &kw_ecdh_p256, &kw_ecdh_p384, &kw_x25519,
};

static void kw_software_done(kw_callback_arg *arg, int err)
{
	struct kw_request *req = kw_callback_data(arg);

	/* Only a caller who was passed the CPU driver's -EBUSY expects its notice. */
	if (err != -EINPROGRESS || !(req->options & KW_REQ_ACCEPTED))
		req->ops->complete(req, err);
}

void kw_bypass_done(kw_callback_arg *arg, int err)
{
	crypto_request_complete(kw_callback_data(arg), err);
}

/* A CPU cipher may answer by callback too: it defers its work while the vector unit is in use. */
void kw_set_software_callback(struct crypto_async_request *software, struct kw_request *req,
			      const struct crypto_async_request *caller)
{
	software->complete = kw_software_done;
	software->data = req;
	/* An accepted request has left its caller's context, and can no longer be turned away. */
	software->flags = req->options & KW_REQ_ACCEPTED ? CRYPTO_TFM_REQ_MAY_BACKLOG :
							   caller->flags;
}

static struct crypto_alg *kw_base(struct kw_algorithm *algorithm)
{
	switch (algorithm->type) {
	case KW_SKCIPHER:
		return &algorithm->skcipher.base;
	case KW_AEAD:
		return &algorithm->aead.base;
	case KW_AKCIPHER:
		return &algorithm->akcipher.base;
#ifdef KW_HAVE_SIG_ALG
	case KW_SIG:
		return &algorithm->sig.base;
#endif
	default:
		return &algorithm->kpp.base;
	}
}

static int kw_register(struct kw_algorithm *algorithm)
{
	struct crypto_alg *base = kw_base(algorithm);

	/* This also loads the CPU's driver, without which even our lowest priority would win. */
	algorithm->card_only = !crypto_has_alg(base->cra_name, 0, KW_SOFTWARE_MASK);
	if (kw_policy.offload == KW_OFFLOAD_NAMED)
		base->cra_priority = KW_PRIORITY_NAMED;

	switch (algorithm->type) {
	case KW_SKCIPHER:
		return kw_calibrate(algorithm) ?: crypto_register_skcipher(&algorithm->skcipher);
	case KW_AEAD:
		return kw_calibrate(algorithm) ?: crypto_register_aead(&algorithm->aead);
	case KW_AKCIPHER:
		return crypto_register_akcipher(&algorithm->akcipher);
#ifdef KW_HAVE_SIG_ALG
	case KW_SIG:
		return crypto_register_sig(&algorithm->sig);
#endif
	default:
		return crypto_register_kpp(&algorithm->kpp);
	}
}

/* What fails here is tried again when a card next enters service. */
void kw_algorithms_register(u32 capabilities)
{
	unsigned int i;
	int err;

	mutex_lock(&kw_algorithms_lock);
	for (i = 0; i < ARRAY_SIZE(kw_algorithms); i++) {
		struct kw_algorithm *algorithm = kw_algorithms[i];

		if (algorithm->registered || !(algorithm->capability & capabilities))
			continue;
		/* The CPU's public-key drivers then make checks that ours do not. */
		if (fips_enabled && !algorithm->opcode)
			continue;
		err = kw_register(algorithm);
		algorithm->registered = !err;
		if (err && err != -ENODEV)
			pr_err("cannot offer %s: %pe\n", kw_base(algorithm)->cra_name,
			       ERR_PTR(err));
	}
	mutex_unlock(&kw_algorithms_lock);
}

/* Every card is gone, so nothing else uses the table. */
void kw_algorithms_unregister(void)
{
	unsigned int i;

	for (i = ARRAY_SIZE(kw_algorithms); i--;) {
		if (kw_algorithms[i]->registered)
			crypto_unregister_alg(kw_base(kw_algorithms[i]));
	}
}
