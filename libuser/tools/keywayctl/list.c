// SPDX-License-Identifier: BSD-2-Clause
/* keywayctl list */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "cards.h"
#include "keywayctl.h"

static void print_row(const struct card *card)
{
	const char *separator = "  ";

	printf("%-9s %-13s %-11s %3" PRIu64 "+%-3" PRIu64 " %12" PRIu64 " %8" PRIu64 " %7" PRIu64
	       "  %-14s",
	       card->name.text, card->address.text, card->state.text, card->engines[KW_CLASS_BULK],
	       card->engines[KW_CLASS_PUBKEY], card->counters[COUNTER_COMPLETED], card->pending,
	       card->counters[COUNTER_FAULTS], card->last_fault.text);
	kw_for_each(capability, kw_capabilities) {
		if (card->capabilities & capability->bit) {
			printf("%s%s", separator, capability->name);
			separator = ",";
		}
	}
	putchar('\n');
}

static void print_table(const struct cards *cards)
{
	printf("%-9s %-13s %-11s %7s %12s %8s %7s  %-14s  %s\n", "CARD", "PCI", "STATE", "ENGINES",
	       "COMPLETED", "PENDING", "FAULTS", "LAST-FAULT", "ALGORITHMS");
	for_each_card(card, cards)
		print_row(card);
}

static void add_details(json_object *object, const struct card *card)
{
	json_object *engines = json_add_object(object, "engines");
	json_object *names = json_add_array(object, "algorithms");

	for (int cls = 0; cls < KW_CLASSES; cls++)
		json_add_count(engines, class_names[cls], card->engines[cls]);
	kw_for_each(capability, kw_capabilities) {
		if (card->capabilities & capability->bit)
			json_add_text(names, NULL, capability->name);
	}
	json_add_text(object, "version", card->version.text);
	json_add_count(object, "queue_pairs", card->queue_pairs);
	json_add_count(object, "pending", card->pending);
	for (int i = 0; i < CARD_COUNTERS; i++)
		json_add_count(object, card_counters[i].name, card->counters[i]);
}

static void print_json(const struct cards *cards)
{
	json_object *document = json_new_document();
	json_object *array = json_add_array(document, "cards");

	for_each_card(card, cards)
		add_details(json_add_card(array, card), card);
	json_print(document);
}

int list_main(int argc, char **argv)
{
	static const struct option options[] = { { "json", no_argument, NULL, 'j' }, {} };
	void (*print)(const struct cards *cards) = print_table;
	struct cards cards;

	while (next_option(argc, argv, options) != -1)
		print = print_json;

	cards = cards_select(argv + optind, argc - optind);
	print(&cards);
	cards_free(&cards);
	return EXIT_SUCCESS;
}
