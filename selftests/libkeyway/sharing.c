// SPDX-License-Identifier: GPL-2.0
/* One libkeyway handle, used by many processes and threads at once. */
#include <pthread.h>

#include "expect.h"

#define WORKERS 32
#define ROUNDS	10

static struct keyway_cipher *cipher;
static struct keyway_key *key;

/* Each worker has its own input, so a result that reaches the wrong one is noticed. */
static struct job {
	struct value in, expected;
	bool failed;
} jobs[WORKERS];

static void *work(void *argument)
{
	struct job *job = argument;

	for (int round = 0; round < ROUNDS; round++) {
		uint8_t iv[KEYWAY_IV_SIZE] = {};
		struct value out = {};
		ssize_t result;

		if (cipher)
			result = keyway_cipher_encrypt(cipher, iv, BYTES(job->in), out.data);
		else
			result = keyway_sign(key, &pkcs1_sha256, BYTES(job->in), ROOM(out));
		job->failed |= result < 0 || memcmp(out.data, BYTES(job->expected)) != 0;
	}
	return NULL;
}

/* Each worker uses the handle, forks the next, and goes on working beside it. */
static bool work_in_descendants(struct job *first)
{
	struct job *job = first;
	pid_t child = 0;
	int status = 0;

	while (!child && job < jobs + WORKERS - 1) {
		work(job);
		child = fork();
		job += !child;
	}
	work(job);
	if (child)
		status = child_status(child);
	if (job != first)
		_exit(job->failed || status);
	return !job->failed && !status;
}

/* libcrypto makes p the greater. */
static int import_with_primes_swapped(const EVP_PKEY *pkey)
{
	static const int order[] = { KEYWAY_RSA_N, KEYWAY_RSA_E,  KEYWAY_RSA_D, KEYWAY_RSA_Q,
				     KEYWAY_RSA_P, KEYWAY_RSA_DQ, KEYWAY_RSA_DP };
	struct keyway_field fields[RSA_FIELDS];
	struct value values[RSA_FIELDS], *inverse = &values[KEYWAY_RSA_QINV];
	BIGNUM *p, *q;

	for (size_t i = 0; i < ARRAY_SIZE(order); i++)
		values[i] = oracle_rsa_field(pkey, order[i]);
	p = BN_bin2bn(values[KEYWAY_RSA_P].data, (int)values[KEYWAY_RSA_P].length, NULL);
	q = BN_bin2bn(values[KEYWAY_RSA_Q].data, (int)values[KEYWAY_RSA_Q].length, NULL);
	if (BN_cmp(p, q) >= 0)
		return -EDOM;
	inverse->length = BN_bn2bin(BN_mod_inverse(NULL, q, p, NULL), inverse->data);
	for (size_t i = 0; i < RSA_FIELDS; i++)
		fields[i] = (struct keyway_field){ BYTES(values[i]) };
	return keyway_key_import(context(), KEYWAY_KEY_RSA, fields, RSA_FIELDS, &key);
}

FIXTURE(shared)
{
	struct counters before;
};

FIXTURE_VARIANT(shared)
{
	bool bulk;
	size_t fields;
	bool p_below_q;
};

/* clang-format off */
FIXTURE_VARIANT_ADD(shared, cbc) { .bulk = true };
FIXTURE_VARIANT_ADD(shared, rsa_without_crt) { .fields = KEYWAY_RSA_P };
FIXTURE_VARIANT_ADD(shared, rsa_with_p_below_q) { .fields = RSA_FIELDS, .p_below_q = true };
/* clang-format on */

FIXTURE_SETUP(shared)
{
	static const uint8_t iv[KEYWAY_IV_SIZE];
	struct value secret = pattern_value(32, 1);
	EVP_PKEY *pkey = oracle_rsa_key(1024);
	int err;

	if (variant->bulk && !ciphers_are_reachable())
		SKIP(return, NO_CIPHERS);
	if (variant->bulk)
		err = keyway_cipher_open(context(), KEYWAY_AES_CBC, BYTES(secret), &cipher);
	else if (variant->p_below_q)
		err = import_with_primes_swapped(pkey);
	else
		err = import_rsa(context(), pkey, variant->fields, &key);
	ASSERT_EQ(0, err);

	for (struct job *job = jobs; job < jobs + WORKERS; job++) {
		job->in = job->expected = pattern_value(cipher ? 1024 : 32, job - jobs);
		if (cipher)
			oracle_encrypt("aes-256-cbc", secret.data, iv, NULL, BYTES(job->in),
				       job->expected.data, 0);
		else
			job->expected = oracle_sign(pkey, &pkcs1_sha256, &job->in);
	}
	self->before = counters_read();
}

FIXTURE_TEARDOWN(shared)
{
	keyway_cipher_close(cipher);
	keyway_key_close(key);
}

TEST_F(shared, by_32_processes_after_fork)
{
	pid_t children[WORKERS];

	work(&jobs[0]);
	for (int i = 0; i < WORKERS; i++) {
		children[i] = fork();
		ASSERT_GE(children[i], 0);
		if (!children[i]) {
			work(&jobs[i]);
			_exit(jobs[i].failed);
		}
	}
	for (int i = 0; i < WORKERS; i++)
		EXPECT_EQ(0, child_status(children[i]));
	EXPECT_ON_CARD(self->before, (uint64_t)WORKERS * ROUNDS);
}

TEST_F(shared, by_a_line_of_descendants)
{
	EXPECT_TRUE(work_in_descendants(jobs + WORKERS - 4));
	EXPECT_ON_CARD(self->before, (uint64_t)4 * ROUNDS);
}

TEST_F(shared, by_32_threads)
{
	pthread_t threads[WORKERS];

	for (int i = 0; i < WORKERS; i++)
		ASSERT_EQ(0, pthread_create(&threads[i], NULL, work, &jobs[i]));
	for (int i = 0; i < WORKERS; i++) {
		ASSERT_EQ(0, pthread_join(threads[i], NULL));
		EXPECT_FALSE(jobs[i].failed);
	}
	EXPECT_ON_CARD(self->before, (uint64_t)WORKERS * ROUNDS);
}

TEST_HARNESS_MAIN
