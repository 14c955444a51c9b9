// SPDX-License-Identifier: GPL-2.0
/* The names that can be bound. Each leads to a Keyway driver, whatever the priorities are. */
#include <linux/slab.h>

#include "signer.h"
#include "transform.h"

#define DRIVER(name, family, size)                    \
	{                                             \
		name, name "-keyway", &(family), size \
	}
#define FFDHE(bits)                                                          \
	{                                                                    \
		"ffdhe" #bits "(dh)", "ffdhe" #bits "(dh-keyway)", &kw_ffdhe \
	}

#define RSA_SIGNATURE(template, hash, size, kernel_driver)                                      \
	{                                                                                       \
		template "(rsa," hash ")", template "(rsa-keyway," hash ")", &kw_rsa_signature, \
			size, kernel_driver                                                     \
	}

/* Linux renamed the template; both names work on every kernel. */
#define RSA_SIGNATURES(hash, size, kernel_driver)          \
	RSA_SIGNATURE("pkcs1", hash, size, kernel_driver), \
		RSA_SIGNATURE("pkcs1pad", hash, size, kernel_driver)

static const struct kw_algorithm algorithms[] = {
	DRIVER("rsa", kw_rsa_raw, 0),
	{ "pkcs1pad(rsa)", "pkcs1pad(rsa-keyway)", &kw_rsa_encryption },
	RSA_SIGNATURES("none", 0, KW_PKCS1_DRIVER_NO_HASH),
	RSA_SIGNATURES("sha1", 20, KW_PKCS1_DRIVER("sha1")),
	RSA_SIGNATURES("sha224", 28, KW_PKCS1_DRIVER("sha224")),
	RSA_SIGNATURES("sha256", 32, KW_PKCS1_DRIVER("sha256")),
	RSA_SIGNATURES("sha384", 48, KW_PKCS1_DRIVER("sha384")),
	RSA_SIGNATURES("sha512", 64, KW_PKCS1_DRIVER("sha512")),
	DRIVER("ecdsa-nist-p256", kw_ecdsa, 32),
	DRIVER("ecdsa-nist-p384", kw_ecdsa, 48),
	DRIVER("ecdh-nist-p256", kw_ecdh, 32),
	DRIVER("ecdh-nist-p384", kw_ecdh, 48),
	DRIVER("curve25519", kw_x25519, 32),
	DRIVER("dh", kw_dh, 0),
	FFDHE(2048),
	FFDHE(3072),
	FFDHE(4096),
	FFDHE(6144),
	FFDHE(8192),
};

const struct kw_algorithm *kw_algorithm_find(const char *type, const char *name)
{
	const struct kw_algorithm *algorithm;

	for (algorithm = algorithms; algorithm < algorithms + ARRAY_SIZE(algorithms); algorithm++)
		if (!strcmp(type, algorithm->family->type) &&
		    (!strcmp(name, algorithm->name) || !strcmp(name, algorithm->driver)))
			return algorithm;
	return NULL;
}

struct kw_transform *kw_transform_alloc(const struct kw_algorithm *algorithm)
{
	void *tfm = algorithm->family->alloc(algorithm->kernel_driver ?: algorithm->driver);
	struct kw_transform *transform;

	if (IS_ERR(tfm))
		return ERR_CAST(tfm);

	transform = kzalloc(sizeof(*transform), GFP_KERNEL_ACCOUNT);
	if (!transform) {
		algorithm->family->free(tfm);
		return ERR_PTR(-ENOMEM);
	}
	transform->algorithm = algorithm;
	transform->tfm = tfm;
	return transform;
}

void kw_transform_free(void *private)
{
	struct kw_transform *transform = private;

	transform->algorithm->family->free(transform->tfm);
	kfree(transform);
}

int kw_transform_set_key(void *private, const u8 *key, unsigned int length)
{
	struct kw_transform *transform = private;
	int size;

	transform->size = 0;
	if (length > KW_ALG_MAX_KEY)
		return -EINVAL;

	size = transform->algorithm->family->set_key(transform, key, length);
	if (size < 0)
		return size;
	if (!size || size > KW_ALG_MAX_OUTPUT)
		return -EINVAL;

	transform->size = size;
	return size;
}
