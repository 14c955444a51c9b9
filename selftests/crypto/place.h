/* SPDX-License-Identifier: GPL-2.0 */
/* Chooses where requests run, and proves by the counters that they did. */
#ifndef KEYWAY_SELFTESTS_PLACE_H
#define KEYWAY_SELFTESTS_PLACE_H

#include "transform.h"

enum place {
	CARD,
	CPU
};

/* Sets offload=always, puts the first card online or offline, and starts counting. */
void work_on(enum place place);
void set_offload(const char *value);
void set_online(unsigned int card, bool online);
void start_counting(void);

/* Each judges the requests since the last one or start_counting(), and prints what differs. */
bool ran_there(uint64_t requests);
bool ran_split(uint64_t on_card, const char *reason, uint64_t on_cpu);

/* As run_sample(), except that ENODEV is right where neither card nor software can serve. */
bool gives(const struct transform *transform, struct sample sample);

/* Whether the request gives that error; or ENODEV, in the same circumstances. */
bool fails_with(const struct transform *transform, struct request request, int error);

/* Whether the kernel has generic code for a public-key transform's algorithm. */
bool open_generic_twin(struct transform *twin, const struct transform *transform);

/* KEYWAY_SEED, or 1. */
uint64_t test_seed(void);

/* How many random cases to try: more in "make test-full". */
unsigned int test_rounds(unsigned int quick);

#endif /* KEYWAY_SELFTESTS_PLACE_H */
