// SPDX-License-Identifier: GPL-2.0
/* The model's properties. Times are only ever lower bounds, which a busy host cannot break. */
#include "lib/harness.h"
#include "lib/samples.h"

#define MILLISECOND 1000000ULL

QEMU_TEST(a_bad_value_is_refused_by_name, CARD_DEVICE " -device pcie-root-port,id=rp1,slot=1")
{
	static const char *const bad[][2] = {
		{ "engines", "0" },	      { "engines", "65" },
		{ "engines", "'many'" },      { "queue-depth", "0" },
		{ "queue-depth", "1" },	      { "queue-depth", "48" },
		{ "queue-depth", "8192" },    { "queue-pairs", "1" },
		{ "queue-pairs", "65" },      { "rsa-rate", "-1" },
		{ "rsa-rate", "4000000000" }, { "latency-us", "4000000000" },
		{ "caps", "1024" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(bad); i++) {
		const char *reply = qmp_try(&card->qemu, "device_add",
					    "'driver': 'keyway', 'bus': 'rp1', '%s': %s", bad[i][0],
					    bad[i][1]);

		EXPECT_TRUE(qmp_failed(reply) && strstr(reply, bad[i][0]))
		TH_LOG("%s=%s gave %s", bad[i][0], bad[i][1], reply);
	}
	qmp(&card->qemu, "device_add", "'driver': 'keyway', 'bus': 'rp1'");
	EXPECT_TRUE(card_works(card));
}

CARD_TEST_WITH(the_smallest_card_works, "queue-depth=2,queue-pairs=2")
{
	EXPECT_EQ(2U, card_read(card, KW_REG_QUEUE_DEPTH));
	EXPECT_EQ(2U, card_read(card, KW_REG_QUEUE_PAIRS));
	for (int i = 0; i < 5; i++)
		EXPECT_TRUE(card_works(card));
}

CARD_TEST_WITH(the_last_pair_of_the_largest_card_works,
	       "engines=64,queue-depth=4096,queue-pairs=64")
{
	struct queue queue;

	queue_configure(card, &queue, KW_MAX_QUEUE_PAIRS - 1, KW_CLASS_BULK, KW_MAX_QUEUE_DEPTH);
	queue_enable(card, &queue);
	EXPECT_STATUS(OK,
		      queue_execute(card, &queue, (struct kw_command){ .opcode = KW_OP_FORGET }));
	WAIT_UNTIL(interrupt_taken(queue.interrupt));
}

static bool is_cbc_rsa_or_sealing(struct request request)
{
	struct key key;

	if (class_of(request.opcode) == KW_CLASS_BULK)
		return request.opcode == KW_OP_AES_CBC || request.opcode == KW_OP_FORGET;
	key = key_decode(request.key);
	return request.opcode >= KW_OP_SEAL || key.type == KW_KEY_RSA ||
	       (key.type == KW_KEY_SEALED && blob_header(key.field[0]).type == KW_KEY_RSA);
}

CARD_TEST_WITH(a_card_refuses_what_its_caps_leave_out, MASTER_KEYS ",caps=0x22")
{
	const struct samples *samples = samples_get();

	ASSERT_EQ(KW_CAP_AES_CBC | KW_CAP_RSA | KW_CAP_SEALED, (int)card_read(card, KW_REG_CAPS));
	for (unsigned int i = 0; i < samples->count; i++) {
		struct request request = samples->request[i];

		EXPECT_EQ(is_cbc_rsa_or_sealing(request) ? KW_STATUS_OK : KW_STATUS_BAD_COMMAND,
			  card_execute(card, card_prepare(card, request)).status);
	}
}

static struct kw_command rsa_command(struct card *card, uint8_t opcode)
{
	struct key key = rsa_key(1024);

	return card_prepare(card, pubkey_request(opcode, &key, bytes_hex("02")));
}

CARD_TEST_WITH(rsa_rate_caps_all_engines_together, "rsa-rate=100,engines=4")
{
	struct kw_command command = rsa_command(card, KW_OP_RSA_DECRYPT);
	struct queue *queue = &card->queue[KW_CLASS_PUBKEY];
	uint64_t start = now_ns();

	for (int i = 0; i < 21; i++)
		queue_submit(card, queue, command);
	while (queue->head != queue->tail)
		ASSERT_STATUS(OK, queue_wait(queue));
	EXPECT_GE(now_ns() - start, 200 * MILLISECOND);
}

/* Were these capped too, the test would run out of time. */
CARD_TEST_WITH(rsa_rate_leaves_public_and_bulk_work_alone, "rsa-rate=1")
{
	struct kw_command private = rsa_command(card, KW_OP_RSA_DECRYPT);
	struct kw_command public = rsa_command(card, KW_OP_RSA_ENCRYPT);
	struct queue *queue = &card->queue[KW_CLASS_PUBKEY];

	for (int i = 0; i < 100; i++)
		ASSERT_STATUS(OK, card_execute(card, public));
	for (unsigned int i = 0; i < queue->depth; i++)
		queue_submit(card, queue, private);
	for (int i = 0; i < 100; i++)
		ASSERT_STATUS(OK, card_run(card, cipher_request(KW_OP_AES_XTS, 64, 512)));
	EXPECT_LT(card_read64(card, KW_REG_COMPLETED(KW_CLASS_PUBKEY)), 100 + queue->depth);
}

/* Were the delays to add up, the test would run out of time. */
CARD_TEST_WITH(latency_delays_completions_but_not_the_engine, "latency-us=100000,queue-depth=1024")
{
	uint64_t start = now_ns();
	struct queue queue;

	queue_configure(card, &queue, KW_CLASSES, KW_CLASS_BULK, 1024);
	queue_enable(card, &queue);
	while (queue.tail != queue.depth)
		queue_submit(card, &queue,
			     card_prepare(card, cipher_request(KW_OP_AES_ECB, 16, 16)));
	while (queue.head != queue.tail) {
		ASSERT_STATUS(OK, queue_wait(&queue));
		ASSERT_GE(now_ns() - start, 100 * MILLISECOND);
	}
}

TEST_HARNESS_MAIN
