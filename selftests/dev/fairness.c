// SPDX-License-Identifier: GPL-2.0
/*
 * How users and processes share the cards and the limits. Shares of a card are judged by counts of
 * requests, and not by the clock.
 */
#include <linux/if_alg.h>
#include <openssl/pem.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>

#include "child.h"
#include "debug_kernel.h"
#include "lib/harness.h"
#include "uapi/keyway_alg.h"
#include "uapi/keyway_sealed.h"

#define CONTEXTS 64
#define DEPTH	 16 /* of each context's flood, which lasts 10 seconds on the capped card */
#define SIGNED	 40

static struct job signing(int bits)
{
	struct key key = rsa_key(bits);

	return job_of(rsa_request(KW_OP_SIGN, &key, pkcs1_sha256, bytes_random(32)));
}

/* Submits until it has that many or is refused, and returns how many. */
static int fill(struct dev dev, int contexts, const struct job *job, int each)
{
	int count = 0;

	for (int i = 0; i < contexts; i++) {
		struct dev context = dev_new_context(dev);

		for (int j = 0; j < each && dev_submit(context, &job->wire, 1) == 1; j++)
			count++;
	}
	return count;
}

/* Does fill() in a process of that user, which lasts as long as the test. */
static int fill_elsewhere(uid_t user, int contexts, const struct job *job, int each)
{
	int ends[2], count;
	struct dev dev;

	MUST(!pipe(ends));
	if (!fork()) {
		/* The next test needs the descriptor that leads to QEMU. */
		MUST(dup2(ends[1], STDIN_FILENO) >= 0);
		closefrom(STDERR_FILENO + 1);
		dev = dev_open();
		MUST(!setuid(user) && !prctl(PR_SET_PDEATHSIG, SIGKILL));
		count = fill(dev, contexts, job, each);
		MUST(write(STDIN_FILENO, &count, sizeof(count)) == sizeof(count));
		pause();
	}
	close(ends[1]);
	MUST(read(ends[0], &count, sizeof(count)) == sizeof(count));
	close(ends[0]);
	return count;
}

static void hold_the_capped_card(void)
{
	set_online(LESSER_CARD, true);
	set_online(FULL_CARD, false);
	hold(LESSER_CARD, KW_CLASS_PUBKEY);
}

/* Signs one request at a time, and returns what the others had done meanwhile. */
static uint64_t others_work_beside(struct dev dev, struct job *job)
{
	uint64_t before;

	release(LESSER_CARD);
	/* The first waits for what the others already had on the card. */
	MUST(!job_error(dev, job));
	before = cards_completed();
	for (int i = 0; i < SIGNED; i++)
		MUST(!job_error(dev, job));
	return cards_completed() - before - SIGNED;
}

/* Each of two has at least 40%. */
static void expect_even(struct __test_metadata *_metadata, uint64_t ours, uint64_t theirs)
{
	TH_LOG("%lu requests beside %lu", ours, theirs);
	if (on_debug_kernel())
		SKIP(return, "the debug kernel, and not the card, limits a caller");
	EXPECT_LE(2 * theirs, 3 * ours);
	EXPECT_LE(2 * ours, 3 * theirs);
}

DEV_TEST(many_contexts_give_a_process_no_more_of_a_card)
{
	struct job job = signing(2048);

	hold_the_capped_card();
	ASSERT_EQ(CONTEXTS * DEPTH, fill_elsewhere(0, CONTEXTS, &job, DEPTH));
	expect_even(_metadata, SIGNED, others_work_beside(dev, &job));
}

DEV_TEST(many_processes_give_a_user_no_more_of_a_card)
{
	struct job job = signing(2048);

	hold_the_capped_card();
	for (int i = 0; i < 16; i++)
		ASSERT_EQ(4 * DEPTH, fill_elsewhere(NOBODY, 4, &job, DEPTH));
	expect_even(_metadata, SIGNED, others_work_beside(dev, &job));
}

DEV_TEST(two_floods_share_a_card_evenly)
{
	struct job job = signing(2048);
	struct kw_dev_result results[2 * SIGNED];
	uint64_t before = cards_completed();

	hold_the_capped_card();
	ASSERT_EQ(CONTEXTS * DEPTH, fill_elsewhere(0, CONTEXTS, &job, DEPTH));
	for (int i = 0; i < 4 * SIGNED; i++)
		ASSERT_EQ(1, dev_submit(dev, &job.wire, 1));
	release(LESSER_CARD);
	ASSERT_EQ(2 * SIGNED, dev_collect(dev, results, 2 * SIGNED, 2 * SIGNED, FOREVER));
	expect_even(_metadata, 2 * SIGNED, cards_completed() - before - 2 * SIGNED);
}

/* Taking turns, each cheap request would wait for a dear one. */
DEV_TEST(dear_requests_leave_time_for_several_cheap_ones)
{
	struct job dear = signing(4096), cheap = job_of(small_request(KW_CLASS_PUBKEY));

	hold_the_capped_card();
	ASSERT_EQ(CONTEXTS * DEPTH, fill_elsewhere(0, CONTEXTS, &dear, DEPTH));
	ASSERT_EQ(1, dev_submit(dev, &cheap.wire, 1));
	/* Makes the dear ones that are on the card take longer than all the cheap ones together. */
	sleep(1);
	EXPECT_LE(others_work_beside(dev, &cheap), SIGNED / 2);
}

/* Each ask holds an engine for as long as hundreds of signatures. */
DEV_TEST(searches_for_rsa_keys_leave_time_for_signatures)
{
	struct key type = { .type = KW_KEY_RSA };
	struct job search = job_of(seal_request(KW_OP_GENERATE_SEALED, &type, KW_USE_SIGN, 4096));
	struct job job = signing(2048);

	hold(FULL_CARD, KW_CLASS_PUBKEY);
	for (uid_t user = 0; user < 4; user++)
		ASSERT_EQ(DEPTH, fill_elsewhere(user, 1, &search, DEPTH));
	EXPECT_EQ(1, cards_pending());
	usleep(300000);
	release(FULL_CARD);
	EXPECT_LE(others_work_beside(dev, &job), SIGNED / 4);
}

/* A public-key socket, whose requests reach the driver through the kernel's crypto API. */
static int signing_socket(void)
{
	struct sockaddr_alg address = { AF_ALG, "akcipher", .salg_name = "pkcs1(rsa,sha256)" };
	FILE *file = fopen("build/selftests/apps/rsa2048.pem", "re");
	int bound = socket(AF_ALG, SOCK_SEQPACKET, 0), length;
	uint8_t *der = NULL;

	MUST(file);
	length = i2d_PrivateKey(PEM_read_PrivateKey(file, NULL, NULL, NULL), &der);
	MUST(length > 0 && !bind(bound, (struct sockaddr *)&address, sizeof(address)));
	MUST(setsockopt(bound, SOL_ALG, ALG_SET_KEY, der, length) > 0);
	return bound;
}

static void sign_through(int socket)
{
	struct {
		size_t length;
		int level, type;
		uint32_t op;
	} control = { CMSG_LEN(sizeof(control.op)), SOL_ALG, ALG_SET_OP, KW_ALG_OP_SIGN };
	uint8_t bytes[256] = {};
	struct iovec digest = { bytes, 32 };
	struct msghdr message = { NULL, 0, &digest, 1, &control, sizeof(control) };

	MUST(sendmsg(socket, &message, 0) > 0 && read(socket, bytes, sizeof(bytes)) == 256);
}

static uint64_t others_work_beside_socket(int socket)
{
	uint64_t before;

	sign_through(socket);
	before = cards_completed();
	for (int i = 0; i < SIGNED; i++)
		sign_through(socket);
	return cards_completed() - before - SIGNED;
}

DEV_TEST(searches_leave_time_for_a_socket_too)
{
	struct key type = { .type = KW_KEY_RSA };
	struct job search = job_of(seal_request(KW_OP_GENERATE_SEALED, &type, KW_USE_SIGN, 4096));
	int socket = accept(signing_socket(), NULL, NULL);

	ASSERT_EQ(4 * DEPTH, fill_elsewhere(NOBODY, 4, &search, DEPTH));
	/* An earlier test's search may have earned a pause. */
	WAIT_UNTIL(cards_pending());
	EXPECT_LE(others_work_beside_socket(socket), SIGNED / 4);
}

DEV_TEST(a_socket_gets_its_share_beside_a_flood)
{
	int socket = accept(signing_socket(), NULL, NULL);
	struct job job = signing(2048);

	hold_the_capped_card();
	ASSERT_EQ(CONTEXTS * DEPTH, fill_elsewhere(NOBODY, CONTEXTS, &job, DEPTH));
	release(LESSER_CARD);
	expect_even(_metadata, SIGNED, others_work_beside_socket(socket));
}

DEV_TEST(many_sockets_give_a_user_no_more_of_a_card)
{
	struct job job = signing(2048);
	int bound = signing_socket();

	hold_the_capped_card();
	for (int i = 0; i < 16; i++) {
		if (fork())
			continue;
		MUST(dup2(accept(bound, NULL, NULL), STDIN_FILENO) >= 0);
		closefrom(STDERR_FILENO + 1);
		MUST(!setuid(NOBODY) && !prctl(PR_SET_PDEATHSIG, SIGKILL));
		for (;;)
			sign_through(STDIN_FILENO);
	}
	WAIT_UNTIL(cards_pending() > 1);
	expect_even(_metadata, SIGNED, others_work_beside(dev, &job));
}

static struct job large_job(void)
{
	struct request request = cipher_request(KW_OP_AES_ECB, 16, 0);

	request.src = bytes_zero(KW_DEV_MAX_BULK_BYTES);
	request.dst_length = request.src.length;
	return job_of(request);
}

DEV_TEST(memory_is_limited_by_process_and_user_and_some_is_left_for_the_next)
{
	const int context = KW_DEV_MAX_BYTES / KW_DEV_MAX_BULK_BYTES / 2, process = context * 5 / 4;
	struct job job = large_job();

	hold(FULL_CARD, KW_CLASS_BULK);
	EXPECT_EQ(process, fill_elsewhere(NOBODY, CONTEXTS, &job, context));
	EXPECT_EQ(process, fill_elsewhere(NOBODY, CONTEXTS, &job, context));
	EXPECT_EQ(process / 2, fill_elsewhere(NOBODY, CONTEXTS, &job, context));
	EXPECT_EQ(process / 4, fill_elsewhere(NOBODY, CONTEXTS, &job, context));
	EXPECT_EQ(context, fill(dev, 1, &job, process));
}

TEST_HARNESS_MAIN
