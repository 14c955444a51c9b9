// SPDX-License-Identifier: GPL-2.0
/* ECDSA on kernels where it is an akcipher, with DER signatures. */
#include <crypto/scatterwalk.h>
#include <linux/asn1.h>

#include "ecdsa.h"
#include "families.h"

#ifndef KW_HAVE_SIG_ALG

/* Up to P-384, every length in a signature fits DER's short form. */
#define KW_MAX_DER_SIGNATURE (2 + 2 * (3 + 48))

static int kw_verify_der(struct crypto_akcipher *tfm, const struct kw_pubkey_request *pk)
{
	unsigned int length, size = pk->ctx->size;
	struct kw_number signature[] = { { pk->data, size }, { pk->data + size, size } };
	u8 *der = kw_der_encode(signature, 2, &length), *message;
	int err;

	message = der ? krealloc(der, length + size, GFP_KERNEL) : NULL;
	if (!message) {
		kfree(der);
		return -ENOMEM;
	}
	memcpy(message + length, pk->data + 2 * size, size);
	err = kw_software_akcipher(tfm, crypto_akcipher_verify, message, length + size, length,
				   size);
	kfree(message);
	return err;
}

static int kw_ecdsa_software(struct kw_pubkey_request *pk)
{
	const char *name = pk->ctx->algorithm->akcipher.base.cra_name;
	struct crypto_akcipher *tfm = crypto_alloc_akcipher(name, 0, KW_SOFTWARE_MASK);
	u8 key[KW_MAX_ENCODED_POINT];
	int err;

	if (IS_ERR(tfm))
		return kw_software_error(tfm);
	err = crypto_akcipher_set_pub_key(tfm, key, kw_ecdsa_encode_key(pk->ctx, key));
	if (!err)
		err = kw_verify_der(tfm, pk);
	crypto_free_akcipher(tfm);
	return err;
}

static bool kw_parse_signature(const u8 *der, unsigned int length, struct kw_number signature[2])
{
	unsigned int i, next = 2;

	if (length < 2 || der[0] != (ASN1_CONS_BIT | ASN1_SEQ) || der[1] != length - 2)
		return false;
	for (i = 0; i < 2; i++) {
		if (length - next < 2 || der[next] != ASN1_INT || der[next + 1] > length - next - 2)
			return false;
		signature[i] = kw_number(der + next + 2, der[next + 1]);
		next += 2 + der[next + 1];
	}
	return next == length;
}

/* src holds the signature, then dst_len bytes of digest. */
static int kw_ecdsa_akcipher_verify(struct akcipher_request *caller)
{
	struct kw_pubkey *ctx = akcipher_tfm_ctx(crypto_akcipher_reqtfm(caller));
	unsigned int length = caller->src_len, digest_length = min(caller->dst_len, ctx->size);
	u8 message[KW_MAX_DER_SIGNATURE + KW_MAX_CURVE_BYTES];
	struct kw_number signature[2];

	if (!ctx->key.data)
		return -EINVAL;
	if (!length || length > KW_MAX_DER_SIGNATURE)
		return -EBADMSG;
	if (sg_nents_for_len(caller->src, length + digest_length) < 0)
		return -EINVAL;

	scatterwalk_map_and_copy(message, caller->src, 0, length + digest_length, 0);
	if (!kw_parse_signature(message, length, signature))
		return -EBADMSG;
	return kw_ecdsa_verify(akcipher_request_ctx(caller), ctx, &caller->base, signature,
			       message + length, digest_length);
}

static int kw_ecdsa_set_pub_key(struct crypto_akcipher *tfm, const void *key, unsigned int length)
{
	return kw_ecdsa_set_key(akcipher_tfm_ctx(tfm), key, length);
}

static int kw_ecdsa_init(struct crypto_akcipher *tfm)
{
	struct kw_pubkey *ctx = akcipher_tfm_ctx(tfm);

	ctx->algorithm = container_of(crypto_akcipher_alg(tfm), struct kw_algorithm, akcipher);
	ctx->size = ctx->algorithm->key->private_bytes;
	akcipher_set_reqsize(tfm, KW_ECDSA_REQUEST_SIZE);
	return 0;
}

const struct kw_algorithm kw_ecdsa = {
	.type = KW_AKCIPHER,
	.software = kw_ecdsa_software,
	.akcipher = {
		.base = KW_ALG_BASE("ecdsa-", KW_PRIORITY, 0, struct kw_pubkey),
		.verify = kw_ecdsa_akcipher_verify,
		.set_pub_key = kw_ecdsa_set_pub_key,
		.max_size = kw_akcipher_max_size,
		.init = kw_ecdsa_init,
		.exit = kw_akcipher_exit,
	},
};

#endif /* !KW_HAVE_SIG_ALG */
