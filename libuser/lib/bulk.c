// SPDX-License-Identifier: BSD-2-Clause
/* Opens and closes ciphers and AEADs. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "afalg/afalg.h"
#include "dev/dev.h"
#include "libuser/base/secret_memory.h"

static bool is_key_length(int mode, size_t length)
{
	size_t unit = mode == KEYWAY_AES_XTS ? 16 : 8;

	return length == 2 * unit || length == 3 * unit || length == 4 * unit;
}

static bool is_tag_length(size_t length)
{
	return length == 4 || length == 8 || (length >= 12 && length <= 16);
}

static void free_bulk(struct kw_bulk *bulk)
{
	secret_free(bulk->key, bulk->secret.length);
	free(bulk);
}

static int open_bulk(struct keyway *keyway, int mode, const void *key, size_t key_length,
		     size_t tag_length, struct kw_bulk **result)
{
	struct kw_bulk *bulk;
	int obstacle, err;

	if (!is_key_length(mode, key_length))
		return -EINVAL;
	bulk = calloc(1, sizeof(*bulk));
	if (!bulk)
		return -ENOMEM;
	bulk->key = secret_alloc(key_length);
	if (!bulk->key) {
		free(bulk);
		return -ENOMEM;
	}

	obstacle = kw_dev_obstacle(keyway);
	bulk->secret = (struct kw_secret){
		.keyway = keyway,
		.over_dev = !obstacle,
		.cls = KW_CLASS_BULK,
		.bytes = memcpy(bulk->key, key, key_length),
		.length = key_length,
	};
	bulk->mode = mode;
	bulk->tag_length = tag_length;
	if (obstacle)
		err = kw_blame(keyway, kw_afalg_bulk_open(bulk), obstacle);
	else
		err = kw_dev_bulk_open(bulk);
	if (err) {
		free_bulk(bulk);
		return err;
	}
	*result = bulk;
	return 0;
}

static void close_bulk(struct kw_bulk *bulk)
{
	if (bulk->secret.over_dev)
		kw_dev_unload(&bulk->secret);
	else
		kw_afalg_bulk_close(bulk);
	free_bulk(bulk);
}

int keyway_cipher_open(struct keyway *keyway, enum keyway_cipher_mode mode, const void *key,
		       size_t key_length, struct keyway_cipher **cipher)
{
	struct kw_bulk *bulk = NULL;
	int err = -EOPNOTSUPP;

	if (mode >= KEYWAY_AES_ECB && mode <= KEYWAY_AES_XTS)
		err = open_bulk(keyway, mode, key, key_length, 0, &bulk);
	*cipher = (struct keyway_cipher *)bulk;
	return err;
}

void keyway_cipher_close(struct keyway_cipher *cipher)
{
	if (cipher)
		close_bulk(&cipher->bulk);
}

int keyway_aead_open(struct keyway *keyway, enum keyway_aead_mode mode, const void *key,
		     size_t key_length, size_t tag_length, struct keyway_aead **aead)
{
	struct kw_bulk *bulk = NULL;
	int err;

	if (mode != KEYWAY_AES_GCM)
		err = -EOPNOTSUPP;
	else if (!is_tag_length(tag_length))
		err = -EINVAL;
	else
		err = open_bulk(keyway, mode, key, key_length, tag_length, &bulk);
	*aead = (struct keyway_aead *)bulk;
	return err;
}

void keyway_aead_close(struct keyway_aead *aead)
{
	if (aead)
		close_bulk(&aead->bulk);
}
