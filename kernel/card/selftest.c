// SPDX-License-Identifier: GPL-2.0
/*
 * The known-answer test that a card must pass to enter service. It proves each
 * class's whole path: DMA both ways, an engine, and the interrupt. A card that
 * lacks the algorithm is sent a harmless forget, which proves the path alone.
 */
#include "selftest.h"

#define KW_TEST_SPACE 256 /* whole cache lines on every machine */

struct kw_known_answer {
	u32 capability;
	u8 opcode;
	u8 key_length;
	u8 length;
	union {
		u8 bytes[KW_AES_KEY_SPACE];
		struct {
			struct kw_key_header header;
			u8 scalar[32];
		} x25519;
	} key;
	u8 input[32];
	u8 output[32];
};

/* The test of one class. It needs no allocation, so it can run while memory is short. */
struct kw_selftest {
	struct kw_card *card;
	const struct kw_known_answer *answer;
	enum kw_selftest_result result;
	struct kw_request req;
	struct kw_key key;
	struct scatterlist sg;
	u8 key_bytes[KW_AES_KEY_SPACE];
	u8 *data; /* for DMA, so apart from the rest */
};

static const struct kw_known_answer kw_known_answers[KW_CLASSES] = {
	/* AES-128 of a zero block under a zero key */
	[KW_CLASS_BULK] = {
		.capability = KW_CAP_AES_ECB,
		.opcode = KW_OP_AES_ECB,
		.key_length = 16,
		.length = 16,
		.output = { 0x66, 0xe9, 0x4b, 0xd4, 0xef, 0x8a, 0x2c, 0x3b,
			    0x88, 0x4c, 0xfa, 0x59, 0xca, 0x34, 0x2b, 0x2e },
	},
	/* RFC 7748, section 5.2: one iteration from k = u = 9 */
	[KW_CLASS_PUBKEY] = {
		.capability = KW_CAP_X25519,
		.opcode = KW_OP_AGREE,
		.key_length = sizeof(struct kw_key_header) + 32,
		.length = 32,
		.key.x25519 = {
			.header = { .type = KW_KEY_X25519, .length = { cpu_to_le16(32) } },
			.scalar = { 9 },
		},
		.input = { 9 },
		.output = { 0x42, 0x2c, 0x8e, 0x7a, 0x62, 0x27, 0xd7, 0xbc,
			    0xa1, 0x35, 0x0b, 0x3e, 0x2b, 0xb7, 0x27, 0x9f,
			    0x78, 0x97, 0xb8, 0x7b, 0xb6, 0x85, 0x4b, 0x78,
			    0x3c, 0x60, 0xe8, 0x03, 0x11, 0xae, 0x30, 0x79 },
	},
};

static const struct kw_known_answer kw_path_only = { .opcode = KW_OP_FORGET };

static void kw_selftest_done(struct kw_request *req)
{
	struct kw_selftest *test = container_of(req, struct kw_selftest, req);
	bool passed = req->outcome == KW_ANSWERED &&
		      !memcmp(test->data, test->answer->output, test->answer->length);

	if (!passed && req->outcome != KW_EVICTED)
		kw_card_report(test->card, KW_FAULT_SELFTEST, test->key.class);
	/* Pairs with kw_selftest_classes(): whoever sees the result may reuse the request. */
	smp_store_release(&test->result, passed ? KW_SELFTEST_PASSED : KW_SELFTEST_FAILED);
	kw_card_check_now(test->card);
}

static void kw_selftest_submit(struct kw_selftest *test)
{
	const struct kw_known_answer *answer = test->answer;
	struct kw_data data = { .length = answer->length };
	struct kw_request *req = &test->req;

	memcpy(test->data, answer->input, answer->length);
	if (test->key.class == KW_CLASS_BULK)
		data.sg = &test->sg;
	else
		data.bytes = test->data;
	*req = (struct kw_request){
		.returned = kw_selftest_done,
		.key = &test->key,
		.src = data,
		.dst = data,
		.opcode = answer->opcode,
		.options = KW_REQ_INTERNAL | KW_REQ_ACCEPTED,
	};

	WRITE_ONCE(test->result, KW_SELFTEST_RUNNING);
	if (kw_queue_submit(kw_card_queue(test->card, test->key.class), req, KW_SUBMIT_PLAINLY) !=
	    KW_QUEUED)
		kw_selftest_done(req);
}

/* Joins a test that is already running. */
void kw_selftest_start(struct kw_card *card, unsigned int classes)
{
	unsigned int cls;

	lockdep_assert_held(&card->lock);
	if (kw_selftest_classes(card, KW_SELFTEST_RUNNING))
		return;

	for (cls = 0; cls < KW_CLASSES; cls++) {
		if (classes & BIT(cls))
			kw_selftest_submit(&card->selftests[cls]);
		else
			WRITE_ONCE(card->selftests[cls].result, KW_SELFTEST_PASSED);
	}
}

/* The classes whose latest test has @result. */
unsigned int kw_selftest_classes(struct kw_card *card, enum kw_selftest_result result)
{
	unsigned int cls, classes = 0;

	for (cls = 0; cls < KW_CLASSES; cls++) {
		/* Pairs with kw_selftest_done(). */
		if (smp_load_acquire(&card->selftests[cls].result) == result)
			classes |= BIT(cls);
	}
	return classes;
}

int kw_selftest_init(struct kw_card *card)
{
	unsigned int cls;

	card->selftests = devm_kcalloc(&card->pdev->dev, KW_CLASSES, sizeof(*card->selftests),
				       GFP_KERNEL);
	if (!card->selftests)
		return -ENOMEM;
	for (cls = 0; cls < KW_CLASSES; cls++) {
		const struct kw_known_answer *answer = &kw_known_answers[cls];
		struct kw_selftest *test = &card->selftests[cls];

		if (!(card->capabilities & answer->capability))
			answer = &kw_path_only;

		test->data = devm_kzalloc(&card->pdev->dev, KW_TEST_SPACE, GFP_KERNEL);
		if (!test->data)
			return -ENOMEM;
		sg_init_one(&test->sg, test->data, KW_TEST_SPACE);
		test->card = card;
		test->answer = answer;
		memcpy(test->key_bytes, answer->key.bytes, sizeof(test->key_bytes));
		test->key = (struct kw_key){
			.data = test->key_bytes,
			.length = answer->key_length,
			.class = cls,
		};
	}
	return 0;
}
