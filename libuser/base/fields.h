/* SPDX-License-Identifier: BSD-2-Clause */
/* The sizes of the numbers that keys are made of. */
#ifndef KEYWAY_BASE_FIELDS_H
#define KEYWAY_BASE_FIELDS_H

#include "libuser/lib/keyway.h"
#include "uapi/keyway_algorithms.h"

/* Zero becomes empty. */
static inline struct keyway_field without_leading_zeros(struct keyway_field number)
{
	const uint8_t *digits = number.data;

	for (; number.length && !*digits; number.length--)
		digits++;
	return (struct keyway_field){ digits, number.length };
}

static inline size_t number_bits(struct keyway_field number)
{
	number = without_leading_zeros(number);
	if (!number.length)
		return 0;
	return 8 * (number.length - 1) + 32 - __builtin_clz(*(const uint8_t *)number.data);
}

#endif /* KEYWAY_BASE_FIELDS_H */
