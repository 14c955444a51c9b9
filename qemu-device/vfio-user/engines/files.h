/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Files that each new engines' process reads again. */
#ifndef KEYWAYD_FILES_H
#define KEYWAYD_FILES_H

#include <stddef.h>

/* Reads at most @room bytes, leaving no copy. Ends the process on error. */
size_t file_read(const char *path, void *bytes, size_t room);

#endif
