// SPDX-License-Identifier: GPL-2.0
#include "rsa.h"

#include <err.h>

#include "numbers.h"

#define LOAD_SAMPLES 7

/* Seeds for which factor() gives a prime, because a search takes too long under emulation. */
static const struct {
	unsigned int bits;
	uint64_t p_seed, q_seed;
} fixed_keys[] = {
	{ 512, 16, 89 },      { 1024, 181, 397 },   { 1030, 407, 907 },	  { 1536, 1041, 1161 },
	{ 2041, 2960, 2972 }, { 2048, 3033, 3142 }, { 3072, 4096, 4544 }, { 4096, 5384, 5531 },
};

/* Odd, and with its two top bits set so that a product has all its bits. */
static struct bytes factor(unsigned int bits, uint64_t seed)
{
	BIGNUM *number = to_bignum(random_bytes(&seed, bits / 8 + 8));

	must(BN_mask_bits(number, (int)bits) && BN_set_bit(number, (int)bits - 1) &&
	     BN_set_bit(number, (int)bits - 2) && BN_set_bit(number, 0));
	return from_bignum(number, 0);
}

struct rsa_key rsa_fixed_key(unsigned int bits)
{
	for (size_t i = 0; i < sizeof(fixed_keys) / sizeof(*fixed_keys); i++) {
		struct rsa_key key;

		if (fixed_keys[i].bits != bits)
			continue;
		key.p = factor(bits - bits / 2, fixed_keys[i].p_seed);
		key.q = factor(bits / 2, fixed_keys[i].q_seed);
		key.n = number_product(key.p, key.q);
		key.e = number_small(65537, 3);
		key.d = mod_inverse(key.e,
				    number_product(number_plus(key.p, -1), number_plus(key.q, -1)));
		rsa_add_crt(&key);
		return key;
	}
	errx(2, "there is no test key of %u bits", bits);
}

void rsa_add_crt(struct rsa_key *key)
{
	key->dp = mod_reduce(key->d, number_plus(key->p, -1));
	key->dq = mod_reduce(key->d, number_plus(key->q, -1));
	key->qinv = mod_inverse(key->q, key->p);
}

struct rsa_key rsa_without_crt(struct rsa_key key)
{
	return (struct rsa_key){ .n = key.n, .e = key.e, .d = key.d };
}

struct bytes rsa_private_der(const struct rsa_key *key)
{
	const struct bytes version = NO_BYTES;
	const struct bytes fields[] = { version, key->n,  key->e,  key->d,   key->p,
					key->q,	 key->dp, key->dq, key->qinv };

	return der_integers(fields, sizeof(fields) / sizeof(*fields));
}

struct bytes rsa_public_der(const struct rsa_key *key)
{
	return der_integers((struct bytes[]){ key->n, key->e }, 2);
}

struct sample pubkey_sample(enum kt_operation operation, struct bytes src, struct bytes result)
{
	return (struct sample){
		.request.operation = operation,
		.request.flags = KT_MAY_BACKLOG | KT_MAY_SLEEP,
		.request.src = src,
		.request.dst_length = result.length,
		.reply.dst = result,
	};
}

struct sample rsa_sample(const struct rsa_key *key, enum kt_operation operation,
			 struct bytes message)
{
	struct bytes encrypted = mod_power(message, key->e, key->n);

	if (operation == KT_ENCRYPT)
		return pubkey_sample(operation, message, encrypted);
	return pubkey_sample(operation, encrypted, mod_reduce(message, key->n));
}

struct kt_result rsa_load(const struct transform *transform, const struct rsa_key *key,
			  struct request model, struct kt_load load)
{
	struct sample samples[LOAD_SAMPLES];
	uint64_t seed = 1;

	for (size_t i = 0; i < LOAD_SAMPLES; i++) {
		samples[i] = rsa_sample(key, KT_DECRYPT, random_below(&seed, key->n));
		samples[i].request.flags = model.flags;
		samples[i].request.layout = model.layout;
	}
	load.samples = LOAD_SAMPLES;
	load.check_every = load.check_every ?: 1;
	return run_load(transform, samples, load);
}
