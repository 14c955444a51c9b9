/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the two processes give up. Each call ends the process if it fails. */
#ifndef KEYWAYD_CONFINE_H
#define KEYWAYD_CONFINE_H

#include <stddef.h>

/* No core dump, no debugger of the same user, and no capability. */
void confine_privileges(void);
/* At most @bytes of private memory, all locked if RLIMIT_MEMLOCK allows. */
void confine_memory(size_t bytes);
/* For all threads. The engines inherit the link's filter, and narrow it. */
void confine_link_calls(void);
void confine_engine_calls(void);

#endif
