// SPDX-License-Identifier: GPL-2.0
#include "curves.h"

#include <openssl/ec.h>
#include <openssl/obj_mac.h>
#include <stdio.h>

#include "numbers.h"
#include "rsa.h"

/* Of r and of s in the kernel's struct ecdsa_raw_sig: nine little-endian words. */
#define RAW_INTEGER_SIZE 72

static const EC_GROUP *group_of(unsigned int bits)
{
	static EC_GROUP *groups[2];
	EC_GROUP **group = &groups[bits == 384];

	if (!*group)
		*group = EC_GROUP_new_by_curve_name(bits == 384 ? NID_secp384r1 :
								  NID_X9_62_prime256v1);
	must(*group);
	return *group;
}

static struct bytes uncompressed(struct bytes point)
{
	return bytes_join(bytes_filled(1, POINT_CONVERSION_UNCOMPRESSED), point);
}

struct bytes curve_order(unsigned int bits)
{
	return from_bignum(BN_dup(EC_GROUP_get0_order(group_of(bits))), 0);
}

struct bytes curve_multiply(unsigned int bits, struct bytes scalar, struct bytes point)
{
	const EC_GROUP *group = group_of(bits);
	EC_POINT *product = EC_POINT_dup(EC_GROUP_get0_generator(group), group);
	struct bytes given = uncompressed(point), result = bytes_filled(1 + bits / 4, 0);
	BIGNUM *factor = to_bignum(scalar);

	must(product);
	if (point.length)
		must(EC_POINT_oct2point(group, product, given.data, given.length, NULL));
	must(EC_POINT_mul(group, product, NULL, product, factor, NULL));
	must(EC_POINT_point2oct(group, product, POINT_CONVERSION_UNCOMPRESSED, result.data,
				result.length, NULL) == result.length);
	EC_POINT_free(product);
	BN_free(factor);
	return bytes_slice(result, 1, bits / 4);
}

struct bytes scalar_for_leading_zero(unsigned int bits)
{
	return number_small(bits == 384 ? 197 : 379, bits / 8);
}

struct signed_digest ecdsa_case(unsigned int bits, struct bytes private_value, struct bytes nonce,
				struct bytes s)
{
	struct bytes n = curve_order(bits), nonce_point = curve_multiply(bits, nonce, NO_BYTES);
	struct bytes r = mod_reduce(bytes_slice(nonce_point, 0, bits / 8), n);

	return (struct signed_digest){
		.point = curve_multiply(bits, private_value, NO_BYTES),
		.r = r,
		.s = s,
		.digest = mod_subtract(number_product(s, nonce), number_product(r, private_value),
				       n),
	};
}

struct signed_digest ecdsa_random_case(unsigned int bits, uint64_t *seed)
{
	struct bytes n = curve_order(bits);
	struct bytes private_value = random_below(seed, n), nonce = random_below(seed, n);

	return ecdsa_case(bits, private_value, nonce, random_below(seed, n));
}

struct transform ecdsa_open(unsigned int bits)
{
	struct transform transform;
	char driver[KT_NAME_SIZE];

	snprintf(driver, sizeof(driver), "ecdsa-nist-p%u-keyway", bits);
	if (!transform_try_open(&transform, KT_SIG, driver))
		return transform;
	return transform_open(KT_AKCIPHER, driver);
}

int ecdsa_set_point(const struct transform *transform, struct bytes point)
{
	return set_public_key(transform, uncompressed(point));
}

static struct bytes raw_integer(struct bytes number)
{
	struct bytes raw = bytes_filled(RAW_INTEGER_SIZE, 0);

	for (size_t i = 0; i < number.length; i++)
		raw.data[i] = number.data[number.length - 1 - i];
	return raw;
}

struct sample ecdsa_sample(const struct transform *transform, struct signed_digest signature)
{
	struct bytes encoded;

	if (transform->is.type == KT_SIG)
		encoded = bytes_join(raw_integer(signature.r), raw_integer(signature.s));
	else
		encoded = der_integers((struct bytes[]){ signature.r, signature.s }, 2);
	return pubkey_sample(KT_VERIFY, bytes_join(encoded, signature.digest), signature.digest);
}
