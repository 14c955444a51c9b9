// SPDX-License-Identifier: GPL-2.0
/* The card behind an Intel IOMMU, which maps RAM to itself except in one window of pages. */
#include "lib/harness.h"

#define MACHINE "-device intel-iommu " CARD_DEVICE

#define VTD_COMMAND	   0xfed90018
#define VTD_ROOT_TABLE	   0xfed90020
#define VTD_FAULT_CONTROL  0xfed90038
#define VTD_SET_ROOT_TABLE (1U << 30)
#define VTD_TRANSLATE	   (1U << 31)
#define VTD_PRESENT	   1
#define VTD_THREE_LEVELS   1
#define VTD_READ	   1
#define VTD_READ_WRITE	   3
#define VTD_LARGE_PAGE	   0x80
#define LARGE_PAGE_BYTES   (2 << 20)

#define WINDOW (RAM_BASE + RAM_SIZE)

static uint64_t *new_table(struct card *card, uint64_t *parent_entry, uint64_t flags)
{
	uint64_t *table = memset(card_alloc(card, PAGE_BYTES, PAGE_BYTES), 0, PAGE_BYTES);

	*parent_entry = card_addr(card, table) | flags;
	return table;
}

/* Returns the window's page table, which is empty. */
static uint64_t *start_translation(struct card *card)
{
	uint64_t root_addr, *root = new_table(card, &root_addr, 0);
	uint64_t *context = new_table(card, &root[2], VTD_PRESENT); /* of bus 1 */
	uint64_t *top = new_table(card, &context[0], VTD_PRESENT);
	uint64_t *middle = new_table(card, &top[RAM_BASE >> 30], VTD_READ_WRITE);
	uint64_t *window = new_table(card, &middle[RAM_SIZE / LARGE_PAGE_BYTES], VTD_READ_WRITE);

	context[1] = VTD_THREE_LEVELS;
	for (uint64_t i = 0; i < RAM_SIZE / LARGE_PAGE_BYTES; i++)
		middle[i] = (RAM_BASE + i * LARGE_PAGE_BYTES) | VTD_LARGE_PAGE | VTD_READ_WRITE;

	card_reset(card);
	qemu_write(&card->qemu, VTD_ROOT_TABLE, 8, root_addr);
	qemu_write(&card->qemu, VTD_COMMAND, 4, VTD_SET_ROOT_TABLE);
	qemu_write(&card->qemu, VTD_COMMAND, 4, VTD_TRANSLATE);
	/* A fault now raises an interrupt, which QEMU allows only under its big lock. */
	qemu_write(&card->qemu, VTD_FAULT_CONTROL, 4, 0);
	qemu_write(&card->qemu, VTD_FAULT_CONTROL + 8, 4, 0xfee00000);
	card_bring_up(card);
	return window;
}

QEMU_TEST(a_buffer_may_span_pages_that_are_apart_in_ram, MACHINE)
{
	struct request request = cipher_request(KW_OP_AES_XTS, 64, PAGE_BYTES + 5);
	uint64_t *window = start_translation(card);
	struct kw_command command = card_prepare(card, request);
	uint8_t *second = (uint8_t *)new_table(card, &window[1], VTD_READ_WRITE);
	uint8_t *first = (uint8_t *)new_table(card, &window[0], VTD_READ_WRITE);

	command.dst.addr = WINDOW + 1001;
	ASSERT_STATUS(OK, card_execute(card, command));
	ASSERT_BYTES(oracle_encrypt(&request),
		     bytes_join(bytes_copy(first + 1001, PAGE_BYTES - 1001),
				bytes_copy(second, 1006)));

	command.flags = KW_FLAG_DECRYPT;
	command.src = command.dst;
	command.dst.addr = card_put(card, bytes_zero(request.dst_length));
	ASSERT_STATUS(OK, card_execute(card, command));
	ASSERT_BYTES(request.src, card_gather(card, command.dst));
	EXPECT_TRUE(card_works(card));
}

QEMU_TEST(an_unmapped_or_read_only_page_gives_bad_address, MACHINE)
{
	uint64_t *window = start_translation(card);
	uint64_t *read_only = new_table(card, &window[0], VTD_READ);
	struct kw_command good = card_prepare(card, cipher_request(KW_OP_AES_CBC, 16, 64));
	struct kw_command command = good;

	command.src.addr = WINDOW + PAGE_BYTES - 32;
	EXPECT_STATUS(BAD_ADDRESS, card_execute(card, command));
	/* The IOMMU now remembers the page, which must not make it writable. */
	command.src.addr = WINDOW;
	EXPECT_STATUS(OK, card_execute(card, command));
	command = good;
	command.dst.addr = WINDOW;
	EXPECT_STATUS(BAD_ADDRESS, card_execute(card, command));
	EXPECT_TRUE(all_bytes_are(read_only, PAGE_BYTES, 0));
	EXPECT_TRUE(card_works(card));
}

QEMU_TEST(an_unmapped_ring_is_fatal, MACHINE)
{
	struct queue queue;

	start_translation(card);
	card_reset(card);
	queue_configure(card, &queue, 0, KW_CLASS_BULK, 8);
	card_write64(card, KW_REG_QUEUE(0) + KW_QREG_COMPLETIONS, WINDOW);
	queue_enable(card, &queue);
	queue_submit(card, &queue, (struct kw_command){ .opcode = KW_OP_FORGET });
	EXPECT_EQ(KW_FATAL_QUEUE_DMA, card_fatal_cause(card));
}

TEST_HARNESS_MAIN
