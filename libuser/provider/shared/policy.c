// SPDX-License-Identifier: BSD-2-Clause
/*
 * Work starts on the card, and leaves it only on evidence: the card's answers keep taking longer
 * than this CPU would, or it has a long queue of ours. The CPU's cost is estimated, since a trial
 * of each kind of work there would be the very delay that the card is meant to spare.
 *
 * All of this is only a guide, so threads update it without a lock. Times are in nanoseconds.
 */
#include <openssl/bn.h>
#include <pthread.h>
#include <sys/param.h>

#include "clock.h"
#include "job.h"
#include "libuser/base/operations.h"
#include "policy.h"

/* Costs are in the table's units. */
#define ROUND_TRIP_COST	  14 /* what even an instant card costs the caller */
#define DH_EXPONENT_BYTES 32 /* in a well-known group */

/* The CPU is timed on Montgomery multiplications, and an RSA-2048 signature is worth this many. */
#define RSA_2048_PRODUCTS    2200
#define PRODUCT_BITS	     1024
#define CALIBRATION_ROUNDS   6
#define CALIBRATION_PRODUCTS 16

/* A debt is time lost to the card, in hundredths of one request's cost. */
#define MAX_LOSS   300 /* so that one hiccup decides nothing */
#define DEBT_LIMIT 1600

#define TRIAL_SHARE 100 /* trials of a slow card take about one part in this of the time */
#define QUEUE_COSTS 8	/* a queue is long if it takes this many times a request's cost */

struct record {
	atomic_int debt;
	_Atomic int64_t next_trial;
};

/* For each row of the table, each operation, and each step in size. */
#define SIZE_STEP_BITS 1024
static struct record records[KW_ROWS(kw_key_types)][KW_OPERATIONS]
			    [8 * KEY_MAX_BYTES / SIZE_STEP_BITS + 1];
static int64_t calibration;	     /* the time of CALIBRATION_PRODUCTS */
static _Atomic int64_t service_time; /* between answers, while requests overlap */
static _Atomic int64_t busy_until;

static void calibrate(void)
{
	BIGNUM *modulus = BN_new(), *number = BN_new();
	BN_MONT_CTX *montgomery = BN_MONT_CTX_new();
	BN_CTX *scratch = BN_CTX_new();
	bool ok = modulus && number && montgomery && scratch && BN_set_bit(modulus, PRODUCT_BITS) &&
		  BN_sub_word(modulus, 105) && BN_rshift1(number, modulus) &&
		  BN_MONT_CTX_set(montgomery, modulus, scratch);
	BIGNUM *product = ok ? BN_dup(number) : NULL;

	/* If there is no measurement, the CPU counts as slow. */
	calibration = NS_PER_MS;
	for (int round = 0; product && round < CALIBRATION_ROUNDS; round++) {
		int64_t start = clock_now(), time;

		for (int i = 0; i < CALIBRATION_PRODUCTS; i++)
			BN_mod_mul_montgomery(product, product, number, montgomery, scratch);
		time = clock_now() - start;
		if (time > 0)
			calibration = MIN(calibration, time);
	}
	BN_free(product);
	BN_CTX_free(scratch);
	BN_MONT_CTX_free(montgomery);
	BN_free(number);
	BN_free(modulus);
}

static int64_t table_cost(const struct key_shape *shape, enum kw_operation operation)
{
	size_t size = shape->size;

	if (shape->type->operations[operation].cost)
		return shape->type->operations[operation].cost;
	/* The private operation is one power for each prime. */
	if (shape->type->family == KW_FAMILY_RSA)
		return 2 * (int64_t)kw_power_cost(size / 2, size / 2);
	if (shape->named && operation != KW_CHECK)
		return kw_power_cost(size, DH_EXPONENT_BYTES);
	return kw_power_cost(size, (shape->order_bits ?: shape->bits) / 8);
}

/* What sending the request spares this CPU. */
static int64_t cpu_time(const struct key_shape *shape, enum kw_operation operation)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	int64_t cost = MAX(table_cost(shape, operation) - ROUND_TRIP_COST, 1);

	pthread_once(&once, calibrate);
	return 1 + cost * RSA_2048_PRODUCTS * calibration / KW_RSA_2048_COST / CALIBRATION_PRODUCTS;
}

static struct record *record_of(const struct key_shape *shape, enum kw_operation operation)
{
	size_t row = kw_key_info(shape->type->type) - kw_key_types;

	return &records[row][operation]
		       [shape->type->private_bytes ? 0 : shape->bits / SIZE_STEP_BITS];
}

/*
 * The count alone would not do: a job that stays on the CPU never pauses, so the others are never
 * resumed and their finished requests stay in flight.
 */
static int64_t queue_time(const struct ticket *ticket)
{
	int64_t left = busy_until - ticket->start, most = ticket->ahead * service_time;

	return MAX(MIN(left, most), 0);
}

bool policy_admits(const struct key_shape *shape, enum keyway_operation operation,
		   struct ticket *ticket, enum keyway_fallback *reason)
{
	enum kw_operation column = operation_row(operation)->operation;
	int64_t queue;

	*reason = KEYWAY_FALLBACK_CHEAPER;
	/* RSA's public operation is a few multiplications, which is less than the round trip. */
	if (shape->type->family == KW_FAMILY_RSA &&
	    (operation == KEYWAY_VERIFY || operation == KEYWAY_ENCRYPT))
		return false;

	ticket->record = record_of(shape, column);
	ticket->cost = cpu_time(shape, column);
	ticket->start = clock_now();
	ticket->ahead = job_requests_in_flight();
	if (ticket->start < ticket->record->next_trial)
		return false;

	*reason = KEYWAY_FALLBACK_FULL;
	queue = queue_time(ticket);
	if (queue > QUEUE_COSTS * ticket->cost)
		return false;
	busy_until = ticket->start + queue + service_time;
	return true;
}

void policy_note_answer(const struct ticket *ticket, uint32_t latency_us)
{
	int64_t now = clock_now(), latency = latency_us * NS_PER_US;
	/* If we then had to wait for the CPU, it had other work, and that much was not wasted. */
	int64_t delay = MAX(now - ticket->start - latency, 0);
	int64_t lost = MAX(latency - delay, 0) / (ticket->ahead + 1) - ticket->cost;
	int debt = ticket->record->debt;

	if (ticket->ahead)
		service_time += (latency / (ticket->ahead + 1) - service_time) / 8;

	debt += MIN(100 * lost / ticket->cost, MAX_LOSS);
	ticket->record->debt = MAX(MIN(debt, DEBT_LIMIT), 0);
	if (debt >= DEBT_LIMIT)
		ticket->record->next_trial = now + MIN(TRIAL_SHARE * lost, NS_PER_S + 10 * lost);
}
