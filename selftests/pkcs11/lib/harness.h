/* SPDX-License-Identifier: GPL-2.0 */
/* The kselftest harness, with a token of its own for each test. */
#ifndef KEYWAY_SELFTESTS_PKCS11_HARNESS_H
#define KEYWAY_SELFTESTS_PKCS11_HARNESS_H

#include <kselftest_harness.h>

#include "child.h"
#include "counters.h"
#include "folder.h"
#include "operation.h"
#include "selftests/device/lib/oracle.h"

/* Only a backstop: the suite has the real limit. */
#undef TEST_TIMEOUT_DEFAULT
#define TEST_TIMEOUT_DEFAULT 900

/* The test has a read-write session, and nobody is logged in. */
#define SESSION_TEST(name)                                                                     \
	static void name##_body(struct __test_metadata *_metadata, CK_SESSION_HANDLE session); \
	TEST(name)                                                                             \
	{                                                                                      \
		use_initialized_token();                                                       \
		module_start();                                                                \
		name##_body(_metadata, session_open(READ_WRITE));                              \
		MUST_OK(p11->C_Finalize(NULL));                                                \
	}                                                                                      \
	static void name##_body(struct __test_metadata *_metadata, CK_SESSION_HANDLE session)

#define EXPECT_BYTES(expected, seen) EXPECT_TRUE(bytes_equal(expected, seen))

/* The value of an expression, for which the cards must do something and the CPU nothing. */
#define ON_CARD(expression)                                      \
	({                                                       \
		struct counters _counted = counters_read();      \
		__auto_type _value = (expression);               \
		_counted = counters_since(_counted);             \
		MUST(_counted.completed && !_counted.fallbacks); \
		_value;                                          \
	})

static void *library;

int main(int argc, char **argv)
{
	library = module_load(KEYWAY_MODULE);
	folders_prepare();
	return test_harness_run(argc, argv);
}

#endif /* KEYWAY_SELFTESTS_PKCS11_HARNESS_H */
