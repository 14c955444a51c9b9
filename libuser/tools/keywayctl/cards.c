// SPDX-License-Identifier: BSD-2-Clause
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cards.h"
#include "keywayctl.h"

#define NAME_PREFIX	 "keyway"
#define FIRST_PCI_DOMAIN "0000:"

const char *const class_names[KW_CLASSES] = {
	[KW_CLASS_BULK] = "bulk",
	[KW_CLASS_PUBKEY] = "pubkey",
};

const struct counter_info card_counters[CARD_COUNTERS] = {
	[COUNTER_COMPLETED] = { "completed", "Requests that the card completed." },
	[COUNTER_BACKLOGGED] = { "backlogged", "Requests that waited for room on the card." },
	[COUNTER_ERRORS] = { "errors", "Requests that the card could not carry out." },
	[COUNTER_FAULTS] = { "faults", "Faults of the card as a whole." },
	[COUNTER_RESETS] = { "resets", "Resets of the card." },
	[COUNTER_REPLAYED] = { "replayed", "Requests taken back from the card unfinished." },
	[COUNTER_RESTORED] = { "restored", "In-place requests whose input had to be restored." },
};

void require_driver(void)
{
	if (!sysfs_exists(DRIVER_DIR))
		die(EXIT_FAILURE, "the keyway module is not loaded; try 'keywayctl doctor'");
}

bool card_in_service(const struct card *card)
{
	return !strcmp(card->state.text, "online") || !strcmp(card->state.text, "degraded");
}

bool card_read(const struct card *card, const char *group, const char *name, uint64_t *number)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/%s", group, name);
	return sysfs_read_number(card->dir, path, number);
}

void card_expect_gone(const struct card *card)
{
	if (errno != ENOENT && errno != ENODEV)
		die(EXIT_FAILURE, "cannot read %s: %s", card->name.text, strerror(errno));
}

/* A driver from before sealed keys has no such file. */
static void read_master_key(struct card *card, const char *file, enum master_key which)
{
	if (!sysfs_read_word(card->dir, file, &card->master_keys[which]))
		card->master_keys[which] = (struct word){ NO_MASTER_KEY };
}

static bool read_description(struct card *card)
{
	struct word capabilities;
	struct stat status;

	if (fstat(card->dir, &status) || !sysfs_read_link(card->dir, "device", &card->address) ||
	    !sysfs_read_word(card->dir, "version", &card->version) ||
	    !sysfs_read_word(card->dir, "capabilities", &capabilities) ||
	    !sysfs_read_number(card->dir, "queue_pairs", &card->queue_pairs))
		return false;
	read_master_key(card, "master_key", MASTER_PRESENT);
	read_master_key(card, "previous_master_key", MASTER_PREVIOUS);
	card->identity = status.st_ino;
	card->capabilities = strtoull(capabilities.text, NULL, 16);

	for (int cls = 0; cls < KW_CLASSES; cls++) {
		if (!card_read(card, class_names[cls], "engines", &card->engines[cls]))
			return false;
	}
	return true;
}

static bool read_condition(struct card *card)
{
	for (int i = 0; i < CARD_COUNTERS; i++) {
		if (!card_read(card, "stats", card_counters[i].name, &card->counters[i]))
			return false;
	}
	return card_read(card, "stats", "pending", &card->pending) &&
	       sysfs_read_word(card->dir, "state", &card->state) &&
	       sysfs_read_word(card->dir, "last_fault", &card->last_fault);
}

static bool open_card(struct card *card, const char *name)
{
	char path[PATH_MAX];

	card->name = word_printf("%s", name);
	snprintf(path, sizeof(path), CLASS_DIR "/%s", name);
	card->dir = sysfs_open_dir(path);
	if (card->dir >= 0 && read_description(card) && read_condition(card))
		return true;

	card_expect_gone(card);
	if (card->dir >= 0)
		close(card->dir);
	return false;
}

/* What follows @prefix in @text; all of @text if it starts otherwise. */
static const char *without_prefix(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) != 0 ? text : text + strlen(prefix);
}

struct cards cards_find(void)
{
	struct listing listing = sysfs_list(CLASS_DIR);
	struct cards cards = { .card = allocated(calloc(listing.count + 1, sizeof(struct card))) };

	for (int i = 0; i < listing.count; i++)
		cards.count += open_card(&cards.card[cards.count], listing.entries[i]->d_name);
	sysfs_free_listing(&listing);
	return cards;
}

static bool answers_to(const struct card *card, const char *name)
{
	return !strcmp(name, "all") || !strcmp(name, card->name.text) ||
	       !strcmp(name, without_prefix(card->name.text, NAME_PREFIX)) ||
	       !strcasecmp(name, card->address.text) ||
	       !strcasecmp(name, without_prefix(card->address.text, FIRST_PCI_DOMAIN));
}

static void require_card(const struct cards *cards, const char *name)
{
	for_each_card(card, cards) {
		if (answers_to(card, name))
			return;
	}
	if (strcmp(name, "all") != 0)
		die(EXIT_FAILURE, "no such card: '%s'; 'keywayctl list' shows them", name);
}

struct cards cards_select(char **names, int count)
{
	struct cards cards;
	size_t kept = 0;

	require_driver();
	cards = cards_find();
	for (int i = 0; i < count; i++)
		require_card(&cards, names[i]);

	for_each_card(card, &cards) {
		bool wanted = !count;

		for (int i = 0; i < count; i++)
			wanted |= answers_to(card, names[i]);
		if (wanted)
			cards.card[kept++] = *card;
		else
			close(card->dir);
	}
	cards.count = kept;
	return cards;
}

void cards_free(struct cards *cards)
{
	for_each_card(card, cards)
		close(card->dir);
	free(cards->card);
}

json_object *json_add_card(json_object *array, const struct card *card)
{
	json_object *object = json_add_object(array, NULL);

	json_add_text(object, "name", card->name.text);
	json_add_text(object, "pci_address", card->address.text);
	json_add_text(object, "state", card->state.text);
	json_add_text(object, "last_fault", card->last_fault.text);
	return object;
}
