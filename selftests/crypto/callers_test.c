// SPDX-License-Identifier: GPL-2.0
/* A caller that the driver does not know has its answer when the call returns. */
#include "agreement.h"
#include "ciphers.h"
#include "curves.h"
#include "harness.h"
#include "numbers.h"
#include "rsa.h"

/* Too long to be polled for, so that a card could only answer late. */
#define LONG (96 * KIB)

static bool answers_stranger(const struct transform *transform, struct sample sample,
			     unsigned int flags)
{
	sample.request.flags = KT_STRANGER | flags;
	start_counting();
	return gives(transform, sample);
}

TEST_ON_CARD(a_stranger_that_may_not_sleep_stays_on_the_cpu)
{
	for (unsigned int i = 0; i < 2 * MODES; i++) {
		struct cipher cipher = cipher_open(i / 2, self->seed);
		struct sample sample = cipher_sample(&cipher, i % 2 ? KT_DECRYPT : KT_ENCRYPT,
						     LONG);

		for (unsigned int flags = 0; flags <= KT_MAY_BACKLOG; flags += KT_MAY_BACKLOG) {
			EXPECT_TRUE(answers_stranger(&cipher.tested, sample, flags));
			EXPECT_TRUE(ran_split(0, "unsupported", 1));
		}
	}
}

TEST_ON_CARD_AND_CPU(a_stranger_that_may_sleep_waits_inside_the_call)
{
	for (unsigned int i = 0; i < 2 * MODES; i++) {
		struct cipher cipher = cipher_open(i / 2, self->seed);
		struct sample sample = cipher_sample(&cipher, i % 2 ? KT_DECRYPT : KT_ENCRYPT,
						     LONG);

		EXPECT_TRUE(answers_stranger(&cipher.tested, sample, KT_MAY_SLEEP));
		EXPECT_TRUE(ran_there(1));
	}
}

/* A template answers its own caller, who may be anyone. */
TEST_ON_CARD(a_template_is_a_stranger_even_under_a_known_caller)
{
	struct cipher cipher = cipher_open_with(XTS, "xts(ecb-aes-keyway)", self->seed);
	struct sample sample = cipher_sample(&cipher, KT_ENCRYPT, LONG);

	sample.request.flags = KT_MAY_BACKLOG;
	start_counting();
	EXPECT_TRUE(gives(&cipher.tested, sample));
	EXPECT_TRUE(ran_split(0, "unsupported", 1));
	EXPECT_TRUE(answers_stranger(&cipher.tested, sample, KT_MAY_BACKLOG | KT_MAY_SLEEP));
	EXPECT_TRUE(ran_there(1));
}

/* Some releases of the TPM driver set no flags, and free the request when the call returns. */
TEST_ON_CARD_AND_CPU(a_stranger_waits_for_a_public_key_whatever_its_flags)
{
	struct transform rsa = transform_open(KT_AKCIPHER, "rsa-keyway");
	struct rsa_key key = rsa_fixed_key(1024);

	ASSERT_EQ(set_key(&rsa, rsa_private_der(&key)), 0);
	EXPECT_TRUE(answers_stranger(
		&rsa, rsa_sample(&key, KT_DECRYPT, random_below(&self->seed, key.n)), 0));
	EXPECT_TRUE(ran_there(1));

	for (unsigned int i = 0; i < KPP_DRIVERS; i++) {
		struct group group = group_of_driver(i);
		struct bytes own = random_private_value(&group, &self->seed);

		ASSERT_EQ(set_private_value(&group, own), 0);
		EXPECT_TRUE(answers_stranger(&group.transform, public_sample(&group, own), 0));
		EXPECT_TRUE(ran_there(1));
	}
}

TEST_ON_CARD(by_default_no_card_judges_a_signature_for_the_kernel)
{
	struct signed_digest good = ecdsa_random_case(256, &self->seed);
	struct transform rsa = transform_open(KT_AKCIPHER, "rsa-keyway"), ecdsa = ecdsa_open(256);
	struct sample verification = ecdsa_sample(&ecdsa, good);
	struct rsa_key key = rsa_fixed_key(2048);
	struct transform generic;

	set_offload("auto");
	ASSERT_EQ(set_public_key(&rsa, rsa_public_der(&key)), 0);
	EXPECT_TRUE(answers_stranger(
		&rsa, rsa_sample(&key, KT_ENCRYPT, random_below(&self->seed, key.n)), 0));
	EXPECT_TRUE(ran_split(0, "unsupported", 1));

	/* Not even where nothing else could. */
	if (!open_generic_twin(&generic, &ecdsa))
		verification.reply.error = -ENODEV;
	ASSERT_EQ(ecdsa_set_point(&ecdsa, good.point), 0);
	EXPECT_TRUE(answers_stranger(&ecdsa, verification, 0));
	EXPECT_TRUE(ran_split(0, "unsupported", 1));
}

TEST_HARNESS_MAIN
