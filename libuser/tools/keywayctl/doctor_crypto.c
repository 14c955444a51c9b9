// SPDX-License-Identifier: BSD-2-Clause
/* Does the crypto API choose our drivers, and do they choose a card? */
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "doctor.h"
#include "snapshot.h"

#define OFFLOAD_FILE  MODULE_DIR "/parameters/offload"
#define NEVER	      UINT32_MAX
#define THRESHOLD_ROW "%14s  %-21s %-21s %s\n"

static const struct {
	const char *reason, *meaning, *advice;
} reasons[] = {
	{ "cheaper", "they cost it less than a card would", NULL },
	{ "full", "the cards were saturated", "watch 'keywayctl stats 1'; another card may help" },
	{ "no_card", "no card was in service", NULL },
	{ "unsupported",
	  "the key or the length was beyond the card, or the caller is kept on the CPU", NULL },
	{ "too_large", "they were too large or too scattered", NULL },
	{ "mapping", "DMA mapping failed", "look for IOMMU or swiotlb errors in the kernel log" },
	{ "card_error", "a card failed them", "run 'keywayctl selftest', and see the kernel log" },
};

/* The driver that a caller gets instead of ours, if any. At equal priority either may win. */
static const struct algorithm *rival_of(const struct algorithm *ours, const struct algorithms *all)
{
	const struct algorithm *best = NULL;

	for_each_algorithm(other, all) {
		if (other != ours && other->tested && !other->internal &&
		    !strcmp(other->name, ours->name) &&
		    other->priority >= (best ? best : ours)->priority)
			best = other;
	}
	return best;
}

static bool check_algorithm(const struct algorithm *ours, const struct algorithms *all, bool named)
{
	const struct algorithm *rival = named ? NULL : rival_of(ours, all);

	if (!ours->tested) {
		find(FINDING_PROBLEM, "%s has not passed the kernel's self-test", ours->driver);
		advise("unless it has only just been loaded, see 'dmesg | grep alg:'");
	} else if (rival) {
		find(FINDING_PROBLEM, "%s goes to %s (priority %ld), not %s (%ld)", ours->name,
		     rival->driver, rival->priority, ours->driver, ours->priority);
		if (strcmp(rival->module, "kernel") != 0)
			advise("unload the module %s, or ask for our driver by name",
			       rival->module);
		else
			advise("that driver is built in, so ask for ours by name");
	}
	return ours->tested && !rival;
}

static struct word describe_threshold(const char *mode, const char *kind)
{
	char path[PATH_MAX];
	uint64_t bytes;

	snprintf(path, sizeof(path), DRIVER_DIR "/thresholds/%s_%s", mode, kind);
	if (!sysfs_read_number(AT_FDCWD, path, &bytes))
		return word_printf("unknown");
	return bytes == NEVER ? word_printf("never") : word_printf("from %" PRIu64 " bytes", bytes);
}

static void show_thresholds(void)
{
	find(FINDING_NOTE, "offload=auto keeps small cipher requests on the CPU; a card gets:");
	printf(THRESHOLD_ROW, "", "several in flight", "back to back", "now and then");
	kw_for_each(cipher, kw_ciphers)
		printf(THRESHOLD_ROW, cipher->name,
		       describe_threshold(cipher->name, "batched").text,
		       describe_threshold(cipher->name, "polled").text,
		       describe_threshold(cipher->name, "single").text);
	advise("to send it everything: echo always > " OFFLOAD_FILE);
}

void check_algorithms(const struct algorithms *all)
{
	unsigned int registered = 0, healthy = 0;
	struct word offload = { "unknown" };
	bool named;

	sysfs_read_word(AT_FDCWD, OFFLOAD_FILE, &offload);
	named = !strcmp(offload.text, "named");
	for_each_algorithm(algorithm, all) {
		if (algorithm_is_ours(algorithm)) {
			registered++;
			healthy += check_algorithm(algorithm, all, named);
		}
	}

	if (!registered) {
		find(FINDING_NOTE, "no algorithm is registered until a card comes into service");
		return;
	}
	if (healthy == registered)
		find(FINDING_OK, "all %u algorithms passed the kernel's self-test%s", registered,
		     named ? "" : ", and have the top priority");

	if (named) {
		find(FINDING_PROBLEM,
		     "offload=named: only callers that ask for a driver by name get a card");
		advise("for dm-crypt, kTLS and keyctl, reload the module with offload=auto");
	} else if (!strcmp(offload.text, "auto")) {
		show_thresholds();
	} else {
		find(FINDING_OK, "offload=%s", offload.text);
	}
}

static void explain_fallback(const struct fallback *fallback)
{
	const char *meaning = "see the manual", *advice = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(reasons); i++) {
		if (!strcmp(reasons[i].reason, fallback->reason.text)) {
			meaning = reasons[i].meaning;
			advice = reasons[i].advice;
		}
	}
	find(FINDING_NOTE, "%" PRIu64 " requests went to the CPU (%s): %s", fallback->count,
	     fallback->reason.text, meaning);
	if (advice)
		advise("%s", advice);
}

void check_fallbacks(void)
{
	struct fallbacks all = fallbacks_read();

	for (size_t i = 0; i < all.count; i++) {
		if (all.fallback[i].count)
			explain_fallback(&all.fallback[i]);
	}
	free(all.fallback);
}
