// SPDX-License-Identifier: GPL-2.0
/* Writes and checks blocks of a disk or of memory. Exits with 1 at the first thing amiss. */
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define BLOCK		  32768
#define WORDS		  (BLOCK / sizeof(uint64_t))
#define WRITERS		  4
#define BLOCKS_PER_WRITER 8

static const char usage[] = "usage: churn disk FILE (its first MiB, until SIGTERM)\n"
			    "       churn memory MIB";

static atomic_ulong blocks_checked;
static atomic_bool stopping;
static int disk;

/* No two words are alike, so stale and misplaced data show too. */
static void fill(uint64_t *block, uint64_t stamp)
{
	for (size_t i = 0; i < WORDS; i++)
		block[i] = stamp * WORDS + i;
}

static void check(const uint64_t *block, uint64_t stamp)
{
	for (size_t i = 0; i < WORDS; i++) {
		if (block[i] != stamp * WORDS + i)
			errx(1, "wrong bytes at offset %zu of block %#lx", i * sizeof(*block),
			     stamp);
	}
	blocks_checked++;
}

static uint64_t *allocate(size_t size)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	if (memory == MAP_FAILED)
		err(1, "mmap");
	return memory;
}

static void *write_and_read_back(void *first_block)
{
	uint64_t *block = allocate(BLOCK);

	for (uint64_t round = 0; !stopping; round++) {
		off_t index = *(off_t *)first_block + (off_t)(round % BLOCKS_PER_WRITER);
		uint64_t stamp = round << 8 | index;

		fill(block, stamp);
		if (pwrite(disk, block, BLOCK, index * BLOCK) != BLOCK)
			err(1, "writing block %ld", index);
		memset(block, 0, BLOCK);
		if (pread(disk, block, BLOCK, index * BLOCK) != BLOCK)
			err(1, "reading block %ld", index);
		check(block, stamp);
	}
	return NULL;
}

static void churn_disk(const char *path)
{
	off_t first_blocks[WRITERS];
	pthread_t writers[WRITERS];
	sigset_t signals;
	int received;

	sigemptyset(&signals);
	sigaddset(&signals, SIGTERM);
	pthread_sigmask(SIG_BLOCK, &signals, NULL);
	disk = open(path, O_RDWR | O_DIRECT);
	if (disk < 0)
		err(1, "%s", path);

	for (off_t i = 0; i < WRITERS; i++) {
		first_blocks[i] = i * BLOCKS_PER_WRITER;
		if (pthread_create(&writers[i], NULL, write_and_read_back, &first_blocks[i]))
			errx(1, "cannot start a thread");
	}
	sigwait(&signals, &received);
	stopping = true;
	for (int i = 0; i < WRITERS; i++)
		pthread_join(writers[i], NULL);
}

/* Checks the newest first: in the other order, every block would be pushed out before its turn. */
static void churn_memory(size_t size)
{
	uint64_t *memory = allocate(size);

	for (size_t i = 0; i < size / BLOCK; i++)
		fill(memory + i * WORDS, i);
	for (size_t i = size / BLOCK; i--;)
		check(memory + i * WORDS, i);
}

int main(int argc, char **argv)
{
	if (argc == 3 && !strcmp(argv[1], "disk"))
		churn_disk(argv[2]);
	else if (argc == 3 && !strcmp(argv[1], "memory"))
		churn_memory(strtoul(argv[2], NULL, 10) << 20);
	else
		errx(2, usage);
	printf("%lu blocks of %d KiB written and checked\n", blocks_checked, BLOCK / 1024);
	return !blocks_checked;
}
