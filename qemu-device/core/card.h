/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A card's life. A front end initialises the card, changes its settings, gives
 * it a vault, prepares it, and starts its workers (worker.h). It then passes on
 * register accesses (registers.h), resets, and other events (control.h).
 */
#ifndef KEYWAY_CORE_CARD_H
#define KEYWAY_CORE_CARD_H

#include "model.h"

#define KEYWAY_DEFAULT_ENGINES     1
#define KEYWAY_DEFAULT_QUEUE_DEPTH 256
#define KEYWAY_DEFAULT_QUEUE_PAIRS 32

KeywaySettings keyway_default_settings(void);
/* Gives the card the default settings. It owns any vault that it is given. */
void keyway_card_init(KeywayCard *card, const KeywayHost *host);
/* On failure, writes a message for the user to @problem. */
bool keyway_card_prepare(KeywayCard *card, char *problem, size_t size);
/* Once no worker runs, and whether or not the card was prepared. */
void keyway_card_destroy(KeywayCard *card);

void keyway_reset(KeywayCard *card);
uint64_t keyway_cached_keys(KeywayCard *card);

#endif
