// SPDX-License-Identifier: BSD-2-Clause
#include <math.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "keywayctl.h"
#include "queue.h"

/* On average. The gaps vary, so that the samples cannot fall into step with a periodic load. */
#define SAMPLE_PERIOD 0.01

static void record(struct queue_lengths *lengths, uint64_t length)
{
	int bucket = 0;

	while (bucket < QUEUE_BUCKETS - 1 && length >> bucket)
		bucket++;
	lengths->buckets[bucket]++;
	lengths->samples++;
	lengths->sum += length;
	if (length > lengths->longest)
		lengths->longest = length;
}

static int open_pending(const struct card *card, size_t cls)
{
	return openat(card->dir, word_printf("%s/pending", class_names[cls]).text,
		      O_RDONLY | O_CLOEXEC);
}

/* Returns whether any time is left. */
static bool pause_before(double end)
{
	double seconds = fmin(SAMPLE_PERIOD * (0.5 + drand48()), end - now());

	if (seconds > 0)
		nanosleep(&(struct timespec){ .tv_nsec = (long)(seconds * 1e9) }, NULL);
	return now() < end;
}

struct card_queues *queues_watch(const struct cards *cards, double end)
{
	struct card_queues *queues = allocated(calloc(cards->count + 1, sizeof(*queues)));
	size_t count = cards->count * KW_CLASSES;
	int *files = allocated(calloc(count + 1, sizeof(*files)));
	uint64_t length;

	for (size_t i = 0; i < count; i++)
		files[i] = open_pending(&cards->card[i / KW_CLASSES], i % KW_CLASSES);

	do {
		/* A card that has gone gives no more samples. */
		for (size_t i = 0; i < count; i++) {
			if (files[i] >= 0 && sysfs_reread_number(files[i], &length))
				record(&queues[i / KW_CLASSES].classes[i % KW_CLASSES], length);
		}
	} while (pause_before(end));

	for (size_t i = 0; i < count; i++) {
		if (files[i] >= 0)
			close(files[i]);
	}
	free(files);
	return queues;
}

double queue_mean(const struct queue_lengths *lengths)
{
	return lengths->samples ? (double)lengths->sum / (double)lengths->samples : NAN;
}

struct word queue_bucket_name(int bucket)
{
	unsigned int first = (1U << bucket) / 2;

	if (bucket < 2)
		return word_printf("%u", first);
	if (bucket < QUEUE_BUCKETS - 1)
		return word_printf("%u-%u", first, 2 * first - 1);
	return word_printf("%u+", first);
}
