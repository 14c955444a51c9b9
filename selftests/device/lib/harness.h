/* SPDX-License-Identifier: GPL-2.0 */
/* The kselftest harness, with a fresh card for each test. */
#ifndef KEYWAY_DEVICE_HARNESS_H
#define KEYWAY_DEVICE_HARNESS_H

#include <kselftest_harness.h>

#include "card.h"
#include "keys.h"
#include "oracle.h"
#include "uapi/keyway_algorithms.h"

/* Room for thousands of round trips to QEMU on a crowded machine. */
#undef TEST_TIMEOUT_DEFAULT
#define TEST_TIMEOUT_DEFAULT 90

#define MACHINE_TEST(name, start, arguments, ...)                                      \
	static void name##_body(struct __test_metadata *_metadata, struct card *card); \
	TEST(name)                                                                     \
	{                                                                              \
		struct card card = { __VA_ARGS__ };                                    \
		start(&card, arguments);                                               \
		name##_body(_metadata, &card);                                         \
		card_stop(&card);                                                      \
	}                                                                              \
	static void name##_body(struct __test_metadata *_metadata, struct card *card)

/* For any front end. */
#define CARD_TEST_WITH(name, properties) MACHINE_TEST(name, card_start, properties)
#define CARD_TEST(name)			 CARD_TEST_WITH(name, "")
#define SEALING_TEST(name)		 CARD_TEST_WITH(name, MASTER_KEYS)

/* For what only one of them can show. */
#define QEMU_TEST(name, arguments) MACHINE_TEST(name, card_start_qemu, arguments)
#define CORE_TEST(name, properties) \
	MACHINE_TEST(name, card_start, properties, .machine = &core_machine)

#define ASSERT_BYTES(expected, seen) ASSERT_TRUE(bytes_equal(expected, seen))
#define EXPECT_STATUS(name, result)  EXPECT_EQ(KW_STATUS_##name, (result).status)
#define ASSERT_STATUS(name, result)  ASSERT_EQ(KW_STATUS_##name, (result).status)

#endif /* KEYWAY_DEVICE_HARNESS_H */
