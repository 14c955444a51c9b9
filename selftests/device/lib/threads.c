// SPDX-License-Identifier: GPL-2.0
#include "threads.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Empty if the thread has just ended. */
static const char *thread_file(const char *thread, const char *name)
{
	static char text[128];
	FILE *file;

	snprintf(text, sizeof(text), "%s/%s", thread, name);
	file = fopen(text, "re");
	if (!file || !fgets(text, sizeof(text), file))
		text[0] = '\0';
	if (file)
		fclose(file);
	return text;
}

static uint64_t survey_threads(pid_t pid, bool *all_asleep)
{
	uint64_t run_ns = 0;
	char pattern[64];
	glob_t threads;

	snprintf(pattern, sizeof(pattern), "/proc/%d/task/*", pid);
	MUST(!glob(pattern, 0, NULL, &threads));
	for (size_t i = 0; i < threads.gl_pathc; i++) {
		if (strtol(strrchr(threads.gl_pathv[i], '/') + 1, NULL, 10) == gettid())
			continue;
		*all_asleep &= !!strstr(thread_file(threads.gl_pathv[i], "stat"), ") S ");
		run_ns += strtoull(thread_file(threads.gl_pathv[i], "schedstat"), NULL, 10);
	}
	globfree(&threads);
	return run_ns;
}

uint64_t threads_run_time(pid_t pid)
{
	bool ignored = false;

	return survey_threads(pid, &ignored);
}

/* Two looks, because a thread may wake another that the first look has passed. */
static bool is_idle(pid_t pid)
{
	bool all_asleep = true;
	uint64_t run_ns = survey_threads(pid, &all_asleep);

	usleep(2000);
	return survey_threads(pid, &all_asleep) == run_ns && all_asleep;
}

void threads_wait_until_idle(pid_t pid)
{
	WAIT_UNTIL(is_idle(pid));
}
