// SPDX-License-Identifier: GPL-2.0
#include <endian.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include <openssl/evp.h>
#include <openssl/kdf.h>
#include <openssl/sha.h>

#include "outsider.h"

#define DIGEST_AT    40
#define SERIAL_AT    72
#define EPHEMERAL_AT 224
#define BOX_SIZE     60
#define HEAD_SIZE    16

static const unsigned char zeros[KEY_SIZE];

uint64_t number_at(const unsigned char *bytes, size_t size)
{
	uint64_t number = 0;

	memcpy(&number, bytes, size);
	return le64toh(number);
}

static size_t prefix_size(const unsigned char *record)
{
	return HEAD_SIZE + number_at(record + 8, 4);
}

static size_t hidden_size(const unsigned char *record)
{
	return number_at(record + 12, 4);
}

static size_t padded_size(const unsigned char *record)
{
	return roundup(prefix_size(record) + hidden_size(record), HEAD_SIZE);
}

/* Starts with NULL, and ends with it. */
static unsigned char *next_record(struct image image, unsigned char *record)
{
	record = record ? record + padded_size(record) : image.data + HEADER_SIZE;
	while (record < image.data + image.size && !memcmp(record, zeros, HEAD_SIZE))
		record += HEAD_SIZE;
	return record < image.data + image.size ? record : NULL;
}

unsigned char *keyring_of(struct image image)
{
	return image.data + HEADER_SIZE + prefix_size(image.data + HEADER_SIZE);
}

struct image card_key_of(struct image image)
{
	unsigned char *blob = image.data + HEADER_SIZE + HEAD_SIZE + 4;

	return (struct image){ blob, keyring_of(image) - blob };
}

bool holds_only_its_key_record(struct image image)
{
	return !number_at(image.data + HEADER_SIZE, 8) &&
	       image.size == HEADER_SIZE + padded_size(image.data + HEADER_SIZE);
}

void mend_checksums(struct image image)
{
	unsigned char *record = NULL, hash[SHA256_DIGEST_LENGTH], *text = malloc(image.size);

	memset(image.data + DIGEST_AT, 0, sizeof(hash));
	while ((record = next_record(image, record))) {
		uint64_t offset = htole64(record - image.data - HEADER_SIZE);

		memcpy(mempcpy(text, &offset, 8), record, padded_size(record));
		SHA256(text, 8 + padded_size(record), hash);
		for (size_t i = 0; i < sizeof(hash); i++)
			image.data[DIGEST_AT + i] ^= hash[i];
	}
	SHA256(image.data, CHECKSUM_AT, image.data + CHECKSUM_AT);
	free(text);
}

static bool open_box(const unsigned char *key, struct image aad, struct image box,
		     unsigned char *text)
{
	EVP_CIPHER_CTX *gcm = EVP_CIPHER_CTX_new();
	bool authentic;
	int length;

	MUST(!EVP_DecryptInit(gcm, EVP_aes_256_gcm(), key, box.data) ||
	     !EVP_DecryptUpdate(gcm, NULL, &length, aad.data, aad.size) ||
	     !EVP_DecryptUpdate(gcm, text, &length, box.data + 12, box.size - 28) ||
	     !EVP_CIPHER_CTX_ctrl(gcm, EVP_CTRL_AEAD_SET_TAG, 16, box.data + box.size - 16));
	authentic = EVP_DecryptFinal_ex(gcm, text, &length);
	EVP_CIPHER_CTX_free(gcm);
	return authentic;
}

static void hkdf(const unsigned char *secret, size_t size, const char *info, unsigned char *out)
{
	EVP_PKEY_CTX *kdf = EVP_PKEY_CTX_new_id(EVP_PKEY_HKDF, NULL);
	size_t length = KEY_SIZE;

	MUST(EVP_PKEY_derive_init(kdf) != 1 || EVP_PKEY_CTX_set_hkdf_md(kdf, EVP_sha256()) != 1 ||
	     EVP_PKEY_CTX_set1_hkdf_key(kdf, secret, size) != 1 ||
	     EVP_PKEY_CTX_add1_hkdf_info(kdf, PIN(info)) != 1 ||
	     EVP_PKEY_derive(kdf, out, &length) != 1);
	EVP_PKEY_CTX_free(kdf);
}

static void x25519(const unsigned char *private, const unsigned char *public, unsigned char *out)
{
	EVP_PKEY *own = EVP_PKEY_new_raw_private_key(EVP_PKEY_X25519, NULL, private, KEY_SIZE);
	EVP_PKEY *peer = EVP_PKEY_new_raw_public_key(EVP_PKEY_X25519, NULL, public, KEY_SIZE);
	EVP_PKEY_CTX *context = EVP_PKEY_CTX_new(own, NULL);
	size_t length = KEY_SIZE;

	MUST(EVP_PKEY_derive_init(context) != 1 || EVP_PKEY_derive_set_peer(context, peer) != 1 ||
	     EVP_PKEY_derive(context, out, &length) != 1);
	EVP_PKEY_CTX_free(context);
	EVP_PKEY_free(peer);
	EVP_PKEY_free(own);
}

/* Tries both boxes, each with and without the private key. */
static bool find_token_key(unsigned char *keyring, const struct pin_secrets *secrets,
			   unsigned char *token_key)
{
	unsigned char material[2 * KEY_SIZE] = {}, key[KEY_SIZE];

	memcpy(material, secrets->root_key, KEY_SIZE);
	for (size_t way = 0; way < 4; way++) {
		struct image box = { keyring + KEYRING_BOXES_AT + way % 2 * BOX_SIZE, BOX_SIZE };

		if (way == 2)
			x25519(secrets->private, keyring + EPHEMERAL_AT, material + KEY_SIZE);
		hkdf(material, sizeof(material), "keyway token box 2", key);
		if (open_box(key, (struct image){ keyring, KEYRING_BOXES_AT }, box, token_key))
			return true;
	}
	return false;
}

bool open_with_pin(struct image image, CK_USER_TYPE user, const char *pin,
		   struct pin_secrets *secrets)
{
	bool old = image.data[VERSION_AT] == 1;
	unsigned char *stored = (old ? image.data + OLD_PINS_AT : keyring_of(image)) +
				user * PIN_SIZE;
	unsigned char salt[17];

	*(unsigned char *)mempcpy(salt, stored + 4, 16) = strlen(pin);
	if (stored[0] != 1 || stored[2] != 8)
		return false;
	MUST(!EVP_PBE_scrypt_ex(pin, strlen(pin), salt, sizeof(salt), 1UL << stored[1], stored[2],
				stored[3], 1UL << 30, secrets->pin_key, KEY_SIZE, NULL, NULL));
	if (!open_box(secrets->pin_key, (struct image){ image.data + SERIAL_AT, 8 },
		      (struct image){ stored + 20, BOX_SIZE }, secrets->root_key))
		return false;
	hkdf(secrets->pin_key, KEY_SIZE, "keyway token pin 2", secrets->private);
	memcpy(secrets->token_key, secrets->root_key, KEY_SIZE);
	return old || find_token_key(keyring_of(image), secrets, secrets->token_key);
}

int count_opened(struct image image, const struct pin_secrets *secrets)
{
	unsigned char *record = next_record(image, NULL), *text = malloc(image.size);
	unsigned char found[KEY_SIZE];
	const unsigned char *keys[] = { secrets->pin_key, secrets->root_key, secrets->token_key,
					found };
	int opened = 0;

	if (!find_token_key(keyring_of(image), secrets, found))
		memset(found, 0, sizeof(found));
	while ((record = next_record(image, record))) {
		struct image prefix = { record, prefix_size(record) };
		struct image box = { record + prefix.size, hidden_size(record) };
		bool open = false;

		for (size_t i = 0; i < sizeof(keys) / sizeof(keys[0]) && box.size; i++)
			open |= open_box(keys[i], prefix, box, text);
		opened += open;
	}
	free(text);
	return opened;
}
