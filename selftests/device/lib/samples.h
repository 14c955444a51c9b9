/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KEYWAY_DEVICE_SAMPLES_H
#define KEYWAY_DEVICE_SAMPLES_H

#include "request.h"

/* A cheap request for every pairing of opcode, key type and padding, valid on SEALING_CARD. */
struct samples {
	struct request request[80];
	unsigned int count;
};

const struct samples *samples_get(void);

#endif /* KEYWAY_DEVICE_SAMPLES_H */
