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
#include "policy.h"

/* Costs are in Montgomery multiplications of this size. */
#define UNIT_BITS	   1024
#define RSA_2048_UNITS	   2200
#define DH_EXPONENT_BITS   256
#define ROUND_TRIP_UNITS   30 /* what even an instant card costs the caller */
#define CALIBRATION_ROUNDS 6
#define CALIBRATION_UNITS  16

/* A debt is time lost to the card, in hundredths of one request's cost. */
#define MAX_LOSS   300 /* so that one hiccup decides nothing */
#define DEBT_LIMIT 1600

#define TRIAL_SHARE 100 /* trials of a slow card take about one part in this of the time */
#define QUEUE_COSTS 8	/* a queue is long if it takes this many times a request's cost */

struct record {
	atomic_int debt;
	_Atomic int64_t next_trial;
};

static struct record records[KEYWAY_KEY_DH + 1][KEYWAY_CHECK + 1]
			    [8 * KEY_MAX_BYTES / UNIT_BITS + 1];
static int64_t calibration;	     /* the time of CALIBRATION_UNITS */
static _Atomic int64_t service_time; /* between answers, while requests overlap */
static _Atomic int64_t busy_until;

static void calibrate(void)
{
	BIGNUM *modulus = BN_new(), *number = BN_new();
	BN_MONT_CTX *montgomery = BN_MONT_CTX_new();
	BN_CTX *scratch = BN_CTX_new();
	bool ok = modulus && number && montgomery && scratch && BN_set_bit(modulus, UNIT_BITS) &&
		  BN_sub_word(modulus, 105) && BN_rshift1(number, modulus) &&
		  BN_MONT_CTX_set(montgomery, modulus, scratch);
	BIGNUM *product = ok ? BN_dup(number) : NULL;

	/* If there is no measurement, the CPU counts as slow. */
	calibration = NS_PER_MS;
	for (int round = 0; product && round < CALIBRATION_ROUNDS; round++) {
		int64_t start = clock_now(), time;

		for (int i = 0; i < CALIBRATION_UNITS; i++)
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

static int64_t units_of(const struct key_shape *shape, enum keyway_operation operation)
{
	static const short curves[][KEYWAY_CHECK + 1] = {
		[KEYWAY_KEY_P256] = { [KEYWAY_SIGN] = 90,
				      [KEYWAY_VERIFY] = 250,
				      [KEYWAY_GENERATE] = 45,
				      [KEYWAY_AGREE] = 200 },
		[KEYWAY_KEY_P384] = { [KEYWAY_SIGN] = 2000,
				      [KEYWAY_VERIFY] = 2000,
				      [KEYWAY_GENERATE] = 2000,
				      [KEYWAY_AGREE] = 2000 },
		[KEYWAY_KEY_P521] = { [KEYWAY_SIGN] = 1000,
				      [KEYWAY_VERIFY] = 2000,
				      [KEYWAY_GENERATE] = 600,
				      [KEYWAY_AGREE] = 1200 },
		[KEYWAY_KEY_X25519] = { [KEYWAY_GENERATE] = 140, [KEYWAY_AGREE] = 140 },
	};
	int64_t bits = shape->bits, exponent_bits = shape->order_bits ?: bits;

	if (shape->type == KEYWAY_KEY_RSA)
		return RSA_2048_UNITS * bits * bits * bits / 2048 / 2048 / 2048;
	if (shape->type != KEYWAY_KEY_DH)
		return curves[shape->type][operation];
	if (shape->named && operation != KEYWAY_CHECK)
		exponent_bits = DH_EXPONENT_BITS;
	return exponent_bits * bits * bits / UNIT_BITS / UNIT_BITS;
}

static int64_t cost_of(const struct key_shape *shape, enum keyway_operation operation)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, calibrate);
	return MAX(units_of(shape, operation) - ROUND_TRIP_UNITS, 1) * calibration /
		       CALIBRATION_UNITS +
	       1;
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
	int64_t queue;

	*reason = KEYWAY_FALLBACK_CHEAPER;
	/* RSA's public operation is a few multiplications, which is less than the round trip. */
	if (shape->type == KEYWAY_KEY_RSA &&
	    (operation == KEYWAY_VERIFY || operation == KEYWAY_ENCRYPT))
		return false;

	ticket->record = &records[shape->type][operation][shape->bits / UNIT_BITS];
	ticket->cost = cost_of(shape, operation);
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
