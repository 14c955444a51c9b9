// SPDX-License-Identifier: BSD-2-Clause
#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "afalg.h"

#define BLOCK_SIZE 16
#define MAX_PIECE  ((size_t)128 * 1024) /* what the driver sends to the card at once */

struct keyway_cipher {
	struct kw_bulk bulk;
	enum keyway_cipher_mode mode;
};

static const char *const drivers[] = {
	[KEYWAY_AES_ECB] = "ecb-aes-keyway",
	[KEYWAY_AES_CBC] = "cbc-aes-keyway",
	[KEYWAY_AES_CTR] = "ctr-aes-keyway",
	[KEYWAY_AES_XTS] = "xts-aes-keyway",
};

int keyway_cipher_open(struct keyway *keyway, enum keyway_cipher_mode mode, const void *key,
		       size_t key_length, struct keyway_cipher **result)
{
	struct keyway_cipher *cipher;
	int err;

	*result = NULL;
	if ((size_t)mode >= ARRAY_SIZE(drivers) || !drivers[mode])
		return -EOPNOTSUPP;
	cipher = malloc(sizeof(*cipher));
	if (!cipher)
		return -ENOMEM;

	cipher->mode = mode;
	err = kw_bulk_open(&cipher->bulk, keyway, drivers[mode], key, key_length, 0);
	if (err) {
		free(cipher);
		return err;
	}
	*result = cipher;
	return 0;
}

void keyway_cipher_close(struct keyway_cipher *cipher)
{
	if (!cipher)
		return;
	kw_bulk_close(&cipher->bulk);
	free(cipher);
}

static void add_to_counter(uint8_t *counter, size_t blocks)
{
	for (int i = KEYWAY_IV_SIZE - 1; i >= 0; i--) {
		blocks += counter[i];
		counter[i] = (uint8_t)blocks;
		blocks >>= 8;
	}
}

/* Runs one request, and moves iv on to the next. */
static int crypt_piece(struct keyway_cipher *cipher, struct kw_channel *channel, bool encrypt,
		       uint8_t *iv, const uint8_t *in, size_t length, uint8_t *out)
{
	struct iovec source[2] = { [1] = { (void *)in, length } };
	struct iovec destination[2] = { [1] = { out, length } };
	uint8_t last_input[BLOCK_SIZE];
	int err;

	/* Work in place is about to overwrite it. */
	if (cipher->mode == KEYWAY_AES_CBC && !encrypt)
		memcpy(last_input, in + length - BLOCK_SIZE, BLOCK_SIZE);

	err = kw_channel_run(&cipher->bulk, channel, encrypt,
			     cipher->mode == KEYWAY_AES_ECB ? NULL : iv, source, destination);
	if (err)
		return err;

	if (cipher->mode == KEYWAY_AES_CBC)
		memcpy(iv, encrypt ? out + length - BLOCK_SIZE : last_input, BLOCK_SIZE);
	else if (cipher->mode == KEYWAY_AES_CTR)
		add_to_counter(iv, howmany(length, BLOCK_SIZE));
	return 0;
}

static int crypt_pieces(struct keyway_cipher *cipher, struct kw_channel *channel, bool encrypt,
			uint8_t *iv, const uint8_t *in, size_t length, uint8_t *out)
{
	size_t piece = MIN(channel->limit, MAX_PIECE);
	int err = 0;

	if (cipher->mode == KEYWAY_AES_XTS) {
		if (length > channel->limit)
			return -EMSGSIZE;
		piece = length;
	}
	for (size_t done = 0; done < length && !err; done += piece)
		err = crypt_piece(cipher, channel, encrypt, iv, in + done,
				  MIN(piece, length - done), out + done);
	return err;
}

static bool mode_allows(enum keyway_cipher_mode mode, size_t length)
{
	if (mode == KEYWAY_AES_XTS)
		return length >= BLOCK_SIZE;
	return mode == KEYWAY_AES_CTR || length % BLOCK_SIZE == 0;
}

static int crypt_message(struct keyway_cipher *cipher, bool encrypt, void *iv, const void *in,
			 size_t length, void *out)
{
	bool chains = cipher->mode == KEYWAY_AES_CBC || cipher->mode == KEYWAY_AES_CTR;
	uint8_t next_iv[KEYWAY_IV_SIZE] = {};
	struct kw_channel *channel;
	int err;

	if (!mode_allows(cipher->mode, length))
		return -EINVAL;
	if (cipher->mode != KEYWAY_AES_ECB) {
		if (!iv)
			return -EINVAL;
		memcpy(next_iv, iv, sizeof(next_iv));
	}

	err = kw_channel_take(&cipher->bulk, &channel);
	if (err)
		return err;
	err = crypt_pieces(cipher, channel, encrypt, next_iv, in, length, out);
	kw_channel_give_back(&cipher->bulk, channel, err);

	if (!err && chains)
		memcpy(iv, next_iv, sizeof(next_iv));
	return err;
}

int keyway_cipher_encrypt(struct keyway_cipher *cipher, void *iv, const void *in, size_t length,
			  void *out)
{
	return crypt_message(cipher, true, iv, in, length, out);
}

int keyway_cipher_decrypt(struct keyway_cipher *cipher, void *iv, const void *in, size_t length,
			  void *out)
{
	return crypt_message(cipher, false, iv, in, length, out);
}
