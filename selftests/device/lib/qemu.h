/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A QEMU with no guest: the binary that KEYWAY_QEMU names, driven over its qtest
 * and QMP protocols, with its RAM mapped into this process.
 */
#ifndef KEYWAY_DEVICE_QEMU_H
#define KEYWAY_DEVICE_QEMU_H

#include <stdio.h>
#include <sys/types.h>

#include "support.h"

/* Tests use only the half of RAM that lies above 4 GiB, so all their DMA is 64-bit. */
#define RAM_BASE (4ULL << 30)
#define RAM_SIZE (64U << 20)
#define NOWHERE	 (RAM_BASE + (1ULL << 30))

struct channel {
	FILE *replies;
	char *line;
	size_t capacity;
};

struct qemu {
	pid_t pid;
	struct channel qtest, qmp;
	uint8_t *ram;
};

/* The machine has one root port, rp0. Arguments are separated by spaces. */
void qemu_start(struct qemu *qemu, const char *arguments);

/* Dies unless QEMU leaves in good order. */
void qemu_stop(struct qemu *qemu);

/* Size is 1, 2, 4 or 8 bytes. */
uint64_t qemu_read(struct qemu *qemu, uint64_t addr, unsigned int size);
void qemu_write(struct qemu *qemu, uint64_t addr, unsigned int size, uint64_t value);
void qemu_out32(struct qemu *qemu, uint16_t port, uint32_t value);

/* Arguments are the members of a JSON object. The reply is valid until the next command. */
const char *__attribute__((format(printf, 3, 4)))
qmp_try(struct qemu *qemu, const char *command, const char *arguments, ...);
const char *qmp_must(const char *reply);
bool qmp_failed(const char *reply);
#define qmp(...) qmp_must(qmp_try(__VA_ARGS__))

#endif /* KEYWAY_DEVICE_QEMU_H */
