/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KEYWAY_DEV_AWAIT_H
#define KEYWAY_DEV_AWAIT_H

#include "schedule.h"

bool kw_await(struct kw_job *job);

#endif /* KEYWAY_DEV_AWAIT_H */
