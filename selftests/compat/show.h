/* SPDX-License-Identifier: GPL-2.0 */
/* Prints a macro's name and value, for describe.sh. */
#ifndef KEYWAY_COMPAT_SHOW_H
#define KEYWAY_COMPAT_SHOW_H

#include <stdio.h>

static inline void show_text(const char *name, const char *value)
{
	printf("constant %s = \"%s\"\n", name, value);
}

static inline void show_number(const char *name, long long value)
{
	printf("constant %s = %lld\n", name, value);
}

#define SHOW(macro) _Generic((macro), char * : show_text, default : show_number)(#macro, macro)

#endif
