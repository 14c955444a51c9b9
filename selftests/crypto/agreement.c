// SPDX-License-Identifier: GPL-2.0
#include "agreement.h"

#include <openssl/evp.h>
#include <stdio.h>

#include "curves.h"
#include "numbers.h"
#include "rsa.h"

#define X25519_SIZE	  32
#define X25519_BASE_POINT 9

/* From the kernel's crypto/kpp.h */
#define SECRET_TYPE_DH	 1
#define SECRET_TYPE_ECDH 2

static BIGNUM *modp_prime(unsigned int bits)
{
	switch (bits) {
	case 1536:
		return BN_get_rfc3526_prime_1536(NULL);
	case 2048:
		return BN_get_rfc3526_prime_2048(NULL);
	case 3072:
		return BN_get_rfc3526_prime_3072(NULL);
	case 4096:
		return BN_get_rfc3526_prime_4096(NULL);
	case 6144:
		return BN_get_rfc3526_prime_6144(NULL);
	case 8192:
		return BN_get_rfc3526_prime_8192(NULL);
	default:
		return NULL;
	}
}

struct group group_open(enum group_kind kind, unsigned int bits)
{
	struct group group = { .kind = kind, .bits = bits };
	char curve_driver[KT_NAME_SIZE];

	if (kind == FINITE_FIELD) {
		group.p = from_bignum(modp_prime(bits), 0);
		group.g = number_small(2, 1);
		group.transform = transform_open(KT_KPP, "dh-keyway");
		return group;
	}
	snprintf(curve_driver, sizeof(curve_driver), "ecdh-nist-p%u-keyway", bits);
	group.transform = transform_open(KT_KPP,
					 kind == X25519 ? "curve25519-keyway" : curve_driver);
	return group;
}

struct group group_of_driver(unsigned int index)
{
	static const struct group groups[KPP_DRIVERS] = {
		{ .kind = FINITE_FIELD, .bits = 2048 },
		{ .kind = NIST_CURVE, .bits = 256 },
		{ .kind = NIST_CURVE, .bits = 384 },
		{ .kind = X25519, .bits = 256 },
	};

	return group_open(groups[index].kind, groups[index].bits);
}

struct bytes random_private_value(const struct group *group, uint64_t *seed)
{
	if (group->kind == NIST_CURVE)
		return random_below(seed, number_plus(curve_order(group->bits), -1));
	return random_bytes(seed,
			    group->kind == X25519 ? X25519_SIZE : random_between(seed, 16, 40));
}

static struct bytes with_header(uint16_t type, struct bytes body)
{
	uint16_t header[] = { type, 2 * sizeof(uint16_t) + body.length };

	return bytes_join(bytes_copy(header, sizeof(header)), body);
}

struct bytes encode_secret(const struct group *group, struct bytes private_value)
{
	uint32_t dh_sizes[] = { private_value.length, group->p.length, group->g.length };
	uint16_t ec_size = private_value.length;
	struct bytes body;

	switch (group->kind) {
	case FINITE_FIELD:
		body = bytes_join(bytes_copy(dh_sizes, sizeof(dh_sizes)), private_value);
		return with_header(SECRET_TYPE_DH,
				   bytes_join(body, bytes_join(group->p, group->g)));
	case NIST_CURVE:
		body = bytes_join(bytes_copy(&ec_size, sizeof(ec_size)), private_value);
		return with_header(SECRET_TYPE_ECDH, body);
	default:
		return private_value;
	}
}

int set_private_value(const struct group *group, struct bytes private_value)
{
	return set_key(&group->transform, encode_secret(group, private_value));
}

static struct bytes x25519(struct bytes scalar, struct bytes point)
{
	EVP_PKEY *own = EVP_PKEY_new_raw_private_key(EVP_PKEY_X25519, NULL, scalar.data,
						     X25519_SIZE);
	EVP_PKEY *peer = EVP_PKEY_new_raw_public_key(EVP_PKEY_X25519, NULL, point.data,
						     X25519_SIZE);
	EVP_PKEY_CTX *context = EVP_PKEY_CTX_new(own, NULL);
	struct bytes result = bytes_filled(X25519_SIZE, 0);

	must(context && EVP_PKEY_derive_init(context) > 0 &&
	     EVP_PKEY_derive_set_peer(context, peer) > 0 &&
	     EVP_PKEY_derive(context, result.data, &result.length) > 0);
	EVP_PKEY_CTX_free(context);
	EVP_PKEY_free(peer);
	EVP_PKEY_free(own);
	return result;
}

struct bytes public_value(const struct group *group, struct bytes private_value)
{
	switch (group->kind) {
	case FINITE_FIELD:
		return mod_power(group->g, private_value, group->p);
	case NIST_CURVE:
		return curve_multiply(group->bits, private_value, NO_BYTES);
	default:
		return x25519(private_value, bytes_join(bytes_filled(1, X25519_BASE_POINT),
							bytes_filled(X25519_SIZE - 1, 0)));
	}
}

struct sample public_sample(const struct group *group, struct bytes private_value)
{
	return pubkey_sample(KT_PUBLIC_VALUE, NO_BYTES, public_value(group, private_value));
}

struct sample shared_sample(const struct group *group, struct bytes private_value,
			    struct bytes peer)
{
	struct bytes secret;

	if (group->kind == FINITE_FIELD)
		secret = mod_power(peer, private_value, group->p);
	else if (group->kind == NIST_CURVE)
		secret = curve_multiply(group->bits, private_value, peer);
	else
		secret = x25519(private_value, peer);
	return pubkey_sample(KT_SHARED_SECRET, peer, bytes_slice(secret, 0, group->bits / 8));
}
