// SPDX-License-Identifier: GPL-2.0
/* A context that is older than the module and the card. The guest starts with neither. */
#include <openssl/pem.h>

#include "expect.h"

#define STATE CARDS_DIR "/keyway0/state"

static bool shell(const char *command)
{
	pid_t child = fork();

	if (!child) {
		execl("/bin/sh", "sh", "-c", command, NULL);
		_exit(1);
	}
	return !child_status(child);
}

static uint8_t *blob;
static long blob_length;

static int check_sealed(struct keyway *keyway)
{
	return keyway_sealed_check(keyway, blob, blob_length);
}

static int check_sealed_without_permission(void)
{
	struct keyway *keyway;
	pid_t child = fork();

	if (!child)
		_exit(!lose_privileges(NULL) || keyway_open_dev(&keyway) ? 0 :
									   -check_sealed(keyway));
	return -child_status(child);
}

TEST(a_context_waits_for_the_module_and_a_key_outlasts_the_card)
{
	BIO *file = BIO_new_file("selftests/fixtures/sealed-v1-p256.pem", "r");
	struct keyway_queue *queue;
	struct counters before;
	struct signer signer;
	int err;

	ASSERT_TRUE(
		PEM_bytes_read_bio(&blob, &blob_length, NULL, KEYWAY_SEALED_PEM, file, NULL, NULL));
	EXPECT_EQ(-ENOPKG, check_sealed(context()));
	EXPECT_EQ(-ENOPKG, signer_open(&signer, context()));
	EXPECT_EQ(-ENOPKG, keyway_queue_open(context(), &queue));
	EXPECT_EQ(-ENOPKG, keyway_count_fallbacks(context(), KEYWAY_FALLBACK_NO_CARD, 1));

	ASSERT_TRUE(shell("modprobe keyway"));
	EXPECT_EQ(-ENODEV, signer_open(&signer, context()));
	EXPECT_EQ(-ENODEV, check_sealed(context()));
	EXPECT_EQ(-EACCES, check_sealed_without_permission());
	EXPECT_EQ(0, keyway_queue_open(context(), &queue));

	ASSERT_TRUE(shell("vm-qmp device_add \"{'driver': 'keyway', 'bus': 'rp0'}\" >/dev/null"));
	/* The suite's time limit ends this. */
	while ((err = signer_open(&signer, context())) == -ENODEV)
		usleep(100000);
	ASSERT_EQ(0, err);

	ASSERT_TRUE(shell("until grep -qx online " STATE "; do sleep 0.1; done"));
	EXPECT_EQ(-ENOMEDIUM, check_sealed(context()));
	ASSERT_TRUE(shell("echo offline >" STATE));
	EXPECT_EQ(-ENODEV, signer_check(&signer));
	ASSERT_TRUE(shell("echo online >" STATE));
	before = counters_read();
	while ((err = signer_check(&signer)) == -ENODEV)
		usleep(100000);
	EXPECT_EQ(0, err);
	EXPECT_ON_CARD(before, 1);
}

TEST_HARNESS_MAIN
