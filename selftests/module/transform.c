// SPDX-License-Identifier: GPL-2.0
/* One set of calls for the crypto API's five types of transform. */
#include <crypto/aead.h>
#include <crypto/akcipher.h>
#include <crypto/kpp.h>
#include <crypto/skcipher.h>

#include "internal.h"

#ifdef KW_HAVE_SIG_ALG
#include <crypto/sig.h>
#endif

int kt_open(struct kt_transform *transform, enum kt_type type, const char *name)
{
	struct crypto_tfm *base;
	void *tfm;

	switch (type) {
	case KT_SKCIPHER:
		tfm = crypto_alloc_skcipher(name, 0, 0);
		base = crypto_skcipher_tfm(tfm);
		break;
	case KT_AEAD:
		tfm = crypto_alloc_aead(name, 0, 0);
		base = crypto_aead_tfm(tfm);
		break;
	case KT_AKCIPHER:
		tfm = crypto_alloc_akcipher(name, 0, 0);
		base = crypto_akcipher_tfm(tfm);
		break;
	case KT_KPP:
		tfm = crypto_alloc_kpp(name, 0, 0);
		base = crypto_kpp_tfm(tfm);
		break;
#ifdef KW_HAVE_SIG_ALG
	case KT_SIG:
		tfm = crypto_alloc_sig(name, 0, 0);
		base = crypto_sig_tfm(tfm);
		break;
#endif
	default:
		return -EOPNOTSUPP;
	}
	if (IS_ERR(tfm))
		return PTR_ERR(tfm);
	*transform = (struct kt_transform){ .type = type, .tfm = tfm, .base = base };
	return 0;
}

void kt_close(struct kt_transform *transform)
{
	if (transform->type)
		crypto_destroy_tfm(transform->tfm, transform->base);
}

int kt_set_key(struct kt_transform *transform, const u8 *key, u32 length, bool is_public)
{
	void *tfm = transform->tfm;

	switch (transform->type) {
	case KT_SKCIPHER:
		return crypto_skcipher_setkey(tfm, key, length);
	case KT_AEAD:
		return crypto_aead_setkey(tfm, key, length);
	case KT_AKCIPHER:
		return is_public ? crypto_akcipher_set_pub_key(tfm, key, length) :
				   crypto_akcipher_set_priv_key(tfm, key, length);
	case KT_KPP:
		return crypto_kpp_set_secret(tfm, key, length);
#ifdef KW_HAVE_SIG_ALG
	case KT_SIG:
		return is_public ? crypto_sig_set_pubkey(tfm, key, length) :
				   crypto_sig_set_privkey(tfm, key, length);
#endif
	default:
		return -EOPNOTSUPP;
	}
}

int kt_set_tag_size(struct kt_transform *transform, u32 size)
{
	if (transform->type != KT_AEAD)
		return -EOPNOTSUPP;
	return crypto_aead_setauthsize(transform->tfm, size);
}

/* Freed with kfree_sensitive(), as the API's own functions do for every type. */
void *kt_alloc_request(const struct kt_transform *transform)
{
	switch (transform->type) {
	case KT_SKCIPHER:
		return skcipher_request_alloc(transform->tfm, GFP_KERNEL);
	case KT_AEAD:
		return aead_request_alloc(transform->tfm, GFP_KERNEL);
	case KT_AKCIPHER:
		return akcipher_request_alloc(transform->tfm, GFP_KERNEL);
	case KT_KPP:
		return kpp_request_alloc(transform->tfm, GFP_KERNEL);
	default:
		return ZERO_SIZE_PTR;
	}
}

static u32 api_flags(const struct kt_request *request)
{
	return (request->flags & KT_MAY_BACKLOG ? CRYPTO_TFM_REQ_MAY_BACKLOG : 0) |
	       (request->flags & KT_MAY_SLEEP ? CRYPTO_TFM_REQ_MAY_SLEEP : 0);
}

static u8 *iv_of(const struct kt_request *request, struct kt_slot *slot)
{
	return slot->arena + request->arena_size - KT_IV_SIZE;
}

static int submit_skcipher(const struct kt_request *request, struct kt_slot *slot,
			   crypto_completion_t callback)
{
	struct skcipher_request *req = slot->request;

	skcipher_request_set_callback(req, api_flags(request), callback, slot);
	skcipher_request_set_crypt(req, slot->src, slot->dst, request->src_length,
				   iv_of(request, slot));
	return request->operation == KT_DECRYPT ? crypto_skcipher_decrypt(req) :
						  crypto_skcipher_encrypt(req);
}

static int submit_aead(const struct kt_request *request, struct kt_slot *slot,
		       crypto_completion_t callback)
{
	struct aead_request *req = slot->request;

	aead_request_set_callback(req, api_flags(request), callback, slot);
	aead_request_set_ad(req, request->assoc_length);
	aead_request_set_crypt(req, slot->src, slot->dst, request->src_length,
			       iv_of(request, slot));
	return request->operation == KT_DECRYPT ? crypto_aead_decrypt(req) :
						  crypto_aead_encrypt(req);
}

static int submit_akcipher(const struct kt_request *request, struct kt_slot *slot,
			   crypto_completion_t callback)
{
	struct akcipher_request *req = slot->request;

	akcipher_request_set_callback(req, api_flags(request), callback, slot);
	akcipher_request_set_crypt(req, slot->src,
				   request->operation == KT_VERIFY ? NULL : slot->dst,
				   request->src_length, request->dst_length);
	switch (request->operation) {
	case KT_ENCRYPT:
		return crypto_akcipher_encrypt(req);
	case KT_DECRYPT:
		return crypto_akcipher_decrypt(req);
#ifndef KW_HAVE_SIG_ALG
	case KT_SIGN:
		return crypto_akcipher_sign(req);
	case KT_VERIFY:
		return crypto_akcipher_verify(req);
#endif
	default:
		return -EOPNOTSUPP;
	}
}

static int submit_kpp(const struct kt_request *request, struct kt_slot *slot,
		      crypto_completion_t callback)
{
	bool shared = request->operation == KT_SHARED_SECRET;
	struct kpp_request *req = slot->request;

	kpp_request_set_callback(req, api_flags(request), callback, slot);
	kpp_request_set_input(req, shared ? slot->src : NULL, request->src_length);
	kpp_request_set_output(req, slot->dst, request->dst_length);
	return shared ? crypto_kpp_compute_shared_secret(req) : crypto_kpp_generate_public_key(req);
}

#ifdef KW_HAVE_SIG_ALG
static int submit_sig(struct crypto_sig *tfm, const struct kt_request *request,
		      struct kt_slot *slot)
{
	const u8 *src = sg_virt(slot->src);
	int ret;

	/* This type takes plain pointers. */
	if (!sg_is_last(slot->src) || !sg_is_last(slot->dst))
		return -EOPNOTSUPP;
	if (request->operation == KT_VERIFY)
		return crypto_sig_verify(tfm, src, request->src_length, src + request->src_length,
					 request->dst_length);
	ret = crypto_sig_sign(tfm, src, request->src_length, sg_virt(slot->dst),
			      request->dst_length);
	slot->dst_length = max(ret, 0);
	return min(ret, 0);
}
#endif

int kt_submit(const struct kt_transform *transform, const struct kt_request *request,
	      struct kt_slot *slot, crypto_completion_t callback)
{
	switch (transform->type) {
	case KT_SKCIPHER:
		return submit_skcipher(request, slot, callback);
	case KT_AEAD:
		return submit_aead(request, slot, callback);
	case KT_AKCIPHER:
		return submit_akcipher(request, slot, callback);
	case KT_KPP:
		return submit_kpp(request, slot, callback);
#ifdef KW_HAVE_SIG_ALG
	case KT_SIG:
		return submit_sig(transform->tfm, request, slot);
#endif
	default:
		return -EOPNOTSUPP;
	}
}

u32 kt_dst_length(const struct kt_transform *transform, const struct kt_slot *slot)
{
	switch (transform->type) {
	case KT_AKCIPHER:
		return ((struct akcipher_request *)slot->request)->dst_len;
	case KT_KPP:
		return ((struct kpp_request *)slot->request)->dst_len;
	default:
		return slot->dst_length;
	}
}
