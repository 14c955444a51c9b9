// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: speed MODULE sign THREADS MILLISECONDS
 *        speed MODULE find|init|rsa2048|p256
 *
 * find and init initialise the module's blank token, and the others need that done. Answers are checked.
 *
 *   sign  prints how many RSA-2048 signatures the threads made, and how many a second
 *   find  prints the nanoseconds of a search by CKA_ID among 1,000 and among 10,000 objects
 *   init  does no more
 *   rsa2048, p256  print the signatures a second of one thread
 */
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/operation.h"
#include "selftests/device/lib/oracle.h"

#define MAX_THREADS  64
#define SIGNING_NS   (2 * NS_PER_SECOND)
#define WARM_UP_US   50000
#define SEARCHING_NS (NS_PER_SECOND / 2)

static struct bytes digest, expected;
static CK_OBJECT_HANDLE key;
static atomic_ulong signatures;
static atomic_bool running;

static void *sign_while_running(void *unused)
{
	struct operation signing = { SIGN, session_open(READ_ONLY), MECHANISM(CKM_RSA_PKCS), key };
	uint8_t room[256];

	do {
		struct bytes signature = { room, sizeof(room) };

		MUST_OK(begin(signing));
		MUST_OK(p11->C_Sign(signing.session, digest.data, digest.length, room,
				    &signature.length));
		MUST(bytes_equal(expected, signature));
		signatures++;
	} while (running);
	return NULL;
}

static void measure_signing(CK_SESSION_HANDLE session, long count, long milliseconds)
{
	struct key rsa = rsa_key(2048);
	pthread_t threads[MAX_THREADS];
	uint64_t start, before;
	double rate;

	digest = bytes_random(36);
	expected = oracle_sign(&rsa, (struct kw_rsa_params){ KW_PADDING_PKCS1 }, digest);
	key = create(session, on_token(private_key(&rsa)));
	/* Once, to load the key. */
	sign_while_running(NULL);

	/* Starting and ending the threads is not timed. */
	running = true;
	for (int i = 0; i < count; i++)
		MUST(!pthread_create(&threads[i], NULL, sign_while_running, NULL));
	usleep(WARM_UP_US);
	before = signatures;
	start = now_ns();
	usleep(1000 * milliseconds);
	rate = (double)(signatures - before) * NS_PER_SECOND / (double)(now_ns() - start);
	running = false;
	for (int i = 0; i < count; i++)
		pthread_join(threads[i], NULL);
	printf("%lu %.1f\n", signatures, rate);
}

static void measure_one_thread(CK_SESSION_HANDLE session, bool is_rsa)
{
	struct key plain = is_rsa ? rsa_key(2048) : ec_key(KW_KEY_P256);
	struct operation signing = { SIGN, session, MECHANISM(is_rsa ? CKM_RSA_PKCS : CKM_ECDSA),
				     create(session, private_key(&plain)) };
	struct kw_rsa_params padding = { is_rsa ? KW_PADDING_PKCS1 : KW_PADDING_NONE };
	struct bytes signature = bytes_zero(256);
	uint64_t start = now_ns(), count = 0;

	digest = bytes_random(32);
	do {
		MUST_OK(begin(signing));
		MUST_OK(p11->C_Sign(session, digest.data, digest.length, signature.data,
				    &signature.length));
		/* The first loads the key. */
		if (!count++)
			start = now_ns();
	} while (now_ns() - start < SIGNING_NS);
	printf("%.1f\n", (double)(count - 1) * NS_PER_SECOND / (double)(now_ns() - start));
	MUST(oracle_verifies(&plain, padding, signature, digest));
}

static uint64_t time_a_search(CK_SESSION_HANDLE session, const CK_OBJECT_HANDLE *objects,
			      unsigned int count)
{
	uint64_t start = now_ns(), searches = 0;
	CK_ULONG id;
	struct attributes list = ATTRIBUTES({ CKA_ID, &id, sizeof(id) });

	do {
		id = random_below(count);
		MUST(only_match(session, list) == objects[id]);
	} while (++searches % 16 || now_ns() - start < SEARCHING_NS);
	return (now_ns() - start) / searches;
}

static void measure_finding(CK_SESSION_HANDLE session)
{
	struct attributes certificate = WITH(certificate_object("any"), yes(CKA_TOKEN));
	static CK_OBJECT_HANDLE objects[10000];
	unsigned int count = 0;

	for (unsigned int wanted = 1000; wanted <= ARRAY_SIZE(objects); wanted *= 10) {
		for (; count < wanted; count++)
			objects[count] = create(session, WITH(certificate, number(CKA_ID, count)));
		printf("%lu\n", time_a_search(session, objects, count));
	}
}

int main(int argc, char **argv)
{
	long threads = argc == 5 && !strcmp(argv[2], "sign") ? strtol(argv[3], NULL, 10) : 0;
	const char *work = argc == 3 ? argv[2] : "";
	bool is_rsa = !strcmp(work, "rsa2048"), one_thread = is_rsa || !strcmp(work, "p256");
	bool find = !strcmp(work, "find"), blank = find || !strcmp(work, "init");
	CK_SESSION_HANDLE session;

	if (!blank && !one_thread && (threads < 1 || threads > MAX_THREADS))
		die("usage: speed MODULE sign THREADS MILLISECONDS, or MODULE find|init|rsa2048|p256");
	module_load(argv[1]);
	module_start();
	if (blank)
		token_initialize();
	session = session_open(READ_WRITE);
	log_in(session);
	if (find)
		measure_finding(session);
	else if (one_thread)
		measure_one_thread(session, is_rsa);
	else if (threads)
		measure_signing(session, threads, strtol(argv[4], NULL, 10));
	MUST_OK(p11->C_Finalize(NULL));
	return 0;
}
