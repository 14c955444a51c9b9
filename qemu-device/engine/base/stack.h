/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The libraries leave pieces of keys and nonces in the stack that they used. */
#ifndef KEYWAY_ENGINE_STACK_H
#define KEYWAY_ENGINE_STACK_H

#include <sodium.h>

/* Twice as deep as any command goes. */
#define KW_USED_STACK_BYTES 16384

/* Wipes the frames of the calls that the caller has made. */
static inline void kw_wipe_stack(void)
{
    sodium_stackzero(KW_USED_STACK_BYTES);
}

#endif /* KEYWAY_ENGINE_STACK_H */
