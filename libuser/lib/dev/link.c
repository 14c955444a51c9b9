// SPDX-License-Identifier: BSD-2-Clause
/* Keeps each process in a context of its own, whatever the program does to its descriptors. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "dev.h"

/* Not access(), which a sandbox that allows open() may still forbid. */
static bool module_is_loaded(void)
{
	int fd = open("/sys/module/keyway", O_PATH | O_CLOEXEC);

	return fd >= 0 && !close(fd);
}

static int open_node(struct kw_descriptor *descriptor, bool was_open)
{
	int fd = open(KW_DEV_PATH, O_RDWR | O_CLOEXEC);
	int err = kw_descriptor_adopt(descriptor, fd < 0 ? -errno : fd);
	bool missing = err == -ENOENT || err == -ENOTDIR || err == -ENODEV || err == -ENXIO;
	bool forbidden = err == -EACCES || err == -EPERM;

	if (!missing && !forbidden)
		return err;
	if (was_open)
		return -EBADF;
	if (forbidden)
		return -EACCES;
	return module_is_loaded() ? -ENXIO : -ENOPKG;
}

/*
 * fork() copies descriptors before memory. If another thread was replacing the link then, the
 * child has the new link but only the descriptor of the one before.
 */
static const struct kw_descriptor *find_inherited(const struct kw_link *link)
{
	for (int age = 0; link && age < 2; age++, link = link->previous)
		if (kw_descriptor_is_ours(&link->descriptor))
			return &link->descriptor;
	return NULL;
}

static int replace(struct keyway *keyway, bool for_sealed, struct kw_link *stale,
		   const struct kw_link **result)
{
	const struct kw_descriptor *inherited = find_inherited(stale);
	struct kw_link *link = malloc(sizeof(*link)), *current = stale;
	int err;

	if (!link)
		return -ENOMEM;
	link->generation = kw_generation(keyway);
	link->previous = stale;
	if (inherited)
		err = kw_descriptor_adopt(&link->descriptor,
					  kw_descriptor_call(inherited, KW_IOC_NEW_CONTEXT, NULL));
	else if (keyway->expects_sandbox && !for_sealed)
		err = stale ? -EBADF : keyway->first_error;
	else
		err = open_node(&link->descriptor, stale);

	if (err) {
		free(link);
		/* Another thread may have been first, and closed what this one was about to use. */
		*result = keyway->link;
		return *result == stale ? err : 0;
	}
	if (!atomic_compare_exchange_strong(&keyway->link, &current, link)) {
		close(link->descriptor.fd);
		free(link);
		*result = current;
		return 0;
	}

	/* Or the parent's keys would outlive it. */
	if (inherited)
		kw_descriptor_close(inherited);
	*result = link;
	return 0;
}

int kw_link_get(struct keyway *keyway, bool for_sealed, const struct kw_link **result)
{
	struct kw_link *link = keyway->link;

	if (link && link->generation == *keyway->generation) {
		*result = link;
		return 0;
	}
	if (keyway->transport == KW_TRANSPORT_AFALG)
		return -EOPNOTSUPP;
	return replace(keyway, for_sealed, link, result);
}

int kw_link_get_checked(struct keyway *keyway, bool for_sealed, const struct kw_link **result)
{
	int err = kw_link_get(keyway, for_sealed, result);

	if (err || kw_descriptor_is_ours(&(*result)->descriptor))
		return err;
	return replace(keyway, for_sealed, (struct kw_link *)*result, result);
}

/* For the calls that name no key. */
static int call(struct keyway *keyway, bool for_sealed, uint32_t command, void *argument)
{
	const struct kw_link *link;
	int err = kw_link_get(keyway, for_sealed, &link);

	if (err || !kw_descriptor_call(&link->descriptor, command, argument))
		return err;
	err = kw_link_get_checked(keyway, for_sealed, &link);
	return err ? err : kw_descriptor_call(&link->descriptor, command, argument);
}

int kw_link_capabilities(struct keyway *keyway, bool for_sealed, uint32_t *capabilities)
{
	struct kw_dev_info info = {};
	int err = call(keyway, for_sealed, KW_IOC_INFO, &info);

	*capabilities = info.capabilities;
	return err;
}

int keyway_count_fallbacks(struct keyway *keyway, enum keyway_fallback reason, uint32_t count)
{
	struct kw_dev_fallbacks fallbacks = { reason, count };

	return call(keyway, false, KW_IOC_COUNT_FALLBACKS, &fallbacks);
}

int kw_dev_obstacle(struct keyway *keyway)
{
	const struct kw_link *link;

	if (keyway->transport == KW_TRANSPORT_DEV || keyway->link)
		return 0;
	return kw_link_get(keyway, false, &link);
}

void kw_link_close(struct keyway *keyway)
{
	for (struct kw_link *link = keyway->link, *previous; link; link = previous) {
		previous = link->previous;
		kw_descriptor_close(&link->descriptor);
		free(link);
	}
}
