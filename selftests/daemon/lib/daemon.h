/* SPDX-License-Identifier: GPL-2.0 */
/* A keywayd with its files in a folder of its own, and this process in QEMU's place. */
#ifndef KEYWAY_SELFTESTS_DAEMON_H
#define KEYWAY_SELFTESTS_DAEMON_H

#include <json-c/json.h>
#include <libvfio-user.h>

#include "selftests/device/lib/card.h"

#define HUNG_UP (-1)

struct daemon {
	struct card card; /* first, so that it leads to the daemon */
	char folder[32];
	pid_t link;
	int socket, ram_fd, interrupt;
};

extern const struct machine daemon_machine;

#define DAEMON_TEST_WITH(name, settings)                                                  \
	static void name##_body(struct __test_metadata *_metadata, struct daemon *daemon, \
				struct card *card);                                       \
	TEST(name)                                                                        \
	{                                                                                 \
		struct daemon daemon = { .card.machine = &daemon_machine };               \
		card_start(&daemon.card, settings);                                       \
		name##_body(_metadata, &daemon, &daemon.card);                            \
		card_stop(&daemon.card);                                                  \
	}                                                                                 \
	static void name##_body(struct __test_metadata *_metadata, struct daemon *daemon, \
				struct card *card)
#define DAEMON_TEST(name) DAEMON_TEST_WITH(name, "")

/*
 * Its files are keywayd (the program), config, master.key, previous.key, revoked, audit, metrics
 * and errors. The path lasts until the next call.
 */
const char *daemon_path(const struct daemon *daemon, const char *name);
const char *daemon_read(const struct daemon *daemon, const char *name);
void daemon_write(const struct daemon *daemon, const char *name, struct bytes contents);
void daemon_print(const struct daemon *daemon, const char *name, const char *format, ...)
	__attribute__((format(printf, 3, 4)));
/* How often @text is in the file. */
int daemon_count(const struct daemon *daemon, const char *name, const char *text);

/* Waits until there is exactly one. */
pid_t daemon_engines(const struct daemon *daemon);
/* Returns whether it was done. If so, the card has been brought up again. */
bool daemon_reload(struct daemon *daemon);
/* As a driver does after a fault. Returns its cause. */
int daemon_recover(struct daemon *daemon);
/* The lines of the audit log for one event. Dies unless every line is a JSON object. */
json_object *daemon_events(const struct daemon *daemon, const char *event);

/* QEMU's side. Each call returns 0, the daemon's error, or HUNG_UP. */
void client_connect(struct daemon *daemon);
bool client_send(int socket, struct bytes message, const int *fds, size_t count);
int client_call(struct daemon *daemon, uint16_t command, void *body, size_t size, int fd);
int client_access(struct daemon *daemon, uint16_t command, uint32_t region, uint64_t offset,
		  uint32_t size, uint64_t *value);
int client_map(struct daemon *daemon, uint64_t addr, uint64_t size, uint32_t flags, int fd);
int client_unmap(struct daemon *daemon, uint64_t addr, uint64_t size);
void client_configure(struct daemon *daemon, unsigned int offset, uint16_t value);

#define READ_AND_WRITE (VFIO_USER_F_DMA_REGION_READ | VFIO_USER_F_DMA_REGION_WRITE)

#endif /* KEYWAY_SELFTESTS_DAEMON_H */
