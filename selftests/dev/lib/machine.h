/* SPDX-License-Identifier: GPL-2.0 */
/* The cards that selftests/dev/machine.sh gives the guest. */
#ifndef KEYWAY_SELFTESTS_DEV_MACHINE_H
#define KEYWAY_SELFTESTS_DEV_MACHINE_H

#include "selftests/recovery/strike/card.h"
#include "uapi/keyway_card.h"

enum slot {
	FULL_CARD,   /* has a master key */
	LESSER_CARD, /* has neither that nor X25519, a cap on RSA, and interface 1.1 */
};

#define LESSER_CAPS 0x2ff

/* With keywayd, what needs QEMU's own card ends the test as skipped, and says so here. */
extern char *skip_reason;
void need_built_in_card(void);

struct card card_in(enum slot slot);
void set_online(enum slot slot, bool online);
void set_fault(enum slot slot, const char *fault);
long cached_keys(enum slot slot);

/* The card starts no request of the class until it is released or reset. */
void hold(enum slot slot, enum kw_class cls);
void release(enum slot slot);

/* Both return when the driver has seen it happen. */
void unplug_lesser_card(void);
void plug_in_lesser_card(void);

uint64_t cards_completed(void);
uint64_t cards_pending(void);

/* Leaves the full card alone in service and idle, whatever the last test did. */
void machine_restore(void);

#endif /* KEYWAY_SELFTESTS_DEV_MACHINE_H */
