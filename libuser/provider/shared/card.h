/* SPDX-License-Identifier: BSD-2-Clause */
/* The process's one way to the cards, and its counts of where work ran. */
#ifndef KEYWAY_PROVIDER_CARD_H
#define KEYWAY_PROVIDER_CARD_H

#include "instance.h"

/*
 * Called as the provider loads, which is before a server gives up root or enters a chroot or a
 * sandbox. If the card is optional, only a sealed key makes us open the device after this.
 */
void card_open(bool optional);

/* Gives the context, or returns why there is none. */
int card_context(struct keyway **context);

/* Whether /dev/keyway was out of reach a moment ago, so that it is too soon to try again. */
bool card_is_out_of_reach(void);
void card_note_out_of_reach(void);

void card_count_completed(void);
void card_count_fallback(enum keyway_fallback reason);
uint64_t card_completed(void);
uint64_t card_fallbacks(enum keyway_fallback reason);

#endif /* KEYWAY_PROVIDER_CARD_H */
