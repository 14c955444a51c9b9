// SPDX-License-Identifier: BSD-2-Clause
#include <openssl/err.h>
#include <string.h>

#include "ecdsa.h"

size_t ecdsa_der_room(const struct kw_key_info *curve)
{
	/* An INTEGER needs one more bit, for its sign. */
	int integer = ASN1_object_size(0, curve->max_bits / 8 + 1, V_ASN1_INTEGER);

	return ASN1_object_size(1, 2 * integer, V_ASN1_SEQUENCE);
}

ECDSA_SIG *ecdsa_from_raw(const struct kw_key_info *curve, const uint8_t *raw)
{
	size_t size = curve->private_bytes;
	BIGNUM *r = BN_bin2bn(raw, size, NULL), *s = BN_bin2bn(raw + size, size, NULL);
	ECDSA_SIG *signature = ECDSA_SIG_new();

	if (signature && ECDSA_SIG_set0(signature, r, s))
		return signature;
	ECDSA_SIG_free(signature);
	BN_free(s);
	BN_free(r);
	return NULL;
}

/* The length of a number's INTEGER, which has a leading zero only to keep it positive. */
static int integer_length(const uint8_t *number, int size)
{
	int zeros = 0;

	while (zeros < size - 1 && !number[zeros])
		zeros++;
	return size - zeros + (number[zeros] >> 7);
}

static void put_integer(uint8_t **der, const uint8_t *number, int size, int length)
{
	ASN1_put_object(der, 0, length, V_ASN1_INTEGER, V_ASN1_UNIVERSAL);
	if (length > size) {
		*(*der)++ = 0;
		length = size;
	}
	*der = mempcpy(*der, number + size - length, length);
}

/* Not through ECDSA_SIG, which would allocate three times for each signature. */
size_t ecdsa_raw_to_der(const struct kw_key_info *curve, const uint8_t *raw, uint8_t *der)
{
	int size = curve->private_bytes;
	int r = integer_length(raw, size), s = integer_length(raw + size, size);
	uint8_t *end = der;

	ASN1_put_object(&end, 1,
			ASN1_object_size(0, r, V_ASN1_INTEGER) +
				ASN1_object_size(0, s, V_ASN1_INTEGER),
			V_ASN1_SEQUENCE, V_ASN1_UNIVERSAL);
	put_integer(&end, raw, size, r);
	put_integer(&end, raw + size, size, s);
	return end - der;
}

bool ecdsa_der_to_raw(const struct kw_key_info *curve, const uint8_t *der, size_t length,
		      uint8_t *raw)
{
	size_t size = curve->private_bytes;
	uint8_t again[ECDSA_DER_MAX];
	const uint8_t *next = der;
	ECDSA_SIG *signature;
	bool fits;

	if (length > sizeof(again))
		return false;
	ERR_set_mark();
	signature = d2i_ECDSA_SIG(NULL, &next, length);
	ERR_pop_to_mark();
	fits = signature && BN_bn2binpad(ECDSA_SIG_get0_r(signature), raw, size) > 0 &&
	       BN_bn2binpad(ECDSA_SIG_get0_s(signature), raw + size, size) > 0;
	ECDSA_SIG_free(signature);
	return fits && ecdsa_raw_to_der(curve, raw, again) == length && !memcmp(again, der, length);
}
