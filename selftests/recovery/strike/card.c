// SPDX-License-Identifier: GPL-2.0
#include "card.h"

#include <err.h>
#include <fcntl.h>
#include <glob.h>
#include <libgen.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Where the rig puts its root ports. */
#define FIRST_PORT_DEVICE 0x10
#define PORTS_PER_DEVICE  8

struct text text(const char *format, ...)
{
	struct text result;
	va_list args;

	va_start(args, format);
	vsnprintf(result.is, sizeof(result.is), format, args);
	va_end(args);
	return result;
}

struct text read_file(const char *folder, const char *name)
{
	int fd = open(text("%s/%s", folder, name).is, O_RDONLY);
	struct text value = {};
	ssize_t length = fd < 0 ? -1 : read(fd, value.is, sizeof(value.is) - 1);

	if (length <= 0)
		err(1, "reading %s/%s", folder, name);
	close(fd);
	if (value.is[length - 1] == '\n')
		value.is[length - 1] = '\0';
	return value;
}

void write_file(const char *folder, const char *name, const char *value)
{
	int fd = open(text("%s/%s", folder, name).is, O_WRONLY);

	if (fd < 0 || write(fd, value, strlen(value)) < 0)
		err(1, "writing %s to %s/%s", value, folder, name);
	close(fd);
}

bool card_find(struct card *card)
{
	struct text pattern = text("/sys/devices/pci0000:00/0000:00:%x.%u/*:00.0/keyway/*/stats",
				   FIRST_PORT_DEVICE + card->slot / PORTS_PER_DEVICE,
				   card->slot % PORTS_PER_DEVICE);
	glob_t found;

	if (glob(pattern.is, 0, NULL, &found))
		return false;
	card->folder = text("%s", dirname(found.gl_pathv[0]));
	card->device = text("%s", dirname(dirname(found.gl_pathv[0])));
	card->address = text("%s", basename(found.gl_pathv[0]));
	globfree(&found);
	return true;
}

uint64_t card_number(const struct card *card, const char *name)
{
	return strtoull(read_file(card->folder.is, name).is, NULL, 0);
}

bool card_is(const struct card *card, const char *state)
{
	return !strcmp(read_file(card->folder.is, "state").is, state);
}

struct text card_slot_folder(const struct card *card)
{
	struct text folder = {};
	glob_t slots;

	if (glob("/sys/bus/pci/slots/*", 0, NULL, &slots))
		errx(1, "this guest has no hot-plug slots");
	for (size_t i = 0; i < slots.gl_pathc; i++) {
		struct text address = read_file(slots.gl_pathv[i], "address");

		if (!strcmp(text("%s.0", address.is).is, card->address.is))
			folder = text("%s", slots.gl_pathv[i]);
	}
	globfree(&slots);
	if (!*folder.is)
		errx(1, "%s is in no hot-plug slot", card->address.is);
	return folder;
}
