// SPDX-License-Identifier: GPL-2.0
/* RSA. The kernel's templates pad; lengths are checked here, where their errors differ. */
#include "signer.h"
#include "uapi/keyway_card.h"

#define PKCS1_OVERHEAD 11

/* After the SEQUENCE's header, a private key has its version, 0, and a public key has n. */
static bool is_private_key(const u8 *key, unsigned int length)
{
	static const u8 version[] = { 0x02, 0x01, 0x00 };
	unsigned int header = 2;

	if (length >= header && key[1] & 0x80)
		header += key[1] & 0x7f;
	return length >= header + sizeof(version) &&
	       !memcmp(key + header, version, sizeof(version));
}

static int set_key(struct kw_transform *transform, const u8 *key, unsigned int length)
{
	bool private = is_private_key(key, length);
	int size;

	if (transform->algorithm.scheme == &kw_rsa_signature)
		size = kw_signer_set_key(transform->tfm, key, length, private);
	else
		size = kw_akcipher_set_key(transform->tfm, key, length, private);
	if (size < 0)
		return size;
	if (size < KW_RSA_MIN_BITS / 8 || size > KW_RSA_MAX_BITS / 8)
		return -EINVAL;

	transform->has_private = private;
	return size;
}

/* The kernel's template shows whether padding was good, so another driver decrypts. */
static int set_key_and_decrypter(struct kw_transform *transform, const u8 *key, unsigned int length)
{
	int size = set_key(transform, key, length);
	void *tfm;

	if (transform->decrypter)
		kw_akcipher_free(transform->decrypter);
	transform->decrypter = NULL;
	if (size < 0 || !transform->has_private)
		return size;

	tfm = kw_akcipher_alloc("rsa-implicit-keyway");
	if (IS_ERR(tfm))
		return PTR_ERR(tfm) == -ENOENT ? size : PTR_ERR(tfm);
	transform->decrypter = tfm;
	return kw_akcipher_set_key(tfm, key, length, true);
}

static int encrypt(const struct kw_transform *transform, const struct kw_call *operation)
{
	return kw_akcipher_run(transform->tfm, crypto_akcipher_encrypt, operation, transform->size);
}

static int decrypt(const struct kw_transform *transform, const struct kw_call *operation)
{
	return kw_akcipher_run(transform->tfm, crypto_akcipher_decrypt, operation, transform->size);
}

static int run_raw(const struct kw_transform *transform, const struct kw_call *operation)
{
	if (operation->input_length != transform->size)
		return -EINVAL;
	if (operation->op == KW_ALG_OP_ENCRYPT)
		return encrypt(transform, operation);
	return transform->has_private ? decrypt(transform, operation) : -EINVAL;
}

static int run_encryption(const struct kw_transform *transform, const struct kw_call *operation)
{
	int result;

	if (operation->op == KW_ALG_OP_ENCRYPT) {
		if (operation->input_length > transform->size - PKCS1_OVERHEAD)
			return -EINVAL;
		return encrypt(transform, operation);
	}

	if (!transform->has_private || operation->input_length != transform->size)
		return -EINVAL;
	if (transform->algorithm.scheme == &kw_rsa_explicit)
		result = decrypt(transform, operation);
	else if (transform->decrypter)
		result = kw_akcipher_run(transform->decrypter, crypto_akcipher_decrypt, operation,
					 transform->size);
	else
		result = -EOPNOTSUPP;
	return result == -EINVAL ? -EBADMSG : result;
}

static bool is_digest_length(const struct kw_transform *transform, int length)
{
	if (transform->algorithm.size)
		return length == transform->algorithm.size;
	return length > 0 && length <= transform->size - PKCS1_OVERHEAD;
}

static int run_signature(const struct kw_transform *transform, const struct kw_call *operation)
{
	int digest_length = operation->input_length;

	if (operation->op == KW_ALG_OP_SIGN) {
		if (!transform->has_private || !is_digest_length(transform, digest_length))
			return -EINVAL;
		return kw_signer_sign(transform->tfm, operation, transform->size);
	}

	digest_length -= transform->size;
	if (!is_digest_length(transform, digest_length))
		return -EINVAL;
	return kw_signer_verdict(operation, kw_signer_verify(transform->tfm, operation->input,
							     transform->size, digest_length));
}

const struct kw_scheme kw_rsa_raw = {
	.type = "akcipher",
	.ops = BIT(KW_ALG_OP_ENCRYPT) | BIT(KW_ALG_OP_DECRYPT),
	.alloc = kw_akcipher_alloc,
	.free = kw_akcipher_free,
	.set_key = set_key,
	.run = run_raw,
};

const struct kw_scheme kw_rsa_encryption = {
	.type = "akcipher",
	.ops = BIT(KW_ALG_OP_ENCRYPT) | BIT(KW_ALG_OP_DECRYPT),
	.alloc = kw_akcipher_alloc,
	.free = kw_akcipher_free,
	.set_key = set_key_and_decrypter,
	.run = run_encryption,
};

const struct kw_scheme kw_rsa_explicit = {
	.type = "akcipher",
	.ops = BIT(KW_ALG_OP_ENCRYPT) | BIT(KW_ALG_OP_DECRYPT),
	.alloc = kw_akcipher_alloc,
	.free = kw_akcipher_free,
	.set_key = set_key,
	.run = run_encryption,
};

const struct kw_scheme kw_rsa_signature = {
	.type = "akcipher",
	.ops = BIT(KW_ALG_OP_SIGN) | BIT(KW_ALG_OP_VERIFY),
	.alloc = kw_signer_alloc,
	.free = kw_signer_free,
	.set_key = set_key,
	.run = run_signature,
};
