// SPDX-License-Identifier: GPL-2.0
#include "place.h"

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "counters.h"

static const char *const reasons[] = { "cheaper",   "full",    "no_card",   "unsupported",
				       "too_large", "mapping", "card_error" };

#define REASONS (sizeof(reasons) / sizeof(*reasons))

static enum place current_place;
static uint64_t completed, fallbacks[REASONS];

static void write_setting(const char *path, const char *value)
{
	int fd = open(path, O_WRONLY | O_CLOEXEC);

	if (fd < 0 || write(fd, value, strlen(value)) < 0)
		err(1, "cannot write '%s' to %s", value, path);
	close(fd);
}

void set_offload(const char *value)
{
	write_setting("/sys/module/keyway/parameters/offload", value);
}

void set_online(unsigned int card, bool online)
{
	char path[64];

	snprintf(path, sizeof(path), CARDS_DIR "/keyway%u/state", card);
	write_setting(path, online ? "online" : "offline");
}

void work_on(enum place place)
{
	current_place = place;
	load_test_modules();
	set_offload("always");
	set_online(0, place == CARD);
	start_counting();
}

void start_counting(void)
{
	completed = card_counter(0, "stats/completed");
	for (size_t i = 0; i < REASONS; i++)
		fallbacks[i] = fallback_counter(reasons[i]);
}

static bool rose_by(const char *name, uint64_t *last, uint64_t now, uint64_t expected)
{
	uint64_t rise = now - *last;

	*last = now;
	if (rise != expected)
		fprintf(stderr, "# %s rose by %" PRIu64 ", not %" PRIu64 "\n", name, rise,
			expected);
	return rise == expected;
}

bool ran_split(uint64_t on_card, const char *reason, uint64_t on_cpu)
{
	bool right = rose_by("completed", &completed, card_counter(0, "stats/completed"), on_card);

	for (size_t i = 0; i < REASONS; i++)
		right &= rose_by(reasons[i], &fallbacks[i], fallback_counter(reasons[i]),
				 strcmp(reasons[i], reason) ? 0 : on_cpu);
	return right;
}

bool ran_there(uint64_t requests)
{
	return current_place == CARD ? ran_split(requests, "no_card", 0) :
				       ran_split(0, "no_card", requests);
}

bool open_generic_twin(struct transform *twin, const struct transform *transform)
{
	/* A miss is slow: the kernel runs modprobe. */
	static char missing[KT_NAME_SIZE + sizeof("-generic")];
	char name[sizeof(missing)];

	snprintf(name, sizeof(name), "%s-generic", transform->is.algorithm);
	if (strcmp(name, missing) != 0 && !transform_try_open(twin, transform->is.type, name))
		return true;
	memcpy(missing, name, sizeof(missing));
	return false;
}

static bool is_unserved(const struct transform *transform)
{
	enum kt_type type = transform->is.type;
	struct transform twin;

	if (current_place == CARD || type == KT_SKCIPHER || type == KT_AEAD)
		return false;
	if (!open_generic_twin(&twin, transform))
		return true;
	transform_close(&twin);
	return false;
}

bool gives(const struct transform *transform, struct sample sample)
{
	if (is_unserved(transform))
		sample.reply.error = -ENODEV;
	return run_sample(transform, &sample);
}

bool fails_with(const struct transform *transform, struct request request, int error)
{
	int got = run_request(transform, &request).error;

	if (got == error || (got == -ENODEV && is_unserved(transform)))
		return true;
	fprintf(stderr, "# %s: error %d, not %d\n", transform->is.driver, got, error);
	return false;
}

uint64_t test_seed(void)
{
	const char *seed = getenv("KEYWAY_SEED");

	return seed ? strtoull(seed, NULL, 0) : 1;
}

unsigned int test_rounds(unsigned int quick)
{
	const char *tier = getenv("KEYWAY_TIER");

	return tier && !strcmp(tier, "full") ? 5 * quick : quick;
}
