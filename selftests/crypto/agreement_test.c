// SPDX-License-Identifier: GPL-2.0
/* The edges of DH, ECDH and X25519: leading zeros, drawn secrets and errors. */
#include "agreement.h"
#include "curves.h"
#include "harness.h"
#include "numbers.h"
#include "rsa.h"

/* Private values for which the first, and the last, byte of X25519's public value is zero. */
static const unsigned long x25519_zero_cases[] = { 795, 300 };

static struct request agreement_with(const struct group *group, struct bytes peer)
{
	return pubkey_sample(KT_SHARED_SECRET, peer, bytes_filled(group->bits / 8, 0)).request;
}

static struct request public_request(const struct group *group)
{
	return pubkey_sample(KT_PUBLIC_VALUE, NO_BYTES, bytes_filled(group->bits / 4, 0)).request;
}

static bool is_usable(const struct group *group, struct bytes private_value)
{
	start_counting();
	return gives(&group->transform, public_sample(group, private_value)) && ran_there(1);
}

/* With the generator for a peer, the shared secret starts as the public value does. */
static bool keeps_zero_at(const struct group *group, struct bytes private_value,
			  struct bytes generator, size_t offset)
{
	struct sample shared = shared_sample(group, private_value, generator);

	return shared.reply.dst.data[offset] == 0 && !set_private_value(group, private_value) &&
	       is_usable(group, private_value) && gives(&group->transform, shared) && ran_there(1);
}

TEST_ON_CARD_AND_CPU(dh_results_keep_their_leading_zeros)
{
	struct group dh = group_open(FINITE_FIELD, 2048);

	EXPECT_TRUE(keeps_zero_at(&dh, number_small(2039, 32), dh.g, 0));
	EXPECT_TRUE(keeps_zero_at(&dh, number_small(1900, 32), dh.g, 0));
}

TEST_ON_CARD_AND_CPU(ecdh_results_keep_their_leading_zeros)
{
	for (unsigned int bits = 256; bits <= 384; bits += 128) {
		struct group curve = group_open(NIST_CURVE, bits);

		EXPECT_TRUE(keeps_zero_at(&curve, scalar_for_leading_zero(bits),
					  public_value(&curve, number_small(1, 1)), 0));
	}
}

TEST_ON_CARD_AND_CPU(x25519_results_keep_zeros_at_either_end)
{
	struct bytes base_point = bytes_join(bytes_filled(1, 9), bytes_filled(31, 0));
	struct group curve = group_open(X25519, 256);

	EXPECT_TRUE(keeps_zero_at(&curve, number_small(x25519_zero_cases[0], 32), base_point, 0));
	EXPECT_TRUE(keeps_zero_at(&curve, number_small(x25519_zero_cases[1], 32), base_point, 31));
}

TEST_ON_CARD(the_driver_draws_a_secret_when_given_none)
{
	for (unsigned int i = 0; i < KPP_DRIVERS; i++) {
		struct group group = group_of_driver(i);
		struct bytes theirs = random_private_value(&group, &self->seed), drawn[2];
		struct sample sample = public_sample(&group, theirs);

		start_counting();
		for (size_t j = 0; j < ARRAY_SIZE(drawn); j++) {
			struct reply reply;

			ASSERT_EQ(set_private_value(&group, NO_BYTES), 0);
			reply = run_request(&group.transform, &sample.request);
			ASSERT_EQ(reply.error, 0);
			drawn[j] = reply.dst;
		}
		EXPECT_FALSE(bytes_equal(drawn[0], drawn[1]));

		sample = shared_sample(&group, theirs, drawn[1]);
		sample.request.src = public_value(&group, theirs);
		EXPECT_TRUE(gives(&group.transform, sample));
		EXPECT_TRUE(ran_there(3));
	}
}

static bool refuses_peers(const struct group *group, const struct bytes *peers, size_t count)
{
	uint64_t seed = test_seed();
	struct bytes own = random_private_value(group, &seed);
	bool right = !set_private_value(group, own);

	for (size_t i = 0; i < count; i++) {
		if (fails_with(&group->transform, agreement_with(group, peers[i]), -EINVAL))
			continue;
		fprintf(stderr, "# with peer %zu\n", i);
		right = false;
	}
	return is_usable(group, own) && right;
}

TEST_ON_CARD_AND_CPU(a_dh_peer_out_of_range_is_refused)
{
	struct group dh = group_open(FINITE_FIELD, 2048);
	const struct bytes peers[] = {
		NO_BYTES, number_small(0, 256), number_small(1, 256), number_plus(dh.p, -1),
		dh.p,	  bytes_filled(257, 1)
	};

	EXPECT_TRUE(refuses_peers(&dh, peers, ARRAY_SIZE(peers)));
}

TEST_ON_CARD_AND_CPU(a_point_off_the_curve_is_refused)
{
	for (unsigned int bits = 256; bits <= 384; bits += 128) {
		struct group curve = group_open(NIST_CURVE, bits);
		struct bytes point = public_value(&curve, number_small(5, 1));
		const struct bytes peers[] = {
			bytes_with_bit_flipped(point, 3),
			bytes_with_bit_flipped(point, point.length - 1),
			bytes_filled(point.length, 0),
			bytes_filled(point.length, 0xff),
			bytes_slice(point, 0, point.length - 1),
			bytes_join(point, bytes_filled(1, 0)),
		};

		EXPECT_TRUE(refuses_peers(&curve, peers, ARRAY_SIZE(peers)));
	}
}

TEST_ON_CARD_AND_CPU(an_x25519_peer_of_small_order_or_wrong_size_is_refused)
{
	struct bytes top = bytes_join(bytes_filled(30, 0xff), bytes_filled(1, 0x7f));
	struct group curve = group_open(X25519, 256);
	const struct bytes peers[] = {
		bytes_filled(32, 0),
		bytes_join(bytes_filled(1, 1), bytes_filled(31, 0)),
		bytes_join(bytes_filled(1, 0xec), top), /* p - 1, little-endian */
		bytes_join(bytes_filled(1, 0xed), top),
		bytes_filled(31, 9),
		bytes_filled(33, 9),
	};

	EXPECT_TRUE(refuses_peers(&curve, peers, ARRAY_SIZE(peers)));
}

static bool refuses_secret(const struct group *group, struct bytes secret)
{
	uint64_t seed = test_seed();
	struct bytes good = random_private_value(group, &seed);
	int error;

	must(!set_private_value(group, good));
	error = set_key(&group->transform, secret);
	if (error != -EINVAL)
		fprintf(stderr, "# %s: the secret gives %d\n", group->transform.is.driver, error);
	return error == -EINVAL && fails_with(&group->transform, public_request(group), -EINVAL);
}

TEST_ON_CARD_AND_CPU(a_missing_or_damaged_secret_is_refused)
{
	for (unsigned int i = 0; i < KPP_DRIVERS; i++) {
		struct group group = group_of_driver(i);
		struct bytes own = random_private_value(&group, &self->seed);
		struct bytes secret = encode_secret(&group, own);

		EXPECT_TRUE(fails_with(&group.transform, public_request(&group), -EINVAL));
		EXPECT_TRUE(refuses_secret(&group, bytes_slice(secret, 0, 3)));
		EXPECT_TRUE(refuses_secret(&group, bytes_slice(secret, 0, secret.length - 1)));
		ASSERT_EQ(set_private_value(&group, own), 0);
		EXPECT_TRUE(is_usable(&group, own));
	}
}

TEST_ON_CARD_AND_CPU(an_ec_private_value_lies_from_2_to_n_minus_3)
{
	for (unsigned int bits = 256; bits <= 384; bits += 128) {
		struct group curve = group_open(NIST_CURVE, bits);
		struct bytes n = curve_order(bits), zero = bytes_filled(n.length, 0);
		const struct bytes bad[] = { zero, number_plus(zero, 1), number_plus(n, -2), n,
					     bytes_filled(n.length + 1, 1) };
		const struct bytes good[] = { number_plus(zero, 2), number_plus(n, -3) };

		for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
			EXPECT_TRUE(refuses_secret(&curve, encode_secret(&curve, bad[i])));
		for (size_t i = 0; i < ARRAY_SIZE(good); i++) {
			ASSERT_EQ(set_private_value(&curve, good[i]), 0);
			EXPECT_TRUE(is_usable(&curve, good[i]));
		}
	}
}

TEST_ON_CARD_AND_CPU(impossible_dh_parameters_are_refused)
{
	struct group dh = group_open(FINITE_FIELD, 2048), bad = dh;
	struct bytes own = random_private_value(&dh, &self->seed);
	const struct bytes generators[] = { number_small(0, 1), number_small(1, 1),
					    number_plus(dh.p, -1), dh.p };
	const struct bytes moduli[] = { number_small(0, 256), number_plus(dh.p, -1),
					bytes_slice(dh.p, 128, 128) };

	for (size_t i = 0; i < ARRAY_SIZE(generators); i++) {
		bad.g = generators[i];
		EXPECT_TRUE(refuses_secret(&dh, encode_secret(&bad, own)));
	}
	bad.g = dh.g;
	for (size_t i = 0; i < ARRAY_SIZE(moduli); i++) {
		bad.p = moduli[i];
		EXPECT_TRUE(refuses_secret(&dh, encode_secret(&bad, own)));
	}
}

TEST_ON_CARD_AND_CPU(a_short_destination_learns_the_size_needed)
{
	for (unsigned int i = 0; i < KPP_DRIVERS; i++) {
		struct group group = group_of_driver(i);
		struct bytes own = random_private_value(&group, &self->seed);
		struct sample mine = public_sample(&group, own);
		struct request requests[] = { mine.request,
					      agreement_with(&group, mine.reply.dst) };

		ASSERT_EQ(set_private_value(&group, own), 0);
		for (size_t j = 0; j < ARRAY_SIZE(requests); j++) {
			size_t needed = requests[j].dst_length--;
			struct reply reply = run_request(&group.transform, &requests[j]);

			EXPECT_EQ(reply.error, -EOVERFLOW);
			EXPECT_EQ(reply.dst_length, needed);
		}
		EXPECT_TRUE(is_usable(&group, own));
	}
}

TEST_HARNESS_MAIN
