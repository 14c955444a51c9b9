// SPDX-License-Identifier: GPL-2.0
/* Every way of taking the card away from work that it has queued. */
#include "lib/harness.h"

#define BUSY_CARD "engines=2"
#define ROUNDS	  2
#define COMMANDS  48

/* Returns with both classes in the middle of a long queue. */
static void queue_work(struct card *card)
{
	struct key key = key_up_to(rsa_key(2048), KW_RSA_P);
	struct request slow[KW_CLASSES] = {
		cipher_request(KW_OP_AES_CBC, 32, 1 << 20),
		pubkey_request(KW_OP_RSA_DECRYPT, &key, bytes_hex("02")),
	};

	for (int class_id = KW_CLASSES - 1; class_id >= 0; class_id--) {
		struct kw_command command = card_prepare(card, slow[class_id]);

		command.key_tag = 1;
		/* So that an interrupt may be held back too. */
		card->queue[class_id].signals->quiet_ns = UINT32_MAX;
		if (class_id == KW_CLASS_BULK)
			command.dst = command.src;
		for (int i = 0; i < COMMANDS; i++)
			queue_publish(&card->queue[class_id], command);
		queue_ring(card, &card->queue[class_id]);
	}
	MUST(queue_wait(&card->queue[KW_CLASS_BULK]).status == KW_STATUS_OK);
}

/* The host takes all its memory back at once, and finds it unchanged later. */
static bool dma_has_stopped(struct card *card)
{
	struct bytes before = bytes_copy(card->ram, card->ram_used);

	card_wait_until_idle(card);
	return bytes_equal(before, (struct bytes){ card->ram, card->ram_used });
}

static void stop_busy_card(struct __test_metadata *_metadata, struct card *card,
			   void (*stop)(struct card *card), void (*restart)(struct card *card))
{
	for (int round = 0; round < ROUNDS; round++) {
		queue_work(card);
		stop(card);
		ASSERT_TRUE(dma_has_stopped(card));
		if (restart)
			restart(card);
		card->ram_used = 0;
		card_bring_up(card);
		ASSERT_EQ(0, card_counter(card, "cached-keys"));
		ASSERT_EQ(0U, card_read64(card, KW_REG_COMPLETED(KW_CLASS_BULK)));
		ASSERT_TRUE(card_works(card));
	}
}

CARD_TEST_WITH(a_reset_stops_all_dma, BUSY_CARD)
{
	stop_busy_card(_metadata, card, card_reset, NULL);
}

CARD_TEST_WITH(a_reset_drops_delayed_completions, BUSY_CARD ",latency-us=1000,rsa-rate=100")
{
	stop_busy_card(_metadata, card, card_reset, NULL);
}

MACHINE_TEST(a_reset_stops_all_dma_behind_an_iommu, card_start, BUSY_CARD, .iommu = true)
{
	stop_busy_card(_metadata, card, card_reset, NULL);
}

static void reset_function(struct card *card)
{
	pci_function_reset(&card->qemu);
}

QEMU_TEST(a_function_level_reset_stops_all_dma, CARD_DEVICE "," BUSY_CARD)
{
	stop_busy_card(_metadata, card, reset_function, NULL);
}

static void reset_machine(struct card *card)
{
	qmp(&card->qemu, "system_reset", " ");
	WAIT_UNTIL(qemu_read(&card->qemu, CARD_CONFIG, 2) != KW_PCI_VENDOR);
}

QEMU_TEST(a_machine_reset_stops_all_dma, CARD_DEVICE "," BUSY_CARD)
{
	stop_busy_card(_metadata, card, reset_machine, NULL);
}

static void clear_bus_master(struct card *card)
{
	card->machine->set_bus_master(card, false);
	MUST(card_fatal_cause(card) == KW_FATAL_QUEUE_DMA);
}

static void set_bus_master(struct card *card)
{
	card->machine->set_bus_master(card, true);
	WAIT_UNTIL(interrupt_taken(card->event_interrupt));
	card_reset(card);
}

CARD_TEST_WITH(clearing_bus_master_stops_all_dma_and_is_fatal, BUSY_CARD)
{
	stop_busy_card(_metadata, card, clear_bus_master, set_bus_master);
}

static void set_power_state(struct card *card, unsigned int state)
{
	qemu_write(&card->qemu,
		   pci_capability(&card->qemu, CARD_CONFIG, PCI_CAP_ID_PM) + PCI_PM_CTRL, 2, state);
}

static void enter_d3hot(struct card *card)
{
	set_power_state(card, 3);
}

static void leave_d3hot(struct card *card)
{
	set_power_state(card, 0);
	MUST(card_fatal_cause(card) == KW_FATAL_QUEUE_DMA);
	card_reset(card);
}

QEMU_TEST(entering_d3hot_stops_all_dma_and_is_fatal, CARD_DEVICE "," BUSY_CARD)
{
	stop_busy_card(_metadata, card, enter_d3hot, leave_d3hot);
}

static void vanish(struct card *card)
{
	card_inject(card, "vanish");
}

static void reappear(struct card *card)
{
	card_inject(card, "none");
}

CARD_TEST_WITH(vanishing_stops_all_dma, BUSY_CARD)
{
	stop_busy_card(_metadata, card, vanish, reappear);
}

static void make_fatal(struct card *card)
{
	card_write(card, KW_REG_VERSION, 0);
	card_fatal_cause(card);
}

CARD_TEST_WITH(the_fatal_state_stops_all_dma, BUSY_CARD)
{
	stop_busy_card(_metadata, card, make_fatal, card_reset);
}

static void unplug(struct card *card)
{
	pci_set_slot_power(&card->qemu, false);
}

static void plug(struct card *card)
{
	WAIT_UNTIL(!qmp_failed(
		qmp_try(&card->qemu, "device_add",
			"'driver': 'keyway', 'id': 'kw0', 'bus': 'rp0', 'engines': 2")));
	pci_set_slot_power(&card->qemu, true);
}

QEMU_TEST(unplugging_stops_all_dma_and_a_new_card_works, CARD_DEVICE "," BUSY_CARD)
{
	stop_busy_card(_metadata, card, unplug, plug);
}

/* The search has a thread of its own, which outlives the command. */
QEMU_TEST(unplugging_ends_the_search_for_an_rsa_key, SEALING_CARD)
{
	struct queue *queue = &card->queue[KW_CLASS_PUBKEY];
	struct key key = { .type = KW_KEY_RSA };
	struct request generate = seal_request(KW_OP_GENERATE_SEALED, &key, RSA_USES, 4096);

	for (int i = 0; i < 4; i++)
		queue_submit(card, queue, card_prepare(card, generate));
	queue_wait(queue);
	unplug(card);
	ASSERT_TRUE(dma_has_stopped(card));
	plug(card);
	card_bring_up(card);
	EXPECT_TRUE(card_works(card));
}

CARD_TEST_WITH(the_machine_can_quit_with_work_queued, BUSY_CARD)
{
	queue_work(card);
}

CARD_TEST_WITH(a_stopped_machine_sees_no_dma_and_loses_no_work, BUSY_CARD)
{
	queue_work(card);
	card->machine->set_paused(card, true);
	ASSERT_TRUE(dma_has_stopped(card));
	card->machine->set_paused(card, false);
	for (int class_id = 0; class_id < KW_CLASSES; class_id++) {
		while (card->queue[class_id].head != COMMANDS)
			ASSERT_STATUS(OK, queue_wait(&card->queue[class_id]));
	}
}

static bool status_is(struct card *card, const char *query, const char *status)
{
	return strstr(qmp(&card->qemu, query, " "), status);
}

static bool keep_busy_until_migrated(struct card *card, struct kw_command command)
{
	struct queue *queue = &card->queue[KW_CLASS_BULK];

	while (queue_has_completion(queue))
		queue_wait(queue);
	while (queue->tail - queue->head < 4)
		queue_submit(card, queue, command);
	return status_is(card, "query-migrate", "\"completed\"");
}

QEMU_TEST(migration_carries_the_cards_writes_and_reports_its_state_lost, CARD_DEVICE)
{
	struct kw_command command = card_prepare(card, cipher_request(KW_OP_AES_CBC, 32, 1 << 16));
	size_t event = (uint8_t *)card->event_interrupt - card->ram;
	int stream = memfd_create("migration", 0);
	struct card arrived = {};

	/* Each run changes the buffer again, so a write that QEMU did not notice shows. */
	command.dst = command.src;
	qmp(&card->qemu, "migrate", "'uri': 'file:/proc/%d/fd/%d'", getpid(), stream);
	WAIT_UNTIL(keep_busy_until_migrated(card, command));

	card_await_migration(&arrived);
	qmp(&arrived.qemu, "migrate-incoming", "'uri': 'file:/proc/%d/fd/%d'", getpid(), stream);
	WAIT_UNTIL(status_is(&arrived, "query-status", "\"running\": true"));
	EXPECT_EQ(KW_FATAL_STATE_LOST, card_fatal_cause(&arrived));
	WAIT_UNTIL(interrupt_taken((uint32_t *)(arrived.ram + event)));
	ASSERT_BYTES(card_gather(card, command.dst), card_gather(&arrived, command.dst));

	card_reset(&arrived);
	card_bring_up(&arrived);
	EXPECT_TRUE(card_works(&arrived));
	card_stop(&arrived);
}

TEST_HARNESS_MAIN
