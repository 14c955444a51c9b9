// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "card.h"

static void launch(struct card *card, const char *arguments)
{
	qemu_start(&card->qemu, arguments);
	card->machine = &qemu_machine;
	card->ram = card->qemu.ram;
	card->pid = card->qemu.pid;
}

void card_start_qemu(struct card *card, const char *arguments)
{
	launch(card, arguments);
	card_bring_up(card);
}

void card_await_migration(struct card *card)
{
	launch(card, CARD_DEVICE " -incoming defer");
}

static void start(struct card *card, const char *properties)
{
	char arguments[512];

	snprintf(arguments, sizeof(arguments), "%s " SECRETS CARD_DEVICE "%s%s",
		 card->iommu ? "-device intel-iommu" : "", *properties ? "," : "", properties);
	launch(card, arguments);
}

static void stop(struct card *card)
{
	qemu_stop(&card->qemu);
}

static void enable(struct card *card)
{
	pci_enable_card(&card->qemu);
}

static uint64_t read_register(struct card *card, unsigned int reg, unsigned int size)
{
	return qemu_read(&card->qemu, CARD_BAR + reg, size);
}

static void write_register(struct card *card, unsigned int reg, unsigned int size, uint64_t value)
{
	qemu_write(&card->qemu, CARD_BAR + reg, size, value);
}

static void route_vector(struct card *card, unsigned int vector, uint64_t addr)
{
	pci_route_vector(&card->qemu, vector, addr);
}

static void set_bus_master(struct card *card, bool on)
{
	pci_set_bus_master(&card->qemu, on);
}

static void set_paused(struct card *card, bool paused)
{
	qmp(&card->qemu, paused ? "stop" : "cont", " ");
}

static void inject(struct card *card, const char *fault)
{
	qmp(&card->qemu, "qom-set", "'path': '" CARD_PATH "', 'property': 'fault', 'value': '%s'",
	    fault);
}

static int counter(struct card *card, const char *name)
{
	const char *reply = qmp(&card->qemu, "qom-get", "'path': '" CARD_PATH "', 'property': '%s'",
				name);

	return (int)strtol(reply + strlen("{\"return\":"), NULL, 10);
}

const struct machine qemu_machine = {
	.start = start,
	.stop = stop,
	.enable = enable,
	.read = read_register,
	.write = write_register,
	.route_vector = route_vector,
	.set_bus_master = set_bus_master,
	.set_paused = set_paused,
	.inject = inject,
	.counter = counter,
};
