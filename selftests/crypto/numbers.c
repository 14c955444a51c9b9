// SPDX-License-Identifier: GPL-2.0
#include "numbers.h"

#include <openssl/asn1.h>
#include <openssl/err.h>
#include <stdlib.h>

void must(bool succeeded)
{
	if (succeeded)
		return;
	fputs("libcrypto failed\n", stderr);
	ERR_print_errors_fp(stderr);
	abort();
}

BIGNUM *to_bignum(struct bytes number)
{
	BIGNUM *result = BN_bin2bn(number.data, (int)number.length, NULL);

	must(result);
	return result;
}

struct bytes from_bignum(BIGNUM *number, size_t length)
{
	struct bytes result;

	must(number);
	result = bytes_filled(length ?: (size_t)BN_num_bytes(number), 0);
	must(BN_bn2binpad(number, result.data, (int)result.length) >= 0);
	BN_free(number);
	return result;
}

struct bytes number_small(unsigned long value, size_t length)
{
	return number_plus(bytes_filled(length, 0), (long)value);
}

struct bytes number_plus(struct bytes number, long addend)
{
	BIGNUM *sum = to_bignum(number);

	must(addend < 0 ? BN_sub_word(sum, -addend) : BN_add_word(sum, addend));
	return from_bignum(sum, number.length);
}

enum arithmetic {
	MULTIPLY,
	REDUCE,
	INVERT,
	SUBTRACT,
	POWER
};

static struct bytes compute(enum arithmetic what, struct bytes first, struct bytes second,
			    struct bytes modulus)
{
	BIGNUM *a = to_bignum(first), *b = to_bignum(second), *m = to_bignum(modulus);
	BIGNUM *result = BN_new();
	BN_CTX *context = BN_CTX_new();

	must(result && context);
	switch (what) {
	case MULTIPLY:
		must(BN_mul(result, a, b, context));
		break;
	case REDUCE:
		must(BN_nnmod(result, a, m, context));
		break;
	case INVERT:
		must(BN_mod_inverse(result, a, m, context));
		break;
	case SUBTRACT:
		must(BN_mod_sub(result, a, b, m, context));
		break;
	case POWER:
		must(BN_mod_exp(result, a, b, m, context));
		break;
	}
	BN_CTX_free(context);
	BN_free(a);
	BN_free(b);
	BN_free(m);
	return from_bignum(result, modulus.length);
}

struct bytes number_product(struct bytes a, struct bytes b)
{
	return compute(MULTIPLY, a, b, NO_BYTES);
}

struct bytes mod_reduce(struct bytes a, struct bytes modulus)
{
	return compute(REDUCE, a, NO_BYTES, modulus);
}

struct bytes mod_inverse(struct bytes a, struct bytes modulus)
{
	return compute(INVERT, a, NO_BYTES, modulus);
}

struct bytes mod_subtract(struct bytes a, struct bytes b, struct bytes modulus)
{
	return compute(SUBTRACT, a, b, modulus);
}

struct bytes mod_power(struct bytes base, struct bytes exponent, struct bytes modulus)
{
	return compute(POWER, base, exponent, modulus);
}

struct bytes random_below(uint64_t *seed, struct bytes modulus)
{
	struct bytes drawn = random_bytes(seed, modulus.length + 8);

	return number_plus(mod_reduce(drawn, number_plus(modulus, -3)), 2);
}

struct bytes der_integers(const struct bytes *numbers, size_t count)
{
	ASN1_SEQUENCE_ANY *sequence = sk_ASN1_TYPE_new_null();
	unsigned char *der = NULL;
	struct bytes result;
	int length;

	for (size_t i = 0; i < count; i++) {
		BIGNUM *number = to_bignum(numbers[i]);
		ASN1_INTEGER *integer = BN_to_ASN1_INTEGER(number, NULL);
		ASN1_TYPE *element = ASN1_TYPE_new();

		must(sequence && integer && element);
		ASN1_TYPE_set(element, V_ASN1_INTEGER, integer);
		must(sk_ASN1_TYPE_push(sequence, element) > 0);
		BN_free(number);
	}
	length = i2d_ASN1_SEQUENCE_ANY(sequence, &der);
	must(length > 0);
	result = bytes_copy(der, length);
	OPENSSL_free(der);
	sk_ASN1_TYPE_pop_free(sequence, ASN1_TYPE_free);
	return result;
}
