// SPDX-License-Identifier: BSD-2-Clause
/* Opens and closes ciphers and AEADs. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "afalg/afalg.h"
#include "dev/dev.h"
#include "libuser/base/secret_memory.h"

/* NULL if there is no such mode. */
static const struct kw_cipher_info *cipher_row(unsigned int mode)
{
	static const uint8_t opcodes[] = {
		[KEYWAY_AES_ECB] = KW_OP_AES_ECB, [KEYWAY_AES_CBC] = KW_OP_AES_CBC,
		[KEYWAY_AES_CTR] = KW_OP_AES_CTR, [KEYWAY_AES_XTS] = KW_OP_AES_XTS,
		[KEYWAY_AES_GCM] = KW_OP_AES_GCM,
	};

	return mode < KW_ROWS(opcodes) ? kw_cipher_info(opcodes[mode]) : NULL;
}

/* No card has XTS with AES-192, but the driver does it on the CPU for AF_ALG. */
static bool is_key_length(const struct kw_cipher_info *info, size_t length)
{
	return kw_cipher_takes_key(info, length) || (info->opcode == KW_OP_AES_XTS && length == 48);
}

static void free_bulk(struct kw_bulk *bulk)
{
	secret_free(bulk->key, bulk->secret.length);
	free(bulk);
}

static int open_bulk(struct keyway *keyway, unsigned int mode, bool authenticated, const void *key,
		     size_t key_length, size_t tag_length, struct kw_bulk **result)
{
	const struct kw_cipher_info *info = cipher_row(mode);
	struct kw_bulk *bulk;
	int obstacle, err;

	if (!info || info->authenticated != authenticated)
		return -EOPNOTSUPP;
	if (!is_key_length(info, key_length) || !kw_cipher_takes_tag(info, tag_length))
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
	bulk->info = info;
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
	int err = open_bulk(keyway, mode, false, key, key_length, 0, &bulk);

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
	int err = open_bulk(keyway, mode, true, key, key_length, tag_length, &bulk);

	*aead = (struct keyway_aead *)bulk;
	return err;
}

void keyway_aead_close(struct keyway_aead *aead)
{
	if (aead)
		close_bulk(&aead->bulk);
}
