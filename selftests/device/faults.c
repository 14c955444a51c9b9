// SPDX-License-Identifier: GPL-2.0
/* Each fault that the model can inject does what its manual says. */
#include "lib/harness.h"

#define LENGTH 4096

static struct kw_command work_for(struct card *card, enum kw_class class_id)
{
	struct key key = ec_key(KW_KEY_X25519);

	return card_prepare(card, class_id == KW_CLASS_BULK ?
					  cipher_request(KW_OP_AES_CBC, 16, LENGTH) :
					  pubkey_request(KW_OP_PUBLIC, &key, bytes_zero(0)));
}

static bool completes(struct card *card, enum kw_class class_id)
{
	queue_submit(card, &card->queue[class_id], work_for(card, class_id));
	card_wait_until_idle(card);
	return queue_has_completion(&card->queue[class_id]);
}

static bool heart_beats(struct card *card)
{
	uint32_t before = card_read(card, KW_REG_HEARTBEAT);

	usleep(5000);
	return card_read(card, KW_REG_HEARTBEAT) != before;
}

static bool a_reset_cures(struct card *card)
{
	card_reset(card);
	card_bring_up(card);
	return heart_beats(card) && card_works(card);
}

CARD_TEST(a_stall_stops_the_heart_and_holds_all_work)
{
	card_inject(card, "stall");
	EXPECT_FALSE(heart_beats(card));
	EXPECT_EQ(KW_STATE_READY, (int)card_read(card, KW_REG_STATE));
	EXPECT_FALSE(completes(card, KW_CLASS_BULK));
	EXPECT_FALSE(completes(card, KW_CLASS_PUBKEY));
	card_inject(card, "none");
	EXPECT_STATUS(OK, queue_wait(&card->queue[KW_CLASS_BULK]));
	EXPECT_STATUS(OK, queue_wait(&card->queue[KW_CLASS_PUBKEY]));

	card_inject(card, "stall");
	EXPECT_TRUE(a_reset_cures(card));
}

CARD_TEST(one_class_works_while_the_other_is_held)
{
	for (int held = 0; held < KW_CLASSES; held++) {
		card_inject(card, held == KW_CLASS_BULK ? "stall-bulk" : "stall-pubkey");
		EXPECT_FALSE(completes(card, held));
		for (int i = 0; i < 100; i++)
			ASSERT_STATUS(OK, card_execute(card, work_for(card, !held)));
		EXPECT_FALSE(queue_has_completion(&card->queue[held]));
		EXPECT_TRUE(heart_beats(card));
		card_inject(card, "none");
		EXPECT_STATUS(OK, queue_wait(&card->queue[held]));
	}
}

CARD_TEST(a_fatal_fault_interrupts_and_counts_the_work_that_it_hit)
{
	card_inject(card, "stall");
	EXPECT_FALSE(completes(card, KW_CLASS_BULK));
	EXPECT_FALSE(completes(card, KW_CLASS_PUBKEY));
	card_inject(card, "fatal");
	EXPECT_EQ(KW_FATAL_INTERNAL, card_fatal_cause(card));
	WAIT_UNTIL(interrupt_taken(card->event_interrupt));
	EXPECT_EQ(2, card_counter(card, "faults-fired"));
	EXPECT_EQ(1, card_counter(card, "faults-hit"));
	EXPECT_EQ(2, card_counter(card, "faults-in-flight"));
	EXPECT_TRUE(a_reset_cures(card));
}

QEMU_TEST(a_sticky_fault_survives_resets, CARD_DEVICE)
{
	qmp(&card->qemu, "qom-set",
	    "'path': '" CARD_PATH "', 'property': 'fault-sticky', 'value': true");
	card_inject(card, "fatal");
	card_write(card, KW_REG_CONTROL, KW_CONTROL_RESET);
	EXPECT_EQ(KW_FATAL_INTERNAL, card_fatal_cause(card));
	pci_function_reset(&card->qemu);
	pci_enable_card(&card->qemu);
	EXPECT_EQ(KW_FATAL_INTERNAL, card_fatal_cause(card));
	card_inject(card, "none");
	EXPECT_TRUE(a_reset_cures(card));
}

QEMU_TEST(a_vanished_card_reads_as_all_ones_and_ignores_resets, CARD_DEVICE)
{
	card_inject(card, "vanish");
	card_write(card, KW_REG_CONTROL, KW_CONTROL_RESET);
	EXPECT_EQ(UINT32_MAX, card_read(card, KW_REG_STATE));
	EXPECT_EQ(UINT32_MAX, qemu_read(&card->qemu, CARD_CONFIG + PCI_VENDOR_ID, 4));
	EXPECT_FALSE(completes(card, KW_CLASS_BULK));
	EXPECT_FALSE(interrupt_taken(card->event_interrupt));
	card_inject(card, "none");
	card_bring_up(card);
	EXPECT_TRUE(card_works(card));
}

CARD_TEST(lost_interrupts_leave_the_completions)
{
	card_inject(card, "lose-interrupts");
	for (int class_id = 0; class_id < KW_CLASSES; class_id++) {
		EXPECT_TRUE(completes(card, class_id));
		EXPECT_FALSE(interrupt_taken(card->queue[class_id].interrupt));
	}
	EXPECT_EQ(1, card_counter(card, "faults-fired"));
	EXPECT_TRUE(a_reset_cures(card));
	WAIT_UNTIL(interrupt_taken(card->queue[KW_CLASS_BULK].interrupt));
}

CARD_TEST(one_completion_is_lost)
{
	card_inject(card, "lose-completion");
	EXPECT_FALSE(completes(card, KW_CLASS_BULK));
	EXPECT_TRUE(card_works(card));
	EXPECT_EQ(1, card_counter(card, "faults-fired"));
}

static struct kw_completion strike(struct card *card, const char *fault, struct kw_command command)
{
	card_inject(card, fault);
	queue_submit(card, &card->queue[KW_CLASS_BULK], command);
	return queue_wait(&card->queue[KW_CLASS_BULK]);
}

CARD_TEST(one_completion_has_an_impossible_id_or_length)
{
	struct kw_command command = work_for(card, KW_CLASS_BULK);

	EXPECT_EQ(UINT32_MAX, strike(card, "bad-completion", command).id);
	EXPECT_TRUE(card_works(card));
	EXPECT_GT(strike(card, "bad-length", command).length, command.dst.length);
	EXPECT_TRUE(card_works(card));
}

CARD_TEST(one_completion_comes_twice)
{
	struct kw_command command = work_for(card, KW_CLASS_BULK);
	struct queue *queue = &card->queue[KW_CLASS_BULK];

	EXPECT_EQ(command.id, strike(card, "duplicate-completion", command).id);
	EXPECT_EQ(command.id, queue_wait(queue).id);
	card_wait_until_idle(card);
	EXPECT_FALSE(queue_has_completion(queue));
	EXPECT_TRUE(a_reset_cures(card));
}

CARD_TEST(one_command_has_an_internal_error_and_writes_nothing)
{
	struct kw_command command = work_for(card, KW_CLASS_BULK);

	EXPECT_STATUS(INTERNAL, strike(card, "internal-error", command));
	EXPECT_TRUE(all_bytes_are(card_gather(card, command.dst).data, LENGTH, UNTOUCHED));
	EXPECT_TRUE(card_works(card));
}

/* Returns the mark of the in-place command that the card died in. */
static uint32_t die_in(struct card *card, const char *fault, struct kw_command *command)
{
	uint32_t *mark = card_add_backup(card, command);

	command->dst = command->src;
	card_inject(card, fault);
	/* The fault waits for a command that has a backup. */
	MUST(card_works(card));
	queue_submit(card, &card->queue[KW_CLASS_BULK], *command);
	MUST(card_fatal_cause(card) == KW_FATAL_INTERNAL);
	MUST(!queue_has_completion(&card->queue[KW_CLASS_BULK]));
	return *mark;
}

CARD_TEST(a_death_in_mid_write_leaves_half_a_result_and_a_whole_backup)
{
	struct request request = cipher_request(KW_OP_AES_XTS, 64, LENGTH);
	struct kw_command command = card_prepare(card, request);

	EXPECT_EQ(1U, die_in(card, "die-mid-write", &command));
	ASSERT_BYTES(bytes_join(bytes_slice(oracle_encrypt(&request), 0, LENGTH / 2),
				bytes_slice(request.src, LENGTH / 2, LENGTH / 2)),
		     card_gather(card, command.dst));
	ASSERT_BYTES(request.src, card_backup_of(card, &command));
	EXPECT_TRUE(a_reset_cures(card));
}

CARD_TEST(a_death_in_mid_backup_leaves_the_input_and_no_mark)
{
	struct request request = cipher_request(KW_OP_AES_XTS, 64, LENGTH);
	struct kw_command command = card_prepare(card, request);

	EXPECT_EQ(0U, die_in(card, "die-mid-backup", &command));
	ASSERT_BYTES(request.src, card_gather(card, command.src));
	EXPECT_FALSE(bytes_equal(request.src, card_backup_of(card, &command)));
	EXPECT_TRUE(a_reset_cures(card));
}

QEMU_TEST(an_unknown_fault_is_refused, CARD_DEVICE)
{
	EXPECT_TRUE(qmp_failed(qmp_try(&card->qemu, "qom-set",
				       "'path': '" CARD_PATH
				       "', 'property': 'fault', 'value': 'fire'")));
	EXPECT_TRUE(card_works(card));
}

QEMU_TEST(a_card_can_be_broken_from_the_start, CARD_DEVICE ",fault=stall,fault-sticky=on")
{
	EXPECT_FALSE(heart_beats(card));
	EXPECT_FALSE(completes(card, KW_CLASS_BULK));
}

QEMU_TEST(a_pcie_error_shows_in_the_cards_error_status, CARD_DEVICE)
{
	uint64_t aer = pci_extended_capability(&card->qemu, CARD_CONFIG, PCI_EXT_CAP_ID_ERR);

	ASSERT_NE(0U, aer);
	qmp(&card->qemu, "human-monitor-command",
	    "'command-line': 'pcie_aer_inject_error kw0 MALF_TLP'");
	EXPECT_EQ(PCI_ERR_UNC_MALF_TLP, (int)qemu_read(&card->qemu, aer + PCI_ERR_UNCOR_STATUS, 4));
}

TEST_HARNESS_MAIN
