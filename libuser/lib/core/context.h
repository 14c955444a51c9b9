/* SPDX-License-Identifier: BSD-2-Clause */
#ifndef LIBKEYWAY_CONTEXT_H
#define LIBKEYWAY_CONTEXT_H

#include <errno.h>
#include <stdatomic.h>
#include <stdbool.h>

#include "libuser/lib/keyway.h"

enum kw_transport {
	KW_TRANSPORT_ANY,
	KW_TRANSPORT_DEV,
	KW_TRANSPORT_AFALG,
};

struct keyway {
	enum kw_transport transport;
	/* In a page that every kind of fork zeroes. Process ids would not do: they repeat. */
	atomic_ulong *generation;
	atomic_ulong last_generation;
	struct kw_link *_Atomic link; /* NULL until /dev/keyway has been opened */
	int first_error;	      /* why it could not be opened at once */
	atomic_bool expects_sandbox;
};

/* A number that differs from that of every process from which this one was forked. */
static inline unsigned long kw_generation(struct keyway *keyway)
{
	unsigned long unset = 0;

	if (!*keyway->generation)
		atomic_compare_exchange_strong(keyway->generation, &unset,
					       ++keyway->last_generation);
	return *keyway->generation;
}

/* Of AF_ALG's error and kw_dev_obstacle()'s, the one that the user can better act on. */
static inline int kw_blame(const struct keyway *keyway, int afalg_error, int dev_obstacle)
{
	bool unreachable = afalg_error == -EAFNOSUPPORT || afalg_error == -ESOCKTNOSUPPORT;

	return unreachable && keyway->transport == KW_TRANSPORT_ANY ? dev_obstacle : afalg_error;
}

#endif /* LIBKEYWAY_CONTEXT_H */
