// SPDX-License-Identifier: GPL-2.0
#include "keys.h"

#include <openssl/evp.h>
#include <openssl/obj_mac.h>

#include "oracle.h"

#include "uapi/keyway_algorithms.h"

#define DH_PRIVATE_SIZE 32

BIGNUM *number_from(struct bytes bytes)
{
	BIGNUM *number = BN_bin2bn(bytes.data, (int)bytes.length, NULL);

	MUST(number);
	return number;
}

struct bytes number_bytes(const BIGNUM *number, size_t size)
{
	struct bytes bytes = bytes_zero(size ?: (size_t)BN_num_bytes(number));

	MUST(BN_bn2binpad(number, bytes.data, (int)bytes.length) >= 0);
	return bytes;
}

struct bytes number_plus(struct bytes number, int addend)
{
	BIGNUM *sum = number_from(number);

	MUST(addend < 0 ? BN_sub_word(sum, -addend) : BN_add_word(sum, addend));
	return number_bytes(sum, number.length);
}

/*
 * Searching for primes takes seconds. So each is a fixed pseudo-random number,
 * SHAKE256 of one letter with its top two bits set, plus its known distance to a prime.
 */
static BIGNUM *prime_near(char letter, unsigned int bits, unsigned int distance)
{
	struct bytes start = bytes_zero(bits / 8 + 1);
	EVP_MD_CTX *shake = EVP_MD_CTX_new();
	BIGNUM *prime;

	MUST(EVP_DigestInit(shake, EVP_shake256()) && EVP_DigestUpdate(shake, &letter, 1) &&
	     EVP_DigestFinalXOF(shake, start.data, start.length));
	EVP_MD_CTX_free(shake);
	prime = number_from(start);
	MUST(BN_rshift(prime, prime, (int)(start.length * 8 - bits)) &&
	     BN_set_bit(prime, (int)bits - 1) && BN_set_bit(prime, (int)bits - 2) &&
	     BN_add_word(prime, distance));
	return prime;
}

struct key rsa_key(unsigned int bits)
{
	static const struct {
		unsigned int bits, to_p, to_q;
	} keys[] = {
		{ 1024, 22, 525 },  { 1025, 908, 525 },	  { 2048, 817, 114 },
		{ 3072, 502, 984 }, { 4096, 4269, 2134 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
		if (keys[i].bits == bits) {
			BIGNUM *p = prime_near('p', bits - bits / 2, keys[i].to_p);
			BIGNUM *q = prime_near('q', bits / 2, keys[i].to_q);

			if (BN_cmp(p, q) < 0)
				BN_swap(p, q);
			return rsa_key_from_primes(number_bytes(p, 0), number_bytes(q, 0),
						   bytes_hex("010001"));
		}
	}
	die("there is no test key of %u bits", bits);
}

struct key rsa_key_from_primes(struct bytes p, struct bytes q, struct bytes e)
{
	BIGNUM *p_less_1 = number_from(number_plus(p, -1));
	BIGNUM *q_less_1 = number_from(number_plus(q, -1));
	struct key key = { .type = KW_KEY_RSA };
	BIGNUM *field[KW_KEY_FIELDS];
	BN_CTX *scratch = BN_CTX_new();
	BIGNUM *totient = BN_new();

	key.field[KW_RSA_E] = e;
	key.field[KW_RSA_P] = p;
	key.field[KW_RSA_Q] = q;
	for (int i = 0; i < KW_KEY_FIELDS; i++)
		field[i] = number_from(key.field[i]);
	MUST(BN_mul(field[KW_RSA_N], field[KW_RSA_P], field[KW_RSA_Q], scratch));
	MUST(BN_mul(totient, p_less_1, q_less_1, scratch));
	MUST(BN_mod_inverse(field[KW_RSA_D], field[KW_RSA_E], totient, scratch));
	MUST(BN_mod(field[KW_RSA_DP], field[KW_RSA_D], p_less_1, scratch));
	MUST(BN_mod(field[KW_RSA_DQ], field[KW_RSA_D], q_less_1, scratch));
	MUST(BN_mod_inverse(field[KW_RSA_QINV], field[KW_RSA_Q], field[KW_RSA_P], scratch));
	for (int i = 0; i < KW_KEY_FIELDS; i++)
		key.field[i] = number_bytes(field[i], 0);
	return key;
}

size_t curve_size(enum kw_key_type type)
{
	return kw_key_info(type)->private_bytes;
}

EC_GROUP *curve_group(enum kw_key_type type)
{
	const struct kw_key_info *row = kw_key_info(type);

	MUST(row && row->family == KW_FAMILY_EC);
	return EC_GROUP_new_by_curve_name(OBJ_sn2nid(row->openssl_group));
}

struct key ec_key(enum kw_key_type type)
{
	struct bytes value = bytes_random(curve_size(type));

	/* Below the group's order. */
	value.data[0] &= type == KW_KEY_P521 ? 0x01 : 0xfe;
	return (struct key){ .type = type, .field[KW_EC_PRIVATE] = value };
}

struct key ec_public_key(const struct key *private_key)
{
	return (struct key){
		.type = private_key->type,
		.field[KW_EC_POINT] = oracle_public(private_key),
	};
}

struct key dh_key(unsigned int bits)
{
	static BIGNUM *(*const primes[])(BIGNUM *) = {
		BN_get_rfc3526_prime_1536, BN_get_rfc3526_prime_2048, BN_get_rfc3526_prime_3072,
		BN_get_rfc3526_prime_4096, BN_get_rfc3526_prime_6144, BN_get_rfc3526_prime_8192,
	};
	struct key key = { .type = KW_KEY_DH };

	for (size_t i = 0; i < ARRAY_SIZE(primes); i++) {
		BIGNUM *number = primes[i](NULL);

		if (BN_num_bits(number) != (int)bits)
			continue;
		key.field[KW_DH_P] = number_bytes(number, 0);
		key.field[KW_DH_G] = bytes_hex("02");
		MUST(BN_rshift1(number, number));
		key.field[KW_DH_Q] = number_bytes(number, 0);
		key.field[KW_DH_PRIVATE] = bytes_random(DH_PRIVATE_SIZE);
		return key;
	}
	die("there is no group of %u bits", bits);
}
