/* SPDX-License-Identifier: GPL-2.0 */
/* The kselftest harness, with a fresh QEMU and card for each test. */
#ifndef KEYWAY_DEVICE_HARNESS_H
#define KEYWAY_DEVICE_HARNESS_H

#include <kselftest_harness.h>

#include "card.h"
#include "keys.h"
#include "oracle.h"

/* Room for thousands of round trips to QEMU on a crowded machine. */
#undef TEST_TIMEOUT_DEFAULT
#define TEST_TIMEOUT_DEFAULT 90

#define MACHINE_TEST(name, arguments)                                                  \
	static void name##_body(struct __test_metadata *_metadata, struct card *card); \
	TEST(name)                                                                     \
	{                                                                              \
		struct card card;                                                      \
		card_start(&card, arguments);                                          \
		name##_body(_metadata, &card);                                         \
		card_stop(&card);                                                      \
	}                                                                              \
	static void name##_body(struct __test_metadata *_metadata, struct card *card)

#define CARD_TEST(name)			 MACHINE_TEST(name, CARD_DEVICE)
#define CARD_TEST_WITH(name, properties) MACHINE_TEST(name, CARD_DEVICE "," properties)
#define SEALING_TEST(name)		 MACHINE_TEST(name, SEALING_CARD)

#define ASSERT_BYTES(expected, seen) ASSERT_TRUE(bytes_equal(expected, seen))
#define EXPECT_STATUS(name, result)  EXPECT_EQ(KW_STATUS_##name, (result).status)
#define ASSERT_STATUS(name, result)  ASSERT_EQ(KW_STATUS_##name, (result).status)

#endif /* KEYWAY_DEVICE_HARNESS_H */
