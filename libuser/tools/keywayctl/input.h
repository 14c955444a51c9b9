/* SPDX-License-Identifier: BSD-2-Clause */
/* Files that may hold secrets. */
#ifndef KEYWAYCTL_INPUT_H
#define KEYWAYCTL_INPUT_H

#include <stddef.h>

#define INPUT_MAX_BYTES (1 << 20)

struct input {
	const char *name;
	char *bytes; /* in the secure heap */
	size_t length;
};

/* Keeps secrets out of core dumps and swap from now on. */
void input_protect(void);

/* The path "-" is the standard input. Returns 0, or a negative errno: -EFBIG above the limit. */
int input_load(const char *path, struct input *input);
/* Ends a sentence about the file. */
const char *input_strerror(int error);

/* Each dies if it cannot read. */
int input_open(const char *path);
/* The first line, without its ending or a byte-order mark */
struct input input_read_line(int fd, const char *name);

void input_wipe(struct input *input);

#endif
