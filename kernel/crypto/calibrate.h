/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KEYWAY_CALIBRATE_H
#define KEYWAY_CALIBRATE_H

#include "algorithms.h"

int kw_calibrate(const struct kw_algorithm *cipher);
void kw_calibrate_stop(void);

#endif /* KEYWAY_CALIBRATE_H */
