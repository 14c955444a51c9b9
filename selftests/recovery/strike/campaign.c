// SPDX-License-Identifier: GPL-2.0
/* The kinds are dealt from a shuffled deck, so that every round through it has them all. */
#include "campaign.h"

#include <err.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "kinds.h"

#define MAX_KINDS   32
#define MAX_DECK    256
#define MAX_CALM_US 50000

struct tally {
	unsigned long struck, hit, replayed, restored;
};

static struct {
	pthread_mutex_t lock; /* guards the rest */
	unsigned long left, dealt, unexpected;
	unsigned int seed, deck_size;
	const struct kind *deck[MAX_DECK];
	struct tally by_kind[MAX_KINDS], total;
} campaign = { .lock = PTHREAD_MUTEX_INITIALIZER };

static void fill_deck(void)
{
	for (const struct kind *kind = kinds; kind->name; kind++) {
		if (kind - kinds >= MAX_KINDS || campaign.deck_size + kind->weight > MAX_DECK)
			errx(1, "the deck is too small");
		for (unsigned int i = 0; i < kind->weight; i++)
			campaign.deck[campaign.deck_size++] = kind;
	}
}

/* Returns NULL at the end. */
static const struct kind *deal(unsigned int *calm_us)
{
	const struct kind *kind = NULL;

	pthread_mutex_lock(&campaign.lock);
	if (campaign.left) {
		unsigned int top = campaign.dealt++ % campaign.deck_size;
		unsigned int drawn = top + rand_r(&campaign.seed) % (campaign.deck_size - top);

		kind = campaign.deck[drawn];
		campaign.deck[drawn] = campaign.deck[top];
		campaign.deck[top] = kind;
		campaign.left--;
		*calm_us = rand_r(&campaign.seed) % MAX_CALM_US;
	}
	pthread_mutex_unlock(&campaign.lock);
	return kind;
}

static void add(struct tally *tally, const struct outcome *outcome)
{
	tally->struck++;
	tally->hit += outcome->replayed || outcome->redone;
	tally->replayed += outcome->replayed;
	tally->restored += outcome->restored;
}

/*
 * On a busy host a card can time out by itself, and the reset then clears the fault that was
 * on its way. Such a strike is made again. Returns whether this one counts.
 */
static bool record(const struct card *card, const struct kind *kind, const struct outcome *outcome)
{
	pthread_mutex_lock(&campaign.lock);
	if (*outcome->problem.is) {
		printf("kw%u, %s: %s\n", card->slot, kind->name, outcome->problem.is);
		if (++campaign.unexpected > 3 + campaign.dealt / 50)
			errx(1, "too many strikes had an unexpected result");
	} else {
		add(&campaign.by_kind[kind - kinds], outcome);
		add(&campaign.total, outcome);
	}
	pthread_mutex_unlock(&campaign.lock);
	return !*outcome->problem.is;
}

static void *torment(void *card)
{
	unsigned int calm_us = 0;

	for (const struct kind *kind = deal(&calm_us); kind; kind = deal(&calm_us)) {
		struct outcome outcome;

		do {
			usleep(calm_us);
			outcome = strike(card, kind);
		} while (!record(card, kind, &outcome));
	}
	return NULL;
}

static void print_tally(const char *name, const struct tally *tally)
{
	if (tally->struck)
		printf("%-20s %7lu %13lu %9lu %9lu\n", name, tally->struck, tally->hit,
		       tally->replayed, tally->restored);
}

bool run_campaign(unsigned long count, unsigned int seed)
{
	static struct card cards[MAX_CARDS];
	pthread_t threads[MAX_CARDS];
	time_t start = time(NULL);
	unsigned int found;

	campaign.left = count;
	campaign.seed = seed;
	fill_deck();
	for (found = 0; found < MAX_CARDS; found++) {
		cards[found].slot = found;
		if (!card_find(&cards[found]))
			break;
		if (pthread_create(&threads[found], NULL, torment, &cards[found]))
			errx(1, "cannot start a thread");
	}
	for (unsigned int i = 0; i < found; i++)
		pthread_join(threads[i], NULL);

	printf("%-20s %7s %13s %9s %9s\n", "kind", "faults", "hit requests", "replayed",
	       "restored");
	for (const struct kind *kind = kinds; kind->name; kind++)
		print_tally(kind->name, &campaign.by_kind[kind - kinds]);
	print_tally("all", &campaign.total);
	printf("seed %u, %u cards, %ld seconds, %lu strikes made again\n", seed, found,
	       time(NULL) - start, campaign.unexpected);

	if (3 * campaign.total.hit >= 2 * count && campaign.total.replayed >= count)
		return true;
	puts("too few faults met requests in flight");
	return false;
}
