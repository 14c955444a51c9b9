// SPDX-License-Identifier: BSD-2-Clause
#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

#include "time_limit.h"

#define PARSING_SECONDS 3

static char message[PATH_MAX + 256];

static void give_up(int signal_number)
{
	ssize_t written = write(STDERR_FILENO, message, strlen(message));

	(void)signal_number;
	(void)written;
	_exit(EXIT_FAILURE);
}

static void arm(unsigned int seconds)
{
	setitimer(ITIMER_VIRTUAL, &(struct itimerval){ .it_value.tv_sec = seconds }, NULL);
}

void time_limit_set(unsigned int seconds, const char *name, const char *complaint)
{
	arm(0);
	snprintf(message, sizeof(message), "%s: %s %s\n", program_invocation_short_name, name,
		 complaint);
	signal(SIGVTALRM, give_up);
	arm(seconds);
}

void time_limit_clear(void)
{
	arm(0);
}

void time_limit_parsing(const char *name)
{
	time_limit_set(PARSING_SECONDS, name,
		       "takes too long to parse: it is far larger than any key that a card takes");
}
