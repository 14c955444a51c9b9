// SPDX-License-Identifier: BSD-2-Clause
#include <pthread.h>

#include "card.h"
#include "clock.h"

#define RETRY_NS (250 * NS_PER_MS)

/* Never closed: a program may keep a wait context, and so a queue, after unloading us. */
static struct keyway *keyway;
static int open_error;

static _Atomic int64_t retry_at;
static _Atomic uint64_t completed, fallbacks[KEYWAY_FALLBACK_CARD_ERROR + 1];

static void open_once(void)
{
	open_error = keyway_open_dev(&keyway);
}

void card_open(bool optional)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, open_once);
	if (keyway && optional)
		keyway_expect_sandbox(keyway);
}

int card_context(struct keyway **context)
{
	*context = keyway;
	return open_error;
}

bool card_is_out_of_reach(void)
{
	return retry_at && clock_now() < retry_at;
}

void card_note_out_of_reach(void)
{
	retry_at = clock_now() + RETRY_NS;
}

void card_count_completed(void)
{
	completed++;
}

void card_count_fallback(enum keyway_fallback reason)
{
	fallbacks[reason]++;
	if (keyway && !card_is_out_of_reach() && keyway_count_fallbacks(keyway, reason, 1))
		card_note_out_of_reach();
}

uint64_t card_completed(void)
{
	return completed;
}

uint64_t card_fallbacks(enum keyway_fallback reason)
{
	return fallbacks[reason];
}
