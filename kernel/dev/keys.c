// SPDX-License-Identifier: GPL-2.0
/*
 * Keys from user space, and a context's table of them.
 *
 * A handle is the key's tag, a serial number, above the key's place in the table, so a stale
 * handle, or one from another context, cannot name the wrong key.
 */
#include <linux/sched.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "kernel/base/serial.h"
#include "kernel/base/words.h"
#include "kernel/route/dispatch.h"
#include "keys.h"

static bool kw_is_cipher_key_size(unsigned int length)
{
	kw_for_each(cipher, kw_ciphers)
		if (kw_cipher_takes_key(cipher, length))
			return true;
	return false;
}

static bool kw_has_header(const struct kw_key *key)
{
	const struct kw_key_header *header = (const void *)key->data;
	unsigned int i, length = sizeof(*header);

	if (key->length < sizeof(*header) ||
	    memchr_inv(header->reserved, 0, sizeof(header->reserved)))
		return false;
	for (i = 0; i < KW_KEY_FIELDS; i++)
		length += le16_to_cpu(header->length[i]);
	return length == key->length;
}

/* Notes what kind of key it is. Returns false if it has the shape of none in its class. */
static bool kw_recognise(struct kw_user_key *user_key)
{
	struct kw_key *key = &user_key->key;

	/* No bulk key with a header has the size of a bare one. */
	if (key->class == KW_CLASS_BULK && kw_is_cipher_key_size(key->length))
		return true;
	if (!kw_has_header(key))
		return false;
	user_key->type = ((const struct kw_key_header *)key->data)->type;
	if (kw_key_read_seal(key))
		return key->class == KW_CLASS_PUBKEY || key->length <= KW_SEALED_AES_SPACE;
	if (key->class == KW_CLASS_BULK)
		return user_key->type == KW_KEY_AES && key->length <= KW_AES_KEY_SPACE &&
		       kw_is_cipher_key_size(kw_key_field(key, 0).length);

	key->info = kw_key_info(user_key->type);
	return key->info || user_key->type == KW_KEY_SEALED;
}

static size_t kw_space_for(enum kw_class cls, u32 length)
{
	return cls == KW_CLASS_BULK ? max_t(u32, length, KW_AES_KEY_SPACE) : length;
}

/* The key has no tag yet, so no card will keep it. */
struct kw_user_key *kw_user_key_read(enum kw_class cls, const struct kw_dev_buffer *buffer)
{
	struct kw_user_key *key;
	int err = 0;

	if (buffer->reserved)
		return ERR_PTR(-EINVAL);
	if (buffer->length > KW_DEV_MAX_KEY_BYTES)
		return ERR_PTR(-EMSGSIZE);
	key = kzalloc(struct_size(key, bytes, kw_space_for(cls, buffer->length)),
		      GFP_KERNEL_ACCOUNT);
	if (!key)
		return ERR_PTR(-ENOMEM);

	key->key = (struct kw_key){ .data = key->bytes, .length = buffer->length, .class = cls };
	refcount_set(&key->ref, 1);
	if (copy_from_user(key->bytes, u64_to_user_ptr(buffer->addr), buffer->length))
		err = -EFAULT;
	else if (!kw_recognise(key))
		err = -EINVAL;
	if (err) {
		kw_user_key_put(key);
		return ERR_PTR(err);
	}
	return key;
}

/* Does not sleep. */
void kw_user_key_put(struct kw_user_key *key)
{
	if (!refcount_dec_and_test(&key->ref))
		return;
	if (key->key.tag)
		kw_dispatch_forget(&key->key);
	kw_wipe_words(key->bytes, key->key.length);
	kfree(key);
}

/* On success the table has the caller's reference. */
int kw_keys_add(struct xarray *keys, struct kw_user_key *key, u64 *handle)
{
	u64 serial = kw_next_serial();
	u32 index;
	int err;

	key->key.tag = serial;
	err = xa_alloc(keys, &index, key, XA_LIMIT(0, KW_DEV_MAX_KEYS - 1), GFP_KERNEL_ACCOUNT);
	if (err)
		return err == -EBUSY ? -ENOSPC : err;
	*handle = serial * KW_DEV_MAX_KEYS + index;
	return 0;
}

static struct kw_user_key *kw_keys_find(struct xarray *keys, u64 handle)
{
	struct kw_user_key *key = xa_load(keys, handle % KW_DEV_MAX_KEYS);

	lockdep_assert_held(&keys->xa_lock);
	return key && key->key.tag * KW_DEV_MAX_KEYS == round_down(handle, KW_DEV_MAX_KEYS) ? key :
											      NULL;
}

struct kw_user_key *kw_keys_get(struct xarray *keys, u64 handle)
{
	struct kw_user_key *key;

	xa_lock(keys);
	key = kw_keys_find(keys, handle);
	if (key)
		refcount_inc(&key->ref);
	xa_unlock(keys);
	return key ?: ERR_PTR(-ENOENT);
}

int kw_keys_remove(struct xarray *keys, u64 handle)
{
	struct kw_user_key *key;

	xa_lock(keys);
	key = kw_keys_find(keys, handle);
	if (key)
		__xa_erase(keys, handle % KW_DEV_MAX_KEYS);
	xa_unlock(keys);
	if (!key)
		return -ENOENT;
	kw_user_key_put(key);
	return 0;
}

void kw_keys_free_all(struct xarray *keys)
{
	struct kw_user_key *key;
	unsigned long index;

	xa_for_each(keys, index, key) {
		kw_user_key_put(key);
		cond_resched();
	}
	xa_destroy(keys);
}
