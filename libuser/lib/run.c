// SPDX-License-Identifier: BSD-2-Clause
/* The calls that wait. Each is a request to keyway_run(). */
#include <errno.h>
#include <string.h>

#include "afalg/afalg.h"
#include "dev/dev.h"

static ssize_t check_and_run(struct keyway_request *request)
{
	ssize_t result, room = kw_check_request(request);

	if (room < 0)
		return room;
	if (kw_secret_of(request)->over_dev)
		result = kw_dev_run(request, room);
	else if (request->key)
		result = kw_afalg_key_run(request);
	else
		result = kw_afalg_bulk_run(request, room);

	/* The CPU's drivers decrypt first and check afterwards. */
	if (result == -EBADMSG && request->aead && room)
		explicit_bzero(request->out, room);
	return result;
}

ssize_t keyway_run(struct keyway_request *request)
{
	request->latency_us = 0;
	request->result = check_and_run(request);
	return request->result;
}

static int run_cipher(enum keyway_operation operation, struct keyway_cipher *cipher, void *iv,
		      const void *in, size_t length, void *out)
{
	struct keyway_request request = {
		.operation = operation,
		.cipher = cipher,
		.iv = iv,
		.in = in,
		.length = length,
		.out = out,
		.room = length,
	};

	return keyway_run(&request) < 0 ? (int)request.result : 0;
}

int keyway_cipher_encrypt(struct keyway_cipher *cipher, void *iv, const void *in, size_t length,
			  void *out)
{
	return run_cipher(KEYWAY_ENCRYPT, cipher, iv, in, length, out);
}

int keyway_cipher_decrypt(struct keyway_cipher *cipher, void *iv, const void *in, size_t length,
			  void *out)
{
	return run_cipher(KEYWAY_DECRYPT, cipher, iv, in, length, out);
}

static ssize_t run_aead(enum keyway_operation operation, struct keyway_aead *aead,
			const void *nonce, struct keyway_field aad, const void *in, size_t length,
			void *out, size_t room)
{
	return keyway_run(&(struct keyway_request){
		.operation = operation,
		.aead = aead,
		.iv = (void *)nonce,
		.extra = aad,
		.in = in,
		.length = length,
		.out = out,
		.room = room,
	});
}

ssize_t keyway_aead_encrypt(struct keyway_aead *aead, const void *nonce, const void *aad,
			    size_t aad_length, const void *in, size_t length, void *out,
			    size_t room)
{
	return run_aead(KEYWAY_ENCRYPT, aead, nonce, (struct keyway_field){ aad, aad_length }, in,
			length, out, room);
}

ssize_t keyway_aead_decrypt(struct keyway_aead *aead, const void *nonce, const void *aad,
			    size_t aad_length, const void *in, size_t length, void *out,
			    size_t room)
{
	return run_aead(KEYWAY_DECRYPT, aead, nonce, (struct keyway_field){ aad, aad_length }, in,
			length, out, room);
}

static ssize_t run_key(enum keyway_operation operation, struct keyway_key *key,
		       const struct keyway_padding *padding, const void *in, size_t length,
		       void *out, size_t room)
{
	return keyway_run(&(struct keyway_request){
		.operation = operation,
		.key = key,
		.padding = padding,
		.in = in,
		.length = length,
		.out = out,
		.room = room,
	});
}

ssize_t keyway_key_public(struct keyway_key *key, void *out, size_t room)
{
	struct keyway_field known = key->shape.public_value;

	if (!known.length)
		return run_key(KEYWAY_PUBLIC, key, NULL, NULL, 0, out, room);
	if (room < known.length)
		return -EOVERFLOW;
	memcpy(out, known.data, known.length);
	return (ssize_t)known.length;
}

ssize_t keyway_agree(struct keyway_key *key, const void *peer, size_t length, void *out,
		     size_t room)
{
	return run_key(KEYWAY_AGREE, key, NULL, peer, length, out, room);
}

ssize_t keyway_sign(struct keyway_key *key, const struct keyway_padding *padding,
		    const void *digest, size_t length, void *out, size_t room)
{
	return run_key(KEYWAY_SIGN, key, padding, digest, length, out, room);
}

int keyway_verify(struct keyway_key *key, const struct keyway_padding *padding, const void *digest,
		  size_t length, const void *signature, size_t signature_length)
{
	return (int)keyway_run(&(struct keyway_request){
		.operation = KEYWAY_VERIFY,
		.key = key,
		.padding = padding,
		.extra = { signature, signature_length },
		.in = digest,
		.length = length,
	});
}

ssize_t keyway_encrypt(struct keyway_key *key, const struct keyway_padding *padding, const void *in,
		       size_t length, void *out, size_t room)
{
	return run_key(KEYWAY_ENCRYPT, key, padding, in, length, out, room);
}

ssize_t keyway_decrypt(struct keyway_key *key, const struct keyway_padding *padding, const void *in,
		       size_t length, void *out, size_t room)
{
	return run_key(KEYWAY_DECRYPT, key, padding, in, length, out, room);
}

ssize_t keyway_encapsulate(struct keyway_key *key, void *out, size_t room)
{
	return run_key(KEYWAY_ENCAPSULATE, key, NULL, NULL, 0, out, room);
}

ssize_t keyway_decapsulate(struct keyway_key *key, const void *in, size_t length, void *out,
			   size_t room)
{
	return run_key(KEYWAY_DECAPSULATE, key, NULL, in, length, out, room);
}
