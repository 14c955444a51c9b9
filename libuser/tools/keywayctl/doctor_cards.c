// SPDX-License-Identifier: BSD-2-Clause
/* Is there a card, does our driver have it, is it in service, and with which master key? */
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cards.h"
#include "doctor.h"

#define PCI_DEVICES "/sys/bus/pci/devices"

static const struct {
	const char *name, *meaning;
} faults[] = {
	{ "fatal", "it reported a fatal error" },
	{ "stall", "its heartbeat stopped" },
	{ "timeout", "it left a request unanswered" },
	{ "lost-interrupt", "its interrupts did not arrive" },
	{ "bad-completion", "it wrote an impossible completion" },
	{ "bus-master", "its bus mastering was turned off" },
	{ "pcie-error", "PCI Express reported an error" },
	{ "vanished", "it stopped answering on the bus" },
	{ "reset-failed", "it did not come back from a reset" },
	{ "errors", "it failed too many requests" },
	{ "selftest", "it failed a known-answer test" },
};

static bool pci_id_is(const char *address, const char *file, unsigned long id)
{
	char path[PATH_MAX];
	struct word word;

	snprintf(path, sizeof(path), PCI_DEVICES "/%s/%s", address, file);
	return sysfs_read_word(AT_FDCWD, path, &word) && strtoul(word.text, NULL, 16) == id;
}

static void check_driver_of(const char *address, bool loaded)
{
	char path[PATH_MAX];
	struct word driver;

	snprintf(path, sizeof(path), PCI_DEVICES "/%s/driver", address);
	if (!sysfs_read_link(AT_FDCWD, path, &driver)) {
		if (!loaded)
			return;
		find(FINDING_PROBLEM, "the card at %s is bound to no driver", address);
		advise("if its probe failed, 'dmesg | grep keyway' says why; to try again:");
	} else if (strcmp(driver.text, "keyway") != 0) {
		find(FINDING_PROBLEM, "the card at %s is bound to another driver, %s", address,
		     driver.text);
		advise("echo %s > %s/unbind", address, path);
	} else {
		return;
	}
	advise("echo > " PCI_DEVICES "/%s/driver_override", address);
	advise("echo %s > " DRIVER_DIR "/bind", address);
}

bool check_binding(void)
{
	struct listing devices = sysfs_list(PCI_DEVICES);
	bool loaded = sysfs_exists(DRIVER_DIR);
	int found = 0;

	if (loaded) {
		find(FINDING_OK, "the keyway module is loaded");
	} else {
		find(FINDING_PROBLEM, "the keyway module is not loaded");
		advise("run 'modprobe keyway'; if it is not found, build it for this kernel");
	}

	for (int i = 0; i < devices.count; i++) {
		const char *address = devices.entries[i]->d_name;

		if (pci_id_is(address, "vendor", KW_PCI_VENDOR) &&
		    pci_id_is(address, "device", KW_PCI_DEVICE)) {
			check_driver_of(address, loaded);
			found++;
		}
	}
	if (!found) {
		find(FINDING_PROBLEM, "there is no card (%04x:%04x) on the PCI bus", KW_PCI_VENDOR,
		     KW_PCI_DEVICE);
		advise("add one (in QEMU, '-device keyway'), or 'echo 1 > /sys/bus/pci/rescan'");
	}
	sysfs_free_listing(&devices);
	return loaded;
}

static const char *latest_fault(const struct card *card)
{
	for (size_t i = 0; i < ARRAY_SIZE(faults); i++) {
		if (!strcmp(faults[i].name, card->last_fault.text))
			return faults[i].meaning;
	}
	return card->last_fault.text;
}

static void check_card(const struct card *card)
{
	const char *name = card->name.text, *state = card->state.text;
	uint64_t fault_count = card->counters[COUNTER_FAULTS];

	if (!strcmp(state, "online")) {
		find(FINDING_OK, "%s is online, and has completed %" PRIu64 " requests", name,
		     card->counters[COUNTER_COMPLETED]);
		if (fault_count)
			find(FINDING_NOTE, "%s has recovered from %" PRIu64 " fault%s; last, %s",
			     name, fault_count, fault_count == 1 ? "" : "s", latest_fault(card));
	} else if (!strcmp(state, "offline") || !strcmp(state, "draining")) {
		find(FINDING_PROBLEM,
		     "%s is %s: an operator took it out of service, or has yet to admit it", name,
		     state);
		advise("run 'keywayctl online %s'", name);
	} else if (!strcmp(state, "failed") || !strcmp(state, "degraded")) {
		find(FINDING_PROBLEM, "%s is in the state %s: %s", name, state, latest_fault(card));
		advise("see 'dmesg | grep keyway', mend the cause, and run 'keywayctl online %s'",
		       name);
	} else if (!strcmp(state, "recovering")) {
		find(FINDING_PROBLEM, "%s is recovering: %s", name, latest_fault(card));
		advise("wait: the driver will reset it and try it again");
	} else {
		find(FINDING_PROBLEM, "%s is %s, and not fully in service", name, state);
		advise("wait, and ask again");
	}
}

static bool master_keys_differ(const struct cards *cards)
{
	for_each_card(card, cards) {
		if (strcmp(card->master_keys[MASTER_PRESENT].text,
			   cards->card->master_keys[MASTER_PRESENT].text) != 0)
			return true;
	}
	return false;
}

static bool all_have_a_key_of(const struct card *newest, const struct cards *cards)
{
	for_each_card(card, cards) {
		const char *key = card->master_keys[MASTER_PRESENT].text;

		if (!strcmp(key, NO_MASTER_KEY) ||
		    (strcmp(key, newest->master_keys[MASTER_PRESENT].text) != 0 &&
		     strcmp(key, newest->master_keys[MASTER_PREVIOUS].text) != 0))
			return false;
	}
	return true;
}

/* In a rotation, old cards stay beside one that names their key as its previous one. */
static const struct card *new_card_of_rotation(const struct cards *cards)
{
	for_each_card(card, cards) {
		if (all_have_a_key_of(card, cards))
			return card;
	}
	return NULL;
}

static void check_master_keys(const struct cards *cards)
{
	const char *first = cards->card->master_keys[MASTER_PRESENT].text;
	const struct card *newest = new_card_of_rotation(cards);

	if (!cards->count)
		return;
	if (master_keys_differ(cards) && newest) {
		find(FINDING_NOTE, "the master key is being changed from %s to %s",
		     newest->master_keys[MASTER_PREVIOUS].text,
		     newest->master_keys[MASTER_PRESENT].text);
		advise("reseal every key and reload the servers; then remove the old cards");
	} else if (master_keys_differ(cards)) {
		find(FINDING_PROBLEM,
		     "the cards' master keys differ, so a sealed key works on only some:");
		for_each_card(card, cards)
			printf("%17s  %s\n", card->name.text,
			       card->master_keys[MASTER_PRESENT].text);
		advise("on the host, give each the same master-key, and the other as previous-master-key");
		advise("then run 'keywayctl key reseal' on each sealed key");
	} else if (!strcmp(first, NO_MASTER_KEY)) {
		find(FINDING_NOTE, "no card has a master key, which only sealed keys need");
	} else {
		find(FINDING_OK, "every card has the master key %s", first);
	}
}

void check_cards(void)
{
	struct cards cards = cards_find();
	uint64_t bulk = 0, operations;

	for_each_card(card, &cards) {
		check_card(card);
		if (card_read(card, class_names[KW_CLASS_BULK], "operations", &operations))
			bulk += operations;
	}
	if (cards.count && !bulk) {
		find(FINDING_NOTE, "no card has done any cipher work yet");
		advise("reopen disks and connections that are older than the module");
	}
	check_master_keys(&cards);
	cards_free(&cards);
}
