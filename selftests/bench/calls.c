// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: calls rsa|ecdsa|x25519|ed25519|xts|gcm DEPTH MILLISECONDS
 *
 * Prints the rate and the count of calls to libcrypto, with whatever provider its settings prefer.
 * A depth above 1 is that many asynchronous jobs. OpenSSL's own provider checks the last results.
 */
#include <err.h>
#include <openssl/async.h>
#include <openssl/evp.h>
#include <openssl/pem.h>
#include <stdbool.h>
#include <string.h>
#include <sys/epoll.h>

#include "monotonic.h"

#define MAX_DEPTH  32
#define TEXT_BYTES 65536
#define WARM_UP	   0.03
#define PLAIN	   "provider=default"

struct caller {
	EVP_PKEY_CTX *context;
	EVP_MD_CTX *signer;
	EVP_CIPHER_CTX *cipher;
	ASYNC_WAIT_CTX *wait;
	ASYNC_JOB *job;
	unsigned char out[512];
	size_t length;
};

static const unsigned char input[64] = "a digest, a message, an IV or a key for XTS";
static unsigned char text[TEXT_BYTES];
static EVP_PKEY *key, *peer;
static bool (*call)(struct caller *caller);
static unsigned long count;
static double deadline;

static void need(bool ok, const char *what)
{
	if (!ok)
		errx(1, "cannot %s", what);
}

static bool sign_digest(struct caller *caller)
{
	return EVP_PKEY_sign(caller->context, caller->out, &caller->length, input, 32) > 0;
}

static bool sign_message(struct caller *caller)
{
	return EVP_DigestSignInit(caller->signer, NULL, NULL, NULL, NULL) > 0 &&
	       EVP_DigestSign(caller->signer, caller->out, &caller->length, input, 32) > 0;
}

static bool agree(struct caller *caller)
{
	return EVP_PKEY_derive(caller->context, caller->out, &caller->length) > 0;
}

static bool encrypt(struct caller *caller)
{
	int length;

	return EVP_EncryptInit_ex(caller->cipher, NULL, NULL, NULL, input) &&
	       EVP_EncryptUpdate(caller->cipher, text, &length, text, TEXT_BYTES) &&
	       EVP_EncryptFinal_ex(caller->cipher, caller->out, &length);
}

static void choose_work(const char *work)
{
	call = encrypt;
	if (!strcmp(work, "rsa")) {
		key = PEM_read_bio_PrivateKey(BIO_new_file("build/selftests/libkeyway/rsa2048.pem",
							   "r"),
					      NULL, NULL, NULL);
		call = sign_digest;
	} else if (!strcmp(work, "ecdsa")) {
		key = EVP_PKEY_Q_keygen(NULL, NULL, "EC", "P-256");
		call = sign_digest;
	} else if (!strcmp(work, "x25519")) {
		key = EVP_PKEY_Q_keygen(NULL, NULL, "X25519");
		peer = EVP_PKEY_Q_keygen(NULL, NULL, "X25519");
		call = agree;
	} else if (!strcmp(work, "ed25519")) {
		key = EVP_PKEY_Q_keygen(NULL, NULL, "ED25519");
		call = sign_message;
	}
}

static bool prepare(struct caller *caller, const char *work, const char *properties)
{
	caller->wait = ASYNC_WAIT_CTX_new();
	if (call == encrypt) {
		caller->cipher = EVP_CIPHER_CTX_new();
		return EVP_EncryptInit(caller->cipher,
				       !strcmp(work, "xts") ? EVP_aes_256_xts() :
				       !strcmp(work, "gcm") ? EVP_aes_256_gcm() :
							      NULL,
				       input, NULL);
	}
	if (call == sign_message) {
		caller->signer = EVP_MD_CTX_new();
		return EVP_DigestSignInit_ex(caller->signer, NULL, NULL, NULL, properties, key,
					     NULL) > 0;
	}
	caller->context = EVP_PKEY_CTX_new_from_pkey(NULL, key, properties);
	if (call == agree)
		return EVP_PKEY_derive_init(caller->context) > 0 &&
		       EVP_PKEY_derive_set_peer(caller->context, peer) > 0;
	return EVP_PKEY_sign_init(caller->context) > 0;
}

static bool is_right(const struct caller *caller, const char *work)
{
	struct caller plain = { .length = sizeof(plain.out) };

	if (call == encrypt)
		return true;
	if (call == sign_digest) {
		plain.context = EVP_PKEY_CTX_new_from_pkey(NULL, key, PLAIN);
		return EVP_PKEY_verify_init(plain.context) > 0 &&
		       EVP_PKEY_verify(plain.context, caller->out, caller->length, input, 32) > 0;
	}
	return prepare(&plain, work, PLAIN) && call(&plain) && plain.length == caller->length &&
	       !memcmp(plain.out, caller->out, plain.length);
}

static int call_until_the_deadline(void *pointer)
{
	struct caller *caller = *(struct caller **)pointer;

	/* Reading the clock is slow in an emulated guest. */
	do {
		caller->length = sizeof(caller->out);
		need(call(caller), "make a call");
	} while (++count % 4 || seconds() < deadline);
	deadline = 0;
	return 1;
}

/* Returns whether the job has yet to finish. */
static bool resume(struct caller *caller, int watcher)
{
	size_t added, removed;
	OSSL_ASYNC_FD fd;
	int result, state = ASYNC_start_job(&caller->job, caller->wait, &result,
					    call_until_the_deadline, &caller, sizeof(void *));

	need(state == ASYNC_PAUSE || state == ASYNC_FINISH, "run a job");
	if (ASYNC_WAIT_CTX_get_changed_fds(caller->wait, NULL, &added, NULL, &removed) &&
	    added == 1 && ASYNC_WAIT_CTX_get_all_fds(caller->wait, &fd, &added))
		epoll_ctl(watcher, EPOLL_CTL_ADD, fd, &(struct epoll_event){ EPOLLIN, { caller } });
	return state == ASYNC_PAUSE;
}

static void run_for(double duration, struct caller *callers, int depth, int watcher)
{
	struct epoll_event ready[MAX_DEPTH];
	int running = 0;

	count = 0;
	deadline = seconds() + duration;
	if (depth == 1) {
		call_until_the_deadline(&callers);
		return;
	}
	for (int i = 0; i < depth; i++)
		running += resume(&callers[i], watcher);
	while (running)
		for (int i = 0, many = epoll_wait(watcher, ready, MAX_DEPTH, -1); i < many; i++)
			running -= !resume(ready[i].data.ptr, watcher);
}

int main(int argc, char **argv)
{
	static struct caller callers[MAX_DEPTH];
	int depth = argc == 4 ? (int)strtol(argv[2], NULL, 10) : 0, watcher = epoll_create1(0);
	double elapsed;

	need(depth >= 1 && depth <= MAX_DEPTH, "run without WORK DEPTH MILLISECONDS");
	choose_work(argv[1]);
	for (int i = 0; i < depth; i++)
		need(prepare(&callers[i], argv[1], NULL), "prepare that work");
	/* The emulator translates the code on its first run. */
	run_for(WARM_UP, callers, depth, watcher);
	elapsed = -seconds();
	run_for(strtod(argv[3], NULL) / 1000, callers, depth, watcher);
	elapsed += seconds();
	need(is_right(&callers[0], argv[1]) && is_right(&callers[depth - 1], argv[1]),
	     "confirm a result");
	printf("%.1f %lu\n", (double)count / elapsed, count);
	return 0;
}
