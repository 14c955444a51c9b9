/* SPDX-License-Identifier: GPL-2.0 */
/* Makes one public-key request of the crypto API, and sleeps until it is over. */
#ifndef KEYWAY_WAITING_H
#define KEYWAY_WAITING_H

#include <crypto/akcipher.h>
#include <crypto/kpp.h>
#include <linux/scatterlist.h>

#define KW_WAITING_FLAGS (CRYPTO_TFM_REQ_MAY_SLEEP | CRYPTO_TFM_REQ_MAY_BACKLOG)

/* Returns the result's length. */
static inline int kw_akcipher_wait(struct crypto_akcipher *tfm,
				   int (*start)(struct akcipher_request *request),
				   struct scatterlist *src, unsigned int src_length,
				   struct scatterlist *dst, unsigned int dst_length)
{
	struct akcipher_request *request = akcipher_request_alloc(tfm, GFP_KERNEL);
	DECLARE_CRYPTO_WAIT(wait);
	int result;

	if (!request)
		return -ENOMEM;
	akcipher_request_set_callback(request, KW_WAITING_FLAGS, crypto_req_done, &wait);
	akcipher_request_set_crypt(request, src, dst, src_length, dst_length);
	result = crypto_wait_req(start(request), &wait) ?: request->dst_len;
	akcipher_request_free(request);
	return result;
}

/* Computes the secret shared with @peer, or the public value if @peer_length is 0. */
static inline int kw_kpp_wait(struct crypto_kpp *tfm, const u8 *peer, unsigned int peer_length,
			      u8 *result, unsigned int length)
{
	struct kpp_request *request = kpp_request_alloc(tfm, GFP_KERNEL);
	struct scatterlist src, dst;
	DECLARE_CRYPTO_WAIT(wait);
	int err;

	if (!request)
		return -ENOMEM;
	sg_init_one(&src, peer, peer_length);
	sg_init_one(&dst, result, length);
	kpp_request_set_input(request, peer_length ? &src : NULL, peer_length);
	kpp_request_set_output(request, &dst, length);
	kpp_request_set_callback(request, KW_WAITING_FLAGS, crypto_req_done, &wait);
	err = peer_length ? crypto_kpp_compute_shared_secret(request) :
			    crypto_kpp_generate_public_key(request);
	err = crypto_wait_req(err, &wait);
	kpp_request_free(request);
	return err;
}

#endif /* KEYWAY_WAITING_H */
