// SPDX-License-Identifier: GPL-2.0
/* What the libraries leave on an engine's stack is wiped: it has pieces of keys and nonces. */
#include "lib/harness.h"
#include "lib/samples.h"
#include "lib/threads.h"

/* Completing the command and going to sleep take some stack too. */
#define USED_AFTERWARDS 1024
/* The call that wipes leaves its own return address and registers. */
#define WIPERS_FRAME 128

static size_t residue_after(struct card *card, struct request request)
{
	MUST(card_execute(card, card_prepare(card, request)).status == KW_STATUS_OK);
	threads_wait_until_idle(getpid());
	return threads_stack_residue(USED_AFTERWARDS);
}

static struct request with_new_key(uint8_t opcode, enum kw_key_type type, size_t input)
{
	struct key key = { type, { bytes_random(kw_key_info(type)->private_bytes) } };
	struct request request = pubkey_request(opcode, &key, bytes_random(input));

	request.dst_length = KW_MAX_SIGNATURE_BYTES;
	return request;
}

CORE_TEST(no_command_leaves_anything_on_a_stack, MASTER_KEYS)
{
	const struct samples *samples = samples_get();

	/* These clear what the threads left as they started. */
	for (int i = 0; i < 2; i++) {
		residue_after(card, cipher_request(KW_OP_AES_ECB, 16, 16));
		residue_after(card, with_new_key(KW_OP_PUBLIC, KW_KEY_ED25519, 0));
	}
	for (unsigned int i = 0; i < samples->count; i++)
		ASSERT_LE(residue_after(card, samples->request[i]), WIPERS_FRAME);
	for_each_type(type, 1 << KW_FAMILY_MESSAGE)
		ASSERT_LE(residue_after(card, with_new_key(KW_OP_SIGN, type, 100)), WIPERS_FRAME);
	for_each_type(type, 1 << KW_FAMILY_KEM)
		ASSERT_LE(residue_after(card, with_new_key(KW_OP_PUBLIC, type, 0)), WIPERS_FRAME);
}

TEST_HARNESS_MAIN
