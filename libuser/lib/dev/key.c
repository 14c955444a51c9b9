// SPDX-License-Identifier: BSD-2-Clause
/* Loads keys of every kind into the driver, and has the card check or make them. */
#include <errno.h>
#include <string.h>

#include "dev.h"

static void free_handle(const struct kw_link *link, uint64_t handle)
{
	/* The driver refuses a handle of the parent's, or of a context that has been closed. */
	(void)kw_descriptor_call(&link->descriptor, KW_IOC_FREE_KEY, &handle);
}

int kw_dev_load(struct kw_secret *secret, uint64_t stale)
{
	struct kw_dev_key key = {
		.bytes = kw_dev_buffer(secret->bytes, secret->length),
		.cls = secret->cls,
	};
	const struct kw_link *link;
	int err = kw_link_get_checked(secret->keyway, secret->sealed, &link);

	if (err || secret->handle != stale)
		return err;
	err = kw_descriptor_call(&link->descriptor, KW_IOC_LOAD_KEY, &key);
	if (err)
		return err;
	if (!atomic_compare_exchange_strong(&secret->handle, &stale, key.handle))
		free_handle(link, key.handle);
	return 0;
}

void kw_dev_unload(struct kw_secret *secret)
{
	const struct kw_link *link = kw_link_peek(secret->keyway);

	if (link && secret->handle)
		free_handle(link, secret->handle);
}

static int ask_card(struct keyway_key *key, enum keyway_operation operation, void *out, size_t room)
{
	struct keyway_request request = {
		.operation = operation,
		.key = key,
		.out = out,
		.room = room,
	};

	return keyway_run(&request) < 0 ? (int)request.result : 0;
}

static int complete_key(struct keyway_key **key, struct kw_shape *shape, const void *public_value)
{
	struct keyway_key *complete;

	shape->public_value = (struct keyway_field){ public_value, kw_public_size(shape) };
	if (kw_is_nist_curve(shape->type))
		shape->fields[KEYWAY_EC_POINT] = shape->public_value;
	complete = kw_key_new((*key)->secret.keyway, shape, true);
	if (!complete)
		return -ENOMEM;
	keyway_key_close(*key);
	*key = complete;
	return 0;
}

/* The card cannot verify without it. Asking for it checks the key too. */
static int add_point(struct keyway_key **key)
{
	struct kw_shape shape = (*key)->shape;
	uint8_t point[2 * CURVE_MAX_BYTES];
	int err = ask_card(*key, KEYWAY_PUBLIC, point, sizeof(point));

	return err ? err : complete_key(key, &shape, point);
}

int kw_dev_key_import(struct keyway_key **key)
{
	const struct kw_shape *shape = &(*key)->shape;
	int err;

	if (kw_is_nist_curve(shape->type) && !shape->fields[KEYWAY_EC_POINT].length) {
		err = add_point(key);
		return err ? err : kw_dev_load(&(*key)->secret, 0);
	}
	err = kw_dev_load(&(*key)->secret, 0);
	return err ? err : ask_card(*key, KEYWAY_CHECK, NULL, 0);
}

int kw_dev_key_generate(struct keyway_key **key)
{
	struct kw_shape shape = (*key)->shape;
	uint8_t pair[2 * KW_MAX_NUMBER_SIZE];
	int err = ask_card(*key, KEYWAY_GENERATE, pair, sizeof(pair));

	if (err)
		return err;
	shape.has_private = true;
	*kw_private_field(&shape) = (struct keyway_field){ pair, shape.size };
	err = complete_key(key, &shape, pair + shape.size);
	explicit_bzero(pair, shape.size);
	return err;
}

static bool has_equal_halves(const uint8_t *key, size_t length)
{
	uint8_t difference = 0;

	for (size_t i = 0; i < length / 2; i++)
		difference |= key[i] ^ key[length / 2 + i];
	return !difference;
}

static uint32_t capability_for(int mode)
{
	return mode == KEYWAY_AES_GCM ? KW_CAP_AES_GCM : KW_CAP_AES_ECB << (mode - KEYWAY_AES_ECB);
}

/* Only a request can tell a card that is missing from one that is being reset. */
static int check_service(struct kw_bulk *bulk)
{
	uint8_t iv[KEYWAY_IV_SIZE] = {}, text[2 * KW_BLOCK_SIZE] = {};
	struct keyway_request probe = {
		.operation = KEYWAY_ENCRYPT,
		.cipher = bulk->tag_length ? NULL : (struct keyway_cipher *)bulk,
		.aead = bulk->tag_length ? (struct keyway_aead *)bulk : NULL,
		.iv = iv,
		.in = text,
		.length = KW_BLOCK_SIZE,
		.out = text,
		.room = sizeof(text),
	};
	const struct kw_link *link;
	int err = kw_link_get(bulk->secret.keyway, false, &link);

	if (err)
		return err;
	if (kw_link_capabilities(bulk->secret.keyway) & capability_for(bulk->mode))
		return 0;
	err = keyway_run(&probe) < 0 ? (int)probe.result : 0;
	explicit_bzero(text, sizeof(text));
	return err;
}

int kw_dev_bulk_open(struct kw_bulk *bulk)
{
	int err;

	if (bulk->mode == KEYWAY_AES_XTS) {
		if (bulk->secret.length == 48)
			return -EOPNOTSUPP;
		if (has_equal_halves(bulk->key, bulk->secret.length))
			return -EINVAL;
	}
	err = check_service(bulk);
	return err ? err : kw_dev_load(&bulk->secret, 0);
}
