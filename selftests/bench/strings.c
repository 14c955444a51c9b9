// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: strings card|host TYPE sign|verify|encapsulate|decapsulate MILLISECONDS
 *
 * Prints the operations a second of libkeyway with 32 in flight, or of one thread of the engines'
 * own libcrypto. It fails if a result was wrong, or if the cards did not do exactly those requests.
 */
#include <err.h>
#include <openssl/evp.h>
#include <stdbool.h>
#include <string.h>

#include "counters.h"
#include "libuser/lib/keyway.h"
#include "monotonic.h"
#include "uapi/keyway_algorithms.h"

#define DEPTH  32
#define SECRET 32

struct value {
	uint8_t data[KW_MAX_SIGNATURE_BYTES];
	size_t length;
};

static const struct kw_key_info *row;
static enum keyway_operation operation;
static const uint8_t message[32] = "thirty-two bytes to be signed";
static EVP_PKEY *pkey;
static EVP_MD_CTX *signer, *verifier;
static EVP_PKEY_CTX *sender, *receiver;
/* A signature of the message, or a secret and its ciphertext. */
static struct value known;

static ssize_t check(ssize_t result)
{
	if (result < 0)
		errx(1, "%s", keyway_strerror((int)result));
	return result;
}

/* Starts each context again with no key, as the engine does, which is the quickest way. */
static bool on_host(enum keyway_operation what, const struct value *in, struct value *out)
{
	size_t secret = SECRET;

	out->length = sizeof(out->data) - (what == KEYWAY_ENCAPSULATE ? SECRET : 0);
	switch (what) {
	case KEYWAY_SIGN:
		return EVP_DigestSignInit(signer, NULL, NULL, NULL, NULL) > 0 &&
		       EVP_DigestSign(signer, out->data, &out->length, message, sizeof(message)) >
			       0;
	case KEYWAY_VERIFY:
		return EVP_DigestVerifyInit(verifier, NULL, NULL, NULL, NULL) > 0 &&
		       EVP_DigestVerify(verifier, in->data, in->length, message, sizeof(message)) >
			       0;
	case KEYWAY_ENCAPSULATE:
		return EVP_PKEY_encapsulate(sender, out->data + SECRET, &out->length, out->data,
					    &secret) > 0;
	default:
		return EVP_PKEY_decapsulate(receiver, out->data, &out->length, in->data + SECRET,
					    row->ciphertext_bytes) > 0 &&
		       !memcmp(in->data, out->data, SECRET);
	}
}

static bool make_key(void)
{
	pkey = EVP_PKEY_Q_keygen(NULL, NULL, row->openssl_type);
	if (row->family == KW_FAMILY_KEM) {
		sender = EVP_PKEY_CTX_new(pkey, NULL);
		receiver = EVP_PKEY_CTX_new(pkey, NULL);
		return EVP_PKEY_encapsulate_init(sender, NULL) > 0 &&
		       EVP_PKEY_decapsulate_init(receiver, NULL) > 0 &&
		       on_host(KEYWAY_ENCAPSULATE, NULL, &known);
	}
	signer = EVP_MD_CTX_new();
	verifier = EVP_MD_CTX_new();
	return EVP_DigestSignInit(signer, NULL, NULL, NULL, pkey) > 0 &&
	       EVP_DigestVerifyInit(verifier, NULL, NULL, NULL, pkey) > 0 &&
	       on_host(KEYWAY_SIGN, NULL, &known);
}

static double host_rate(double duration)
{
	double start = seconds();
	uint64_t total = 0;
	struct value out;

	for (; seconds() < start + duration; total++)
		if (!on_host(operation, &known, &out))
			errx(1, "libcrypto failed");
	return (double)total / (seconds() - start);
}

static struct keyway_request model_request(struct keyway *keyway)
{
	struct keyway_request model = { .operation = operation };
	struct value private;

	if (!EVP_PKEY_get_octet_string_param(pkey, row->openssl_seed ?: "priv", private.data,
					     sizeof(private.data), &private.length))
		errx(1, "the key has no private value");
	check(keyway_key_import(keyway, row->type,
				&(struct keyway_field){ private.data, private.length }, 1,
				&model.key));
	if (operation == KEYWAY_DECAPSULATE) {
		model.in = known.data + SECRET;
		model.length = row->ciphertext_bytes;
	} else if (operation != KEYWAY_ENCAPSULATE) {
		model.in = message;
		model.length = sizeof(message);
	}
	if (operation == KEYWAY_VERIFY)
		model.extra = (struct keyway_field){ known.data, known.length };
	return model;
}

/* Collects half at a time, so that the card works on the other half meanwhile. */
static uint64_t run_until(struct keyway_queue *queue, struct keyway_request *requests, double end)
{
	struct keyway_request *ready[DEPTH];
	ssize_t count = DEPTH;
	uint64_t total = 0;

	for (int i = 0; i < DEPTH; i++)
		ready[i] = &requests[i];
	while (count) {
		if (seconds() < end && check(keyway_submit(queue, ready, count)) != count)
			errx(1, "a request was refused");
		count = check(keyway_collect(queue, ready, DEPTH, DEPTH / 2, -1));
		for (ssize_t i = 0; i < count; i++, total++)
			check(ready[i]->result);
	}
	return total;
}

static bool is_right(struct value *out)
{
	struct value scratch;

	out->length = row->signature_bytes;
	if (operation == KEYWAY_DECAPSULATE)
		return !memcmp(out->data, known.data, SECRET);
	return operation == KEYWAY_VERIFY ||
	       on_host(operation == KEYWAY_SIGN ? KEYWAY_VERIFY : KEYWAY_DECAPSULATE, out,
		       &scratch);
}

static double card_rate(double duration)
{
	static struct value outs[DEPTH];
	struct keyway_request requests[DEPTH];
	struct keyway_queue *queue;
	struct counters before;
	struct keyway *keyway;
	double start, elapsed;
	uint64_t total;

	check(keyway_open_dev(&keyway));
	check(keyway_queue_open(keyway, &queue));
	requests[0] = model_request(keyway);
	for (int i = 0; i < DEPTH; i++) {
		requests[i] = requests[0];
		requests[i].out = outs[i].data;
		requests[i].room = sizeof(outs[i].data);
	}
	/* The emulator translates the code on its first run. */
	run_until(queue, requests, seconds() + 0.1);
	memset(outs, 0, sizeof(outs));
	before = counters_read();
	start = seconds();
	total = run_until(queue, requests, start + duration);
	elapsed = seconds() - start;
	if (counters_since(before).completed != total)
		errx(1, "the cards did not run exactly these %lu requests", total);
	if (!is_right(&outs[0]) || !is_right(&outs[DEPTH - 1]))
		errx(1, "a result was wrong");
	return (double)total / elapsed;
}

int main(int argc, char **argv)
{
	static const char *const names[] = { [KEYWAY_SIGN] = "sign",
					     [KEYWAY_VERIFY] = "verify",
					     [KEYWAY_ENCAPSULATE] = "encapsulate",
					     [KEYWAY_DECAPSULATE] = "decapsulate" };
	double duration = argc == 5 ? strtod(argv[4], NULL) / 1000 : 0;

	kw_for_each(type, kw_key_types)
		if (duration > 0 && !strcmp(type->name, argv[2]))
			row = type;
	kw_for_each(name, names)
		if (row && *name && !strcmp(*name, argv[3]))
			operation = name - names;
	if (!operation)
		errx(2, "usage: strings card|host TYPE OPERATION MILLISECONDS");
	if (!make_key())
		errx(1, "libcrypto has no %s", row->title);
	printf("%.1f\n", !strcmp(argv[1], "host") ? host_rate(duration) : card_rate(duration));
	return 0;
}
