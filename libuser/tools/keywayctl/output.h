/* SPDX-License-Identifier: BSD-2-Clause */
/* Writing a file so that, whatever happens, it holds either all of the old or all of the new. */
#ifndef KEYWAYCTL_OUTPUT_H
#define KEYWAYCTL_OUTPUT_H

#include <stdbool.h>
#include <stddef.h>

enum output_mode {
	OUTPUT_CREATE, /* with mode 0600, and only if there is no such file */
	OUTPUT_FORCE,  /* likewise, but over any file that is there */
	OUTPUT_UPDATE, /* with the owner, mode and attributes of the file that is there */
};

/* Dies now if writing is bound to fail, to spare the work that comes before it. */
void output_check(const char *path, enum output_mode mode);

/* A symbolic link is followed, and stays. Dies on failure. */
void output_write(const char *path, enum output_mode mode, const void *bytes, size_t length);

#endif
