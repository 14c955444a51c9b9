/* SPDX-License-Identifier: BSD-2-Clause */
/* Files that may hold secrets, in whatever encoding an editor or a shell gave them. */
#ifndef KEYWAYCTL_INPUT_H
#define KEYWAYCTL_INPUT_H

#include <stddef.h>

/* UTF-16 has become UTF-8, and a byte-order mark is gone. A zero follows the bytes. */
struct input {
	const char *name;
	char *bytes;
	size_t length;
};

/* Each dies if it cannot read, or finds more than 1 MiB. The path "-" is the standard input. */
struct input input_read(const char *path);
/* The first line, without its ending */
struct input input_read_line(int fd, const char *name);

int input_open(const char *path);
void input_wipe(struct input *input);

#endif
