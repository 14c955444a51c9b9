// SPDX-License-Identifier: GPL-2.0
/* ECDSA verification. Users give r then s; each kernel gets them in the form that it wants. */
#include <linux/asn1.h>
#include <linux/slab.h>

#include "signer.h"

#define MAX_DIGEST 64

#ifdef KW_HAVE_SIG_ALG
#include <crypto/internal/ecc.h>

static unsigned int encode_signature(u8 *out, const u8 *raw, unsigned int size)
{
	struct ecdsa_raw_sig *signature = (struct ecdsa_raw_sig *)out;

	ecc_swap_digits(raw, signature->r, size / sizeof(u64));
	ecc_swap_digits(raw + size, signature->s, size / sizeof(u64));
	return sizeof(*signature);
}

#else

static u8 *put_integer(u8 *out, const u8 *value, unsigned int length)
{
	bool looks_negative;

	for (; length > 1 && !*value; length--)
		value++;
	looks_negative = *value & 0x80;

	*out++ = ASN1_INT;
	*out++ = length + looks_negative;
	if (looks_negative)
		*out++ = 0;
	memcpy(out, value, length);
	return out + length;
}

/* Up to P-384, every length fits DER's short form. */
static unsigned int encode_signature(u8 *out, const u8 *raw, unsigned int size)
{
	u8 *end = put_integer(put_integer(out + 2, raw, size), raw + size, size);

	out[0] = ASN1_CONS_BIT | ASN1_SEQ;
	out[1] = end - out - 2;
	return end - out;
}

#endif

static int set_key(struct kw_transform *transform, const u8 *key, unsigned int length)
{
	unsigned int signature_length = 2 * transform->algorithm.size;
	int result;

	if (length != 1 + signature_length)
		return -EINVAL;
	result = kw_signer_set_key(transform->tfm, key, length, false);
	return result < 0 ? result : signature_length;
}

static int verify(const struct kw_transform *transform, const struct kw_call *operation)
{
	int digest_length = operation->input_length - transform->size;
	unsigned int length;
	u8 *encoded;
	int err;

	if (digest_length <= 0 || digest_length > MAX_DIGEST)
		return -EINVAL;
	encoded = kzalloc(KW_ALG_MAX_INPUT, GFP_KERNEL);
	if (!encoded)
		return -ENOMEM;

	length = encode_signature(encoded, operation->input, transform->algorithm.size);
	memcpy(encoded + length, operation->input + transform->size, digest_length);
	err = kw_signer_verify(transform->tfm, encoded, length, digest_length);
	kfree(encoded);
	return kw_signer_verdict(operation, err);
}

const struct kw_scheme kw_ecdsa = {
	.type = "akcipher",
	.ops = BIT(KW_ALG_OP_VERIFY),
	.alloc = kw_signer_alloc,
	.free = kw_signer_free,
	.set_key = set_key,
	.run = verify,
};
