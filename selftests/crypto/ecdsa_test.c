// SPDX-License-Identifier: GPL-2.0
/* The edges of ECDSA verification: leading zeros and errors. */
#include "curves.h"
#include "harness.h"
#include "numbers.h"

static bool verifies(const struct transform *ecdsa, struct signed_digest signature)
{
	start_counting();
	return gives(ecdsa, ecdsa_sample(ecdsa, signature)) && ran_there(1);
}

/* So small a key makes a sum meet an exceptional point, which older kernels mishandle. */
static bool kernel_refuses(const struct transform *ecdsa, struct signed_digest signature)
{
	struct transform generic;
	struct sample sample;

	if (!open_generic_twin(&generic, ecdsa) || ecdsa_set_point(&generic, signature.point))
		return false;
	sample = ecdsa_sample(&generic, signature);
	return run_request(&generic, &sample.request).error == -EKEYREJECTED;
}

TEST_ON_CARD_AND_CPU(r_s_and_the_key_may_start_with_zero)
{
	for (unsigned int bits = 256; bits <= 384; bits += 128) {
		struct bytes scalar = scalar_for_leading_zero(bits);
		struct signed_digest signature = ecdsa_case(bits, scalar, scalar,
							    bytes_filled(bits / 8 - 9, 0x42));
		struct transform ecdsa = ecdsa_open(bits);

		if (variant->place == CPU && kernel_refuses(&ecdsa, signature))
			SKIP(return, "the kernel's own driver refuses this valid signature");
		ASSERT_EQ(signature.r.data[0], 0);
		ASSERT_EQ(ecdsa_set_point(&ecdsa, signature.point), 0);
		EXPECT_TRUE(verifies(&ecdsa, signature));
	}
}

TEST_ON_CARD_AND_CPU(r_or_s_out_of_range_is_malformed)
{
	for (unsigned int bits = 256; bits <= 384; bits += 128) {
		struct signed_digest good = ecdsa_random_case(bits, &self->seed);
		const struct bytes values[] = { number_small(0, 1), curve_order(bits),
						bytes_filled(bits / 8, 0xff) };
		struct transform ecdsa = ecdsa_open(bits);

		ASSERT_EQ(ecdsa_set_point(&ecdsa, good.point), 0);
		for (size_t i = 0; i < 2 * ARRAY_SIZE(values); i++) {
			struct signed_digest bad = good;

			*(i % 2 ? &bad.s : &bad.r) = values[i / 2];
			EXPECT_TRUE(
				fails_with(&ecdsa, ecdsa_sample(&ecdsa, bad).request, -EBADMSG));
		}
		EXPECT_TRUE(verifies(&ecdsa, good));
	}
}

TEST_ON_CARD_AND_CPU(a_signature_in_the_wrong_form_is_refused)
{
	struct signed_digest good = ecdsa_random_case(256, &self->seed);
	struct transform ecdsa = ecdsa_open(256);
	struct request request = ecdsa_sample(&ecdsa, good).request;

	ASSERT_EQ(ecdsa_set_point(&ecdsa, good.point), 0);
	request.src = bytes_slice(request.src, 1, request.src.length - 1);
	EXPECT_TRUE(fails_with(&ecdsa, request, ecdsa.is.type == KT_SIG ? -EINVAL : -EBADMSG));
	EXPECT_TRUE(verifies(&ecdsa, good));
}

TEST_ON_CARD_AND_CPU(a_missing_or_impossible_key_verifies_nothing)
{
	for (unsigned int bits = 256; bits <= 384; bits += 128) {
		struct signed_digest good = ecdsa_random_case(bits, &self->seed);
		const struct bytes points[] = { bytes_with_bit_flipped(good.point, 5),
						bytes_filled(good.point.length, 0),
						bytes_slice(good.point, 0, good.point.length - 2),
						NO_BYTES };
		struct transform ecdsa = ecdsa_open(bits);
		struct request request = ecdsa_sample(&ecdsa, good).request;

		EXPECT_TRUE(fails_with(&ecdsa, request, -EINVAL));
		for (size_t i = 0; i < ARRAY_SIZE(points); i++) {
			/* Without generic code, only the card can find a point off the curve. */
			int error = ecdsa_set_point(&ecdsa, points[i]);

			EXPECT_TRUE(error == 0 || error == -EINVAL);
			EXPECT_TRUE(fails_with(&ecdsa, request, -EINVAL));
			ASSERT_EQ(ecdsa_set_point(&ecdsa, good.point), 0);
		}
		EXPECT_TRUE(verifies(&ecdsa, good));
	}
}

TEST_HARNESS_MAIN
