// SPDX-License-Identifier: GPL-2.0
#include "daemon.h"

#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>

#define MAX_FILE_BYTES (4 << 20)

static struct daemon *daemon_of(struct card *card)
{
	return (struct daemon *)card;
}

const char *daemon_path(const struct daemon *daemon, const char *name)
{
	static char path[128];

	if (*name == '/')
		return name;
	snprintf(path, sizeof(path), "%s/%s", daemon->folder, name);
	return path;
}

const char *daemon_read(const struct daemon *daemon, const char *name)
{
	static char text[MAX_FILE_BYTES];
	FILE *file = fopen(daemon_path(daemon, name), "re");

	text[file ? fread(text, 1, sizeof(text) - 1, file) : 0] = '\0';
	if (file)
		fclose(file);
	return text;
}

void daemon_write(const struct daemon *daemon, const char *name, struct bytes contents)
{
	int fd = open(daemon_path(daemon, name), O_WRONLY | O_CREAT | O_TRUNC, 0600);

	MUST(write(fd, contents.data, contents.length) == (ssize_t)contents.length);
	close(fd);
}

void daemon_print(const struct daemon *daemon, const char *name, const char *format, ...)
{
	char text[1024];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	daemon_write(daemon, name, (struct bytes){ (uint8_t *)text, strlen(text) });
}

int daemon_count(const struct daemon *daemon, const char *name, const char *text)
{
	int count = 0;

	for (const char *at = daemon_read(daemon, name); (at = strstr(at, text)); at++)
		count++;
	return count;
}

pid_t daemon_engines(const struct daemon *daemon)
{
	char path[64], *rest;
	long pid;

	snprintf(path, sizeof(path), "/proc/%d/task/%d/children", daemon->link, daemon->link);
	WAIT_UNTIL((pid = strtol(daemon_read(daemon, path), &rest, 10)) && !strcmp(rest, " "));
	return (pid_t)pid;
}

int daemon_recover(struct daemon *daemon)
{
	int cause = card_fatal_cause(&daemon->card);

	WAIT_UNTIL(card_read(&daemon->card, KW_REG_VERSION) != UINT32_MAX);
	card_reset(&daemon->card);
	daemon->card.ram_used = 0;
	card_bring_up(&daemon->card);
	return cause;
}

bool daemon_reload(struct daemon *daemon)
{
	int before = daemon_count(daemon, "errors", "reloaded");
	int refused = daemon_count(daemon, "errors", "not reloaded");

	MUST(!kill(daemon->link, SIGHUP));
	WAIT_UNTIL(daemon_count(daemon, "errors", "reloaded") > before);
	if (daemon_count(daemon, "errors", "not reloaded") > refused)
		return false;
	MUST(daemon_recover(daemon) == KW_FATAL_RESTARTED);
	return true;
}

json_object *daemon_events(const struct daemon *daemon, const char *event)
{
	char *rest = (char *)daemon_read(daemon, "audit"), *text;
	json_object *events = json_object_new_array();

	while ((text = strsep(&rest, "\n")) && rest) {
		json_object *line = json_tokener_parse(text), *name;

		if (!json_object_object_get_ex(line, "event", &name))
			die("the audit log has the line '%s'", text);
		if (!strcmp(json_object_get_string(name), event))
			json_object_array_add(events, line);
		else
			json_object_put(line);
	}
	return events;
}

static void run(const struct daemon *daemon, const char *command)
{
	char script[512];

	snprintf(script, sizeof(script), "d=%s; %s", daemon->folder, command);
	MUST(!system(script));
}

/* @settings are lines for its configuration file. */
static void start(struct card *card, const char *settings)
{
	struct daemon *daemon = daemon_of(card);

	strcpy(daemon->folder, "/tmp/keywayd-test.XXXXXX");
	MUST(mkdtemp(daemon->folder));
	run(daemon, "cp \"${KEYWAYD:-build/bin/keywayd}\" $d/keywayd");
	daemon_write(daemon, "master.key", master_key(MASTER_KEY_FILE));
	daemon_write(daemon, "revoked", NO_BYTES);
	daemon_print(daemon, "config", "report-seconds = 1\n%s", settings);
	daemon->link = fork();
	if (!daemon->link) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		MUST(!chdir(daemon->folder) && freopen("errors", "a", stderr));
		execl("./keywayd", "keywayd", "--config=config", "--socket=socket",
		      "--master-key=master.key", "--previous-master-key=previous.key",
		      "--revoked=revoked", "--audit-log=audit", "--metrics=metrics", NULL);
		die("cannot run keywayd: %m");
	}
	daemon->socket = -1;
	daemon->interrupt = eventfd(0, EFD_NONBLOCK);
	daemon->ram_fd = memfd_create("ram", 0);
	MUST(!ftruncate(daemon->ram_fd, RAM_SIZE));
	card->ram = mmap(NULL, RAM_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, daemon->ram_fd, 0);
	client_connect(daemon);
}

static void stop(struct card *card)
{
	struct daemon *daemon = daemon_of(card);
	int status = 0;

	if (daemon->link)
		MUST(!kill(daemon->link, SIGTERM) && waitpid(daemon->link, &status, 0) > 0);
	if (status || daemon_count(daemon, "errors", "crashed") ||
	    daemon_count(daemon, "errors", "Sanitizer") ||
	    daemon_count(daemon, "errors", "runtime error"))
		die("keywayd ended with 0x%x, and said: %s", status, daemon_read(daemon, "errors"));
	run(daemon, "rm -r $d");
}

static void set_bus_master(struct card *card, bool on)
{
	client_configure(daemon_of(card), PCI_COMMAND,
			 PCI_COMMAND_MEMORY | (on ? PCI_COMMAND_MASTER : 0));
}

static void enable(struct card *card)
{
	set_bus_master(card, true);
}

static uint64_t read_register(struct card *card, unsigned int reg, unsigned int size)
{
	uint64_t value = 0;

	MUST(!client_access(daemon_of(card), VFIO_USER_REGION_READ, 0, reg, size, &value));
	return value;
}

static void write_register(struct card *card, unsigned int reg, unsigned int size, uint64_t value)
{
	MUST(!client_access(daemon_of(card), VFIO_USER_REGION_WRITE, 0, reg, size, &value));
}

/* Every vector is the one eventfd. */
static void route_vector(struct card *card, unsigned int vector, uint64_t addr)
{
}

const struct machine daemon_machine = {
	.start = start,
	.stop = stop,
	.enable = enable,
	.read = read_register,
	.write = write_register,
	.route_vector = route_vector,
	.set_bus_master = set_bus_master,
};
