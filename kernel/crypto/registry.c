// SPDX-License-Identifier: GPL-2.0
/*
 * Registers each algorithm once a card can do it, so that the kernel's self-test
 * tests a card. It then stays until the module goes: open transforms outlive cards.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/fips.h>
#include <linux/mutex.h>

#include "calibrate.h"
#include "families.h"
#include "kernel/route/policy.h"
#include "registry.h"

static DEFINE_MUTEX(kw_algorithms_lock); /* guards "registered" */

/* No type of key gives more than two algorithms. */
static struct kw_algorithm kw_algorithms[KW_ROWS(kw_ciphers) + 2 * KW_ROWS(kw_key_types)];
static unsigned int kw_algorithm_count;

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

static void kw_add_cipher(const struct kw_cipher_info *cipher)
{
	struct kw_algorithm *algorithm = &kw_algorithms[kw_algorithm_count++];
	struct crypto_alg *base;

	if (cipher->authenticated)
		kw_aead_describe(algorithm, cipher);
	else
		kw_skcipher_describe(algorithm, cipher);
	algorithm->cipher = cipher;
	algorithm->policy = kw_cipher_policy(cipher->opcode);
	algorithm->opcode = cipher->opcode;
	algorithm->capability = cipher->capability;
	base = kw_base(algorithm);
	snprintf(base->cra_name, sizeof(base->cra_name), "%s(aes)", cipher->name);
	snprintf(base->cra_driver_name, sizeof(base->cra_driver_name), "%s-aes-keyway",
		 cipher->name);
}

/* Offers @family for one type of key, once a card can do @operation with that. */
static void kw_add_pubkey(const struct kw_algorithm *family, const struct kw_key_info *key,
			  enum kw_operation operation)
{
	struct kw_algorithm *algorithm = &kw_algorithms[kw_algorithm_count++];
	struct crypto_alg *base;
	size_t start;

	*algorithm = *family;
	algorithm->key = key;
	algorithm->capability = family->capability ?: key->operations[operation].capability;
	base = kw_base(algorithm);
	/* The family's name is the start of the algorithm's. */
	start = strlen(base->cra_name);
	strscpy(base->cra_name + start, key->linux_group ?: "", sizeof(base->cra_name) - start);
	scnprintf(base->cra_driver_name, sizeof(base->cra_driver_name), "%s-keyway",
		  base->cra_name);
}

void kw_algorithms_module_init(void)
{
	kw_for_each(cipher, kw_ciphers)
		kw_add_cipher(cipher);

	kw_for_each(key, kw_key_types) {
		if (key->type == KW_KEY_RSA) {
			kw_add_pubkey(&kw_rsa, key, KW_DECRYPT);
			kw_add_pubkey(&kw_rsa_implicit, key, KW_DECRYPT);
		} else if (key->type == KW_KEY_AES_XTS) {
			kw_algorithms[kw_algorithm_count++] = kw_paes;
#ifdef KW_HAVE_MLDSA
		} else if (key->family == KW_FAMILY_MESSAGE && key->linux_group) {
			kw_add_pubkey(&kw_mldsa, key, KW_VERIFY);
#endif
		} else if (key->family == KW_FAMILY_DH) {
			kw_add_pubkey(&kw_dh, key, KW_AGREE);
		} else if (key->family == KW_FAMILY_X25519) {
			kw_add_pubkey(&kw_x25519, key, KW_AGREE);
		} else if (key->family == KW_FAMILY_EC && key->linux_group) {
			kw_add_pubkey(&kw_ecdsa, key, KW_VERIFY);
			kw_add_pubkey(&kw_ecdh, key, KW_AGREE);
		}
	}
}

static int kw_register(struct kw_algorithm *algorithm)
{
	struct crypto_alg *base = kw_base(algorithm);
	int err;

	/* This also loads the CPU's driver, without which even our lowest priority would win. */
	if (!algorithm->card_only)
		algorithm->card_only = !crypto_has_alg(base->cra_name, 0, KW_SOFTWARE_MASK);
	if (kw_policy.offload == KW_OFFLOAD_NAMED)
		base->cra_priority = KW_PRIORITY_NAMED;

	err = algorithm->policy ? kw_calibrate(algorithm) : 0;
	if (err)
		return err;

	switch (algorithm->type) {
	case KW_SKCIPHER:
		return crypto_register_skcipher(&algorithm->skcipher);
	case KW_AEAD:
		return crypto_register_aead(&algorithm->aead);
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
	for (i = 0; i < kw_algorithm_count; i++) {
		struct kw_algorithm *algorithm = &kw_algorithms[i];

		if (algorithm->registered || !(algorithm->capability & capabilities))
			continue;
		/* The CPU's public-key drivers then make checks that ours do not. */
		if (fips_enabled && algorithm->key)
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

	kw_calibrate_stop();
	for (i = kw_algorithm_count; i--;) {
		if (kw_algorithms[i].registered)
			crypto_unregister_alg(kw_base(&kw_algorithms[i]));
	}
}
