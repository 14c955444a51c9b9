/* SPDX-License-Identifier: GPL-2.0 */
/* The things that can befall a card, and what the driver must make of each. */
#ifndef KEYWAY_STRIKE_KINDS_H
#define KEYWAY_STRIKE_KINDS_H

#include "card.h"

enum effect {
	UNDISTURBED, /* no request is taken back, and no fault is counted */
	REDONE,	     /* the same, but the CPU redoes one request */
	REPLAYED,    /* requests are taken back, and the card is reset */
	RESTORED,    /* the same, and an in-place buffer has to be restored first */
	REMOVED,     /* the card is probed anew, so its counters say nothing */
};

struct kind {
	const char *name;
	void (*inflict)(struct card *card, const struct kind *kind);
	const char *last_fault; /* NULL if it is no fault of the card's */
	enum effect effect;
	unsigned int weight; /* in a campaign; lower for those that take long */
	const char *detail;  /* for inflict() */
};

struct outcome {
	struct text problem; /* empty if the driver reacted as it should */
	uint64_t replayed, restored, redone;
};

/* Ends with an empty name. */
extern const struct kind kinds[];

/* Returns once the card is back in service and completing requests, or exits. */
struct outcome strike(struct card *card, const struct kind *kind);

#endif /* KEYWAY_STRIKE_KINDS_H */
