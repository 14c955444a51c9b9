// SPDX-License-Identifier: GPL-2.0
#include "kinds.h"

#include <err.h>
#include <fcntl.h>
#include <linux/pci_regs.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "counters.h"
#include "qmp.h"

#define PATIENCE_S	 60
#define POLL_US		 20000
#define PROOF_OF_SERVICE 16 /* requests */

#define AWAIT(card, kind, condition)                                     \
	do {                                                             \
		time_t since = time(NULL);                               \
		while (!(condition))                                     \
			pause_or_give_up(card, kind, since, #condition); \
	} while (0)

static void pause_or_give_up(const struct card *card, const struct kind *kind, time_t since,
			     const char *condition)
{
	if (time(NULL) - since > PATIENCE_S)
		errx(1, "kw%u, %s: gave up waiting for %s", card->slot, kind->name, condition);
	usleep(POLL_US);
}

struct record {
	uint64_t faults, resets, replayed, restored, errors;
};

static struct record read_record(const struct card *card)
{
	return (struct record){
		.faults = card_number(card, "stats/faults"),
		.resets = card_number(card, "stats/resets"),
		.replayed = card_number(card, "stats/replayed"),
		.restored = card_number(card, "stats/restored"),
		.errors = card_number(card, "stats/errors"),
	};
}

static void set_fault(const struct card *card, const char *fault)
{
	qmp("qom-set", "'path': 'kw%u', 'property': 'fault', 'value': '%s'", card->slot, fault);
}

static long property(const struct card *card, const char *name)
{
	return qmp("qom-get", "'path': 'kw%u', 'property': '%s'", card->slot, name);
}

static void in_model(struct card *card, const struct kind *kind)
{
	set_fault(card, kind->name);
}

static void vanish_and_return(struct card *card, const struct kind *kind)
{
	uint64_t faults = card_number(card, "stats/faults");

	set_fault(card, "vanish");
	AWAIT(card, kind, card_number(card, "stats/faults") > faults);
	set_fault(card, "none");
}

/* What "setpci COMMAND=0:4" does. */
static void clear_bus_master(struct card *card, const struct kind *kind)
{
	int fd = open(text("%s/config", card->device.is).is, O_RDWR);
	uint8_t command;

	if (fd < 0 || pread(fd, &command, 1, PCI_COMMAND) != 1)
		err(1, "reading the configuration of %s", card->address.is);
	command &= ~PCI_COMMAND_MASTER;
	if (pwrite(fd, &command, 1, PCI_COMMAND) != 1)
		err(1, "writing the configuration of %s", card->address.is);
	close(fd);
}

static void pcie_error(struct card *card, const struct kind *kind)
{
	qmp("human-monitor-command", "'command-line': 'pcie_aer_inject_error kw%u %s'", card->slot,
	    kind->detail);
}

static struct text corrected_errors(const struct card *card)
{
	return read_file(card->device.is, "aer_dev_correctable");
}

/* The driver never hears of it, so only the PCI core can say that it happened. */
static void corrected_error(struct card *card, const struct kind *kind)
{
	struct text before = corrected_errors(card);

	pcie_error(card, kind);
	AWAIT(card, kind, strcmp(corrected_errors(card).is, before.is) != 0);
}

static void write_one(struct card *card, const struct kind *kind)
{
	write_file(card->folder.is, kind->detail, "1");
}

static void drain_and_return(struct card *card, const struct kind *kind)
{
	write_file(card->folder.is, "state", "offline");
	if (!card_is(card, "offline") || card_number(card, "stats/pending"))
		errx(1, "kw%u is not offline and empty", card->slot);
	write_file(card->folder.is, "state", "online");
}

static void expect_gone(struct card *card)
{
	if (card_find(card))
		errx(1, "the driver still has kw%u", card->slot);
}

static void rebind(struct card *card, const struct kind *kind)
{
	write_file(DRIVER_DIR, "unbind", card->address.is);
	expect_gone(card);
	write_file(DRIVER_DIR, "bind", card->address.is);
}

/* QEMU takes a card out of a slot that is switched off. Its twin goes in. */
static void replace(struct card *card, const struct kind *kind)
{
	long latency = property(card, "latency-us"), rate = property(card, "rsa-rate");
	struct text slot = card_slot_folder(card);

	set_fault(card, kind->detail);
	write_file(slot.is, "power", "0");
	expect_gone(card);
	AWAIT(card, kind, !strcmp(read_file(slot.is, "adapter").is, "0"));
	qmp("device_add",
	    "'driver': 'keyway', 'id': 'kw%u', 'bus': 'rp%u', 'latency-us': %ld, 'rsa-rate': %ld",
	    card->slot, card->slot, latency, rate);
}

const struct kind kinds[] = {
	{ "stall", in_model, "stall", REPLAYED, 6, NULL },
	{ "stall-bulk", in_model, "timeout", REPLAYED, 3, NULL },
	{ "stall-pubkey", in_model, "timeout", REPLAYED, 1, NULL },
	{ "fatal", in_model, "fatal", REPLAYED, 10, NULL },
	{ "lose-interrupts", in_model, "lost-interrupt", REPLAYED, 4, NULL },
	{ "lose-completion", in_model, "timeout", REPLAYED, 3, NULL },
	{ "bad-completion", in_model, "bad-completion", REPLAYED, 8, NULL },
	{ "duplicate-completion", in_model, "bad-completion", REPLAYED, 8, NULL },
	{ "bad-length", in_model, "bad-completion", REPLAYED, 8, NULL },
	{ "internal-error", in_model, NULL, REDONE, 5, NULL },
	{ "die-mid-write", in_model, "fatal", RESTORED, 12, NULL },
	{ "die-mid-backup", in_model, "fatal", REPLAYED, 8, NULL },
	{ "vanish", vanish_and_return, "vanished", REPLAYED, 2, NULL },
	{ "bus-master", clear_bus_master, "bus-master", REPLAYED, 8, NULL },
	{ "aer-correctable", corrected_error, NULL, UNDISTURBED, 1, "BAD_TLP" },
	{ "aer-nonfatal", pcie_error, "pcie-error", REPLAYED, 3, "POISON_TLP" },
	{ "aer-fatal", pcie_error, "pcie-error", REPLAYED, 2, "MALF_TLP" },
	{ "pci-reset", write_one, NULL, REPLAYED, 3, "device/reset" },
	{ "reset", write_one, NULL, REPLAYED, 2, "reset" },
	{ "selftest", write_one, NULL, UNDISTURBED, 0, "selftest" },
	{ "offline", drain_and_return, NULL, UNDISTURBED, 0, NULL },
	{ "unbind", rebind, NULL, REMOVED, 1, NULL },
	{ "unplug", replace, NULL, REMOVED, 1, "none" },
	{ "surprise-removal", replace, NULL, REMOVED, 1, "vanish" },
	{},
};

static void await_service(const struct card *card, const struct kind *kind)
{
	uint64_t completed;

	AWAIT(card, kind, card_is(card, "online"));
	completed = card_number(card, "stats/completed");
	AWAIT(card, kind, card_number(card, "stats/completed") >= completed + PROOF_OF_SERVICE);
}

static struct text find_problem(const struct kind *kind, const struct record *before,
				const struct record *after, const char *last_fault)
{
	bool takes_back = kind->effect == REPLAYED || kind->effect == RESTORED;

	if (kind->last_fault && strcmp(last_fault, kind->last_fault) != 0)
		return text("last_fault is %s, not %s", last_fault, kind->last_fault);
	if (!kind->last_fault && after->faults != before->faults)
		return text("a fault was counted");
	if (takes_back && after->resets == before->resets)
		return text("the card was not reset");
	if (!takes_back && after->replayed != before->replayed)
		return text("requests were replayed");
	if (kind->effect == RESTORED && after->restored == before->restored)
		return text("no buffer was restored");
	if (after->errors - before->errors != (kind->effect == REDONE))
		return text("%lu errors were counted", after->errors - before->errors);
	return (struct text){};
}

struct outcome strike(struct card *card, const struct kind *kind)
{
	struct record before, after;
	struct text last_fault;

	AWAIT(card, kind, card_is(card, "online") && card_number(card, "stats/pending"));
	before = read_record(card);
	kind->inflict(card, kind);

	if (kind->effect == REMOVED) {
		AWAIT(card, kind, card_find(card));
		await_service(card, kind);
		return (struct outcome){};
	}
	if (kind->last_fault || kind->effect == REDONE)
		AWAIT(card, kind,
		      card_number(card, "stats/faults") > before.faults ||
			      card_number(card, "stats/errors") > before.errors);
	last_fault = read_file(card->folder.is, "last_fault");
	await_service(card, kind);

	after = read_record(card);
	return (struct outcome){
		.problem = find_problem(kind, &before, &after, last_fault.is),
		.replayed = after.replayed - before.replayed,
		.restored = after.restored - before.restored,
		.redone = after.errors - before.errors,
	};
}
