/* SPDX-License-Identifier: GPL-2.0 */
/* The fixtures that every test program here shares. */
#ifndef KEYWAY_SELFTESTS_HARNESS_H
#define KEYWAY_SELFTESTS_HARNESS_H

#include <kselftest_harness.h>

#include "place.h"

/* Only a backstop: the suite has the real limit. */
#define TEST_LIMIT 900

/* Runs once with the card in service, and once with it offline. */
#define TEST_ON_CARD_AND_CPU(name) TEST_F_TIMEOUT(on, name, TEST_LIMIT)
#define TEST_ON_CARD(name)	   TEST_F_TIMEOUT(card, name, TEST_LIMIT)

/* clang-format off */
FIXTURE(on) {
	uint64_t seed;
};

FIXTURE_VARIANT(on) {
	enum place place;
};

FIXTURE_VARIANT_ADD(on, card) {
	.place = CARD,
};

FIXTURE_VARIANT_ADD(on, cpu) {
	.place = CPU,
};

FIXTURE(card) {
	uint64_t seed;
};

/* clang-format on */

/* The harness defines these four without prototypes. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmissing-prototypes"

FIXTURE_SETUP(on)
{
	self->seed = test_seed();
	work_on(variant->place);
}

FIXTURE_TEARDOWN(on)
{
}

FIXTURE_SETUP(card)
{
	self->seed = test_seed();
	work_on(CARD);
}

FIXTURE_TEARDOWN(card)
{
}

#pragma GCC diagnostic pop

#endif /* KEYWAY_SELFTESTS_HARNESS_H */
