// SPDX-License-Identifier: GPL-2.0
/* How the card reaches a command's memory: segment lists, the backup, and bad addresses. */
#include "lib/harness.h"
#include "lib/samples.h"

#define NEAR_END_OF_RAM (RAM_BASE + RAM_SIZE - 16)

static struct kw_buffer cut(struct card *card, struct kw_buffer flat)
{
	uint32_t most = flat.length < 40 ? flat.length : 40;

	return most ? card_scatter(card, flat, 1 + random_below(most)) : flat;
}

CARD_TEST(segment_lists_do_not_change_a_ciphers_result)
{
	for (int i = 0; i < 300; i++) {
		int opcode = KW_OP_AES_ECB + i % 5;
		size_t length = opcode <= KW_OP_AES_CBC ? AES_BLOCK * (1 + random_below(300)) :
							  AES_BLOCK + random_below(1 << (i % 15));
		struct request request = opcode == KW_OP_AES_GCM ?
						 gcm_request(random_below(40), length, 16) :
						 cipher_request(opcode, 32, length);
		struct bytes expected = oracle_encrypt(&request);
		struct kw_command command;

		if (i % 2) {
			struct bytes ciphertext = expected;

			expected = bytes_slice(request.src, request.src.length - length, length);
			request = decryption_of(request, ciphertext);
		}
		command = card_prepare(card, request);
		if (i % 3 != 0)
			command.src = cut(card, command.src);
		if (i % 3 != 1)
			command.dst = cut(card, command.dst);
		ASSERT_STATUS(OK, card_execute(card, command));
		ASSERT_BYTES(expected, card_gather(card, command.dst))
		TH_LOG("round %d", i);
	}
}

CARD_TEST(public_key_commands_take_segment_lists)
{
	struct key key = ec_key(KW_KEY_P384);
	struct bytes peer = oracle_public(&key);
	struct kw_command command = card_prepare(card, pubkey_request(KW_OP_AGREE, &key, peer));

	command.dst.length = curve_size(key.type);
	command.src = card_scatter(card, command.src, 7);
	command.dst = card_scatter(card, command.dst, 5);
	ASSERT_STATUS(OK, card_execute(card, command));
	ASSERT_BYTES(oracle_agree(&key, peer), card_gather(card, command.dst));
}

CARD_TEST(the_longest_list_is_taken_and_one_segment_more_is_not)
{
	struct request request = cipher_request(KW_OP_AES_XTS, 64, 2000);
	struct kw_command flat = card_prepare(card, request), command = flat;

	command.src = card_scatter(card, flat.src, KW_MAX_SEGMENTS);
	command.dst = card_scatter(card, flat.dst, KW_MAX_SEGMENTS);
	ASSERT_STATUS(OK, card_execute(card, command));
	ASSERT_BYTES(oracle_encrypt(&request), card_gather(card, command.dst));
	command.src = card_scatter(card, flat.src, KW_MAX_SEGMENTS + 1);
	EXPECT_STATUS(BAD_LENGTH, card_execute(card, command));
}

CARD_TEST(a_list_must_add_up_to_its_length)
{
	static const uint32_t lengths[][2] = {
		{ 32, 31 }, { 32, 33 }, { 0, 64 }, { 64, 0 }, { UINT32_MAX, 65 },
	};
	struct kw_command command = card_prepare(card, cipher_request(KW_OP_AES_CBC, 16, 64));
	struct kw_segment *list;

	command.src = card_scatter(card, command.src, 2);
	list = card_pointer(card, command.src.addr);
	for (size_t i = 0; i < ARRAY_SIZE(lengths); i++) {
		list[0].length = lengths[i][0];
		list[1].length = lengths[i][1];
		EXPECT_STATUS(BAD_LENGTH, card_execute(card, command));
	}
	EXPECT_TRUE(all_bytes_are(card_gather(card, command.dst).data, 64, UNTOUCHED));
}

CARD_TEST(in_place_work_is_right_and_its_backup_holds_the_input)
{
	for (int i = 0; i < 20; i++) {
		int opcode = KW_OP_AES_ECB + i % 4;
		struct request request = cipher_request(opcode, 32,
							opcode <= KW_OP_AES_CBC ? 4096 : 4099);
		struct bytes expected = oracle_encrypt(&request);

		for (int direction = 0; direction < 2; direction++) {
			struct kw_command command = card_prepare(card, request);
			uint32_t *mark = card_add_backup(card, &command);
			struct bytes input = request.src;

			if (i >= 4)
				command.src = cut(card, command.src);
			command.dst = command.src;
			ASSERT_STATUS(OK, card_execute(card, command));
			ASSERT_BYTES(expected, card_gather(card, command.dst));
			ASSERT_BYTES(input, card_backup_of(card, &command));
			ASSERT_EQ(1U, *mark);
			request = decryption_of(request, expected);
			expected = input;
		}
	}
}

CARD_TEST(gcm_works_in_place_and_backs_up_associated_data_and_tag)
{
	struct request encryption = gcm_request(13, 1000, 16);
	struct request request = decryption_of(encryption, oracle_encrypt(&encryption));
	struct kw_command command = card_prepare(card, request);
	uint32_t *mark = card_add_backup(card, &command);

	command.dst.addr = command.src.addr + 13;
	ASSERT_STATUS(OK, card_execute(card, command));
	ASSERT_BYTES(bytes_join(encryption.src, bytes_slice(request.src, 1013, 16)),
		     card_gather(card, command.src));
	ASSERT_BYTES(request.src, card_backup_of(card, &command));
	EXPECT_EQ(1U, *mark);
}

SEALING_TEST(a_short_output_buffer_is_told_the_size_needed)
{
	const struct samples *samples = samples_get();

	for (unsigned int i = 0; i < samples->count; i++) {
		struct request request = samples->request[i];
		struct result result;
		uint32_t needed;

		if (class_of(request.opcode) != KW_CLASS_PUBKEY || request.opcode == KW_OP_VERIFY ||
		    request.opcode == KW_OP_CHECK)
			continue;
		needed = card_run(card, request).length;
		request.dst_length = needed - 1;
		result = card_run(card, request);
		ASSERT_STATUS(SHORT_OUTPUT, result);
		EXPECT_EQ(needed, result.length);
		EXPECT_TRUE(all_bytes_are(result.dst.data, result.dst.length, UNTOUCHED));
		request.dst_length = needed;
		EXPECT_STATUS(OK, card_run(card, request));
	}
}

/* Aims each address of a command at the target in turn. */
static void expect_unreachable(struct __test_metadata *_metadata, struct card *card,
			       uint64_t target)
{
	struct kw_command good = card_prepare(card, cipher_request(KW_OP_AES_CBC, 32, 64));
	struct kw_command command;
	struct kw_segment *list;

	card_add_backup(card, &good);
	good.src = card_scatter(card, good.src, 2);
	list = card_pointer(card, good.src.addr);
	list[0].length = 32;
	list[1].length = 32;

	__u64 *addresses[] = { &command.key_addr,    &command.src.addr,		&command.dst.addr,
			       &command.backup_addr, &command.backup_mark_addr, &list[1].addr };

	for (size_t i = 0; i < ARRAY_SIZE(addresses); i++) {
		command = good;
		*addresses[i] = target;
		/* The mark is short enough to fit where the others run off the end of RAM. */
		if (addresses[i] == &command.backup_mark_addr && target == NEAR_END_OF_RAM)
			continue;
		EXPECT_STATUS(BAD_ADDRESS, card_execute(card, command))
		TH_LOG("address %zu at %#jx", i, (uintmax_t)target);
	}
	EXPECT_TRUE(all_bytes_are(card_gather(card, good.dst).data, 64, UNTOUCHED));
	EXPECT_TRUE(card_works(card));
}

CARD_TEST(an_address_with_no_memory_gives_bad_address)
{
	expect_unreachable(_metadata, card, NOWHERE);
	expect_unreachable(_metadata, card, NEAR_END_OF_RAM);
	expect_unreachable(_metadata, card, UINT64_MAX - 15);
}

QEMU_TEST(dma_aimed_at_the_cards_own_registers_gives_bad_address, CARD_DEVICE)
{
	expect_unreachable(_metadata, card, CARD_BAR);
	expect_unreachable(_metadata, card, CARD_BAR + KW_REG_QUEUE(0) + KW_QREG_DOORBELL);
	expect_unreachable(_metadata, card, CARD_CONFIG);
}

QEMU_TEST(the_card_does_not_write_to_rom, CARD_DEVICE)
{
	struct kw_command command = card_prepare(card, cipher_request(KW_OP_AES_ECB, 16, 16));
	uint64_t reset_vector = 0xfffffff0, before = qemu_read(&card->qemu, reset_vector, 8);

	command.dst.addr = reset_vector;
	EXPECT_STATUS(BAD_ADDRESS, card_execute(card, command));
	EXPECT_EQ(before, qemu_read(&card->qemu, reset_vector, 8));
}

CARD_TEST(a_misaligned_mark_or_a_reserved_field_in_a_segment_is_refused)
{
	struct kw_command good = card_prepare(card, cipher_request(KW_OP_AES_ECB, 16, 16));
	struct kw_command command = good;
	struct kw_segment *segment;

	card_add_backup(card, &command);
	command.backup_mark_addr += 2;
	EXPECT_STATUS(BAD_COMMAND, card_execute(card, command));
	good.src = card_scatter(card, good.src, 1);
	segment = card_pointer(card, good.src.addr);
	segment->reserved = 1;
	EXPECT_STATUS(BAD_COMMAND, card_execute(card, good));
}

CARD_TEST(the_buffers_of_a_public_key_command_may_overlap)
{
	struct key key = ec_key(KW_KEY_P256);
	struct bytes peer = oracle_public(&key);
	struct kw_command command = card_prepare(card, pubkey_request(KW_OP_AGREE, &key, peer));

	command.dst = (struct kw_buffer){ .addr = command.src.addr + 5, .length = 32 };
	ASSERT_STATUS(OK, card_execute(card, command));
	ASSERT_BYTES(oracle_agree(&key, peer), bytes_slice(card_gather(card, command.src), 5, 32));
}

TEST_HARNESS_MAIN
