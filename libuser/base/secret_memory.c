// SPDX-License-Identifier: BSD-2-Clause
/*
 * Small secrets share slabs, which are never given back, so that most cost no system call. There
 * is no lock for fork() to catch. libcrypto's secure heap would not do: it is the program's to set
 * up, and it calls mlock(), for which a sandbox may kill.
 */
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "secret_memory.h"

#define SLAB_BYTES ((size_t)16384)
#define MIN_SLOT   (SLAB_BYTES / 64)
#define SIZES	   7 /* of slots: each power of two from MIN_SLOT to SLAB_BYTES */

struct slab {
	struct slab *next;
	uint8_t *bytes;
	bool locked;
	atomic_uint_least64_t vacant; /* a bit for each slot */
};

static struct slab *_Atomic slabs[SIZES];

static void *map(size_t size, int flags)
{
	void *bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | flags,
			   -1, 0);

	if (bytes == MAP_FAILED)
		return NULL;
	/* Only a sandbox refuses this, and the key must still work there. */
	(void)madvise(bytes, size, MADV_DONTDUMP);
	return bytes;
}

/* A child inherits no locks, and a daemon is a child. It has one thread here. */
static void lock_again(void)
{
	for (size_t size = 0; size < SIZES; size++) {
		for (struct slab *slab = slabs[size]; slab; slab = slab->next) {
			void *copy = slab->locked ? map(SLAB_BYTES, MAP_LOCKED) : NULL;

			if (!copy)
				continue;
			memcpy(copy, slab->bytes, SLAB_BYTES);
			if (mremap(copy, SLAB_BYTES, SLAB_BYTES, MREMAP_MAYMOVE | MREMAP_FIXED,
				   slab->bytes) == MAP_FAILED) {
				explicit_bzero(copy, SLAB_BYTES);
				munmap(copy, SLAB_BYTES);
			}
		}
	}
}

static __attribute__((constructor)) void watch_forks(void)
{
	pthread_atfork(NULL, NULL, lock_again);
}

static unsigned int size_index(size_t size)
{
	unsigned int index = 0;

	while (MIN_SLOT << index < size)
		index++;
	return index;
}

/* Returns the new slab's first slot. */
static void *add_slab(unsigned int index)
{
	struct slab *slab = malloc(sizeof(*slab));

	if (!slab)
		return NULL;
	slab->bytes = map(SLAB_BYTES, MAP_LOCKED);
	slab->locked = slab->bytes;
	if (!slab->locked)
		slab->bytes = map(SLAB_BYTES, 0);
	if (!slab->bytes) {
		free(slab);
		return NULL;
	}

	atomic_init(&slab->vacant, (UINT64_MAX >> (64 - (64 >> index))) - 1);
	slab->next = slabs[index];
	while (!atomic_compare_exchange_weak(&slabs[index], &slab->next, slab))
		;
	return slab->bytes;
}

void *secret_alloc(size_t size)
{
	unsigned int index;

	if (size > SLAB_BYTES)
		return map(size, MAP_LOCKED) ?: map(size, 0);

	index = size_index(size);
	for (struct slab *slab = slabs[index]; slab; slab = slab->next) {
		uint64_t vacant = slab->vacant;

		while (vacant)
			if (atomic_compare_exchange_weak(&slab->vacant, &vacant,
							 vacant & (vacant - 1)))
				return slab->bytes + __builtin_ctzll(vacant) * (MIN_SLOT << index);
	}
	return add_slab(index);
}

void secret_free(void *bytes, size_t size)
{
	unsigned int index;

	if (!bytes)
		return;
	explicit_bzero(bytes, size);
	if (size > SLAB_BYTES) {
		munmap(bytes, size);
		return;
	}

	index = size_index(size);
	for (struct slab *slab = slabs[index]; slab; slab = slab->next) {
		uintptr_t offset = (uintptr_t)bytes - (uintptr_t)slab->bytes;

		if (offset < SLAB_BYTES) {
			slab->vacant |= (uint64_t)1 << (offset / (MIN_SLOT << index));
			return;
		}
	}
}
