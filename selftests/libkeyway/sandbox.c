// SPDX-License-Identifier: GPL-2.0
/* libkeyway under a filter that kills for any call that OpenSSH's would not allow. */
#include <fcntl.h>
#include <sys/syscall.h>

#include "expect.h"

static struct signer signer;
static uint8_t blob[KEYWAY_SEALED_MAX];
static ssize_t blob_length;

FIXTURE(sandbox)
{
	struct counters before;
};

FIXTURE_SETUP(sandbox)
{
	if (!can_filter_calls())
		SKIP(return, NO_SECCOMP);
	closefrom(FIRST);
	setenv("KEYWAY_TRANSPORT", "dev", 1);
	ASSERT_EQ(0, signer_open(&signer, context()));
	blob_length = keyway_seal(signer.key, KEYWAY_USE_SIGN, blob, sizeof(blob));
	ASSERT_GT(blob_length, 0);
	self->before = counters_read();
}

FIXTURE_TEARDOWN(sandbox)
{
}

static void enter_sandbox(void)
{
	static const unsigned int calls[] = {
		SYS_read, SYS_poll,   SYS_close,   SYS_brk,
		SYS_mmap, SYS_munmap, SYS_madvise, SYS_clock_gettime,
	};

	allow_only(calls, ARRAY_SIZE(calls));
}

static bool uses_a_queue(void)
{
	struct keyway_request request, *pointer = &request;
	struct keyway_queue *queue;
	struct value out;
	bool works;

	request = signer_request(&signer, &out);
	works = !keyway_queue_open(context(), &queue) && keyway_submit(queue, &pointer, 1) == 1 &&
		keyway_collect(queue, &pointer, 1, 1, 600000) == 1 &&
		!memcmp(out.data, BYTES(signer.signature));
	keyway_queue_close(queue);
	return works;
}

/* Returns 0, or the number of the step that failed. */
static int use_everything(void)
{
	uint8_t text[32] = { 1 };
	struct keyway_cipher *cipher;
	struct keyway_key *key;

	if (signer_check(&signer))
		return 1;
	if (!uses_a_queue())
		return 2;
	if (keyway_cipher_open(context(), KEYWAY_AES_ECB, text, 16, &cipher) ||
	    keyway_cipher_encrypt(cipher, NULL, text, sizeof(text), text))
		return 3;
	keyway_cipher_close(cipher);
	if (keyway_key_generate(context(), KEYWAY_KEY_X25519, NULL, 0, &key))
		return 4;
	keyway_key_close(key);
	keyway_key_close(signer.key);
	if (keyway_sealed_check(context(), blob, blob_length) ||
	    keyway_key_import_sealed(context(), blob, blob_length, &signer.key) ||
	    signer_check(&signer))
		return 5;
	if (keyway_count_fallbacks(context(), KEYWAY_FALLBACK_CHEAPER, 0))
		return 6;
	keyway_key_close(signer.key);
	keyway_close(context());
	return 0;
}

TEST_F(sandbox, a_child_that_is_confined_before_its_first_call_uses_the_card)
{
	pid_t child = fork();

	if (!child) {
		/* Its new descriptors must get past this number. */
		close(STDIN_FILENO);
		enter_sandbox();
		_exit(use_everything());
	}
	EXPECT_EQ(0, child_status(child));
	EXPECT_ON_CARD(self->before, 7);
}

static int sign_with_no_descriptors_allowed(bool has_signed)
{
	pid_t child = fork();

	if (child)
		return child_status(child);
	if ((has_signed && signer_check(&signer)) || setrlimit(RLIMIT_NOFILE, &(struct rlimit){}))
		abort();
	enter_sandbox();
	_exit(-signer_check(&signer));
}

TEST_F(sandbox, a_child_that_may_have_no_descriptor_keeps_the_card_or_gets_an_error)
{
	EXPECT_EQ(0, sign_with_no_descriptors_allowed(true));
	EXPECT_EQ(EMFILE, sign_with_no_descriptors_allowed(false));
	EXPECT_ON_CARD(self->before, 2);
}

TEST_F(sandbox, a_context_that_expects_one_opens_nothing_after_its_descriptor_was_closed)
{
	struct keyway_queue *queue;
	pid_t child;

	keyway_expect_sandbox(context());
	closefrom(FIRST);
	child = fork();
	if (!child) {
		enter_sandbox();
		_exit(signer_check(&signer) != -EBADF ||
		      keyway_queue_open(context(), &queue) != -EBADF ||
		      keyway_count_fallbacks(context(), KEYWAY_FALLBACK_NO_CARD, 1) != -EBADF);
	}
	EXPECT_EQ(0, child_status(child));

	/* A sealed key has no other way, and then the rest benefit too. */
	EXPECT_EQ(0, keyway_sealed_check(context(), blob, blob_length));
	EXPECT_EQ(0, signer_check(&signer));
	EXPECT_ON_CARD(self->before, 2);
}

TEST_F(sandbox, a_context_that_expects_one_repeats_why_it_has_no_node)
{
	struct keyway *keyway;
	pid_t child = fork();

	if (!child) {
		if (!lose_privileges(NULL) || keyway_open_dev(&keyway))
			abort();
		keyway_expect_sandbox(keyway);
		enter_sandbox();
		_exit(-keyway_count_fallbacks(keyway, KEYWAY_FALLBACK_NO_CARD, 1));
	}
	EXPECT_EQ(EACCES, child_status(child));
}

TEST_HARNESS_MAIN
