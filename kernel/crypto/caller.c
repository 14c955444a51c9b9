// SPDX-License-Identifier: GPL-2.0
/*
 * Who made a request. The crypto API does not say, so a caller is known by the
 * name of its callback. A name that is missing, or that a later kernel changes,
 * makes it a stranger, which costs only speed.
 */
#include <crypto/skcipher.h>
#include <linux/kallsyms.h>
#include <linux/module.h>
#include <linux/spinlock.h>

#include "caller.h"

/* More than the kernel has. Beyond it a name is looked up for each request. */
#define KW_MAX_CALLBACKS 64

static const struct {
	const char *callback;
	enum kw_caller caller;
} kw_known_callers[] = {
	{ "keyway_async_done", KW_CALLER_ASYNC },     { "crypto_req_done", KW_CALLER_WAITER },
	{ "kcryptd_async_done", KW_CALLER_DM_CRYPT }, { "essiv_skcipher_done", KW_CALLER_ESSIV },
	{ "tls_encrypt_done", KW_CALLER_TLS },	      { "tls_decrypt_done", KW_CALLER_TLS },
};

/*
 * The callbacks seen so far. Readers take no lock: an entry changes only once its
 * module has gone, and a reader looks only for a callback that is in use.
 */
static struct kw_callback {
	unsigned long address; /* 0 when free */
	enum kw_caller caller;
} kw_callbacks[KW_MAX_CALLBACKS] __read_mostly;

static DEFINE_SPINLOCK(kw_callbacks_lock);

static enum kw_caller kw_look_up_name(unsigned long address)
{
	static char symbol[KSYM_SYMBOL_LEN];
	unsigned int i;

	lockdep_assert_held(&kw_callbacks_lock);
	sprint_symbol_no_offset(symbol, address);
	/* The compiler's suffix or the module's name may follow. */
	symbol[strcspn(symbol, ". ")] = '\0';
	for (i = 0; i < ARRAY_SIZE(kw_known_callers); i++) {
		if (!strcmp(symbol, kw_known_callers[i].callback))
			return kw_known_callers[i].caller;
	}
	return KW_CALLER_STRANGER;
}

static struct kw_callback *kw_find_callback(unsigned long address)
{
	struct kw_callback *entry;

	for (entry = kw_callbacks; entry < kw_callbacks + KW_MAX_CALLBACKS; entry++) {
		/* Pairs with kw_learn(). */
		if (smp_load_acquire(&entry->address) == address)
			return entry;
	}
	return NULL;
}

static noinline enum kw_caller kw_learn(unsigned long address)
{
	struct kw_callback *entry;
	enum kw_caller caller;
	unsigned long flags;

	spin_lock_irqsave(&kw_callbacks_lock, flags);
	caller = kw_look_up_name(address);
	entry = kw_find_callback(address) ? NULL : kw_find_callback(0);
	if (entry) {
		entry->caller = caller;
		/* Whoever finds the address finds its caller. */
		smp_store_release(&entry->address, address);
	}
	spin_unlock_irqrestore(&kw_callbacks_lock, flags);
	return caller;
}

static enum kw_caller kw_owner_of(crypto_completion_t callback)
{
	const struct kw_callback *entry;

	if (!callback)
		return KW_CALLER_STRANGER;
	entry = kw_find_callback((unsigned long)callback);
	return likely(entry) ? entry->caller : kw_learn((unsigned long)callback);
}

/* Neither allocates nor sleeps. */
enum kw_caller kw_caller_of(const struct crypto_async_request *request)
{
	enum kw_caller caller = kw_owner_of(request->complete);
	const struct skcipher_request *outer = request->data;

	/* This template only passes our answer on, to the request that is its data. */
	if (caller == KW_CALLER_ESSIV && kw_owner_of(outer->base.complete) == KW_CALLER_DM_CRYPT)
		return KW_CALLER_DM_CRYPT;
	return caller;
}

/* Another module's code may later be loaded at the same addresses. */
static int kw_forget_module(struct notifier_block *block, unsigned long state, void *module)
{
	struct kw_callback *entry;

	if (state != MODULE_STATE_GOING)
		return NOTIFY_DONE;

	spin_lock_irq(&kw_callbacks_lock);
	for (entry = kw_callbacks; entry < kw_callbacks + KW_MAX_CALLBACKS; entry++) {
		if (within_module(entry->address, module))
			WRITE_ONCE(entry->address, 0);
	}
	spin_unlock_irq(&kw_callbacks_lock);
	return NOTIFY_OK;
}

static struct notifier_block kw_module_notifier = { .notifier_call = kw_forget_module };

int kw_caller_module_init(void)
{
	return register_module_notifier(&kw_module_notifier);
}

void kw_caller_module_exit(void)
{
	unregister_module_notifier(&kw_module_notifier);
}
