// SPDX-License-Identifier: GPL-2.0
/* A context's lifetime and limits. Its keys end with its last file, but jobs can outlast that. */
#include <linux/slab.h>

#include "context.h"
#include "keys.h"
#include "serial.h"

struct kw_context *kw_context_new(void)
{
	struct kw_context *context = kzalloc(sizeof(*context), GFP_KERNEL_ACCOUNT);
	unsigned int cls;

	if (!context)
		return NULL;

	context->id = kw_next_serial();
	refcount_set(&context->files, 1);
	kref_init(&context->ref);
	xa_init_flags(&context->keys, XA_FLAGS_ALLOC | XA_FLAGS_ACCOUNT);
	spin_lock_init(&context->lock);
	for (cls = 0; cls < KW_CLASSES; cls++)
		INIT_LIST_HEAD(&context->lanes[cls].waiting);
	return context;
}

struct kw_context *kw_context_share(struct kw_context *context)
{
	refcount_inc(&context->files);
	return context;
}

static void kw_context_free(struct kref *ref)
{
	kfree(container_of(ref, struct kw_context, ref));
}

void kw_context_close(struct kw_context *context)
{
	if (!refcount_dec_and_test(&context->files))
		return;
	kw_keys_free_all(&context->keys);
	kref_put(&context->ref, kw_context_free);
}

/* Makes room for one job, which keeps the context until its refund. */
int kw_context_charge(struct kw_context *context, u32 bytes)
{
	int err = 0;

	spin_lock_bh(&context->lock);
	if (context->jobs == KW_DEV_MAX_REQUESTS) {
		err = -EAGAIN;
	} else if (bytes > KW_DEV_MAX_BYTES - context->bytes) {
		err = -ENOBUFS;
	} else {
		context->jobs++;
		context->bytes += bytes;
		kref_get(&context->ref);
	}
	spin_unlock_bh(&context->lock);
	return err;
}

void kw_context_refund(struct kw_context *context, u32 bytes)
{
	spin_lock_bh(&context->lock);
	context->jobs--;
	context->bytes -= bytes;
	spin_unlock_bh(&context->lock);
	kref_put(&context->ref, kw_context_free);
}
