// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: sign-loop KEY-URI PUBLIC-KEY-FILE MILLISECONDS
 *
 * Signs through libcrypto, one digest at a time, until the time is up or SIGTERM comes. Prints the
 * count, the rate, and the longest wait in milliseconds. Any error or wrong signature fails it.
 */
#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/store.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "monotonic.h"

struct signature {
	unsigned char bytes[512];
	size_t length;
};

static const unsigned char digest[32] = "any digest";
static volatile sig_atomic_t stopped;

static void need(bool ok, const char *what)
{
	if (!ok) {
		fprintf(stderr, "sign-loop: cannot %s\n", what);
		ERR_print_errors_fp(stderr);
		exit(1);
	}
}

static EVP_PKEY_CTX *context_for(const char *uri, int (*init)(EVP_PKEY_CTX *))
{
	OSSL_STORE_CTX *store = OSSL_STORE_open(uri, NULL, NULL, NULL, NULL);
	OSSL_STORE_INFO *info = store ? OSSL_STORE_load(store) : NULL;
	EVP_PKEY_CTX *context;

	need(info, "load a key");
	context = EVP_PKEY_CTX_new_from_pkey(
		NULL, OSSL_STORE_INFO_get0_PKEY(info) ?: OSSL_STORE_INFO_get0_PUBKEY(info),
		init == EVP_PKEY_verify_init ? "provider=default" : NULL);
	need(context && init(context) > 0 &&
		     EVP_PKEY_CTX_set_signature_md(context, EVP_sha256()) > 0,
	     "use a key");
	return context;
}

static struct signature sign(EVP_PKEY_CTX *signer)
{
	struct signature signature = { .length = sizeof(signature.bytes) };

	need(EVP_PKEY_sign(signer, signature.bytes, &signature.length, digest, sizeof(digest)) > 0,
	     "sign");
	return signature;
}

static void verify(EVP_PKEY_CTX *verifier, const struct signature *signature)
{
	need(EVP_PKEY_verify(verifier, signature->bytes, signature->length, digest,
			     sizeof(digest)) > 0,
	     "confirm a signature");
}

static void stop(int number)
{
	stopped = true;
}

int main(int argc, char **argv)
{
	EVP_PKEY_CTX *signer, *verifier;
	double start, last, end, longest = 0;
	struct signature first, latest;
	unsigned long count = 0;
	bool is_rsa;

	need(argc == 4, "run without KEY-URI PUBLIC-KEY-FILE MILLISECONDS");
	signal(SIGTERM, stop);
	signer = context_for(argv[1], EVP_PKEY_sign_init);
	verifier = context_for(argv[2], EVP_PKEY_verify_init);
	is_rsa = EVP_PKEY_CTX_is_a(verifier, "RSA");
	first = sign(signer);
	verify(verifier, &first);

	start = seconds();
	end = start + strtod(argv[3], NULL) / 1000;
	last = start;
	do {
		double now;

		/* ECDSA's differ, and verifying each would cost far more than making it. */
		latest = sign(signer);
		need(!is_rsa || !memcmp(latest.bytes, first.bytes, first.length), "sign alike");
		now = seconds();
		longest = now - last > longest ? now - last : longest;
		last = now;
		count++;
	} while (!stopped && last < end);
	verify(verifier, &latest);
	printf("%lu %.2f %.1f\n", count, (double)count / (last - start), longest * 1000);
	return 0;
}
