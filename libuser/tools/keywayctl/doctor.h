/* SPDX-License-Identifier: BSD-2-Clause */
/* The checks of keywayctl doctor, and how they speak. */
#ifndef KEYWAYCTL_DOCTOR_H
#define KEYWAYCTL_DOCTOR_H

#include "algorithms.h"
#include "cards.h"
#include "keywayctl.h"

enum finding {
	FINDING_OK,
	FINDING_NOTE, /* keeps some work off the cards, but by design or beyond repair */
	FINDING_PROBLEM,
};

PRINTF_LIKE(2, 3) void find(enum finding finding, const char *format, ...);
/* What to do about the latest finding */
PRINTF_LIKE(1, 2) void advise(const char *format, ...);

/* Returns whether the module is loaded, without which the other checks have nothing to see. */
bool check_binding(void);
void check_cards(void);
void check_algorithms(const struct algorithms *all);
void check_fallbacks(void);
void check_sockets(const struct algorithms *all);
void check_node(void);
void check_openssl(void);
void check_token(void);
void check_key_file(const char *path);

#endif
