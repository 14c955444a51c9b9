/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KEYWAY_SERIAL_H
#define KEYWAY_SERIAL_H

#include <linux/types.h>

u64 kw_next_serial(void);

#endif /* KEYWAY_SERIAL_H */
