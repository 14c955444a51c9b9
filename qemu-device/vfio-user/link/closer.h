/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A third, tiny process, which has the last word on QEMU's connection however
 * the other two end. QEMU aborts if the socket is closed with a request unread.
 * And it must not see the card gone while the engines can still write, since
 * its guest then reuses the buffers.
 */
#ifndef KEYWAYD_CLOSER_H
#define KEYWAYD_CLOSER_H

/* Returns its lifeline: it ends the connection once no process holds that. */
int closer_start(void);
/* Gives it the next connection, or -1. It ends the one that it had. */
void closer_hold(int lifeline, int connection);
/* Refuses further requests, and discards those that have come. */
void closer_drain(int connection);

#endif
