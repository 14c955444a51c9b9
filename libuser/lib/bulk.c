// SPDX-License-Identifier: BSD-2-Clause
/* Opens and closes ciphers and AEADs. */
#include <endian.h>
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

/* What a caller asks for. */
struct order {
	unsigned int mode;
	bool authenticated, sealed;
	struct keyway_field key;
	size_t tag_length;
};

static int check_key(const struct kw_cipher_info *info, const struct order *order)
{
	struct keyway_sealed_info blob;

	if (!order->sealed)
		return is_key_length(info, order->key.length) ? 0 : -EINVAL;
	return keyway_sealed_inspect(order->key.data, order->key.length, &blob) ?:
		       (int)blob.type == (int)kw_cipher_sealed_type(info)	? 0 :
										  -EPERM;
}

/* The card takes a blob behind a header. */
static bool copy_key(struct kw_bulk *bulk, const struct order *order)
{
	struct kw_key_header header = { .type = KW_KEY_SEALED,
					.length[0] = htole16(order->key.length) };
	size_t start = order->sealed ? sizeof(header) : 0;

	bulk->secret.length = start + order->key.length;
	bulk->secret.bytes = bulk->key = secret_alloc(bulk->secret.length);
	if (bulk->key)
		memcpy(mempcpy(bulk->key, &header, start), order->key.data, order->key.length);
	return bulk->key;
}

static int open_bulk(struct keyway *keyway, struct order order, struct kw_bulk **result)
{
	const struct kw_cipher_info *info = cipher_row(order.mode);
	struct kw_bulk *bulk;
	int obstacle, err;

	if (!info || info->authenticated != order.authenticated)
		return -EOPNOTSUPP;
	err = kw_cipher_takes_tag(info, order.tag_length) ? check_key(info, &order) : -EINVAL;
	if (err)
		return err;
	bulk = calloc(1, sizeof(*bulk));
	if (!bulk || !copy_key(bulk, &order)) {
		free(bulk);
		return -ENOMEM;
	}

	obstacle = order.sealed ? 0 : kw_dev_obstacle(keyway);
	bulk->secret.keyway = keyway;
	bulk->secret.over_dev = !obstacle;
	bulk->secret.sealed = order.sealed;
	bulk->secret.cls = KW_CLASS_BULK;
	bulk->info = info;
	bulk->tag_length = order.tag_length;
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

static int open_cipher(struct keyway *keyway, struct order order, struct keyway_cipher **cipher)
{
	struct kw_bulk *bulk = NULL;
	int err = open_bulk(keyway, order, &bulk);

	*cipher = (struct keyway_cipher *)bulk;
	return err;
}

static int open_aead(struct keyway *keyway, struct order order, struct keyway_aead **aead)
{
	struct kw_bulk *bulk = NULL;
	int err = open_bulk(keyway, order, &bulk);

	*aead = (struct keyway_aead *)bulk;
	return err;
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
	return open_cipher(keyway, (struct order){ mode, false, false, { key, key_length }, 0 },
			   cipher);
}

int keyway_cipher_open_sealed(struct keyway *keyway, enum keyway_cipher_mode mode, const void *blob,
			      size_t length, struct keyway_cipher **cipher)
{
	return open_cipher(keyway, (struct order){ mode, false, true, { blob, length }, 0 },
			   cipher);
}

void keyway_cipher_close(struct keyway_cipher *cipher)
{
	if (cipher)
		close_bulk(&cipher->bulk);
}

int keyway_aead_open(struct keyway *keyway, enum keyway_aead_mode mode, const void *key,
		     size_t key_length, size_t tag_length, struct keyway_aead **aead)
{
	return open_aead(keyway,
			 (struct order){ mode, true, false, { key, key_length }, tag_length },
			 aead);
}

int keyway_aead_open_sealed(struct keyway *keyway, enum keyway_aead_mode mode, const void *blob,
			    size_t length, size_t tag_length, struct keyway_aead **aead)
{
	return open_aead(keyway, (struct order){ mode, true, true, { blob, length }, tag_length },
			 aead);
}

void keyway_aead_close(struct keyway_aead *aead)
{
	if (aead)
		close_bulk(&aead->bulk);
}
