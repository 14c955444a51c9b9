// SPDX-License-Identifier: GPL-2.0
/* The names that can be bound. Each leads to a Keyway driver, whatever the priorities are. */
#include <crypto/akcipher.h>
#include <linux/slab.h>

#include "kernel/base/compat.h"
#include "transform.h"
#include "uapi/keyway_algorithms.h"

#ifdef KW_HAVE_SIG_ALG
#define KW_PKCS1_DRIVER(hash)	"pkcs1(rsa-keyway," hash ")"
#define KW_PKCS1_DRIVER_NO_HASH KW_PKCS1_DRIVER("none")
#else
#define KW_PKCS1_DRIVER(hash)	"pkcs1pad(rsa-keyway," hash ")"
#define KW_PKCS1_DRIVER_NO_HASH "pkcs1pad(rsa-keyway)"
#endif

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
	{ "rsa", "rsa-keyway", &kw_rsa_raw },
	{ "pkcs1pad(rsa)", "pkcs1pad(rsa-keyway)", &kw_rsa_encryption },
	{ "pkcs1explicit(rsa)", "pkcs1explicit(rsa-keyway)", &kw_rsa_explicit, 0,
	  "pkcs1pad(rsa-keyway)" },
	RSA_SIGNATURES("none", 0, KW_PKCS1_DRIVER_NO_HASH),
	RSA_SIGNATURES("sha1", 20, KW_PKCS1_DRIVER("sha1")),
	RSA_SIGNATURES("sha224", 28, KW_PKCS1_DRIVER("sha224")),
	RSA_SIGNATURES("sha256", 32, KW_PKCS1_DRIVER("sha256")),
	RSA_SIGNATURES("sha384", 48, KW_PKCS1_DRIVER("sha384")),
	RSA_SIGNATURES("sha512", 64, KW_PKCS1_DRIVER("sha512")),
	{ "dh", "dh-keyway", &kw_dh },
	FFDHE(2048),
	FFDHE(3072),
	FFDHE(4096),
	FFDHE(6144),
	FFDHE(8192),
};

/* Each of these is an algorithm for every curve of the family that has a linux_group. */
static const struct {
	enum kw_family family;
	const char *prefix;
	const struct kw_scheme *scheme;
} curve_schemes[] = {
	{ KW_FAMILY_EC, "ecdsa-", &kw_ecdsa },
	{ KW_FAMILY_EC, "ecdh-", &kw_ecdh },
	{ KW_FAMILY_X25519, "", &kw_x25519 },
};

static bool is_called(const struct kw_algorithm *algorithm, const char *type, const char *name)
{
	return !strcmp(type, algorithm->scheme->type) &&
	       (!strcmp(name, algorithm->name) || !strcmp(name, algorithm->driver));
}

bool kw_algorithm_find(const char *type, const char *name, struct kw_algorithm *found)
{
	kw_for_each(algorithm, algorithms) {
		*found = *algorithm;
		if (is_called(found, type, name))
			return true;
	}
	kw_for_each(key, kw_key_types) {
		kw_for_each(row, curve_schemes) {
			if (row->family != key->family || !key->linux_group)
				continue;
			*found = (struct kw_algorithm){ .scheme = row->scheme,
							.size = key->private_bytes };
			scnprintf(found->name, sizeof(found->name), "%s%s", row->prefix,
				  key->linux_group);
			scnprintf(found->driver, sizeof(found->driver), "%s%s-keyway", row->prefix,
				  key->linux_group);
			if (is_called(found, type, name))
				return true;
		}
	}
	return false;
}

struct kw_transform *kw_transform_alloc(const struct kw_algorithm *algorithm)
{
	void *tfm = algorithm->scheme->alloc(algorithm->kernel_driver ?: algorithm->driver);
	struct kw_transform *transform;

	if (IS_ERR(tfm))
		return ERR_CAST(tfm);

	transform = kzalloc(sizeof(*transform), GFP_KERNEL_ACCOUNT);
	if (!transform) {
		algorithm->scheme->free(tfm);
		return ERR_PTR(-ENOMEM);
	}
	transform->algorithm = *algorithm;
	transform->tfm = tfm;
	return transform;
}

void kw_transform_free(void *private)
{
	struct kw_transform *transform = private;

	transform->algorithm.scheme->free(transform->tfm);
	if (transform->decrypter)
		crypto_free_akcipher(transform->decrypter);
	kfree(transform);
}

int kw_transform_set_key(void *private, const u8 *key, unsigned int length)
{
	struct kw_transform *transform = private;
	int size;

	transform->size = 0;
	if (length > KW_ALG_MAX_KEY)
		return -EINVAL;

	size = transform->algorithm.scheme->set_key(transform, key, length);
	if (size < 0)
		return size;
	if (!size || size > KW_ALG_MAX_OUTPUT)
		return -EINVAL;

	transform->size = size;
	return size;
}
