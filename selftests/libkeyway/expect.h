/* SPDX-License-Identifier: GPL-2.0 */
/* Checks that the tests of libkeyway and of AF_ALG's sockets share. */
#ifndef KEYWAY_SELFTESTS_LIBKEYWAY_EXPECT_H
#define KEYWAY_SELFTESTS_LIBKEYWAY_EXPECT_H

#include <kselftest_harness.h>

#include "counters.h"
#include "process.h"
#include "support.h"

/* The suite's own limit is the one that knows how slow the kernel is. */
#undef TEST_TIMEOUT_DEFAULT
#define TEST_TIMEOUT_DEFAULT 1800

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

#endif /* KEYWAY_SELFTESTS_LIBKEYWAY_EXPECT_H */
