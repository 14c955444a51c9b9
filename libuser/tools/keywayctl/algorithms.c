// SPDX-License-Identifier: BSD-2-Clause
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "algorithms.h"
#include "keywayctl.h"

static void take_field(struct algorithm *algorithm, const char *key, const char *value)
{
	if (!strcmp(key, "name"))
		snprintf(algorithm->name, ALGORITHM_NAME_SIZE, "%s", value);
	else if (!strcmp(key, "driver"))
		snprintf(algorithm->driver, ALGORITHM_NAME_SIZE, "%s", value);
	else if (!strcmp(key, "module"))
		snprintf(algorithm->module, ALGORITHM_NAME_SIZE, "%s", value);
	else if (!strcmp(key, "type"))
		snprintf(algorithm->type, ALGORITHM_NAME_SIZE, "%s", value);
	else if (!strcmp(key, "priority"))
		algorithm->priority = strtol(value, NULL, 10);
	else if (!strcmp(key, "selftest"))
		algorithm->tested = !strcmp(value, "passed");
	else if (!strcmp(key, "internal"))
		algorithm->internal = !strcmp(value, "yes");
}

/* A larval stands in for a driver that is still being tested, and always reads "passed". */
static void drop_larvals(struct algorithms *all)
{
	size_t kept = 0;

	for (size_t i = 0; i < all->count; i++)
		if (strcmp(all->algorithm[i].type, "larval") != 0)
			all->algorithm[kept++] = all->algorithm[i];
	all->count = kept;
}

struct algorithms algorithms_read(void)
{
	struct algorithms all = { .algorithm = allocated(malloc(sizeof(struct algorithm))) };
	char line[256], key[32], value[ALGORITHM_NAME_SIZE];
	FILE *file = fopen("/proc/crypto", "re");

	if (!file)
		die(EXIT_FAILURE, "cannot read /proc/crypto: %s", strerror(errno));
	while (fgets(line, sizeof(line), file)) {
		if (sscanf(line, "%31s : %127s", key, value) != 2)
			continue;
		if (!strcmp(key, "name")) {
			all.algorithm = allocated(
				reallocarray(all.algorithm, all.count + 1, sizeof(*all.algorithm)));
			all.algorithm[all.count++] = (struct algorithm){};
		}
		if (all.count)
			take_field(&all.algorithm[all.count - 1], key, value);
	}
	fclose(file);
	drop_larvals(&all);
	return all;
}

bool algorithm_is_ours(const struct algorithm *algorithm)
{
	return !strcmp(algorithm->module, "keyway");
}
