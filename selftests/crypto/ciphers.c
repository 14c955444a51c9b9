// SPDX-License-Identifier: GPL-2.0
#include "ciphers.h"

#include <err.h>
#include <stdio.h>
#include <string.h>

#define TLS_ASSOC_LENGTH 13
#define LOAD_SAMPLES	 7

static const struct {
	const char *name;
	const char *generic[4]; /* its name differs between kernels */
} modes[MODES] = {
	[ECB] = { "ecb", { "ecb(aes-generic)", "ecb(aes-lib)", "ecb-aes-lib" } },
	[CBC] = { "cbc", { "cbc(aes-generic)", "cbc(aes-lib)", "cbc-aes-lib" } },
	[CTR] = { "ctr", { "ctr(aes-generic)", "ctr(aes-lib)", "ctr-aes-lib" } },
	[XTS] = { "xts", { "xts(ecb(aes-generic))", "xts(ecb(aes-lib))", "xts-aes-lib" } },
	[GCM] = { "gcm",
		  { "gcm_base(ctr(aes-generic),ghash-generic)", "gcm_base(ctr(aes-lib),ghash-lib)",
		    "gcm(aes-lib)", "gcm-aes-lib" } },
};

const char *mode_name(enum mode mode)
{
	return modes[mode].name;
}

static enum kt_type type_of(enum mode mode)
{
	return mode == GCM ? KT_AEAD : KT_SKCIPHER;
}

static struct transform open_generic(enum mode mode)
{
	struct transform generic;

	for (size_t i = 0; i < sizeof(modes->generic) / sizeof(*modes->generic); i++) {
		const char *name = modes[mode].generic[i];

		if (name && !transform_try_open(&generic, type_of(mode), name))
			return generic;
	}
	errx(1, "no name opens the generic %s(aes)", mode_name(mode));
}

struct transform keyway_cipher(enum mode mode)
{
	char driver[KT_NAME_SIZE];

	snprintf(driver, sizeof(driver), "%s-aes-keyway", mode_name(mode));
	return transform_open(type_of(mode), driver);
}

static struct cipher pair_with_generic(enum mode mode, struct transform tested, uint64_t seed)
{
	struct cipher cipher = { mode, tested, open_generic(mode), .seed = seed };

	if (cipher_rekey(&cipher, 32) || (mode == GCM && cipher_set_tag_size(&cipher, 16)))
		errx(1, "%s refuses a good key or tag size", tested.is.driver);
	return cipher;
}

struct cipher cipher_open(enum mode mode, uint64_t seed)
{
	return pair_with_generic(mode, keyway_cipher(mode), seed);
}

struct cipher cipher_open_with(enum mode mode, const char *driver, uint64_t seed)
{
	return pair_with_generic(mode, transform_open(type_of(mode), driver), seed);
}

void cipher_close(const struct cipher *cipher)
{
	transform_close(&cipher->tested);
	transform_close(&cipher->generic);
}

int cipher_rekey(struct cipher *cipher, size_t aes_key_size)
{
	size_t length = cipher->mode == XTS ? 2 * aes_key_size : aes_key_size;

	return cipher_set_key(cipher, random_bytes(&cipher->seed, length));
}

int cipher_set_key(struct cipher *cipher, struct bytes key)
{
	int error = set_key(&cipher->tested, key);

	if (!error && set_key(&cipher->generic, key))
		errx(1, "%s takes a key that the generic code refuses", cipher->tested.is.driver);
	return error;
}

int cipher_set_tag_size(struct cipher *cipher, size_t size)
{
	int error = set_tag_size(&cipher->tested, size);

	if (error)
		return error;
	if (set_tag_size(&cipher->generic, size))
		errx(1, "%s takes a tag of %zu bytes", cipher->tested.is.driver, size);
	cipher->tag_size = size;
	return 0;
}

struct request cipher_request(struct cipher *cipher, size_t length, size_t assoc_length)
{
	struct request request = {
		.operation = KT_ENCRYPT,
		.flags = KT_MAY_BACKLOG | KT_MAY_SLEEP,
		.src = random_bytes(&cipher->seed, assoc_length + length),
		.assoc_length = assoc_length,
		.dst_length = assoc_length + length + cipher->tag_size,
	};

	memcpy(request.iv, random_bytes(&cipher->seed, KT_IV_SIZE).data, KT_IV_SIZE);
	return request;
}

struct sample cipher_solve(const struct cipher *cipher, struct request encryption,
			   enum kt_operation operation)
{
	struct sample sample = {
		.request = encryption,
		.reply = run_request(&cipher->generic, &encryption),
		.iv_matters = cipher->mode == CBC || cipher->mode == CTR,
	};

	if (sample.reply.error)
		errx(1, "%s fails with %d", cipher->generic.is.driver, sample.reply.error);
	/* Either direction leaves the same IV. */
	if (operation == KT_DECRYPT) {
		sample.request.operation = KT_DECRYPT;
		sample.request.src = sample.reply.dst;
		sample.request.dst_length = encryption.src.length;
		sample.reply.dst = encryption.src;
	}
	return sample;
}

struct sample cipher_sample(struct cipher *cipher, enum kt_operation operation, size_t length)
{
	size_t assoc_length = cipher->mode == GCM ? TLS_ASSOC_LENGTH : 0;

	return cipher_solve(cipher, cipher_request(cipher, length, assoc_length), operation);
}

struct kt_result cipher_load(struct cipher *cipher, struct request model, size_t length,
			     struct kt_load load)
{
	struct sample samples[LOAD_SAMPLES];
	size_t mark = bytes_mark();
	struct kt_result result;

	for (size_t i = 0; i < LOAD_SAMPLES; i++) {
		samples[i] = cipher_sample(cipher, model.operation, length);
		samples[i].request.flags = model.flags;
		samples[i].request.layout = model.layout;
	}
	load.samples = LOAD_SAMPLES;
	load.check_every = load.check_every ?: 1;
	result = run_load(&cipher->tested, samples, load);
	bytes_release(mark);
	return result;
}
