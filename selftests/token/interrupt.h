/* SPDX-License-Identifier: GPL-2.0 */
/* Makes a change to a token again and again, and cuts it short at each system call in turn. */
#ifndef KEYWAY_SELFTESTS_TOKEN_INTERRUPT_H
#define KEYWAY_SELFTESTS_TOKEN_INTERRUPT_H

#include "support.h"

typedef CK_RV change_fn(void);

/*
 * Starts from the token and session as they are. After a kill the token must be as it was before
 * or as @change leaves it; after a full disk, as the call's answer says. Either way it must then
 * take another change, and keep no trace of objects that are then destroyed. Each write must also reach the disk before the next, for a power cut.
 */
bool survives_interruption(change_fn change);
/* Likewise for a change of the file that must change nothing that a caller sees. */
bool survives_interrupted_upgrade(change_fn change);
/* After a kill, and after one refused write, at each step, @check must pass in a child. */
bool holds_after_interruption(change_fn change, bool (*check)(void));

#endif /* KEYWAY_SELFTESTS_TOKEN_INTERRUPT_H */
