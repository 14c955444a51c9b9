// SPDX-License-Identifier: BSD-2-Clause
/* keywayctl online, offline, reset and selftest: each writes one file of each card. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cards.h"
#include "keywayctl.h"

static const struct action {
	const char *command;
	const char *file;
	const char *value;
	const char *outcome;
	bool harmless; /* enough so to apply to every card when none is named */
} actions[] = {
	{ "online", "state", "online", "online", false },
	{ "offline", "state", "offline", "offline", false },
	{ "reset", "reset", "1", "reset and tested", false },
	{ "selftest", "selftest", "1", "passed", true },
};

static void explain_failure(const struct card *card, int error)
{
	const char *name = card->name.text;
	struct word state;

	if (!sysfs_read_word(card->dir, "state", &state))
		complain("%s has been removed", name);
	else if (error == EIO)
		complain("%s failed its test, and is now %s; see the kernel log", name, state.text);
	else if (error == ENODEV)
		complain("%s is not in service (%s); try 'keywayctl online %s'", name, state.text,
			 name);
	else if (error == EBUSY)
		complain("%s is suspended; try again when it is back", name);
	else
		complain("%s: %s", name, strerror(error));
}

int control_main(int argc, char **argv)
{
	const struct action *action = actions;
	int status = EXIT_SUCCESS;
	struct cards cards;

	while (strcmp(action->command, argv[0]) != 0)
		action++;
	refuse_options(argc, argv);
	if (optind == argc && !action->harmless)
		die(EXIT_USAGE, "%s needs a card, or 'all'", argv[0]);
	cards = cards_select(argv + optind, argc - optind);
	if (!cards.count)
		die(EXIT_FAILURE, "there is no card; try 'keywayctl doctor'");

	for_each_card(card, &cards) {
		if (sysfs_write(card->dir, action->file, action->value)) {
			printf("%s: %s\n", card->name.text, action->outcome);
			continue;
		}
		if (errno == EACCES || errno == EPERM)
			die(EXIT_FAILURE, "permission denied: %s needs root", argv[0]);
		explain_failure(card, errno);
		status = EXIT_FAILURE;
	}
	cards_free(&cards);
	return status;
}
