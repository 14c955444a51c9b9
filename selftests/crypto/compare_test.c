// SPDX-License-Identifier: GPL-2.0
/* Random keys, sizes, layouts and contexts give what the generic code and libcrypto give. */
#include "agreement.h"
#include "ciphers.h"
#include "curves.h"
#include "harness.h"
#include "numbers.h"
#include "rsa.h"

static struct sample in_random_setting(struct sample sample, uint64_t *seed)
{
	static const unsigned int contexts[] = { 0, KT_MAY_SLEEP, KT_SOFTIRQ };

	sample.request.layout = random_layout(seed);
	sample.request.flags = contexts[random_between(seed, 0, ARRAY_SIZE(contexts) - 1)];
	if (random_between(seed, 0, 1))
		sample.request.flags |= KT_MAY_BACKLOG;
	return sample;
}

static size_t random_length(enum mode mode, uint64_t *seed)
{
	static const size_t limits[] = { 48, 48, 600, 600, 600, 5000, 5000, 40 * KIB };
	size_t least = mode == GCM ? 0 : mode == CTR ? 1 : AES_BLOCK;
	size_t length = random_between(seed, least, limits[random_between(seed, 0, 7)]);

	return mode == ECB || mode == CBC ? length - length % AES_BLOCK : length;
}

static bool random_cipher_case_agrees(struct cipher *cipher)
{
	static const size_t key_sizes[] = { 16, 32, 24 },
			    tag_sizes[] = { 4, 8, 12, 13, 14, 15, 16 };
	uint64_t *seed = &cipher->seed;
	size_t assoc_length = 0;
	struct request request;

	if (cipher_rekey(cipher, key_sizes[random_between(seed, 0, cipher->mode == XTS ? 1 : 2)]))
		return false;
	if (cipher->mode == GCM) {
		if (cipher_set_tag_size(cipher, tag_sizes[random_between(seed, 0, 6)]))
			return false;
		assoc_length = random_between(seed, 0, 2) ? random_length(GCM, seed) / 4 : 0;
	}
	request = cipher_request(cipher, random_length(cipher->mode, seed), assoc_length);
	return gives(&cipher->tested,
		     in_random_setting(cipher_solve(cipher, request, random_next(seed) % 2), seed));
}

TEST_ON_CARD_AND_CPU(ciphers_agree_with_the_generic_code)
{
	unsigned int rounds = test_rounds(variant->place == CARD ? 100 : 30);

	for (enum mode mode = 0; mode < MODES; mode++) {
		struct cipher cipher = cipher_open(mode, random_next(&self->seed));

		start_counting();
		for (size_t i = 0, mark = bytes_mark(); i < rounds; i++, bytes_release(mark))
			ASSERT_TRUE(random_cipher_case_agrees(&cipher));
		EXPECT_TRUE(ran_there(rounds));
	}
}

TEST_ON_CARD_AND_CPU(ciphers_keep_many_requests_apart)
{
	const struct kt_load load = { .count = 96, .depth = 32 };

	for (enum mode mode = 0; mode < MODES; mode++) {
		struct cipher cipher = cipher_open(mode, random_next(&self->seed));

		start_counting();
		for (enum placement placement = 0; placement < PLACEMENTS; placement++) {
			struct request model = {
				.operation = random_next(&self->seed) % 2,
				.flags = KT_MAY_BACKLOG | (placement % 2 ? KT_SOFTIRQ : 0),
				.layout = { placement, 3, .seed = random_next(&self->seed) },
			};
			struct kt_result result = cipher_load(&cipher, model, 512, load);

			EXPECT_TRUE(load_was_clean(&result));
		}
		EXPECT_TRUE(ran_there(PLACEMENTS * load.count));
	}
}

/* libcrypto has answered already; this asks the kernel's own code too, if it has any. */
static bool generic_code_agrees(const struct transform *transform, struct bytes key,
				struct sample sample)
{
	struct transform twin;
	bool agrees;

	if (!open_generic_twin(&twin, transform))
		return true;
	agrees = !set_key(&twin, key) && run_sample(&twin, &sample);
	transform_close(&twin);
	return agrees;
}

static bool pubkey_case_agrees(const struct transform *transform, struct sample sample,
			       uint64_t *seed)
{
	sample = in_random_setting(sample, seed);
	if (random_between(seed, 0, 1))
		sample.request.dst_length += random_between(seed, 1, 300);
	return gives(transform, sample);
}

TEST_ON_CARD_AND_CPU(rsa_agrees_with_libcrypto_and_the_generic_code)
{
	static const unsigned int sizes[] = { 1024, 1536, 2041, 2048, 3072, 4096 };
	struct transform rsa = transform_open(KT_AKCIPHER, "rsa-keyway");
	uint64_t rounds = test_rounds(variant->place == CARD ? 4 : 1);

	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		struct rsa_key key = rsa_fixed_key(sizes[i]);
		struct bytes der = rsa_private_der(&key);
		struct sample sample = rsa_sample(&key, KT_ENCRYPT,
						  random_below(&self->seed, key.n));

		EXPECT_TRUE(generic_code_agrees(&rsa, der, sample));
		ASSERT_EQ(set_key(&rsa, der), 0);
		for (size_t j = 0; j < 2 * rounds; j++) {
			sample = rsa_sample(&key, j % 2, random_below(&self->seed, key.n));
			EXPECT_TRUE(pubkey_case_agrees(&rsa, sample, &self->seed));
		}
		EXPECT_TRUE(ran_there(2 * rounds));
	}
}

static bool random_agreement_agrees(const struct group *group, uint64_t *seed, bool ask_generic)
{
	struct bytes own = random_private_value(group, seed);
	struct bytes peer = public_value(group, random_private_value(group, seed));
	struct sample shared = shared_sample(group, own, peer);

	if (ask_generic &&
	    !generic_code_agrees(&group->transform, encode_secret(group, own), shared))
		return false;
	start_counting();
	return !set_private_value(group, own) &&
	       pubkey_case_agrees(&group->transform, public_sample(group, own), seed) &&
	       pubkey_case_agrees(&group->transform, shared, seed) && ran_there(2);
}

TEST_ON_CARD_AND_CPU(key_agreement_agrees_with_libcrypto_and_the_generic_code)
{
	unsigned int rounds = test_rounds(variant->place == CARD ? 3 : 1);

	for (unsigned int i = 0; i < KPP_DRIVERS; i++) {
		struct group group = group_of_driver(i);

		for (unsigned int j = 0; j < rounds; j++)
			EXPECT_TRUE(random_agreement_agrees(&group, &self->seed, j == 0));
	}
}

TEST_ON_CARD(dh_takes_every_standard_size)
{
	static const unsigned int sizes[] = { 1536, 3072, 4096, 6144, 8192 };

	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		struct group group = group_open(FINITE_FIELD, sizes[i]);

		EXPECT_TRUE(random_agreement_agrees(&group, &self->seed, false));
	}
}

TEST_ON_CARD_AND_CPU(ecdsa_accepts_good_signatures_and_no_others)
{
	uint64_t rounds = test_rounds(variant->place == CARD ? 4 : 1);

	for (unsigned int bits = 256; bits <= 384; bits += 128) {
		struct transform ecdsa = ecdsa_open(bits);

		start_counting();
		for (size_t i = 0; i < rounds; i++) {
			struct signed_digest good = ecdsa_random_case(bits, &self->seed),
					     bad = good;
			struct sample sample = ecdsa_sample(&ecdsa, good);

			if (ecdsa.is.type != KT_SIG)
				sample = in_random_setting(sample, &self->seed);
			bad.digest = bytes_with_bit_flipped(good.digest,
							    random_next(&self->seed) % (bits / 8));
			ASSERT_EQ(ecdsa_set_point(&ecdsa, good.point), 0);
			EXPECT_TRUE(gives(&ecdsa, sample));
			EXPECT_TRUE(fails_with(&ecdsa, ecdsa_sample(&ecdsa, bad).request,
					       -EKEYREJECTED));
		}
		EXPECT_TRUE(ran_there(2 * rounds));
	}
}

TEST_HARNESS_MAIN
