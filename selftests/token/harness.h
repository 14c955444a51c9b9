/* SPDX-License-Identifier: GPL-2.0 */
/* The kselftest harness, with a scratch folder for each test's token. */
#ifndef KEYWAY_SELFTESTS_TOKEN_HARNESS_H
#define KEYWAY_SELFTESTS_TOKEN_HARNESS_H

#include <kselftest_harness.h>

#include "process.h"
#include "support.h"

/* Room for a slow disk, or an emulated CPU, on a crowded machine. */
#undef TEST_TIMEOUT_DEFAULT
#define TEST_TIMEOUT_DEFAULT 300

#define TOKEN_TEST(name)                                            \
	static void name##_body(struct __test_metadata *_metadata); \
	TEST(name)                                                  \
	{                                                           \
		scratch_start();                                    \
		name##_body(_metadata);                             \
		scratch_remove();                                   \
	}                                                           \
	static void name##_body(struct __test_metadata *_metadata)

/* Runs the statements in a child that carries on with the parent's session, and waits for it. */
#define IN_CHILD(statements)                        \
	do {                                        \
		pid_t child_ = fork();              \
		if (!child_) {                      \
			statements;                 \
			_exit(0);                   \
		}                                   \
		ASSERT_EQ(0, child_status(child_)); \
	} while (0)

#endif /* KEYWAY_SELFTESTS_TOKEN_HARNESS_H */
