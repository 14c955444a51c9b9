// SPDX-License-Identifier: GPL-2.0
#include <linux/scatterlist.h>
#include <linux/slab.h>

#include "kernel/base/key_mark.h"
#include "kernel/base/waiting.h"
#include "signer.h"

#ifdef KW_HAVE_SIG_ALG
#include <crypto/sig.h>
#endif

/* Returns a copy of @key for kfree_sensitive(), and adds the mark's size to @length. */
static u8 *mark_key(const u8 *key, unsigned int *length)
{
	u8 *marked = kmalloc(*length + KW_KEY_MARK_SIZE, GFP_KERNEL);

	if (!marked)
		return NULL;
	memcpy(marked, key, *length);
	memcpy(marked + *length, KW_KEY_MARK, KW_KEY_MARK_SIZE);
	*length += KW_KEY_MARK_SIZE;
	return marked;
}

void *kw_akcipher_alloc(const char *driver)
{
	return crypto_alloc_akcipher(driver, 0, 0);
}

void kw_akcipher_free(void *tfm)
{
	crypto_free_akcipher(tfm);
}

int kw_akcipher_set_key(void *tfm, const u8 *key, unsigned int length, bool private)
{
	u8 *marked = mark_key(key, &length);
	int err;

	if (!marked)
		return -ENOMEM;
	err = private ? crypto_akcipher_set_priv_key(tfm, marked, length) :
			crypto_akcipher_set_pub_key(tfm, marked, length);
	kfree_sensitive(marked);
	return err ?: crypto_akcipher_maxsize(tfm);
}

int kw_akcipher_run(void *tfm, int (*start)(struct akcipher_request *request),
		    const struct kw_call *operation, unsigned int room)
{
	struct scatterlist src, dst;

	/* The whole buffer, because an empty message must not make an empty entry. */
	sg_init_one(&src, operation->input, KW_ALG_MAX_INPUT);
	sg_init_one(&dst, operation->output, room);
	return kw_akcipher_wait(tfm, start, &src, operation->input_length, &dst, room);
}

int kw_signer_verdict(const struct kw_call *operation, int err)
{
	if (err == -EINVAL || err == -EBADMSG)
		return -EKEYREJECTED;
	if (err)
		return err;
	operation->output[0] = KW_ALG_VERIFIED;
	return 1;
}

#ifdef KW_HAVE_SIG_ALG

void *kw_signer_alloc(const char *driver)
{
	return crypto_alloc_sig(driver, 0, 0);
}

void kw_signer_free(void *tfm)
{
	crypto_free_sig(tfm);
}

int kw_signer_set_key(void *tfm, const u8 *key, unsigned int length, bool private)
{
	u8 *marked = mark_key(key, &length);
	int err;

	if (!marked)
		return -ENOMEM;
	err = private ? crypto_sig_set_privkey(tfm, marked, length) :
			crypto_sig_set_pubkey(tfm, marked, length);
	kfree_sensitive(marked);
	/* Not crypto_sig_keysize(), which is bytes on some kernels and bits on others. */
	return err ?: crypto_sig_maxsize(tfm);
}

int kw_signer_sign(void *tfm, const struct kw_call *operation, unsigned int room)
{
	return crypto_sig_sign(tfm, operation->input, operation->input_length, operation->output,
			       room);
}

int kw_signer_verify(void *tfm, const u8 *input, unsigned int signature_length,
		     unsigned int digest_length)
{
	return crypto_sig_verify(tfm, input, signature_length, input + signature_length,
				 digest_length);
}

#else

int kw_signer_sign(void *tfm, const struct kw_call *operation, unsigned int room)
{
	return kw_akcipher_run(tfm, crypto_akcipher_sign, operation, room);
}

int kw_signer_verify(void *tfm, const u8 *input, unsigned int signature_length,
		     unsigned int digest_length)
{
	struct scatterlist src;
	int result;

	sg_init_one(&src, input, signature_length + digest_length);
	result = kw_akcipher_wait(tfm, crypto_akcipher_verify, &src, signature_length, NULL,
				  digest_length);
	return min(result, 0);
}

#endif
