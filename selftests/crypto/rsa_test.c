// SPDX-License-Identifier: GPL-2.0
/* The edges of RSA: forms of key, leading zeros and errors. */
#include "harness.h"
#include "numbers.h"
#include "rsa.h"

/* The smallest that the card takes, because the CPU's turn is slow. */
#define BITS 1024

static struct transform open_with(const struct rsa_key *key)
{
	struct transform rsa = transform_open(KT_AKCIPHER, "rsa-keyway");

	must(!set_key(&rsa, rsa_private_der(key)));
	return rsa;
}

static struct sample any_sample(const struct rsa_key *key, enum kt_operation operation)
{
	uint64_t seed = test_seed();

	return rsa_sample(key, operation, random_below(&seed, key->n));
}

static bool works(const struct transform *rsa, const struct rsa_key *key)
{
	start_counting();
	return gives(rsa, any_sample(key, KT_ENCRYPT)) && gives(rsa, any_sample(key, KT_DECRYPT));
}

static bool is_usable(const struct transform *rsa, const struct rsa_key *key)
{
	return works(rsa, key) && ran_there(2);
}

TEST_ON_CARD_AND_CPU(results_keep_their_leading_zeros)
{
	struct rsa_key key = rsa_fixed_key(BITS);
	const size_t zeros[] = { 1, 8, 9, key.n.length - 1 };
	struct transform rsa = open_with(&key);

	for (size_t i = 0; i < ARRAY_SIZE(zeros); i++) {
		struct bytes low = bytes_join(bytes_filled(zeros[i], 0),
					      bytes_filled(key.n.length - zeros[i], 0x5a));

		EXPECT_TRUE(gives(&rsa, rsa_sample(&key, KT_DECRYPT, low)));
		EXPECT_TRUE(
			gives(&rsa, rsa_sample(&key, KT_ENCRYPT, mod_power(low, key.d, key.n))));
	}
	EXPECT_TRUE(ran_there(2 * ARRAY_SIZE(zeros)));
}

TEST_ON_CARD_AND_CPU(input_may_be_short_padded_or_at_either_limit)
{
	struct rsa_key key = rsa_fixed_key(BITS);
	const struct bytes inputs[] = { number_small(2, 1), number_small(2, key.n.length + 3),
					number_plus(key.n, -2) };
	struct transform rsa = open_with(&key);

	for (size_t i = 0; i < ARRAY_SIZE(inputs); i++)
		EXPECT_TRUE(gives(&rsa, rsa_sample(&key, KT_ENCRYPT, inputs[i])));
	EXPECT_TRUE(ran_there(ARRAY_SIZE(inputs)));
}

TEST_ON_CARD_AND_CPU(crt_values_may_be_zero)
{
	struct rsa_key key = rsa_fixed_key(BITS), bare = rsa_without_crt(key);
	struct transform rsa = open_with(&bare);

	EXPECT_TRUE(is_usable(&rsa, &key));
	bare.p = key.p;
	bare.q = key.q;
	ASSERT_EQ(set_key(&rsa, rsa_private_der(&bare)), 0);
	EXPECT_TRUE(is_usable(&rsa, &key));
}

TEST_ON_CARD_AND_CPU(either_prime_may_be_the_larger)
{
	struct rsa_key key = rsa_fixed_key(BITS), swapped = key;
	struct transform rsa = open_with(&key);

	EXPECT_TRUE(is_usable(&rsa, &key));
	swapped.p = key.q;
	swapped.q = key.p;
	rsa_add_crt(&swapped);
	ASSERT_EQ(set_key(&rsa, rsa_private_der(&swapped)), 0);
	EXPECT_TRUE(is_usable(&rsa, &key));
}

TEST_ON_CARD_AND_CPU(a_size_that_the_generic_code_refuses_needs_a_card)
{
	struct rsa_key key = rsa_fixed_key(1030);
	struct sample sample = any_sample(&key, KT_DECRYPT);
	struct transform rsa = open_with(&key);

	sample.reply.error = variant->place == CPU ? -ENODEV : 0;
	EXPECT_TRUE(gives(&rsa, sample));
	EXPECT_TRUE(ran_there(1));
}

TEST_ON_CARD(a_key_too_small_for_the_card_runs_on_the_cpu)
{
	struct rsa_key key = rsa_fixed_key(512);
	struct transform rsa = open_with(&key);

	EXPECT_TRUE(works(&rsa, &key));
	EXPECT_TRUE(ran_split(0, "unsupported", 2));
}

TEST_ON_CARD_AND_CPU(input_out_of_range_is_refused)
{
	struct rsa_key key = rsa_fixed_key(BITS);
	size_t size = key.n.length;
	const struct bytes inputs[] = {
		NO_BYTES,
		number_small(0, size),
		number_small(1, size),
		number_plus(key.n, -1),
		key.n,
		bytes_filled(size, 0xff),
		bytes_filled(size + 1, 1),
		bytes_filled(9000, 1),
	};
	struct transform rsa = open_with(&key);

	for (size_t i = 0; i < 2 * ARRAY_SIZE(inputs); i++)
		EXPECT_TRUE(fails_with(&rsa, pubkey_sample(i % 2, inputs[i / 2], key.n).request,
				       -EINVAL));
	EXPECT_TRUE(is_usable(&rsa, &key));
}

TEST_ON_CARD_AND_CPU(a_short_destination_learns_the_size_needed)
{
	struct rsa_key key = rsa_fixed_key(BITS);
	struct transform rsa = open_with(&key);

	for (size_t i = 0; i < 4; i++) {
		struct request request = any_sample(&key, i % 2).request;
		struct reply reply;

		request.dst_length = i < 2 ? 0 : key.n.length - 1;
		reply = run_request(&rsa, &request);
		EXPECT_EQ(reply.error, -EOVERFLOW);
		EXPECT_EQ(reply.dst_length, key.n.length);
	}
	EXPECT_TRUE(is_usable(&rsa, &key));
}

TEST_ON_CARD_AND_CPU(a_request_needs_the_right_kind_of_key)
{
	struct transform rsa = transform_open(KT_AKCIPHER, "rsa-keyway");
	struct rsa_key key = rsa_fixed_key(BITS);

	EXPECT_TRUE(fails_with(&rsa, any_sample(&key, KT_ENCRYPT).request, -EINVAL));
	ASSERT_EQ(set_key(&rsa, rsa_private_der(&key)), 0);
	EXPECT_TRUE(is_usable(&rsa, &key));

	ASSERT_EQ(set_public_key(&rsa, rsa_public_der(&key)), 0);
	EXPECT_TRUE(fails_with(&rsa, any_sample(&key, KT_DECRYPT).request, -EINVAL));
	EXPECT_TRUE(gives(&rsa, any_sample(&key, KT_ENCRYPT)));
	EXPECT_TRUE(ran_there(1));
}

static struct bytes der_with(struct rsa_key key, struct bytes n, struct bytes e)
{
	key.n = n;
	key.e = e;
	return rsa_private_der(&key);
}

TEST_ON_CARD_AND_CPU(a_refused_key_leaves_no_key)
{
	struct rsa_key key = rsa_fixed_key(BITS);
	struct bytes der = rsa_private_der(&key);
	const struct {
		struct bytes der;
		int error;
	} cases[] = {
		{ NO_BYTES, -EBADMSG },
		{ bytes_slice(der, 0, der.length - 1), -EBADMSG },
		{ bytes_with_bit_flipped(der, 0), -EBADMSG },
		{ rsa_public_der(&key), -EBADMSG },
		{ der_with(key, NO_BYTES, key.e), -EINVAL },
		{ der_with(key, number_plus(key.n, 1), key.e), -EINVAL },
		{ der_with(key, key.n, NO_BYTES), -EINVAL },
	};
	struct transform rsa = open_with(&key);

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		EXPECT_EQ(set_key(&rsa, cases[i].der), cases[i].error)
		TH_LOG("case %zu", i);
		EXPECT_TRUE(fails_with(&rsa, any_sample(&key, KT_ENCRYPT).request, -EINVAL));
		ASSERT_EQ(set_key(&rsa, der), 0);
	}
	EXPECT_TRUE(is_usable(&rsa, &key));
}

TEST_HARNESS_MAIN
