/* SPDX-License-Identifier: GPL-2.0 */
/* A host for the engine, which watches what a command does to its memory. */
#ifndef KEYWAY_FUZZ_HOST_H
#define KEYWAY_FUZZ_HOST_H

#include <stdio.h>
#include <stdlib.h>

#include "qemu-device/engine/engine.h"
#include "selftests/device/lib/blob.h"

#define HOST_BASE 0x100000
#define HOST_SIZE 0x10000

/* abort() makes libFuzzer keep the input. */
#define CHECK(property) \
	((property) ? (void)0 : (fprintf(stderr, "broken: %s\n", #property), abort()))

struct host {
	uint8_t before[HOST_SIZE], after[HOST_SIZE];
	bool shuffled_pages;
	bool reset_meanwhile;
};

/* Runs the command on a copy of before, checks what must hold for any, and fills in after. */
KwOutcome host_execute(struct host *host, enum kw_class class_id, const struct kw_command *command,
		       KwDeath death);

void host_forget_keys(void);

struct bytes host_master_key(bool previous);

#endif /* KEYWAY_FUZZ_HOST_H */
