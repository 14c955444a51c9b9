// SPDX-License-Identifier: GPL-2.0
/* Rings, doorbells, interrupts and engines. */
#include "lib/harness.h"
#include "lib/threads.h"

static const struct kw_command no_work = { .opcode = KW_OP_FORGET, .key_tag = 1 };

CARD_TEST_WITH(the_phase_alternates_in_the_smallest_and_largest_ring, "queue-depth=4096")
{
	static const unsigned int depths[] = { KW_MIN_QUEUE_DEPTH, KW_MAX_QUEUE_DEPTH };

	ASSERT_EQ(KW_MAX_QUEUE_DEPTH, (int)card_read(card, KW_REG_QUEUE_DEPTH));
	for (size_t i = 0; i < ARRAY_SIZE(depths); i++) {
		struct kw_command command = no_work;
		struct queue queue;

		queue_configure(card, &queue, KW_CLASSES + i, KW_CLASS_BULK, depths[i]);
		queue_enable(card, &queue);
		for (int lap = 0; lap < 3; lap++) {
			/* The ring is filled to its last entry. */
			for (command.id = 0; command.id < queue.depth; command.id++)
				queue_submit(card, &queue, command);
			for (uint32_t id = 0; id < queue.depth; id++) {
				struct kw_completion completion = queue_wait(&queue);

				ASSERT_EQ(id, completion.id);
				ASSERT_EQ(!(lap % 2), completion.phase);
			}
			ASSERT_FALSE(queue_has_completion(&queue));
		}
	}
}

CARD_TEST(every_queue_pair_works_and_has_its_own_vector)
{
	unsigned int pairs = card_read(card, KW_REG_QUEUE_PAIRS);
	struct queue queue[KW_MAX_QUEUE_PAIRS];

	card_reset(card);
	for (unsigned int i = 0; i < pairs; i++) {
		queue_configure(card, &queue[i], i, i % KW_CLASSES, 4);
		queue_enable(card, &queue[i]);
	}
	for (unsigned int i = 0; i < pairs; i++) {
		ASSERT_FALSE(interrupt_taken(queue[i].interrupt));
		ASSERT_STATUS(OK, queue_execute(card, &queue[i], no_work));
		WAIT_UNTIL(interrupt_taken(queue[i].interrupt));
	}
	EXPECT_FALSE(interrupt_taken(card->event_interrupt));
}

static bool interrupts(struct card *card, struct queue *queue)
{
	MUST(queue_execute(card, queue, no_work).status == KW_STATUS_OK);
	card_wait_until_idle(card);
	return interrupt_taken(queue->interrupt);
}

CARD_TEST(only_the_completion_that_the_host_names_interrupts)
{
	struct queue *queue = &card->queue[KW_CLASS_BULK];

	queue->signals->interrupt_at = 2;
	for (int position = 0; position < 4; position++)
		EXPECT_EQ(position == 2, interrupts(card, queue));
}

QEMU_TEST(a_masked_interrupt_arrives_when_it_is_unmasked, CARD_DEVICE)
{
	struct queue *queue = &card->queue[KW_CLASS_BULK];

	pci_mask_vector(&card->qemu, queue->index + 1, true);
	EXPECT_FALSE(interrupts(card, queue));
	pci_mask_vector(&card->qemu, queue->index + 1, false);
	WAIT_UNTIL(interrupt_taken(queue->interrupt));
}

CARD_TEST(an_idle_card_asks_for_a_doorbell_and_waits_for_it)
{
	struct queue *queue = &card->queue[KW_CLASS_BULK];

	ASSERT_STATUS(OK, queue_execute(card, queue, no_work));
	card_wait_until_idle(card);
	ASSERT_EQ(queue->tail, queue->signals->doorbell_at);
	queue_publish(queue, no_work);
	card_wait_until_idle(card);
	EXPECT_FALSE(queue_has_completion(queue));
	queue_ring(card, queue);
	EXPECT_STATUS(OK, queue_wait(queue));

	queue_ring(card, queue);
	card_wait_until_idle(card);
	EXPECT_FALSE(queue_has_completion(queue));
}

/* The rate keeps the engine busy for a second with each command. */
CARD_TEST_WITH(a_busy_card_asks_for_no_doorbell, "rsa-rate=1")
{
	struct queue *queue = &card->queue[KW_CLASS_PUBKEY];
	struct key key = rsa_key(1024);
	struct kw_command command =
		card_prepare(card, pubkey_request(KW_OP_RSA_DECRYPT, &key, bytes_hex("02")));
	uint64_t start = now_ns();

	for (int i = 0; i < 2; i++) {
		queue_submit(card, queue, command);
		command = no_work;
		card_wait_until_idle(card);
	}
	/* Unless this process was held up for that whole second. */
	if (now_ns() - start < NS_PER_SECOND)
		EXPECT_EQ(1, card_counter(card, "doorbells"));
	while (queue->head != queue->tail)
		ASSERT_STATUS(OK, queue_wait(queue));
}

/* All the commands have one dst, which shows that the long queue had the last turn. */
CARD_TEST(the_pairs_of_a_class_are_served_in_turn)
{
	struct request late = cipher_request(KW_OP_AES_CTR, 16, AES_BLOCK);
	struct kw_command many = card_prepare(card, late);
	struct kw_command one = card_prepare(card, cipher_request(KW_OP_AES_CTR, 16, AES_BLOCK));
	struct queue *first = &card->queue[KW_CLASS_BULK], second;

	queue_configure(card, &second, KW_CLASSES, KW_CLASS_BULK, 2);
	queue_enable(card, &second);
	card_inject(card, "stall");
	one.dst = many.dst;
	for (int i = 0; i < 3; i++)
		queue_submit(card, first, many);
	queue_submit(card, &second, one);
	card_inject(card, "none");
	ASSERT_STATUS(OK, queue_wait(&second));
	while (first->head != first->tail)
		ASSERT_STATUS(OK, queue_wait(first));
	ASSERT_BYTES(oracle_encrypt(&late), card_gather(card, many.dst));
}

CARD_TEST(a_held_interrupt_comes_after_the_longest_hold)
{
	for (int i = 0; i < 100; i++) {
		struct queue *queue = &card->queue[i % KW_CLASSES];
		uint64_t start = now_ns();

		queue->signals->quiet_ns = UINT32_MAX;
		queue->signals->interrupt_at = queue->head;
		ASSERT_STATUS(OK, queue_execute(card, queue, no_work));
		WAIT_UNTIL(interrupt_taken(queue->interrupt));
		ASSERT_GE(now_ns() - start, (uint64_t)KW_MAX_HOLD_NS);
	}
}

/* The other pair has had the last turn. A host that is late to look tries again. */
static bool the_interrupt_comes_first(struct card *card, struct queue *other,
				      struct kw_command slow)
{
	struct queue *queue = &card->queue[KW_CLASS_PUBKEY];
	bool first;

	card_inject(card, "stall");
	queue->signals->interrupt_at = queue->head;
	queue_submit(card, queue, no_work);
	queue_submit(card, other, slow);
	card_inject(card, "none");
	WAIT_UNTIL(interrupt_taken(queue->interrupt));
	first = !queue_has_completion(other);
	queue_wait(queue);
	queue_wait(other);
	return first;
}

CARD_TEST_WITH(no_interrupt_is_held_over_a_public_key_command_that_may_be_slow, "rsa-rate=10")
{
	struct key key = rsa_key(1024);
	struct kw_command slow =
		card_prepare(card, pubkey_request(KW_OP_RSA_DECRYPT, &key, bytes_hex("02")));
	struct queue other;

	queue_configure(card, &other, KW_CLASSES, KW_CLASS_PUBKEY, 2);
	queue_enable(card, &other);
	other.signals->interrupt_at = UINT32_MAX;
	ASSERT_STATUS(OK, queue_execute(card, &other, no_work));
	card->queue[KW_CLASS_PUBKEY].signals->quiet_ns = UINT32_MAX;
	WAIT_UNTIL(the_interrupt_comes_first(card, &other, slow));
}

/* The slow command keeps the hold open. A host that is late all the same tries again. */
static bool looking_saves_the_interrupt(struct card *card, struct kw_command slow)
{
	struct queue *queue = &card->queue[KW_CLASS_BULK];

	queue->signals->interrupt_at = queue->head;
	queue_publish(queue, no_work);
	queue_publish(queue, slow);
	queue_ring(card, queue);
	queue_wait(queue);
	__atomic_fetch_sub(&queue->signals->interrupt_at, 1, __ATOMIC_SEQ_CST);
	queue_wait(queue);
	card_wait_until_idle(card);
	return !interrupt_taken(queue->interrupt);
}

CARD_TEST(a_held_interrupt_is_dropped_if_the_host_looks_by_itself)
{
	struct kw_command slow = card_prepare(card, cipher_request(KW_OP_AES_CBC, 32, 8 << 20));

	card->queue[KW_CLASS_BULK].signals->quiet_ns = UINT32_MAX;
	WAIT_UNTIL(looking_saves_the_interrupt(card, slow));
}

/* A signal that is lost as either side goes to sleep makes this wait for ever. */
CARD_TEST_WITH(no_signal_is_lost_between_bursts, "engines=2")
{
	for (int burst = 0; burst < 2000; burst++) {
		struct queue *queue = &card->queue[burst % KW_CLASSES];
		uint64_t resume = now_ns() + random_below(1 << random_below(19));

		queue->signals->quiet_ns = random_below(2) ? 0 : 1U << random_below(32);
		while (now_ns() < resume)
			;
		for (uint32_t count = 1 + random_below(4); count; count--)
			queue_submit(card, queue, no_work);
		while (queue->head != queue->tail) {
			__atomic_store_n(&queue->signals->interrupt_at, queue->head,
					 __ATOMIC_SEQ_CST);
			while (!queue_has_completion(queue))
				WAIT_UNTIL(interrupt_taken(queue->interrupt));
			ASSERT_STATUS(OK, queue_wait(queue));
		}
	}
}

CARD_TEST_WITH(many_engines_complete_each_command_once_and_rightly, "engines=4")
{
	struct key key = key_up_to(rsa_key(1024), KW_RSA_P);
	struct bytes aes_key = bytes_random(32);

	for (int round = 0; round < 10; round++) {
		struct queue *queue = &card->queue[round % KW_CLASSES];
		struct kw_command command[64];
		struct bytes expected[64];
		uint64_t seen = 0;

		ASSERT_EQ(4U, card_read(card, KW_REG_ENGINES(queue->class_id)));
		for (uint32_t i = 0; i < ARRAY_SIZE(command); i++) {
			struct request request = gcm_request(13, random_below(50000), 16);

			request.key = aes_key;
			expected[i] = oracle_encrypt(&request);
			if (queue->class_id == KW_CLASS_PUBKEY) {
				expected[i] = bytes_join(bytes_zero(1), bytes_random(127));
				request = pubkey_request(KW_OP_RSA_DECRYPT, &key,
							 oracle_power(expected[i],
								      key.field[KW_RSA_E],
								      key.field[KW_RSA_N]));
				request.dst_length = 128;
			}
			/* All engines share one key, which is forgotten under them. */
			request.key_tag = 1;
			command[i] = card_prepare(card, request);
			if (i % 16 == 15) {
				command[i].opcode = KW_OP_FORGET;
				expected[i] = card_gather(card, command[i].dst);
			}
			command[i].id = i;
		}
		for (size_t i = 0; i < ARRAY_SIZE(command); i++)
			queue_submit(card, queue, command[i]);
		while (queue->head != queue->tail) {
			struct kw_completion done = queue_wait(queue);

			ASSERT_STATUS(OK, done);
			ASSERT_LT(done.id, ARRAY_SIZE(command));
			ASSERT_BYTES(expected[done.id], card_gather(card, command[done.id].dst));
			seen |= 1ULL << done.id;
		}
		ASSERT_EQ(UINT64_MAX, seen);
	}
}

CARD_TEST_WITH(an_idle_card_uses_no_cpu, "engines=2")
{
	uint64_t before, after;

	ASSERT_TRUE(card_works(card));
	/* No thread runs at all, for longer than any sensible timer's period. */
	WAIT_UNTIL((before = threads_run_time(card->pid), usleep(500000),
		    after = threads_run_time(card->pid), before == after));
	EXPECT_NE(0U, before);
	EXPECT_TRUE(card_works(card));
}

TEST_HARNESS_MAIN
