// SPDX-License-Identifier: GPL-2.0
/* The AES commands, against libcrypto. */
#include "lib/harness.h"

static size_t key_size(uint8_t opcode, unsigned int choice)
{
	return opcode == KW_OP_AES_XTS ? 32U << choice % 2 : 16 + 8 * (choice % 3);
}

static bool agrees_both_ways(struct card *card, struct request request)
{
	size_t assoc_length = request.params.cipher.assoc_length;
	struct bytes ciphertext = oracle_encrypt(&request);
	struct result encrypted = card_run(card, request);
	struct result decrypted = card_run(card, decryption_of(request, ciphertext));

	return encrypted.status == KW_STATUS_OK && bytes_equal(encrypted.out, ciphertext) &&
	       decrypted.status == KW_STATUS_OK &&
	       bytes_equal(decrypted.out, bytes_slice(request.src, assoc_length,
						      request.src.length - assoc_length));
}

CARD_TEST(every_mode_and_key_size_agrees_with_libcrypto)
{
	for (int opcode = KW_OP_AES_ECB; opcode <= KW_OP_AES_GCM; opcode++) {
		for (unsigned int i = 0; i < 60; i++) {
			size_t length = AES_BLOCK + (i < 36 ? i : random_below(9000));
			struct request request;

			if (opcode <= KW_OP_AES_CBC)
				length -= length % AES_BLOCK;
			request = cipher_request(opcode, key_size(opcode, i), length);
			ASSERT_TRUE(agrees_both_ways(card, request))
			TH_LOG("opcode %#x, %zu bytes", opcode, length);
		}
	}
}

CARD_TEST(long_messages_keep_their_chaining)
{
	static const size_t lengths[] = { 65520, 65536, 65552, 1 << 20, (1 << 20) + 16 };

	for (int opcode = KW_OP_AES_ECB; opcode <= KW_OP_AES_GCM; opcode++) {
		for (size_t i = 0; i < ARRAY_SIZE(lengths); i++) {
			ASSERT_TRUE(agrees_both_ways(card, cipher_request(opcode, 32, lengths[i])))
			TH_LOG("opcode %#x, %zu bytes", opcode, lengths[i]);
		}
	}
}

CARD_TEST(the_largest_buffer_is_taken_and_one_byte_more_is_not)
{
	struct request request = cipher_request(KW_OP_AES_CTR, 16, KW_MAX_BULK_BYTES);

	ASSERT_BYTES(oracle_encrypt(&request), card_run(card, request).out);
	request.src = bytes_zero(++request.dst_length);
	EXPECT_STATUS(BAD_LENGTH, card_run(card, request));
}

CARD_TEST(next_iv_continues_the_message)
{
	for (int opcode = KW_OP_AES_CBC; opcode <= KW_OP_AES_CTR; opcode++) {
		struct request whole = cipher_request(opcode, 16, 160);

		for (int direction = 0; direction < 2; direction++) {
			struct bytes expected = card_run(card, whole).out;
			struct request piece = whole;

			piece.dst_length = 32;
			for (size_t at = 0; at < whole.src.length; at += 32) {
				struct result result;

				piece.src = bytes_slice(whole.src, at, 32);
				result = card_run(card, piece);
				ASSERT_BYTES(bytes_slice(expected, at, 32), result.out);
				memcpy(piece.params.cipher.iv, result.next_iv.data, AES_BLOCK);
			}
			whole = decryption_of(whole, expected);
		}
	}
}

CARD_TEST(the_counter_carries_through_all_128_bits)
{
	struct request request = cipher_request(KW_OP_AES_CTR, 16, 40);

	for (size_t ones = 4; ones <= AES_BLOCK; ones += 4) {
		memset(request.params.cipher.iv + AES_BLOCK - ones, 0xff, ones);
		ASSERT_TRUE(agrees_both_ways(card, request));
	}
	/* The partial third block uses up a counter value too. */
	ASSERT_BYTES(number_plus(bytes_zero(AES_BLOCK), 2), card_run(card, request).next_iv);
}

CARD_TEST(gcm_takes_exactly_the_listed_tag_lengths)
{
	for (int length = 0; length <= 20; length++) {
		struct request request = gcm_request(13, 33, length);
		bool listed = length == 4 || length == 8 || (length >= 12 && length <= 16);

		EXPECT_TRUE(listed ? agrees_both_ways(card, request) :
				     card_run(card, request).status == KW_STATUS_BAD_COMMAND);
	}
}

CARD_TEST(gcm_takes_empty_text_and_empty_associated_data)
{
	EXPECT_TRUE(agrees_both_ways(card, gcm_request(0, 0, 16)));
	EXPECT_TRUE(agrees_both_ways(card, gcm_request(70000, 0, 16)));
	EXPECT_TRUE(agrees_both_ways(card, gcm_request(0, 1, 16)));
}

CARD_TEST(a_changed_gcm_message_gives_bad_tag_and_no_plaintext)
{
	struct request encryption = gcm_request(13, 64, 16);
	struct request decryption = decryption_of(encryption, oracle_encrypt(&encryption));

	for (size_t i = 0; i < decryption.src.length; i++) {
		struct request changed = decryption;
		struct result result;

		changed.src = bytes_with_bit_flipped(decryption.src, i);
		result = card_run(card, changed);
		ASSERT_STATUS(BAD_TAG, result);
		ASSERT_TRUE(all_bytes_are(result.dst.data, result.dst.length, 0));
	}
}

CARD_TEST(lengths_that_a_mode_cannot_take_are_refused)
{
	struct request gcm = gcm_request(8, 8, 16);

	EXPECT_STATUS(BAD_LENGTH, card_run(card, cipher_request(KW_OP_AES_ECB, 16, 17)));
	EXPECT_STATUS(BAD_LENGTH, card_run(card, cipher_request(KW_OP_AES_CBC, 16, 31)));
	EXPECT_STATUS(BAD_LENGTH, card_run(card, cipher_request(KW_OP_AES_XTS, 32, 15)));
	EXPECT_STATUS(BAD_LENGTH, card_run(card, decryption_of(gcm, bytes_zero(15))));
	gcm.params.cipher.assoc_length = UINT32_MAX;
	EXPECT_STATUS(BAD_LENGTH, card_run(card, gcm));

	for (int opcode = KW_OP_AES_ECB; opcode <= KW_OP_AES_GCM; opcode++) {
		struct request request = cipher_request(opcode, 32, 64);

		request.dst_length -= AES_BLOCK;
		EXPECT_STATUS(BAD_LENGTH, card_run(card, request));
		request.dst_length += 2L * AES_BLOCK;
		EXPECT_STATUS(BAD_LENGTH, card_run(card, request));
	}
}

CARD_TEST(only_the_key_sizes_of_aes_are_taken)
{
	for (int opcode = KW_OP_AES_ECB; opcode <= KW_OP_AES_GCM; opcode++) {
		for (size_t size = 0; size <= 72; size++) {
			bool valid = size == key_size(opcode, 0) || size == key_size(opcode, 1) ||
				     size == key_size(opcode, 2);

			EXPECT_EQ(valid ? KW_STATUS_OK : KW_STATUS_BAD_KEY,
				  card_run(card, cipher_request(opcode, size, 32)).status)
			TH_LOG("opcode %#x, key of %zu bytes", opcode, size);
		}
	}
}

CARD_TEST(an_xts_key_of_equal_halves_is_refused)
{
	struct request request = cipher_request(KW_OP_AES_XTS, 16, 32);

	request.key = bytes_join(request.key, request.key);
	EXPECT_STATUS(BAD_KEY, card_run(card, request));
	EXPECT_STATUS(BAD_KEY, card_run(card, decryption_of(request, request.src)));
}

CARD_TEST(empty_text_leaves_the_iv_as_it_is)
{
	for (int opcode = KW_OP_AES_ECB; opcode <= KW_OP_AES_CTR; opcode++) {
		struct request request = cipher_request(opcode, 16, 0);
		struct result result = card_run(card, request);

		EXPECT_STATUS(OK, result);
		ASSERT_BYTES(bytes_copy(request.params.cipher.iv, AES_BLOCK), result.next_iv);
	}
}

CARD_TEST(a_typed_key_does_what_its_bare_bytes_do)
{
	kw_for_each(cipher, kw_ciphers) {
		for (size_t size = 0; size <= 72; size += 4) {
			struct request request = cipher_request(cipher->opcode, size, 48);
			struct result bare = card_run(card, request);
			struct result typed = card_run(card, with_typed_key(request));

			ASSERT_EQ(bare.status, typed.status);
			if (!kw_cipher_takes_key(cipher, size))
				continue;
			ASSERT_BYTES(oracle_encrypt(&request), typed.out);
			ASSERT_BYTES(request.src,
				     card_run(card,
					      with_typed_key(decryption_of(request, typed.out)))
					     .out);
		}
	}
	EXPECT_EQ(sizeof(struct kw_key_header) + KW_AES_BLOB_BYTES,
		  card_read(card, KW_REG_MAX_KEY(KW_CLASS_BULK)));
	EXPECT_EQ(KW_MAX_BULK_BYTES, (int)card_read(card, KW_REG_MAX_BUFFER(KW_CLASS_BULK)));
}

CARD_TEST(a_typed_key_must_be_one_field_of_type_aes)
{
	struct request bare = cipher_request(KW_OP_AES_ECB, 32, 16), typed = with_typed_key(bare);
	struct key aes = key_decode(typed.key);
	struct bytes bad[] = {
		key_encode(&(struct key){ KW_KEY_X25519, { bare.key } }),
		key_encode(&(struct key){ KW_KEY_AES_XTS, { bare.key } }),
		key_encode(&(struct key){ KW_KEY_AES, { bare.key, bytes_zero(1) } }),
		bytes_with_bit_flipped(typed.key, offsetof(struct kw_key_header, reserved)),
		bytes_join(typed.key, bytes_zero(1)),
		bare.key,
	};

	/* Not even the bare key in the cache stands in for the last of them. */
	bare.key_tag = 1;
	typed.key_tag = 1;
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++) {
		ASSERT_STATUS(OK, card_run(card, bare));
		typed.key = bad[i];
		EXPECT_STATUS(BAD_KEY, card_run(card, typed))
		TH_LOG("key %zu", i);
	}
	EXPECT_STATUS(BAD_KEY, card_run(card, pubkey_request(KW_OP_SIGN, &aes, bare.src)));
}

TEST_HARNESS_MAIN
