/* SPDX-License-Identifier: GPL-2.0 */
/* A card as the guest sees it in sysfs. Whatever goes wrong here ends the program. */
#ifndef KEYWAY_STRIKE_CARD_H
#define KEYWAY_STRIKE_CARD_H

#include <stdbool.h>
#include <stdint.h>

#define MAX_CARDS 16

struct text {
	char is[512];
};

struct card {
	unsigned int slot;   /* QEMU calls it kw<slot>, on the port rp<slot> */
	struct text address; /* on the PCI bus */
	struct text device;  /* the PCI device's folder */
	struct text folder;  /* the driver's folder for it */
};

struct text text(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Without its last newline. */
struct text read_file(const char *folder, const char *name);
void write_file(const char *folder, const char *name, const char *value);

/* Fills in the rest from card->slot. Returns false unless the driver has a card there. */
bool card_find(struct card *card);
uint64_t card_number(const struct card *card, const char *name);
bool card_is(const struct card *card, const char *state);

/* The folder of its hot-plug slot. */
struct text card_slot_folder(const struct card *card);

#endif /* KEYWAY_STRIKE_CARD_H */
