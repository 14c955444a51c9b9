// SPDX-License-Identifier: GPL-2.0
/* Calls the kernel's own public-key drivers, and waits for them. */
#include <linux/asn1.h>

#include "kernel/base/waiting.h"
#include "software.h"

#define KW_DER_HEADER 4

/* The error to report when the CPU's driver could not be allocated. */
int kw_software_error(const void *tfm)
{
	return PTR_ERR(tfm) == -ENOMEM ? -ENOMEM : -ENODEV;
}

static u8 *kw_put_der_header(u8 *out, u8 tag, unsigned int length)
{
	out[0] = tag;
	out[1] = 0x82;
	put_unaligned_be16(length, out + 2);
	return out + KW_DER_HEADER;
}

/*
 * A SEQUENCE of INTEGERs as those drivers read it: they take any length form,
 * and every number as unsigned. The caller frees it with kfree_sensitive().
 */
u8 *kw_der_encode(const struct kw_number *integers, unsigned int count, unsigned int *length)
{
	unsigned int i, content = 0;
	u8 *der, *out;

	for (i = 0; i < count; i++)
		content += KW_DER_HEADER + integers[i].length;
	*length = KW_DER_HEADER + content;
	der = kmalloc(*length, GFP_KERNEL);
	if (!der)
		return NULL;

	out = kw_put_der_header(der, ASN1_CONS_BIT | ASN1_SEQ, content);
	for (i = 0; i < count; i++) {
		out = kw_put_der_header(out, ASN1_INT, integers[i].length);
		memcpy(out, integers[i].bytes, integers[i].length);
		out += integers[i].length;
	}
	return der;
}

/* Runs @operation with one @buffer of @size bytes as source and destination. */
int kw_software_akcipher(struct crypto_akcipher *tfm, int (*operation)(struct akcipher_request *),
			 u8 *buffer, unsigned int size, unsigned int src_length,
			 unsigned int dst_length)
{
	struct scatterlist sg;
	int result;

	sg_init_one(&sg, buffer, size);
	result = kw_akcipher_wait(tfm, operation, &sg, src_length, &sg, dst_length);
	return min(result, 0);
}

/* Does @pk with the CPU's driver of the same algorithm. @secret is in that driver's format. */
int kw_software_kpp(struct kw_pubkey_request *pk, const void *secret, unsigned int length)
{
	struct crypto_kpp *tfm;
	int err;

	tfm = crypto_alloc_kpp(pk->ctx->algorithm->kpp.base.cra_name, 0, KW_SOFTWARE_MASK);
	if (IS_ERR(tfm))
		return kw_software_error(tfm);
	err = crypto_kpp_set_secret(tfm, secret, length) ?:
		      kw_kpp_wait(tfm, pk->data, pk->req.src.length, pk->data, pk->req.dst.length);
	crypto_free_kpp(tfm);
	return err;
}
