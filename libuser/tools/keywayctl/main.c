// SPDX-License-Identifier: BSD-2-Clause
/* keywayctl: shows and controls Keyway cards. This file picks the subcommand. */
#include <openssl/crypto.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "input.h"
#include "key_words.h"
#include "keywayctl.h"

/* These two list what the table of algorithms has. */
static char generate_arguments[512], generate_summary[512];

static const struct command {
	const char *name;
	int (*run)(int argc, char **argv);
	const char *arguments;
	const char *summary;
} commands[] = {
	{ "list", list_main, "[--json] [CARD...]", "show each card and its state" },
	{ "stats", stats_main, "[--json | --prometheus] [INTERVAL [COUNT]]",
	  "show rates, utilisation, latency, queue lengths and fallbacks" },
	{ "online", control_main, "CARD... | all", "put cards into service" },
	{ "offline", control_main, "CARD... | all", "drain cards and take them out of service" },
	{ "reset", control_main, "CARD... | all", "reset and test cards; no request is lost" },
	{ "selftest", control_main, "[CARD... | all]", "run known-answer tests on cards" },
	{ "doctor", doctor_main, "[FILE...]",
	  "say what keeps work off the cards or a sealed key from working, and what to do" },
	{ "key generate", key_generate_main, generate_arguments, generate_summary },
	{ "key import", key_import_main,
	  "[--use LIST] [--expires TIME] [--passphrase-file F | --passphrase-fd N] [--force] KEY FILE",
	  "seal an ordinary private key" },
	{ "key show", key_show_main, "[--json] [--passphrase-file F | --passphrase-fd N] FILE",
	  "describe a sealed key, and have a card prove that it is usable" },
	{ "key public", key_public_main, "[--passphrase-file F | --passphrase-fd N] FILE",
	  "print a sealed key's public key" },
	{ "key reseal", key_reseal_main, "[--passphrase-file F | --passphrase-fd N] FILE...",
	  "move sealed keys from the previous master key to the present one" },
	{ "key to-token", key_to_token_main,
	  "[--label TEXT] [--id HEX] [--pin-file F] [--passphrase-file F | --passphrase-fd N] FILE",
	  "copy a sealed key from a file to the PKCS#11 token" },
	{ "key from-token", key_from_token_main,
	  "[--label TEXT] [--id HEX] [--pin-file F] [--force] FILE",
	  "copy a sealed key from the PKCS#11 token to a file" },
};

static void describe(const struct command *command)
{
	snprintf(generate_arguments, sizeof(generate_arguments),
		 "[--type %s] [--use LIST] [--expires TIME] [--force] FILE",
		 list_sealable_types(type_pattern, "|", "|").text);
	snprintf(generate_summary, sizeof(generate_summary),
		 "make a sealed key inside a card; LIST is of %s",
		 list_uses(ALL_USES, ", ", " and ").text);
	printf("keywayctl %s %s\n    %s\n", command->name, command->arguments, command->summary);
}

static int show_help(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		describe(&commands[i]);
	puts("\nA CARD is a name (keyway0), a number (0) or a PCI address. See keywayctl(8).");
	return EXIT_SUCCESS;
}

static int asks_for_help(const char *argument)
{
	return !strcmp(argument, "--help") || !strcmp(argument, "-h");
}

static int run(int argc, char **argv)
{
	static char two_words[64];

	if (argc < 1)
		die(EXIT_USAGE, "no command given; try 'keywayctl --help'");
	if (asks_for_help(argv[0]) || !strcmp(argv[0], "help"))
		return show_help();
	if (!strcmp(argv[0], "key")) {
		if (argc < 2)
			die(EXIT_USAGE,
			    "key needs generate, import, show, public, reseal, to-token or from-token");
		if (asks_for_help(argv[1]))
			return show_help();
		snprintf(two_words, sizeof(two_words), "key %s", argv[1]);
		*++argv = two_words;
		argc--;
	}

	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		if (strcmp(argv[0], commands[i].name) != 0)
			continue;
		if (argc < 2 || !asks_for_help(argv[1]))
			return commands[i].run(argc, argv);
		describe(&commands[i]);
		return EXIT_SUCCESS;
	}
	die(EXIT_USAGE, "unknown command '%s'; try 'keywayctl --help'", argv[0]);
}

int main(int argc, char **argv)
{
	int status;

	/* Key files are read in software, whatever provider the settings prefer. */
	OPENSSL_init_crypto(OPENSSL_INIT_NO_LOAD_CONFIG, NULL);
	input_protect();
	status = run(argc - 1, argv + 1);
	flush_output();
	return status;
}
