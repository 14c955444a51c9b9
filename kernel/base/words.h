/* SPDX-License-Identifier: GPL-2.0 */
/*
 * memcpy() and memzero_explicit() use string instructions. An emulated CPU runs those a byte at a
 * time, and they then cost more than the rest of a request.
 */
#ifndef KEYWAY_WORDS_H
#define KEYWAY_WORDS_H

#include <linux/string.h>

#include "compat.h"

#define KW_WORD		sizeof(unsigned long)
#define KW_WORDS_A_TURN 16

/* @buffer is aligned to a word. */
static inline void kw_wipe_words(void *buffer, size_t length)
{
	unsigned long *word = buffer;
	unsigned int i;

	for (; length >= KW_WORDS_A_TURN * KW_WORD; length -= KW_WORDS_A_TURN * KW_WORD) {
#pragma GCC unroll 16
		for (i = 0; i < KW_WORDS_A_TURN; i++, word++)
			WRITE_ONCE(*word, 0);
	}
	for (; length >= KW_WORD; length -= KW_WORD, word++)
		WRITE_ONCE(*word, 0);
	if (length)
		memzero_explicit(word, length);
}

static __always_inline void kw_copy_word(void **to, const void **from)
{
	put_unaligned(get_unaligned((const unsigned long *)*from), (unsigned long *)*to);
	/* Or the compiler would see a memcpy() in the loop. */
	barrier();
	*to += KW_WORD;
	*from += KW_WORD;
}

static inline void kw_copy_words(void *to, const void *from, size_t length)
{
	unsigned int i;

	for (; length >= KW_WORDS_A_TURN * KW_WORD; length -= KW_WORDS_A_TURN * KW_WORD) {
#pragma GCC unroll 16
		for (i = 0; i < KW_WORDS_A_TURN; i++)
			kw_copy_word(&to, &from);
	}
	for (; length >= KW_WORD; length -= KW_WORD)
		kw_copy_word(&to, &from);
	if (length)
		memcpy(to, from, length);
}

#endif /* KEYWAY_WORDS_H */
