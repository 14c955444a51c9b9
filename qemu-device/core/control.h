/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The card's state: halting, failure, pausing and interrupts. */
#ifndef KEYWAY_CORE_CONTROL_H
#define KEYWAY_CORE_CONTROL_H

#include "model.h"

/* Under the big lock */
void keyway_halt(KeywayCard *card);
void keyway_wipe(KeywayCard *card);
void keyway_fail(KeywayCard *card, enum kw_fatal_cause cause, const char *why);
/* A paused card touches no memory, and holds its interrupts back. */
void keyway_set_paused(KeywayCard *card, bool paused);
/* The front end calls this when its is_bus_master() has changed. */
void keyway_bus_master_changed(KeywayCard *card);
uint32_t keyway_heartbeat(KeywayCard *card);

/* These leave the gate, and take the big lock. */
void keyway_port_fail(KeywayPort *port, enum kw_fatal_cause cause,
                      const char *why);
void keyway_port_interrupt(KeywayPort *port, unsigned vector);

#endif
