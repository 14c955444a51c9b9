/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Injecting a fault. */
#ifndef KEYWAY_CORE_FAULT_H
#define KEYWAY_CORE_FAULT_H

#include "model.h"

/* For a card that is yet to be prepared. Its first reset meets the fault. */
void keyway_fault_choose(KeywayCard *card, KeywayFault fault);
void keyway_fault_inject(KeywayCard *card, KeywayFault fault);

#endif
