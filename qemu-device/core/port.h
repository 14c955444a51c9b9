/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Access to guest RAM from threads that do not hold the big lock. */
#ifndef KEYWAY_CORE_PORT_H
#define KEYWAY_CORE_PORT_H

#include "model.h"

void keyway_port_init(KeywayPort *port, KeywayCard *card);
bool keyway_port_is_current(const KeywayPort *port);
bool keyway_port_enter(KeywayPort *port);
void keyway_port_leave(KeywayPort *port);
void keyway_port_sleep_until(KeywayPort *port, int64_t deadline_ns);
void keyway_dma_written(KeywayCard *card, void *start, size_t length);

/* Under the big lock. The first two wait until every thread has noticed. */
void keyway_dma_abandon(KeywayCard *card);
void keyway_dma_pause(KeywayCard *card, bool paused);
bool keyway_ring_map(KeywayCard *card, KeywayRing *ring, uint64_t addr,
                     size_t length, bool read, bool write);
void keyway_ring_unmap(KeywayCard *card, KeywayRing *ring);

#endif
