/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The card as libvfio-user presents it. */
#ifndef KEYWAYD_DEVICE_H
#define KEYWAYD_DEVICE_H

#include <libvfio-user.h>
#include <stdbool.h>

/* Listens at @path. Returns NULL, with errno set, on failure. */
vfu_ctx_t *device_create(const char *path);
/* Serves the request that has come. Fails if the connection must end. */
bool device_serve(vfu_ctx_t *context);

#endif
