/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KEYWAY_FUZZ_ACTIONS_H
#define KEYWAY_FUZZ_ACTIONS_H

#include "selftests/device/lib/card.h"

struct tally {
	unsigned long actions;
	unsigned long statuses[KW_STATUS_UNFINISHED + 1];
	unsigned long fatal_causes[KW_FATAL_STATE_LOST + 1];
};

/* Takes a card that has been brought up, and leaves it and its RAM in any state. */
void act_at_random(struct card *card, struct tally *tally);

#endif /* KEYWAY_FUZZ_ACTIONS_H */
