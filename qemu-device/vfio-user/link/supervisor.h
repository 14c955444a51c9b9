/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Keeps the engines running, and stands in for them while there are none. */
#ifndef KEYWAYD_SUPERVISOR_H
#define KEYWAYD_SUPERVISOR_H

#include <poll.h>

#include "../base/channel.h"

#define SUPERVISOR_POLLS 3

/* Waits for the first engines. If they fail, they have said why. */
bool supervisor_start(const char *socket_path, char **argv);
void supervisor_stop(void);
/* Starts new engines, which take over if they come up and suit the guest. */
void supervisor_reload(void);

/* Says what to wait for, and returns for how many milliseconds, or -1. */
int supervisor_prepare_poll(struct pollfd polls[SUPERVISOR_POLLS]);
void supervisor_after_poll(const struct pollfd polls[SUPERVISOR_POLLS]);

/*
 * Each of these takes effect before it returns, if need be by killing the
 * engines. New engines are told of all that still holds.
 */
uint64_t supervisor_read(uint64_t offset, unsigned size);
void supervisor_write(uint64_t offset, unsigned size, uint64_t value);
void supervisor_reset(void);
void supervisor_set_bus_master(bool on);
void supervisor_map(const Order *map, int fd);
void supervisor_unmap(uint64_t addr, uint64_t size);
/* Takes @fd over. */
void supervisor_set_interrupt(int fd);
void supervisor_set_connection(int fd);

#endif
