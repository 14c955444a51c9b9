// SPDX-License-Identifier: GPL-2.0
#include "qemu.h"

#include <inttypes.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define MAX_ARGUMENTS 64

/* With no timer chips, an idle QEMU never wakes. */
static const char *const machine[] = {
	"-nodefaults -no-user-config -display none -accel qtest",
	"-machine q35,sata=off,smbus=off,pit=off,hpet=off,memory-backend=ram",
	"-qtest chardev:tester -qtest-log none -mon qmp,mode=control",
	"-global ICH9-LPC.acpi-pci-hotplug-with-bridge-support=off",
	"-device pcie-root-port,id=rp0,addr=1",
};

static void __attribute__((format(printf, 2, 3))) add_words(char **argv, const char *format, ...)
{
	size_t count = 0;
	va_list args;
	char *words;

	va_start(args, format);
	MUST(vasprintf(&words, format, args) >= 0);
	va_end(args);
	while (argv[count])
		count++;
	for (char *word = strtok(words, " "); word; word = strtok(NULL, " ")) {
		MUST(count < MAX_ARGUMENTS - 1);
		argv[count++] = word;
	}
}

static void channel_open(struct channel *channel, int fd)
{
	struct timeval patience = { .tv_sec = PATIENCE_SECONDS };

	MUST(!setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof(patience)));
	*channel = (struct channel){ .replies = fdopen(fd, "r") };
	MUST(channel->replies);
}

static void channel_close(struct channel *channel)
{
	fclose(channel->replies);
	free(channel->line);
}

static const char *channel_read(struct channel *channel, const char *request)
{
	if (getline(&channel->line, &channel->capacity, channel->replies) < 0)
		die("QEMU %s at: %s", feof(channel->replies) ? "died" : "hung or died", request);
	return channel->line;
}

static const char *channel_ask(struct channel *channel, const char *request)
{
	if (send(fileno(channel->replies), request, strlen(request), MSG_NOSIGNAL) < 0)
		die("QEMU died before: %s", request);
	return channel_read(channel, request);
}

static void __attribute__((noreturn))
become_qemu(const char *binary, int ram, int qtest, int monitor, const char *arguments)
{
	char *argv[MAX_ARGUMENTS] = { (char *)binary };

	/* A test that dies must not leave its QEMU behind. */
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	for (size_t i = 0; i < ARRAY_SIZE(machine); i++)
		add_words(argv, "%s", machine[i]);
	/* dup() drops close-on-exec. */
	add_words(argv, "-object memory-backend-file,id=ram,size=%u,share=on,mem-path=/dev/fd/%d",
		  2 * RAM_SIZE, dup(ram));
	add_words(argv, "-chardev socket,id=tester,fd=%d", dup(qtest));
	add_words(argv, "-chardev socket,id=qmp,fd=%d", dup(monitor));
	add_words(argv, "-machine max-ram-below-4g=%u %s", RAM_SIZE, arguments);
	execv(binary, argv);
	die("cannot run %s: %m", binary);
}

void qemu_start(struct qemu *qemu, const char *arguments)
{
	const char *binary = getenv("KEYWAY_QEMU");
	int ram = memfd_create("guest-ram", MFD_CLOEXEC);
	int qtest[2], monitor[2];

	if (!binary)
		die("KEYWAY_QEMU is not set; \"scripts/vm --qemu\" prints its value");
	MUST(ram >= 0 && !ftruncate(ram, 2L * RAM_SIZE));
	qemu->ram = mmap(NULL, RAM_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, ram, RAM_SIZE);
	MUST(qemu->ram != MAP_FAILED);
	MUST(!socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, qtest));
	MUST(!socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, monitor));

	fflush(stdout);
	qemu->pid = fork();
	MUST(qemu->pid >= 0);
	if (!qemu->pid)
		become_qemu(binary, ram, qtest[1], monitor[1], arguments);
	close(ram);
	close(qtest[1]);
	close(monitor[1]);
	channel_open(&qemu->qtest, qtest[0]);
	channel_open(&qemu->qmp, monitor[0]);
	channel_read(&qemu->qmp, "start-up");
	qmp(qemu, "qmp_capabilities", " ");
}

void qemu_stop(struct qemu *qemu)
{
	int status;

	qmp(qemu, "quit", " ");
	WAIT_UNTIL(waitpid(qemu->pid, &status, WNOHANG) == qemu->pid);
	if (status)
		die("QEMU left with wait status %#x", status);
	channel_close(&qemu->qtest);
	channel_close(&qemu->qmp);
	munmap(qemu->ram, RAM_SIZE);
}

static uint64_t __attribute__((format(printf, 2, 3)))
qtest(struct qemu *qemu, const char *format, ...)
{
	const char *reply;
	char request[80];
	va_list args;

	va_start(args, format);
	vsnprintf(request, sizeof(request), format, args);
	va_end(args);
	reply = channel_ask(&qemu->qtest, request);
	if (strncmp(reply, "OK", 2) != 0)
		die("QEMU answered %s to %s", reply, request);
	return strtoull(reply + 2, NULL, 0);
}

static char size_letter(unsigned int size)
{
	return "bwlq"[__builtin_ctz(size)];
}

uint64_t qemu_read(struct qemu *qemu, uint64_t addr, unsigned int size)
{
	return qtest(qemu, "read%c %#" PRIx64 "\n", size_letter(size), addr);
}

void qemu_write(struct qemu *qemu, uint64_t addr, unsigned int size, uint64_t value)
{
	qtest(qemu, "write%c %#" PRIx64 " %#" PRIx64 "\n", size_letter(size), addr, value);
}

void qemu_out32(struct qemu *qemu, uint16_t port, uint32_t value)
{
	qtest(qemu, "outl %#x %#x\n", port, value);
}

const char *qmp_try(struct qemu *qemu, const char *command, const char *arguments, ...)
{
	char members[512], request[640];
	const char *reply;
	va_list args;

	va_start(args, arguments);
	vsnprintf(members, sizeof(members), arguments, args);
	va_end(args);
	snprintf(request, sizeof(request), "{'execute': '%s', 'arguments': {%s}}\n", command,
		 members);
	reply = channel_ask(&qemu->qmp, request);
	while (strstr(reply, "\"event\": "))
		reply = channel_read(&qemu->qmp, request);
	return reply;
}

bool qmp_failed(const char *reply)
{
	return strncmp(reply, "{\"return\"", strlen("{\"return\"")) != 0;
}

const char *qmp_must(const char *reply)
{
	if (qmp_failed(reply))
		die("QMP answered %s", reply);
	return reply;
}
