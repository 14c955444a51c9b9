// SPDX-License-Identifier: BSD-2-Clause
/* Opens and closes contexts. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "dev/dev.h"

static int open_context(enum kw_transport transport, struct keyway **result)
{
	struct keyway *keyway = calloc(1, sizeof(*keyway));
	const struct kw_link *link;
	int err;

	*result = NULL;
	if (!keyway)
		return -ENOMEM;
	keyway->transport = transport;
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

	/* Later the process may lack the permission or the path. If this fails, handles try again. */
	keyway->first_error = kw_link_get(keyway, false, &link);
	*result = keyway;
	return 0;
}

int keyway_open(struct keyway **keyway)
{
	const char *name = secure_getenv("KEYWAY_TRANSPORT");

	if (!name || !*name)
		return open_context(KW_TRANSPORT_ANY, keyway);
	if (!strcmp(name, "dev"))
		return open_context(KW_TRANSPORT_DEV, keyway);
	if (!strcmp(name, "afalg"))
		return open_context(KW_TRANSPORT_AFALG, keyway);
	*keyway = NULL;
	return -ENOPROTOOPT;
}

int keyway_open_dev(struct keyway **keyway)
{
	return open_context(KW_TRANSPORT_DEV, keyway);
}

void keyway_expect_sandbox(struct keyway *keyway)
{
	keyway->expects_sandbox = true;
}

void keyway_close(struct keyway *keyway)
{
	if (!keyway)
		return;
	kw_link_close(keyway);
	munmap(keyway->generation, sizeof(atomic_ulong));
	free(keyway);
}
