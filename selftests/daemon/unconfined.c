// SPDX-License-Identifier: GPL-2.0
/* In place of base/confine.c, for a keywayd under the sanitizers, which need all that it takes away. */
#include "qemu-device/vfio-user/base/confine.h"

void confine_privileges(void)
{
}

void confine_memory(size_t bytes)
{
}

void confine_link_calls(void)
{
}

void confine_engine_calls(void)
{
}
