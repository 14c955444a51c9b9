// SPDX-License-Identifier: GPL-2.0
/* The edges of the ciphers: lengths, limits and errors. */
#include <sys/param.h>

#include "ciphers.h"
#include "harness.h"
#include "numbers.h"

#define PIECE (128 * KIB)

static bool works(struct cipher *cipher, size_t length, struct layout layout)
{
	size_t mark = bytes_mark();
	struct request request = cipher_request(cipher, length, 0);
	bool right = true;

	request.layout = layout;
	for (enum kt_operation operation = KT_ENCRYPT; operation <= KT_DECRYPT; operation++) {
		struct sample sample = cipher_solve(cipher, request, operation);

		right &= run_sample(&cipher->tested, &sample);
	}
	bytes_release(mark);
	return right;
}

static bool is_usable(struct cipher *cipher)
{
	start_counting();
	return works(cipher, 64, (struct layout){}) && ran_there(2);
}

/* The start of a CBC or CTR message is the whole of a shorter one. */
static struct sample prefix_of(struct sample whole, enum mode mode, size_t length)
{
	struct bytes ciphertext = whole.request.operation == KT_DECRYPT ? whole.request.src :
									  whole.reply.dst;
	struct bytes wide = bytes_join(bytes_filled(1, 0), bytes_copy(whole.request.iv, AES_BLOCK));
	struct bytes counter = number_plus(wide, (long)howmany(length, AES_BLOCK));

	memcpy(whole.reply.iv,
	       mode == CTR ? counter.data + 1 : ciphertext.data + length - AES_BLOCK, AES_BLOCK);
	whole.request.src.length = length;
	whole.request.dst_length = length;
	whole.reply.dst.length = length;
	return whole;
}

static bool chains_around(struct sample whole, const struct cipher *cipher, size_t centre)
{
	size_t step = cipher->mode == CTR ? 1 : AES_BLOCK, reach = AES_BLOCK + step, pieces = 0;
	bool right = true;

	for (size_t length = centre - reach; length <= centre + reach; length += step) {
		struct sample sample = prefix_of(whole, cipher->mode, length);

		sample.request.layout.placement = length / step % 2 ? IN_PLACE : APART;
		right &= run_sample(&cipher->tested, &sample);
		pieces += howmany(length, PIECE);
	}
	return ran_there(pieces) && right;
}

TEST_ON_CARD(cbc_and_ctr_chain_at_every_size_around_a_split)
{
	static const size_t centres[] = { 64 * KIB, PIECE, MIB };
	struct cipher cbc = cipher_open(CBC, self->seed), ctr = cipher_open(CTR, self->seed);
	struct sample encrypt = cipher_sample(&cbc, KT_ENCRYPT, MIB + 2 * AES_BLOCK);
	struct sample decrypt = cipher_sample(&cbc, KT_DECRYPT, MIB + 2 * AES_BLOCK);
	struct sample count = cipher_sample(&ctr, KT_ENCRYPT, MIB + 2 * AES_BLOCK);

	start_counting();
	for (size_t i = 0; i < ARRAY_SIZE(centres); i++) {
		EXPECT_TRUE(chains_around(encrypt, &cbc, centres[i]));
		EXPECT_TRUE(chains_around(decrypt, &cbc, centres[i]));
		EXPECT_TRUE(chains_around(count, &ctr, centres[i]));
	}
}

TEST_ON_CARD(a_split_may_fall_inside_a_segment)
{
	for (enum mode mode = ECB; mode <= CTR; mode++) {
		struct cipher cipher = cipher_open(mode, self->seed);

		for (enum placement placement = 0; placement < PLACEMENTS; placement++)
			EXPECT_TRUE(works(&cipher, PIECE + 4 * KIB,
					  (struct layout){ placement, 9, 0, self->seed++ }));
		EXPECT_TRUE(ran_there(4UL * PLACEMENTS));
	}
}

TEST_ON_CARD_AND_CPU(the_ctr_counter_carries_through_all_128_bits)
{
	struct cipher cipher = cipher_open(CTR, self->seed);

	for (size_t ones = 4; ones <= AES_BLOCK; ones += 4) {
		struct request request = cipher_request(&cipher, 100, 0);

		memset(request.iv + AES_BLOCK - ones, 0xff, ones);
		EXPECT_TRUE(gives(&cipher.tested, cipher_solve(&cipher, request, KT_ENCRYPT)));
	}
	EXPECT_TRUE(ran_there(4));
}

TEST_ON_CARD_AND_CPU(an_xts_unit_or_gcm_message_is_never_split)
{
	for (enum mode mode = XTS; mode <= GCM; mode++) {
		struct cipher cipher = cipher_open(mode, self->seed);

		EXPECT_TRUE(works(&cipher, 64 * KIB + 1, (struct layout){}));
		EXPECT_TRUE(works(&cipher, PIECE + 17, (struct layout){ .placement = IN_PLACE }));
		EXPECT_TRUE(ran_there(4));
	}
}

TEST_ON_CARD(a_large_xts_unit_is_one_request)
{
	struct cipher cipher = cipher_open(XTS, self->seed);

	EXPECT_TRUE(gives(&cipher.tested, cipher_sample(&cipher, KT_ENCRYPT, MIB + 5)));
	EXPECT_TRUE(ran_there(1));
}

TEST_ON_CARD_AND_CPU(xts_steals_ciphertext)
{
	struct cipher cipher = cipher_open(XTS, self->seed);

	for (size_t i = 0; i < 2 * AES_BLOCK; i++)
		EXPECT_TRUE(works(&cipher, AES_BLOCK + 1 + i,
				  (struct layout){ i % PLACEMENTS, i % 5, 0, i }));
	EXPECT_TRUE(ran_there(4 * AES_BLOCK));
}

TEST_ON_CARD_AND_CPU(an_empty_request_needs_neither_card_nor_cpu)
{
	for (enum mode mode = ECB; mode <= CTR; mode++) {
		struct cipher cipher = cipher_open(mode, self->seed);

		EXPECT_TRUE(works(&cipher, 0, (struct layout){}));
	}
	EXPECT_TRUE(ran_there(0));
}

TEST_ON_CARD_AND_CPU(gcm_authenticates_an_empty_message)
{
	struct cipher cipher = cipher_open(GCM, self->seed);

	EXPECT_TRUE(works(&cipher, 0, (struct layout){}));
	EXPECT_TRUE(gives(&cipher.tested, cipher_sample(&cipher, KT_ENCRYPT, 0)));
	EXPECT_TRUE(gives(&cipher.tested, cipher_sample(&cipher, KT_DECRYPT, 0)));
	EXPECT_TRUE(ran_there(4));
}

/* Every request checks the bytes around its destination; here the list invites the mistake. */
TEST_ON_CARD_AND_CPU(gcm_decryption_writes_nothing_past_the_text)
{
	struct cipher cipher = cipher_open(GCM, self->seed);

	for (enum placement placement = 0; placement < PLACEMENTS; placement++)
		for (size_t slack = 0; slack <= 2 * AES_BLOCK; slack += AES_BLOCK)
			EXPECT_TRUE(works(&cipher, 100, (struct layout){ placement, 1, slack, 1 }));
	EXPECT_TRUE(ran_there(6UL * PLACEMENTS));
}

TEST_ON_CARD_AND_CPU(gcm_refuses_a_change_to_any_byte_at_every_tag_size)
{
	struct cipher cipher = cipher_open(GCM, self->seed);

	for (size_t size = 4; size <= 16; size += size < 12 ? 4 : 1) {
		struct sample good;

		ASSERT_EQ(cipher_set_tag_size(&cipher, size), 0);
		good = cipher_sample(&cipher, KT_DECRYPT, 5);
		for (size_t i = 0; i < good.request.src.length; i++) {
			struct request bad = good.request;

			bad.src = bytes_with_bit_flipped(bad.src, i);
			bad.layout.placement = i % PLACEMENTS;
			EXPECT_TRUE(fails_with(&cipher.tested, bad, -EBADMSG));
		}
		EXPECT_TRUE(gives(&cipher.tested, good));
		EXPECT_TRUE(ran_there(good.request.src.length + 1));
	}
}

TEST_ON_CARD_AND_CPU(a_bad_tag_size_is_refused_and_the_old_one_stays)
{
	static const size_t sizes[] = { 0, 1, 3, 5, 7, 9, 11, 17 };
	struct cipher cipher = cipher_open(GCM, self->seed);

	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++)
		EXPECT_EQ(cipher_set_tag_size(&cipher, sizes[i]), -EINVAL);
	EXPECT_TRUE(is_usable(&cipher));
}

TEST_ON_CARD_AND_CPU(a_length_that_the_mode_forbids_is_refused)
{
	static const struct {
		enum mode mode;
		size_t length;
	} cases[] = { { ECB, 1 }, { ECB, 17 }, { CBC, 15 }, { CBC, PIECE + 1 },
		      { XTS, 0 }, { XTS, 15 }, { GCM, 0 },  { GCM, 15 } };

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct cipher cipher = cipher_open(cases[i].mode, self->seed);
		struct request request = cipher_request(&cipher, cases[i].length, 0);

		if (cipher.mode != GCM)
			EXPECT_TRUE(fails_with(&cipher.tested, request, -EINVAL));
		request.operation = KT_DECRYPT;
		EXPECT_TRUE(fails_with(&cipher.tested, request, -EINVAL));
		EXPECT_TRUE(is_usable(&cipher));
	}
}

TEST_ON_CARD_AND_CPU(a_key_of_the_wrong_length_leaves_no_key)
{
	/* The API itself refuses a length outside the driver's limits, and keeps the old key. */
	static const size_t outside[] = { 0, 15, 65, 128 }, inside[] = { 17, 20, 31 };

	for (enum mode mode = 0; mode < MODES; mode++) {
		struct cipher cipher = cipher_open(mode, self->seed);
		struct request request = cipher_request(&cipher, 32, 0);
		struct transform fresh = keyway_cipher(mode);

		EXPECT_TRUE(fails_with(&fresh, request, -ENOKEY));
		for (size_t i = 0; i < ARRAY_SIZE(outside); i++)
			EXPECT_EQ(cipher_rekey(&cipher, outside[i]), -EINVAL);
		for (size_t i = 0; i < ARRAY_SIZE(inside); i++) {
			EXPECT_EQ(cipher_rekey(&cipher, inside[i]), -EINVAL);
			EXPECT_TRUE(fails_with(&cipher.tested, request, -ENOKEY));
			ASSERT_EQ(cipher_rekey(&cipher, 16), 0);
		}
		EXPECT_TRUE(is_usable(&cipher));
	}
}

TEST_ON_CARD(a_new_key_replaces_the_one_that_the_card_cached)
{
	struct cipher cipher = cipher_open(XTS, self->seed);

	for (size_t i = 0; i < 50; i++) {
		ASSERT_EQ(cipher_rekey(&cipher, 32), 0);
		EXPECT_TRUE(works(&cipher, 32, (struct layout){}));
	}
	EXPECT_TRUE(ran_there(100));
}

TEST_ON_CARD(xts_keys_beyond_the_card_run_on_the_cpu)
{
	struct cipher cipher = cipher_open(XTS, self->seed);

	ASSERT_EQ(cipher_rekey(&cipher, 24), 0);
	EXPECT_TRUE(works(&cipher, 100, (struct layout){}));
	ASSERT_EQ(cipher_set_key(&cipher, bytes_filled(32, 7)), 0);
	EXPECT_TRUE(works(&cipher, 100, (struct layout){}));
	EXPECT_TRUE(ran_split(0, "unsupported", 4));

	ASSERT_EQ(cipher_rekey(&cipher, 16), 0);
	EXPECT_TRUE(is_usable(&cipher));
}

TEST_ON_CARD(requests_too_large_for_the_card_run_on_the_cpu)
{
	for (enum mode mode = XTS; mode <= GCM; mode++) {
		struct cipher cipher = cipher_open(mode, self->seed);

		EXPECT_TRUE(works(&cipher, 8 * KIB, (struct layout){ .segments = 1024 }));
		EXPECT_TRUE(works(&cipher, 240 * KIB, (struct layout){ .placement = IN_PLACE }));
		EXPECT_TRUE(ran_there(4));

		EXPECT_TRUE(works(&cipher, 8 * KIB, (struct layout){ .segments = 1025 }));
		EXPECT_TRUE(works(&cipher, 260 * KIB, (struct layout){ .placement = IN_PLACE }));
		EXPECT_TRUE(ran_split(0, "too_large", 4));
	}
}

TEST_HARNESS_MAIN
