// SPDX-License-Identifier: GPL-2.0
#include "threads.h"

#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define DEAD_STACK_BYTES 65536

/* Empty if the thread has just ended. */
static const char *thread_file(const char *thread, const char *name)
{
	static char text[256];
	FILE *file;

	snprintf(text, sizeof(text), "%s/%s", thread, name);
	file = fopen(text, "re");
	if (!file || !fgets(text, sizeof(text), file))
		text[0] = '\0';
	if (file)
		fclose(file);
	return text;
}

static bool is_caller(const char *thread)
{
	return strtol(strrchr(thread, '/') + 1, NULL, 10) == gettid();
}

static uint64_t survey_threads(pid_t pid, bool *all_asleep)
{
	uint64_t run_ns = 0;
	char pattern[64];
	glob_t threads;

	snprintf(pattern, sizeof(pattern), "/proc/%d/task/*", pid);
	MUST(!glob(pattern, 0, NULL, &threads));
	for (size_t i = 0; i < threads.gl_pathc; i++) {
		if (is_caller(threads.gl_pathv[i]))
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

/* For a thread that sleeps in a system call, it follows the call's number and six arguments. */
static off_t stack_pointer(const char *thread)
{
	char *field = (char *)thread_file(thread, "syscall");

	for (int i = 0; i < 7; i++)
		strtoull(field, &field, 0);
	return strtoull(field, NULL, 0);
}

size_t threads_stack_residue(size_t skipped)
{
	/* Through a file, since a sanitizer forbids the program to look there. */
	int memory = open("/proc/self/mem", O_RDONLY | O_CLOEXEC);
	static uint8_t stack[DEAD_STACK_BYTES];
	size_t most = 0;
	glob_t threads;

	MUST(memory >= 0 && !glob("/proc/self/task/*", 0, NULL, &threads) && threads.gl_pathc > 1);
	for (size_t i = 0; i < threads.gl_pathc; i++) {
		size_t residue = 0;

		if (is_caller(threads.gl_pathv[i]))
			continue;
		MUST(pread(memory, stack, sizeof(stack),
			   stack_pointer(threads.gl_pathv[i]) - DEAD_STACK_BYTES) == sizeof(stack));
		for (size_t at = 0; at < sizeof(stack) - skipped; at++)
			residue += !!stack[at];
		most = residue > most ? residue : most;
	}
	globfree(&threads);
	close(memory);
	return most;
}
