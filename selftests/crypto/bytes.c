// SPDX-License-Identifier: GPL-2.0
#include "bytes.h"

#include <assert.h>
#include <err.h>
#include <string.h>
#include <sys/mman.h>

#define STACK_SIZE (512UL << 20)

static size_t used;

size_t bytes_mark(void)
{
	return used;
}

void bytes_release(size_t mark)
{
	used = mark;
}

/* Rounded up, so that random_bytes() can write whole words. */
static struct bytes allocate(size_t length)
{
	static uint8_t *stack;
	size_t start = used;

	if (!stack)
		stack = mmap(NULL, STACK_SIZE, PROT_READ | PROT_WRITE,
			     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	if (stack == MAP_FAILED || length > STACK_SIZE - used)
		errx(1, "no memory for %zu bytes", length);
	used += (length + 15) & ~15UL;
	return (struct bytes){ stack + start, length };
}

struct bytes bytes_filled(size_t length, uint8_t value)
{
	struct bytes result = allocate(length);

	memset(result.data, value, length);
	return result;
}

struct bytes bytes_copy(const void *data, size_t length)
{
	struct bytes result = allocate(length);

	if (length)
		memcpy(result.data, data, length);
	return result;
}

struct bytes bytes_join(struct bytes first, struct bytes second)
{
	struct bytes result = allocate(first.length + second.length);

	memcpy(mempcpy(result.data, first.data, first.length), second.data, second.length);
	return result;
}

struct bytes bytes_slice(struct bytes whole, size_t offset, size_t length)
{
	assert(offset + length <= whole.length);
	return (struct bytes){ whole.data + offset, length };
}

struct bytes bytes_with_bit_flipped(struct bytes original, size_t offset)
{
	struct bytes result = bytes_copy(original.data, original.length);

	bytes_slice(result, offset, 1).data[0] ^= 1;
	return result;
}

bool bytes_equal(struct bytes a, struct bytes b)
{
	return a.length == b.length && (!a.length || !memcmp(a.data, b.data, a.length));
}

/* SplitMix64: neighbouring seeds give unrelated sequences, and a word costs little to emulate. */
uint64_t random_next(uint64_t *seed)
{
	uint64_t value = *seed += 0x9e3779b97f4a7c15;

	value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9;
	value = (value ^ value >> 27) * 0x94d049bb133111eb;
	return value ^ value >> 31;
}

size_t random_between(uint64_t *seed, size_t least, size_t most)
{
	return least + random_next(seed) % (most - least + 1);
}

struct bytes random_bytes(uint64_t *seed, size_t length)
{
	struct bytes result = allocate(length);

	for (size_t i = 0; i < length; i += sizeof(uint64_t)) {
		uint64_t word = random_next(seed);

		memcpy(result.data + i, &word, sizeof(word));
	}
	return result;
}
