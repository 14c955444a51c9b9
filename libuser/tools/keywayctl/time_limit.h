/* SPDX-License-Identifier: BSD-2-Clause */
/* A key file chooses the size of its numbers and the cost of its passphrase, and OpenSSL obeys. */
#ifndef KEYWAYCTL_TIME_LIMIT_H
#define KEYWAYCTL_TIME_LIMIT_H

/* Dies, with "@name @complaint", after @seconds more of CPU time. Replaces any earlier limit. */
void time_limit_set(unsigned int seconds, const char *name, const char *complaint);
void time_limit_clear(void);

/* For parsing, which takes milliseconds with any real key */
void time_limit_parsing(const char *name);

#endif
