// SPDX-License-Identifier: BSD-2-Clause
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "afalg.h"

#define MAX_TAG_LENGTH 16

struct keyway_aead {
	struct kw_bulk bulk;
	size_t tag_length;
};

int keyway_aead_open(struct keyway *keyway, enum keyway_aead_mode mode, const void *key,
		     size_t key_length, size_t tag_length, struct keyway_aead **result)
{
	struct keyway_aead *aead;
	int err;

	*result = NULL;
	if (mode != KEYWAY_AES_GCM)
		return -EOPNOTSUPP;
	if (!tag_length || tag_length > MAX_TAG_LENGTH)
		return -EINVAL;
	aead = malloc(sizeof(*aead));
	if (!aead)
		return -ENOMEM;

	aead->tag_length = tag_length;
	err = kw_bulk_open(&aead->bulk, keyway, "gcm-aes-keyway", key, key_length, tag_length);
	if (err) {
		free(aead);
		return err;
	}
	*result = aead;
	return 0;
}

void keyway_aead_close(struct keyway_aead *aead)
{
	if (!aead)
		return;
	kw_bulk_close(&aead->bulk);
	free(aead);
}

static int run(struct keyway_aead *aead, struct kw_channel *channel, bool encrypt,
	       const void *nonce, struct iovec in[2], struct iovec text_out)
{
	size_t aad_length = in[0].iov_len;
	struct iovec out[2] = { { NULL, aad_length }, text_out };
	int err;

	if (aad_length > channel->limit ||
	    MAX(in[1].iov_len, text_out.iov_len) > channel->limit - aad_length)
		return -EMSGSIZE;

	/* The kernel repeats the associated data in front of the result. */
	out[0].iov_base = malloc(aad_length + 1);
	if (!out[0].iov_base)
		return -ENOMEM;
	err = kw_channel_run(&aead->bulk, channel, encrypt, nonce, in, out);
	free(out[0].iov_base);

	/* The CPU's drivers decrypt first and check afterwards. */
	if (err == -EBADMSG && text_out.iov_len)
		explicit_bzero(text_out.iov_base, text_out.iov_len);
	return err;
}

static ssize_t crypt_message(struct keyway_aead *aead, bool encrypt, const void *nonce,
			     struct iovec in[2], void *out, size_t room)
{
	size_t length = in[1].iov_len;
	struct kw_channel *channel;
	int err;

	if (!nonce || (!encrypt && length < aead->tag_length))
		return -EINVAL;
	if (length > SSIZE_MAX - MAX_TAG_LENGTH)
		return -EMSGSIZE;
	length = encrypt ? length + aead->tag_length : length - aead->tag_length;
	if (room < length)
		return -EOVERFLOW;

	err = kw_channel_take(&aead->bulk, &channel);
	if (err)
		return err;
	err = run(aead, channel, encrypt, nonce, in, (struct iovec){ out, length });
	kw_channel_give_back(&aead->bulk, channel, err);
	return err ? err : (ssize_t)length;
}

ssize_t keyway_aead_encrypt(struct keyway_aead *aead, const void *nonce, const void *aad,
			    size_t aad_length, const void *in, size_t length, void *out,
			    size_t room)
{
	struct iovec parts[2] = { { (void *)aad, aad_length }, { (void *)in, length } };

	return crypt_message(aead, true, nonce, parts, out, room);
}

ssize_t keyway_aead_decrypt(struct keyway_aead *aead, const void *nonce, const void *aad,
			    size_t aad_length, const void *in, size_t length, void *out,
			    size_t room)
{
	struct iovec parts[2] = { { (void *)aad, aad_length }, { (void *)in, length } };

	return crypt_message(aead, false, nonce, parts, out, room);
}
