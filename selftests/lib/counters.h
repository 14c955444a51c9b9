/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The driver's counters in sysfs, which prove where a request ran.
 *
 *	struct counters before = counters_read();
 *	...
 *	EXPECT_EQ(counters_since(before).completed, 1);
 *	EXPECT_EQ(counters_since(before).fallbacks, 0);
 *
 * A file that is missing or holds no number aborts the program, so that a
 * misspelt name cannot pass for a counter that stood still.
 */
#ifndef KEYWAY_SELFTESTS_COUNTERS_H
#define KEYWAY_SELFTESTS_COUNTERS_H

#include <stdint.h>

#define CARDS_DIR  "/sys/class/keyway"
#define DRIVER_DIR "/sys/bus/pci/drivers/keyway"

struct counters {
	uint64_t completed; /* by all cards */
	uint64_t fallbacks; /* for all reasons */
};

struct counters counters_read(void);
struct counters counters_since(struct counters before);

/* name is a path in the card's folder, such as "stats/backlogged". */
uint64_t card_counter(unsigned int card, const char *name);

/* The sum over the cards that are present; 0 with none. */
uint64_t cards_counter(const char *name);

/* reason is a file in the driver's fallbacks folder, such as "no_card". */
uint64_t fallback_counter(const char *reason);

/* The sum of the numbers in all files that match a glob(3) pattern, of which there must be one. */
uint64_t sysfs_sum(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif /* KEYWAY_SELFTESTS_COUNTERS_H */
