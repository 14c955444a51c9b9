/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KEYWAY_STRIKE_CAMPAIGN_H
#define KEYWAY_STRIKE_CAMPAIGN_H

#include <stdbool.h>

/* Strikes all cards at once, @count times in all. Returns whether that proved anything. */
bool run_campaign(unsigned long count, unsigned int seed);

#endif /* KEYWAY_STRIKE_CAMPAIGN_H */
