// SPDX-License-Identifier: BSD-2-Clause
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "cryptoki.h"

void say(const char *format, ...)
{
	static _Atomic uint32_t last;
	char line[1024];
	va_list arguments;
	uint32_t hash;

	va_start(arguments, format);
	vsnprintf(line, sizeof(line), format, arguments);
	va_end(arguments);
	hash = quick_hash(line, strlen(line));
	if (atomic_exchange(&last, hash) != hash)
		dprintf(STDERR_FILENO, "keyway-pkcs11: %s\n", line);
}

/* FNV-1a */
uint32_t quick_hash(const void *data, size_t length)
{
	const uint8_t *bytes = data;
	uint32_t hash = 2166136261U;

	for (size_t i = 0; i < length; i++)
		hash = (hash ^ bytes[i]) * 16777619U;
	return hash;
}
