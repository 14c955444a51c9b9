// SPDX-License-Identifier: GPL-2.0
/* A context's lifetime. Its keys end with its last file, but jobs can outlast that. */
#include <linux/slab.h>

#include "context.h"
#include "kernel/base/serial.h"
#include "keys.h"

struct kw_context *kw_context_new(void)
{
	struct kw_context *context = kzalloc(sizeof(*context), GFP_KERNEL_ACCOUNT);

	if (!context)
		return NULL;

	context->id = kw_next_serial();
	refcount_set(&context->files, 1);
	kref_init(&context->ref);
	xa_init_flags(&context->keys, XA_FLAGS_ALLOC | XA_FLAGS_ACCOUNT);
	spin_lock_init(&context->lock);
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
	kw_party_forget(context->last_caller);
	kref_put(&context->ref, kw_context_free);
}

/* Makes room for one job, which keeps the context and the caller until its refund. */
struct kw_party *kw_context_charge(struct kw_context *context, u32 bytes)
{
	struct kw_party *caller = kw_party_charge(&context->last_caller, bytes);

	if (!IS_ERR(caller))
		kref_get(&context->ref);
	return caller;
}

void kw_context_refund(struct kw_context *context, struct kw_party *caller, u32 bytes)
{
	kw_party_refund(caller, bytes);
	kref_put(&context->ref, kw_context_free);
}
