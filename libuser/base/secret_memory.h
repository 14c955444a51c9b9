/* SPDX-License-Identifier: BSD-2-Clause */
/* Memory that stays out of core dumps, and out of swap as far as RLIMIT_MEMLOCK allows. */
#ifndef KEYWAY_BASE_SECRET_MEMORY_H
#define KEYWAY_BASE_SECRET_MEMORY_H

#include <stddef.h>

/* Returns zeroed memory, or NULL. */
void *secret_alloc(size_t size);
/* Wipes it. size is what was asked for. bytes may be NULL. */
void secret_free(void *bytes, size_t size);

#endif /* KEYWAY_BASE_SECRET_MEMORY_H */
