// SPDX-License-Identifier: BSD-2-Clause
#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "context.h"

struct keyway {
	/* In a page that every kind of fork zeroes. Process ids would not do: they repeat. */
	atomic_ulong *generation;
	atomic_ulong last_generation;
};

static int check_transport(void)
{
	const char *name = secure_getenv("KEYWAY_TRANSPORT");

	if (!name || !*name || !strcmp(name, "afalg"))
		return 0;
	return strcmp(name, "dev") ? -ENOPROTOOPT : -EPROTONOSUPPORT;
}

int keyway_open(struct keyway **result)
{
	struct keyway *keyway;
	int err = check_transport();

	*result = NULL;
	if (err)
		return err;
	keyway = calloc(1, sizeof(*keyway));
	if (!keyway)
		return -ENOMEM;

	keyway->generation = mmap(NULL, sizeof(atomic_ulong), PROT_READ | PROT_WRITE,
				  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (keyway->generation == MAP_FAILED) {
		free(keyway);
		return -ENOMEM;
	}
	if (madvise(keyway->generation, sizeof(atomic_ulong), MADV_WIPEONFORK)) {
		err = -errno;
		keyway_close(keyway);
		return err;
	}
	*result = keyway;
	return 0;
}

void keyway_close(struct keyway *keyway)
{
	if (!keyway)
		return;
	munmap(keyway->generation, sizeof(atomic_ulong));
	free(keyway);
}

unsigned long kw_generation(struct keyway *keyway)
{
	unsigned long unset = 0;

	if (!*keyway->generation)
		atomic_compare_exchange_strong(keyway->generation, &unset,
					       ++keyway->last_generation);
	return *keyway->generation;
}
