/* SPDX-License-Identifier: GPL-2.0 */
/* The kselftest harness, with a new context and an idle card for each test. */
#ifndef KEYWAY_SELFTESTS_DEV_HARNESS_H
#define KEYWAY_SELFTESTS_DEV_HARNESS_H

#include <kselftest_harness.h>

#include "counters.h"
#include "job.h"
#include "machine.h"
#include "selftests/device/lib/keys.h"
#include "selftests/device/lib/oracle.h"

/* Only a backstop: the suite has the real limit. */
#undef TEST_TIMEOUT_DEFAULT
#define TEST_TIMEOUT_DEFAULT 3600

/* Nothing that a program asks of /dev/keyway may run on the CPU, or be blamed on a card. */
static inline uint64_t mishaps(void)
{
	struct card card = card_in(FULL_CARD);

	return card_number(&card, "stats/faults") + card_number(&card, "stats/errors") +
	       fallback_counter("*");
}

#define DEV_TEST_THAT_MAY(name, cause_mishaps)                                      \
	static void name##_body(struct __test_metadata *_metadata, struct dev dev); \
	TEST(name)                                                                  \
	{                                                                           \
		uint64_t before;                                                    \
		skip_reason = _metadata->results->reason;                           \
		machine_restore();                                                  \
		before = mishaps();                                                 \
		name##_body(_metadata, dev_open());                                 \
		ASSERT_TRUE((cause_mishaps) || mishaps() == before);                \
	}                                                                           \
	static void name##_body(struct __test_metadata *_metadata, struct dev dev)

#define DEV_TEST(name)	 DEV_TEST_THAT_MAY(name, false)
#define FAULT_TEST(name) DEV_TEST_THAT_MAY(name, true)

#define EXPECT_ERROR(error, request)                        \
	do {                                                \
		struct job _job = job_of(request);          \
		EXPECT_EQ(-(error), job_error(dev, &_job)); \
		EXPECT_TRUE(job_is_untouched(&_job));       \
	} while (0)

#define SPAN(type, member)                                                        \
	{                                                                         \
		offsetof(struct type, member), sizeof(((struct type *)0)->member) \
	}

struct span {
	size_t offset, length;
};

#define for_each_class(cls) for (enum kw_class cls = 0; (cls) < KW_CLASSES; (cls)++)

static const struct kw_rsa_params pkcs1_sha256 = { KW_PADDING_PKCS1, KW_HASH_SHA256 };

#endif /* KEYWAY_SELFTESTS_DEV_HARNESS_H */
