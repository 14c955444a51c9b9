/* SPDX-License-Identifier: GPL-2.0 */
/* Checks that the tests in this folder share. */
#ifndef KEYWAY_SELFTESTS_AFALG_EXPECT_H
#define KEYWAY_SELFTESTS_AFALG_EXPECT_H

#include <kselftest_harness.h>

#include "counters.h"
#include "oracle.h"

/* The suite's own limit is the one that knows how slow the kernel is. */
#undef TEST_TIMEOUT_DEFAULT
#define TEST_TIMEOUT_DEFAULT 1800

#define BYTES(value) (value).data, (value).length
#define ROOM(value)  (value).data, sizeof((value).data)

/* call must return the length of expected, with the same bytes in out. */
#define EXPECT_RESULT(call, out, expected)                         \
	do {                                                       \
		EXPECT_EQ((ssize_t)(expected).length, call);       \
		EXPECT_EQ(0, memcmp((out).data, BYTES(expected))); \
	} while (0)

#define EXPECT_ON_CARD(before, count)                               \
	do {                                                        \
		EXPECT_GE(counters_since(before).completed, count); \
		EXPECT_EQ(0, counters_since(before).fallbacks);     \
	} while (0)

#define NO_CIPHERS "this kernel's AF_ALG refuses accelerators"

static const struct keyway_padding pkcs1_sha256 = { .scheme = KEYWAY_PADDING_PKCS1, .hash = KEYWAY_HASH_SHA256 };

/* Every test is a process of its own, so the context is left to its exit. */
static inline struct keyway *context(void)
{
	static struct keyway *keyway;

	if (!keyway && keyway_open(&keyway))
		abort();
	return keyway;
}

/* examples.sh proves that this is false only on the kernels where it should be. */
static inline bool ciphers_are_reachable(void)
{
	struct keyway_cipher *cipher;
	int err = keyway_cipher_open(context(), KEYWAY_AES_ECB, "sixteen byte key", 16, &cipher);

	keyway_cipher_close(cipher);
	return err != -EAFNOSUPPORT;
}

#endif /* KEYWAY_SELFTESTS_AFALG_EXPECT_H */
