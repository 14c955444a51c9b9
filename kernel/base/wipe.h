/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KEYWAY_WIPE_H
#define KEYWAY_WIPE_H

#include <linux/string.h>

/*
 * For long buffers, aligned to a word. memzero_explicit() uses a string instruction, which an
 * emulated CPU runs a byte at a time, and which then costs more than the rest of a request.
 */
static inline void kw_wipe_words(void *buffer, size_t length)
{
	unsigned long *word = buffer;
	unsigned int i;

	for (; length >= 16 * sizeof(*word); length -= 16 * sizeof(*word), word += 16) {
#pragma GCC unroll 16
		for (i = 0; i < 16; i++)
			WRITE_ONCE(word[i], 0);
	}
	memzero_explicit(word, length);
}

#endif /* KEYWAY_WIPE_H */
