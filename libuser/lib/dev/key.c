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
	const struct kw_link *link = secret->keyway->link;

	/* A process that has needed no link of its own has loaded nothing. */
	if (secret->handle && link && link->generation == *secret->keyway->generation)
		free_handle(link, secret->handle);
}

void kw_dev_key_close(struct keyway_key *key)
{
	kw_dev_unload(&key->secret);
	kw_key_free(key);
}

static int check_and_run(struct keyway_request *request)
{
	ssize_t result = kw_check_request(request);

	if (result >= 0)
		result = kw_dev_run(request, result);
	return result < 0 ? (int)result : 0;
}

static int ask_card(struct keyway_key *key, enum keyway_operation operation, void *out, size_t room)
{
	return check_and_run(&(struct keyway_request){
		.operation = operation,
		.key = key,
		.out = out,
		.room = room,
	});
}

/* Has the card make or compute what the key lacks, and replaces it with one that has that. */
static int complete_key(struct keyway_key **key, enum keyway_operation operation)
{
	struct kw_shape shape = (*key)->shape;
	uint8_t values[KW_DH_MAX_BITS / 8 + KW_MAX_PUBLIC_BYTES];
	size_t private_size = operation == KEYWAY_GENERATE ? shape.size : 0;
	int err = ask_card(*key, operation, values, sizeof(values));
	struct keyway_key *complete;

	if (err)
		return err;
	if (private_size)
		*kw_private_field(&shape) = (struct keyway_field){ values, private_size };
	shape.has_private = true;
	shape.public_value = (struct keyway_field){ values + private_size, kw_public_size(&shape) };
	if (shape.info->family == KW_FAMILY_EC)
		shape.fields[KEYWAY_EC_POINT] = shape.public_value;
	complete = kw_key_new((*key)->secret.keyway, shape.info->type, &shape, true);
	explicit_bzero(values, private_size);
	if (!complete)
		return -ENOMEM;
	kw_dev_key_close(*key);
	*key = complete;
	return 0;
}

int kw_dev_key_open(struct keyway_key **key, enum kw_intent intent)
{
	const struct kw_shape *shape = &(*key)->shape;

	if (intent == KW_INTENT_TRANSIENT)
		return 0;
	/* A key for agreement is used once, but a card should keep any other prepared. */
	if (intent == KW_INTENT_GENERATE && !capability_for(shape->info, KEYWAY_AGREE))
		return complete_key(key, KEYWAY_GENERATE) ?: kw_dev_load(&(*key)->secret, 0);
	if (intent == KW_INTENT_GENERATE)
		return complete_key(key, KEYWAY_GENERATE);
	/* The card cannot verify without the point. Asking for it checks the key too. */
	if (shape->info->family == KW_FAMILY_EC && !kw_has_point(shape))
		return complete_key(key, KEYWAY_PUBLIC) ?: kw_dev_load(&(*key)->secret, 0);
	return kw_dev_load(&(*key)->secret, 0) ?: ask_card(*key, KEYWAY_CHECK, NULL, 0);
}

static bool has_equal_halves(const uint8_t *key, size_t length)
{
	uint8_t difference = 0;

	for (size_t i = 0; i < length / 2; i++)
		difference |= key[i] ^ key[length / 2 + i];
	return !difference;
}

/* Only a request can prove a sealed key, or tell a missing card from one that is being reset. */
static int check_service(struct kw_bulk *bulk)
{
	uint8_t iv[KEYWAY_IV_SIZE] = {}, text[2 * KW_AES_BLOCK_BYTES] = {};
	struct keyway_request probe = {
		.operation = KEYWAY_ENCRYPT,
		.cipher = bulk->tag_length ? NULL : (struct keyway_cipher *)bulk,
		.aead = bulk->tag_length ? (struct keyway_aead *)bulk : NULL,
		.iv = iv,
		.in = text,
		.length = KW_AES_BLOCK_BYTES,
		.out = text,
		.room = sizeof(text),
	};
	uint32_t capabilities;
	int err = kw_link_capabilities(bulk->secret.keyway, bulk->secret.sealed, &capabilities);

	if (err || (!bulk->secret.sealed && (capabilities & bulk->info->capability)))
		return err;
	err = check_and_run(&probe);
	explicit_bzero(text, sizeof(text));
	return err;
}

int kw_dev_bulk_open(struct kw_bulk *bulk)
{
	if (bulk->secret.sealed)
		return check_service(bulk) ?: kw_dev_load(&bulk->secret, 0);
	if (!kw_cipher_takes_key(bulk->info, bulk->secret.length))
		return -EOPNOTSUPP;
	if (bulk->info->opcode == KW_OP_AES_XTS && has_equal_halves(bulk->key, bulk->secret.length))
		return -EINVAL;
	return check_service(bulk) ?: kw_dev_load(&bulk->secret, 0);
}
