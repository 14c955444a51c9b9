/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One engines' process. No call here waits for it without a limit. */
#ifndef KEYWAYD_CHILD_H
#define KEYWAYD_CHILD_H

#include "../base/channel.h"
#include "uapi/keyway_card.h"

typedef struct Child {
    pid_t pid; /* 0 if there is none */
    int pidfd, channel;
    int64_t started_ms;
} Child;

/* Returns a descriptor that is readable when a child may have stopped. */
int child_setup(char **argv);
void child_clear_news(void);

bool child_spawn(Child *child);
bool child_is_stopped(const Child *child);
/* Fails if the child ends or stops, or if the time runs out. */
bool child_receive(Child *child, void *message, size_t size, int timeout_ms);
/* @answer is NULL for an order that has none. */
bool child_order(Child *child, const Order *order, int fd, uint64_t *answer);
/*
 * Gives it @grace_ms to wipe its keys, and then kills it. Afterwards it touches
 * no memory. Returns KW_FATAL_RESTARTED unless it had failed by itself.
 */
enum kw_fatal_cause child_end(Child *child, int grace_ms);

#endif
