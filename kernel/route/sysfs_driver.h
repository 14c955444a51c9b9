/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KEYWAY_SYSFS_DRIVER_H
#define KEYWAY_SYSFS_DRIVER_H

#include <linux/sysfs.h>

extern const struct attribute_group *kw_driver_groups[];

#endif /* KEYWAY_SYSFS_DRIVER_H */
