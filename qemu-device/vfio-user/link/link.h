/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The process that keeps the connection to QEMU. It holds no key. */
#ifndef KEYWAYD_LINK_H
#define KEYWAYD_LINK_H

/* @argv starts the engines. Returns the exit status. */
int link_run(const char *socket_path, char **argv);

#endif
