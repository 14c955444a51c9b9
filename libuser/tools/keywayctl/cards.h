/* SPDX-License-Identifier: BSD-2-Clause */
/* The cards that the driver has now. */
#ifndef KEYWAYCTL_CARDS_H
#define KEYWAYCTL_CARDS_H

#include <sys/types.h>

#include "libuser/tools/shared/json.h"
#include "sysfs.h"
#include "uapi/keyway_algorithms.h"

/* A card's counters in stats/, but for "pending", which is a level */
enum card_counter {
	COUNTER_COMPLETED,
	COUNTER_BACKLOGGED,
	COUNTER_ERRORS,
	COUNTER_FAULTS,
	COUNTER_RESETS,
	COUNTER_REPLAYED,
	COUNTER_RESTORED,
	CARD_COUNTERS
};

enum master_key {
	MASTER_PRESENT,
	MASTER_PREVIOUS,
	MASTER_KEYS
};

#define NO_MASTER_KEY "none"

struct counter_info {
	const char *name;
	const char *meaning;
};

struct card {
	int dir; /* stays with this card, even if another takes its name */
	ino_t identity;
	struct word name, address, state, last_fault, version;
	struct word master_keys[MASTER_KEYS]; /* fingerprints */
	uint64_t capabilities, queue_pairs, pending;
	uint64_t engines[KW_CLASSES];
	uint64_t counters[CARD_COUNTERS];
};

struct cards {
	struct card *card;
	size_t count;
};

#define for_each_card(c, all) \
	for (const struct card *(c) = (all)->card; (c) < (all)->card + (all)->count; (c)++)

extern const char *const class_names[KW_CLASSES];
extern const struct counter_info card_counters[CARD_COUNTERS];

/* Dies unless the module is loaded. */
void require_driver(void);

/* Leaves out a card that goes away while it is being read. */
struct cards cards_find(void);
/* Those named, or all for no name or "all". Dies on an unknown name. */
struct cards cards_select(char **names, int count);
void cards_free(struct cards *cards);

bool card_in_service(const struct card *card);
/* Reads the file @name in the card's folder @group. */
bool card_read(const struct card *card, const char *group, const char *name, uint64_t *number);
/* After a failed read: returns if the cause is that the card has gone, and dies otherwise. */
void card_expect_gone(const struct card *card);

/* Appends an object that says which card this is and how it is, and returns it. */
json_object *json_add_card(json_object *array, const struct card *card);

#endif
