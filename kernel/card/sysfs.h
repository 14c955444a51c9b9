/* SPDX-License-Identifier: GPL-2.0 */
/* Documentation/ABI describes every file. */
#ifndef KEYWAY_SYSFS_H
#define KEYWAY_SYSFS_H

#include <linux/sysfs.h>

extern const struct attribute_group *kw_card_groups[];

#endif /* KEYWAY_SYSFS_H */
