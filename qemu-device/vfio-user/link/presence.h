/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The BAR by which a guest can tell that it has left its card behind. */
#ifndef KEYWAYD_PRESENCE_H
#define KEYWAYD_PRESENCE_H

#include <libvfio-user.h>
#include <stdbool.h>

/* Returns 0, or -1 with errno set. */
int presence_setup(vfu_ctx_t *context);
void presence_set(bool present);

#endif
