/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The list of revoked keys. */
#ifndef KEYWAYD_REVOKED_H
#define KEYWAYD_REVOKED_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Ends the process unless every line is understood. */
void revoked_load(const char *path);
bool revoked_has(const uint8_t *fingerprint);
size_t revoked_count(void);

#endif
