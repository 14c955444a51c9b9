// SPDX-License-Identifier: BSD-2-Clause
#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "keywayctl.h"
#include "snapshot.h"

#define FALLBACKS_DIR DRIVER_DIR "/fallbacks"

/* The reasons come from the folder, so that those of a newer driver show too. */
struct fallbacks fallbacks_read(void)
{
	struct listing listing = sysfs_list(FALLBACKS_DIR);
	struct fallbacks all = {};
	int dir = sysfs_open_dir(FALLBACKS_DIR);
	struct stat status;

	all.fallback = allocated(calloc(listing.count + 1, sizeof(*all.fallback)));
	if (dir >= 0) {
		all.identity = fstat(dir, &status) ? 0 : status.st_ino;
		for (int i = 0; i < listing.count; i++) {
			struct fallback *next = &all.fallback[all.count];
			const char *reason = listing.entries[i]->d_name;

			next->reason = word_printf("%s", reason);
			all.count += sysfs_read_number(dir, reason, &next->count);
		}
		close(dir);
	}
	sysfs_free_listing(&listing);
	return all;
}

static bool read_latency(const struct card *card, const char *cls, struct latency *latency)
{
	struct word group = word_printf("%s_latency", cls);

	for (int i = 0; i < LATENCY_BUCKETS - 1; i++) {
		if (!card_read(card, group.text, word_printf("lt_%uus", 1U << i).text,
			       &latency->buckets[i]))
			return false;
	}
	return card_read(card, group.text, "longer", &latency->buckets[LATENCY_BUCKETS - 1]) &&
	       card_read(card, group.text, "total_ns", &latency->total_ns);
}

static bool read_work(const struct card *card, struct card_work *work)
{
	for (int cls = 0; cls < KW_CLASSES; cls++) {
		struct class_counters *counters = &work->classes[cls];
		const char *name = class_names[cls];

		if (!card_read(card, name, "operations", &counters->operations) ||
		    !card_read(card, name, "bytes", &counters->bytes) ||
		    !card_read(card, name, "busy_ns", &counters->busy_ns) ||
		    !read_latency(card, name, &counters->latency))
			return false;
	}
	return true;
}

struct snapshot snapshot_take(void)
{
	struct snapshot snapshot = { .time = now(), .cards = cards_find() };
	size_t kept = 0;

	snapshot.work = allocated(calloc(snapshot.cards.count + 1, sizeof(*snapshot.work)));
	for_each_card(card, &snapshot.cards) {
		if (read_work(card, &snapshot.work[kept])) {
			snapshot.cards.card[kept++] = *card;
		} else {
			card_expect_gone(card);
			close(card->dir);
		}
	}
	snapshot.cards.count = kept;
	snapshot.fallbacks = fallbacks_read();
	return snapshot;
}

void snapshot_free(struct snapshot *snapshot)
{
	cards_free(&snapshot->cards);
	free(snapshot->work);
	free(snapshot->fallbacks.fallback);
}

uint64_t latency_count(const struct latency *latency)
{
	uint64_t count = 0;

	for (int i = 0; i < LATENCY_BUCKETS; i++)
		count += latency->buckets[i];
	return count;
}

double latency_limit(int bucket)
{
	return bucket < LATENCY_BUCKETS - 1 ? ldexp(1, bucket) : INFINITY;
}

double latency_mean(const struct latency *latency)
{
	uint64_t count = latency_count(latency);

	return count ? (double)latency->total_ns / 1e3 / (double)count : NAN;
}

double latency_percentile(const struct latency *latency, unsigned int per_mille)
{
	uint64_t count = latency_count(latency), seen = 0;

	for (int i = 0; count && i < LATENCY_BUCKETS; i++) {
		seen += latency->buckets[i];
		if (seen * 1000 >= count * per_mille)
			return latency_limit(i);
	}
	return NAN;
}
