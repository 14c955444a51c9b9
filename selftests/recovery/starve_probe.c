// SPDX-License-Identifier: GPL-2.0
/* Probes the first card again and again, with the next of the probe's allocations failing. */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "counters.h"
#include "strike/card.h"

static int open_or_exit(const char *path, int flags)
{
	int fd = open(path, flags);

	if (fd < 0)
		err(1, "%s", path);
	return fd;
}

/* Returns whether the probe came to an @nth allocation. Nothing else allocates meanwhile. */
static bool bind_with_failure(const struct card *card, unsigned long nth, int *error)
{
	int countdown = open_or_exit("/proc/thread-self/fail-nth", O_RDWR);
	int bind = open_or_exit(DRIVER_DIR "/bind", O_WRONLY);
	struct text count = text("%lu", nth), left = {};

	if (write(countdown, count.is, strlen(count.is)) < 0)
		err(1, "setting fail-nth");
	*error = write(bind, card->address.is, strlen(card->address.is)) < 0 ? errno : 0;
	if (pread(countdown, left.is, sizeof(left.is) - 1, 0) <= 0 || write(countdown, "0", 1) < 0)
		err(1, "clearing fail-nth");
	close(bind);
	close(countdown);
	return !strtoul(left.is, NULL, 10);
}

/* The kernel does without some things, such as a uevent. The card must then work. */
static void check_and_unbind(struct card *card, unsigned long nth, int error)
{
	if (card_find(card) == !!error)
		errx(1, "allocation %lu: binding said '%s', but the card is %s", nth,
		     strerror(error), error ? "there" : "missing");
	if (error)
		return;
	if (strcmp(strrchr(card->folder.is, '/'), "/keyway0") != 0)
		errx(1, "by allocation %lu, a card's number had leaked", nth);
	write_file(card->folder.is, "selftest", "1");
	write_file(DRIVER_DIR, "unbind", card->address.is);
}

int main(int argc, char **argv)
{
	unsigned long step = argc == 2 ? strtoul(argv[1], NULL, 10) : 0;
	unsigned long nth = 1, refused = 0, survived = 0;
	struct card card = { .slot = 0 };
	int error;

	if (!step)
		errx(2, "usage: starve-probe STEP (1 fails every allocation in turn)");
	if (!card_find(&card))
		errx(1, "the driver has no card in the first slot");
	write_file(DRIVER_DIR, "unbind", card.address.is);

	for (; bind_with_failure(&card, nth, &error); nth += step) {
		check_and_unbind(&card, nth, error);
		refused += !!error;
		survived += !error;
	}
	if (error)
		errx(1, "with no allocation failing, binding said '%s'", strerror(error));
	printf("%lu failed allocations ended the probe, and it survived %lu\n", refused, survived);
	return !refused;
}
