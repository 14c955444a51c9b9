// SPDX-License-Identifier: GPL-2.0
/* The PCI function, its registers, and setting up a queue pair. */
#include "lib/harness.h"

#define SPARE_PAIR KW_CLASSES

QEMU_TEST(the_card_identifies_itself, CARD_DEVICE)
{
	struct qemu *qemu = &card->qemu;
	uint64_t express = pci_capability(qemu, CARD_CONFIG, PCI_CAP_ID_EXP);
	uint64_t msix = pci_capability(qemu, CARD_CONFIG, PCI_CAP_ID_MSIX);
	int pairs = (int)card_read(card, KW_REG_QUEUE_PAIRS);

	EXPECT_EQ(KW_PCI_VENDOR, (int)qemu_read(qemu, CARD_CONFIG + PCI_VENDOR_ID, 2));
	EXPECT_EQ(KW_PCI_DEVICE, (int)qemu_read(qemu, CARD_CONFIG + PCI_DEVICE_ID, 2));
	EXPECT_EQ(KW_PCI_CLASS, (int)qemu_read(qemu, CARD_CONFIG + PCI_CLASS_DEVICE, 2));
	ASSERT_TRUE(express && msix);
	EXPECT_TRUE(qemu_read(qemu, express + PCI_EXP_DEVCAP, 4) & PCI_EXP_DEVCAP_FLR);
	EXPECT_EQ(pairs, (int)qemu_read(qemu, msix + PCI_MSIX_FLAGS, 2) & PCI_MSIX_FLAGS_QSIZE);
	EXPECT_TRUE(pairs >= KW_MIN_QUEUE_PAIRS && pairs <= KW_MAX_QUEUE_PAIRS);
	EXPECT_EQ(KW_VERSION_MAJOR << 16 | KW_VERSION_MINOR, (int)card_read(card, KW_REG_VERSION));
	EXPECT_EQ((kw_class_capabilities(KW_CLASS_BULK) | kw_class_capabilities(KW_CLASS_PUBKEY)) &
			  ~KW_CAP_SEALED,
		  card_read(card, KW_REG_CAPS));
	EXPECT_EQ(KW_FATAL_NONE, (int)card_read(card, KW_REG_FATAL_CAUSE));
}

CARD_TEST(the_heartbeat_counts_milliseconds)
{
	uint64_t start = now_ns();
	uint32_t first = card_read(card, KW_REG_HEARTBEAT);

	WAIT_UNTIL(card_read(card, KW_REG_HEARTBEAT) - first > 20);
	EXPECT_GE(now_ns() - start, 19000000U);
}

CARD_TEST(each_class_counts_its_own_work)
{
	struct key key = rsa_key(2048);
	uint64_t start = now_ns(), busy;

	for (int i = 0; i < 7; i++)
		ASSERT_STATUS(OK, card_run(card, pubkey_request(KW_OP_RSA_DECRYPT, &key,
								bytes_hex("02"))));
	EXPECT_EQ(7U, card_read64(card, KW_REG_COMPLETED(KW_CLASS_PUBKEY)));
	busy = card_read64(card, KW_REG_BUSY_NS(KW_CLASS_PUBKEY));
	EXPECT_GT(busy, 0U);
	EXPECT_LT(busy, now_ns() - start);
	EXPECT_EQ(0U, card_read64(card, KW_REG_COMPLETED(KW_CLASS_BULK)));
	EXPECT_EQ(0U, card_read64(card, KW_REG_BUSY_NS(KW_CLASS_BULK)));

	ASSERT_STATUS(OK, card_run(card, cipher_request(KW_OP_AES_CTR, 16, 1 << 20)));
	EXPECT_EQ(1U, card_read64(card, KW_REG_COMPLETED(KW_CLASS_BULK)));
	EXPECT_GT(card_read64(card, KW_REG_BUSY_NS(KW_CLASS_BULK)), 0U);
}

/* The card is fatal for that cause, says so, and comes back after a reset. */
static bool is_fatal_until_reset(struct card *card, int cause)
{
	bool right_cause = card_fatal_cause(card) == cause;

	WAIT_UNTIL(interrupt_taken(card->event_interrupt));
	card_reset(card);
	card_bring_up(card);
	return right_cause && card_read(card, KW_REG_FATAL_CAUSE) == KW_FATAL_NONE &&
	       card_works(card);
}

CARD_TEST(a_write_that_the_card_cannot_accept_is_fatal)
{
	const unsigned int writes[][2] = {
		{ KW_REG_VERSION, 0 },
		{ KW_REG_STATE, KW_STATE_READY },
		{ KW_REG_COMPLETED(KW_CLASS_BULK), 0 },
		{ KW_REG_CONTROL, 0x2 },
		{ 0x800, 0 },
		{ KW_REG_QUEUE(0) + KW_QREG_COMMANDS, 0 },
		{ KW_REG_QUEUE(0) + KW_QREG_DEPTH, KW_MIN_QUEUE_DEPTH },
		{ KW_REG_QUEUE(0) + KW_QREG_ENABLE, 0 },
		{ KW_REG_QUEUE(0) + 0x3c, 0 },
		{ KW_REG_QUEUE(SPARE_PAIR) + KW_QREG_DOORBELL, 0 },
		{ KW_REG_QUEUE(card_read(card, KW_REG_QUEUE_PAIRS)) + KW_QREG_DEPTH, 2 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(writes); i++) {
		card_write(card, writes[i][0], writes[i][1]);
		EXPECT_TRUE(is_fatal_until_reset(card, KW_FATAL_REGISTER))
		TH_LOG("register %#x", writes[i][0]);
	}
}

CARD_TEST(a_write_must_be_one_whole_register)
{
	static const unsigned int accesses[][2] = { { 0, 1 }, { 0, 2 }, { 0, 8 }, { 2, 4 } };

	for (size_t i = 0; i < ARRAY_SIZE(accesses); i++) {
		card->machine->write(card, KW_REG_QUEUE(SPARE_PAIR) + accesses[i][0],
				     accesses[i][1], 0);
		EXPECT_TRUE(is_fatal_until_reset(card, KW_FATAL_REGISTER));
	}
}

CARD_TEST(a_queue_pair_with_bad_settings_is_fatal)
{
	const unsigned int settings[][2] = {
		{ KW_QREG_COMMANDS, 0x800 },
		{ KW_QREG_COMPLETIONS, 0x20 },
		{ KW_QREG_SIGNALS, 0x40 },
		{ KW_QREG_DEPTH, 0 },
		{ KW_QREG_DEPTH, 1 },
		{ KW_QREG_DEPTH, 6 },
		{ KW_QREG_DEPTH, 2 * card_read(card, KW_REG_QUEUE_DEPTH) },
		{ KW_QREG_DEPTH, 1U << 31 },
		{ KW_QREG_CLASS, KW_CLASSES },
		{ KW_QREG_VECTOR, card_read(card, KW_REG_QUEUE_PAIRS) + 1 },
		{ KW_QREG_VECTOR, 0x10001 },
	};
	struct queue queue;

	for (size_t i = 0; i < ARRAY_SIZE(settings); i++) {
		queue_configure(card, &queue, SPARE_PAIR, KW_CLASS_BULK, 8);
		card_write(card, KW_REG_QUEUE(SPARE_PAIR) + settings[i][0], settings[i][1]);
		queue_enable(card, &queue);
		EXPECT_TRUE(is_fatal_until_reset(card, KW_FATAL_QUEUE_SETUP))
		TH_LOG("setting %zu", i);
	}
}

CARD_TEST(a_ring_outside_ram_is_fatal)
{
	static const uint64_t places[] = { NOWHERE, CARD_BAR, UINT64_MAX - PAGE_BYTES + 1 };
	struct queue queue;

	for (unsigned int reg = KW_QREG_COMMANDS; reg <= KW_QREG_SIGNALS; reg += 8) {
		for (size_t i = 0; i < ARRAY_SIZE(places); i++) {
			queue_configure(card, &queue, SPARE_PAIR, KW_CLASS_BULK, 8);
			card_write64(card, KW_REG_QUEUE(SPARE_PAIR) + reg, places[i]);
			queue_enable(card, &queue);
			queue_submit(card, &queue, (struct kw_command){ .opcode = KW_OP_FORGET });
			EXPECT_TRUE(is_fatal_until_reset(card, KW_FATAL_QUEUE_DMA));
		}
	}
}

CARD_TEST(a_tail_more_than_a_ring_ahead_is_fatal)
{
	const uint32_t tails[] = { card->queue[0].depth + 1, 1U << 31, UINT32_MAX };

	for (size_t i = 0; i < ARRAY_SIZE(tails); i++) {
		struct queue queue;

		queue_configure(card, &queue, SPARE_PAIR, KW_CLASS_BULK, card->queue[0].depth);
		queue_enable(card, &queue);
		queue.signals->command_tail = tails[i];
		queue_ring(card, &queue);
		EXPECT_TRUE(is_fatal_until_reset(card, KW_FATAL_QUEUE_OVERRUN));
		EXPECT_FALSE(queue_has_completion(&queue));
	}
}

CARD_TEST(a_fatal_card_completes_nothing_and_keeps_its_first_cause)
{
	struct queue *queue = &card->queue[KW_CLASS_BULK];

	card_write(card, KW_REG_VERSION, 0);
	ASSERT_EQ(KW_FATAL_REGISTER, card_fatal_cause(card));
	queue_submit(card, queue, (struct kw_command){ .opcode = KW_OP_FORGET });
	card_write(card, KW_REG_QUEUE(SPARE_PAIR) + KW_QREG_ENABLE, 1);
	card_wait_until_idle(card);
	EXPECT_FALSE(queue_has_completion(queue));
	EXPECT_EQ(KW_FATAL_REGISTER, card_fatal_cause(card));
}

CARD_TEST(a_read_of_no_whole_register_gives_0)
{
	for (unsigned int offset = 0; offset < KW_BAR_SIZE - 8; offset += offset < 0x40 ? 1 : 13) {
		unsigned int size = 1 << random_below(4);
		uint64_t value = card->machine->read(card, offset, size);

		if (size != 4 || offset % 4 || (offset >= 0x200 && offset < KW_REG_QUEUE(0))) {
			EXPECT_EQ(0U, value)
			TH_LOG("%u bytes at %#x", size, offset);
		}
	}
	EXPECT_TRUE(card_works(card));
}

CARD_TEST(a_pairs_registers_read_back_until_a_reset)
{
	struct queue *queue = &card->queue[KW_CLASS_PUBKEY];
	unsigned int base = KW_REG_QUEUE(queue->index);

	EXPECT_EQ(card_addr(card, queue->signals), card_read64(card, base + KW_QREG_SIGNALS));
	EXPECT_EQ(queue->depth, card_read(card, base + KW_QREG_DEPTH));
	EXPECT_EQ(1U, card_read(card, base + KW_QREG_ENABLE));
	card_reset(card);
	for (unsigned int reg = 0; reg <= KW_QREG_DOORBELL; reg += 4)
		EXPECT_EQ(0U, card_read(card, base + reg));
}

CARD_TEST(a_pair_cannot_be_enabled_without_bus_mastering)
{
	struct queue queue;

	card_reset(card);
	card->machine->set_bus_master(card, false);
	EXPECT_EQ(KW_STATE_READY, (int)card_read(card, KW_REG_STATE));
	queue_configure(card, &queue, 0, KW_CLASS_BULK, 8);
	queue_enable(card, &queue);
	card->machine->set_bus_master(card, true);
	EXPECT_TRUE(is_fatal_until_reset(card, KW_FATAL_QUEUE_DMA));
}

TEST_HARNESS_MAIN
