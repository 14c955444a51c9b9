// SPDX-License-Identifier: GPL-2.0
#include "counters.h"

#include <err.h>
#include <glob.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static _Noreturn void give_up(const char *path, const char *cause)
{
	warnx("%s: %s", path, cause);
	abort();
}

static uint64_t read_number(const char *path)
{
	FILE *file = fopen(path, "re");
	char text[32], *end;
	uint64_t value;

	if (!file || !fgets(text, sizeof(text), file))
		give_up(path, "cannot be read");
	fclose(file);
	value = strtoull(text, &end, 0);
	if (end == text)
		give_up(path, "holds no number");
	return value;
}

uint64_t sysfs_sum(const char *format, ...)
{
	char pattern[PATH_MAX];
	uint64_t sum = 0;
	va_list args;
	glob_t found;

	va_start(args, format);
	vsnprintf(pattern, sizeof(pattern), format, args);
	va_end(args);

	if (glob(pattern, GLOB_NOSORT, NULL, &found))
		give_up(pattern, "no such file");
	for (size_t i = 0; i < found.gl_pathc; i++)
		sum += read_number(found.gl_pathv[i]);
	globfree(&found);
	return sum;
}

uint64_t card_counter(unsigned int card, const char *name)
{
	return sysfs_sum(CARDS_DIR "/keyway%u/%s", card, name);
}

uint64_t cards_counter(const char *name)
{
	glob_t cards;

	if (glob(CARDS_DIR "/keyway*", GLOB_NOSORT, NULL, &cards))
		return 0;
	globfree(&cards);
	return sysfs_sum(CARDS_DIR "/keyway*/%s", name);
}

uint64_t fallback_counter(const char *reason)
{
	return sysfs_sum(DRIVER_DIR "/fallbacks/%s", reason);
}

struct counters counters_read(void)
{
	return (struct counters){
		.completed = cards_counter("stats/completed"),
		.fallbacks = fallback_counter("*"),
	};
}

struct counters counters_since(struct counters before)
{
	struct counters now = counters_read();

	now.completed -= before.completed;
	now.fallbacks -= before.fallbacks;
	return now;
}
