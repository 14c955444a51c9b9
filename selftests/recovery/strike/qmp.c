// SPDX-License-Identifier: GPL-2.0
#include "qmp.h"

#include <err.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PORT   "/dev/virtio-ports/qmp"
#define RETURN "{\"return\": "

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* guards the rest */
static unsigned int serial;
static FILE *port;

static void send_command(const char *command, const char *arguments, const char *id)
{
	if (dprintf(fileno(port), "{'execute': '%s', 'arguments': {%s}, 'id': %s}\n", command,
		    arguments, id) < 0)
		err(1, PORT);
}

/* If an earlier program has negotiated, this is merely refused. */
static void connect_to_qemu(void)
{
	port = fopen(PORT, "r+e");
	if (!port)
		err(1, PORT " (start the guest with --guest-qmp)");
	send_command("qmp_capabilities", "", "0");
}

long qmp(const char *command, const char *format, ...)
{
	char arguments[256], id[32], reply[1024];
	const char *value = reply + strlen(RETURN);
	va_list args;

	va_start(args, format);
	vsnprintf(arguments, sizeof(arguments), format, args);
	va_end(args);

	pthread_mutex_lock(&lock);
	if (!port)
		connect_to_qemu();
	snprintf(id, sizeof(id), "\"strike-%d-%u\"", getpid(), serial++);
	send_command(command, arguments, id);
	do {
		if (!fgets(reply, sizeof(reply), port))
			errx(1, "%s: QEMU did not answer", command);
	} while (!strstr(reply, id));
	pthread_mutex_unlock(&lock);

	if (strstr(reply, RETURN) != reply || strstr(reply, "Error: "))
		errx(1, "%s {%s}: %s", command, arguments, reply);
	return strtol(value, NULL, 10);
}
