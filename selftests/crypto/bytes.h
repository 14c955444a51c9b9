/* SPDX-License-Identifier: GPL-2.0 */
/* Byte strings that need no freeing, and seeded random ones. */
#ifndef KEYWAY_SELFTESTS_BYTES_H
#define KEYWAY_SELFTESTS_BYTES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct bytes {
	uint8_t *data;
	size_t length;
};

#define NO_BYTES ((struct bytes){ (uint8_t *)"", 0 })

/* Strings come from a stack. A long loop gives back all that were made since a mark. */
size_t bytes_mark(void);
void bytes_release(size_t mark);

struct bytes bytes_filled(size_t length, uint8_t value);
struct bytes bytes_copy(const void *data, size_t length);
struct bytes bytes_join(struct bytes first, struct bytes second);
struct bytes bytes_slice(struct bytes whole, size_t offset, size_t length);
struct bytes bytes_with_bit_flipped(struct bytes original, size_t offset);
bool bytes_equal(struct bytes a, struct bytes b);

/* The next number of the sequence that *seed stands for. */
uint64_t random_next(uint64_t *seed);
size_t random_between(uint64_t *seed, size_t least, size_t most);
struct bytes random_bytes(uint64_t *seed, size_t length);

#endif /* KEYWAY_SELFTESTS_BYTES_H */
