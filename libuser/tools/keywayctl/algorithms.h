/* SPDX-License-Identifier: BSD-2-Clause */
/* The kernel's crypto drivers, from /proc/crypto. */
#ifndef KEYWAYCTL_ALGORITHMS_H
#define KEYWAYCTL_ALGORITHMS_H

#include <stdbool.h>
#include <stddef.h>

#define ALGORITHM_NAME_SIZE 128

struct algorithm {
	char name[ALGORITHM_NAME_SIZE];
	char driver[ALGORITHM_NAME_SIZE];
	char module[ALGORITHM_NAME_SIZE];
	char type[ALGORITHM_NAME_SIZE];
	long priority;
	bool tested, internal;
};

struct algorithms {
	struct algorithm *algorithm;
	size_t count;
};

#define for_each_algorithm(a, all)                           \
	for (const struct algorithm *(a) = (all)->algorithm; \
	     (a) < (all)->algorithm + (all)->count; (a)++)

/* The caller frees .algorithm. */
struct algorithms algorithms_read(void);
bool algorithm_is_ours(const struct algorithm *algorithm);

#endif
