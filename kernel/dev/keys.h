/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KEYWAY_DEV_KEYS_H
#define KEYWAY_DEV_KEYS_H

#include <linux/refcount.h>
#include <linux/xarray.h>

#include "kernel/base/key.h"
#include "uapi/keyway_dev.h"

struct kw_user_key {
	struct kw_key key;
	refcount_t ref; /* one for its handle, and one for each job */
	u32 nap_ns;	/* a guide, used with no lock: see await.c */
	u8 type;	/* from its header; 0 for a bare key */
	u8 bytes[] __aligned(8);
};

struct kw_user_key *kw_user_key_read(enum kw_class cls, const struct kw_dev_buffer *buffer);
void kw_user_key_put(struct kw_user_key *key);

int kw_keys_add(struct xarray *keys, struct kw_user_key *key, u64 *handle);
struct kw_user_key *kw_keys_get(struct xarray *keys, u64 handle);
int kw_keys_remove(struct xarray *keys, u64 handle);
void kw_keys_free_all(struct xarray *keys);

#endif /* KEYWAY_DEV_KEYS_H */
