// SPDX-License-Identifier: BSD-2-Clause
#include <ctype.h>
#include <errno.h>
#include <openssl/ssl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "libuser/tools/shared/cli.h"
#include "options.h"

#define DEFAULT_CLIENTS 20
#define DEFAULT_TIME	10
#define DEFAULT_TIMEOUT 10

#define MAX_CLIENTS 1000000
#define MAX_COUNT   1000000000
#define MIN_SECONDS 0.001
#define MAX_SECONDS (30 * 86400)
#define MIN_PACE    0.01
#define MAX_PACE    1000000
#define MAX_PATH    2000

/* An option, and the one place that its value goes to. */
struct setting {
	const char *name, *value, *meaning;
	bool *flag;
	const char **text;
	uint64_t *whole;
	double *real;
	double min, max;
};

static _Noreturn void show_help(const struct setting *settings, size_t count)
{
	puts("keyway-soak [OPTION...] HOST:PORT\n"
	     "    load a TLS server of yours with full handshakes\n");
	for (const struct setting *s = settings; s < settings + count; s++)
		printf("  %-22s %s\n", word_printf("%s %s", s->name, s->value).text, s->meaning);
	puts("\nSee keyway-soak(1).");
	flush_output();
	exit(EXIT_SUCCESS);
}

/* Such text cannot break out of its place in a request. */
static bool is_one_word(const char *text, size_t limit)
{
	for (const char *c = text; *c; c++) {
		if (!isgraph((unsigned char)*c))
			return false;
	}
	return *text && strlen(text) <= limit;
}

static void check_request(const struct options *options)
{
	if (options->get && (*options->get != '/' || !is_one_word(options->get, MAX_PATH)))
		die(EXIT_USAGE,
		    "--get takes a URL-encoded path that starts with '/', of up to %d bytes, not '%s'",
		    MAX_PATH, options->get);
	if (options->sni && !is_one_word(options->sni, TLSEXT_MAXLEN_host_name))
		die(EXIT_USAGE, "--sni takes a host name, not '%s'", options->sni);
}

static enum abandon parse_abandon(const char *text)
{
	if (!strcmp(text, "hello"))
		return ABANDON_AT_HELLO;
	if (!strcmp(text, "reply"))
		return ABANDON_AT_REPLY;
	die(EXIT_USAGE, "--abandon takes 'hello' or 'reply', not '%s'", text);
}

static int parse_protocol(const char *text)
{
	if (!strcmp(text, "1.2") || !strcasecmp(text, "TLSv1.2"))
		return TLS1_2_VERSION;
	if (!strcmp(text, "1.3") || !strcasecmp(text, "TLSv1.3"))
		return TLS1_3_VERSION;
	die(EXIT_USAGE, "--protocol takes '1.2' or '1.3', not '%s'", text);
}

static void take(const struct setting *setting, const char *value)
{
	if (setting->flag)
		*setting->flag = true;
	else if (setting->text)
		*setting->text = value;
	else if (setting->whole)
		*setting->whole = parse_whole(setting->name, value, (uint64_t)setting->min,
					      (uint64_t)setting->max);
	else
		*setting->real = parse_real(setting->name, value, setting->min, setting->max);
}

static void read_options(int argc, char **argv, struct options *o)
{
	const char *abandon = NULL, *protocol = NULL;
	const struct setting settings[] = {
		{ "--clients", "N", "connections at a time (20)", .whole = &o->clients, .min = 1,
		  .max = MAX_CLIENTS },
		{ "--time", "SECONDS", "stop after this long (10, unless --count is given)",
		  .real = &o->time, .min = MIN_SECONDS, .max = MAX_SECONDS },
		{ "--count", "N", "stop after this many connections", .whole = &o->count, .min = 1,
		  .max = MAX_COUNT },
		{ "--warm-up", "SECONDS", "run this long before measuring", .real = &o->warm_up,
		  .max = MAX_SECONDS },
		{ "--timeout", "SECONDS", "limit for each connection (10)", .real = &o->timeout,
		  .min = MIN_SECONDS, .max = MAX_SECONDS },
		{ "--get", "PATH", "fetch PATH on each connection", .text = &o->get },
		{ "--abandon", "hello|reply", "drop each connection half way through its handshake",
		  .text = &abandon },
		{ "--ramp", "PER_SECOND", "open --count connections at this pace, and hold them",
		  .real = &o->ramp, .min = MIN_PACE, .max = MAX_PACE },
		{ "--hold", "SECONDS", "how long, after the last is open (0)", .real = &o->hold,
		  .max = MAX_SECONDS },
		{ "--protocol", "1.2|1.3", "offer only this version", .text = &protocol },
		{ "--cipher", "LIST", "... these ciphers", .text = &o->cipher },
		{ "--group", "LIST", "... these groups", .text = &o->group },
		{ "--sigalgs", "LIST", "... these signature algorithms", .text = &o->sigalgs },
		{ "--ca", "FILE", "verify the server's chain and name", .text = &o->ca },
		{ "--sni", "NAME", "the server's name (HOST)", .text = &o->sni },
		{ "--cert", "FILE", "a client certificate", .text = &o->cert },
		{ "--key", "FILE", "its key, if that is in another file", .text = &o->key },
		{ "--json", "", "report as JSON", .flag = &o->json },
		{ "--quiet", "", "show no progress", .flag = &o->quiet },
	};
	const int help = ARRAY_SIZE(settings);
	struct option known[ARRAY_SIZE(settings) + 2] = {};
	int option;

	for (int i = 0; i < help; i++)
		known[i] = (struct option){ settings[i].name + strlen("--"),
					    settings[i].flag ? no_argument : required_argument,
					    NULL, i };
	known[help] = (struct option){ "help", no_argument, NULL, help };

	while ((option = next_option(argc, argv, known)) != -1) {
		if (option == help)
			show_help(settings, ARRAY_SIZE(settings));
		take(&settings[option], optarg);
	}
	o->abandon = abandon ? parse_abandon(abandon) : ABANDON_NEVER;
	o->protocol = protocol ? parse_protocol(protocol) : 0;
}

static void refuse_if(bool condition, const char *message)
{
	if (condition)
		die(EXIT_USAGE, "%s", message);
}

static void check_combination(const struct options *options)
{
	refuse_if(options->key && !options->cert, "--key needs --cert");
	refuse_if(options->abandon && options->get, "--abandon and --get exclude each other");
	refuse_if(options->hold && !options->ramp, "--hold needs --ramp");
	if (!options->ramp)
		return;
	refuse_if(!options->count, "--ramp needs --count, the number of connections to hold");
	refuse_if(options->warm_up, "--ramp and --warm-up exclude each other");
	refuse_if(options->abandon, "--ramp and --abandon exclude each other");
}

struct options options_parse(int argc, char **argv)
{
	struct options options = { .timeout = DEFAULT_TIMEOUT };

	argv[0] = program_invocation_short_name;
	read_options(argc, argv, &options);
	check_request(&options);
	refuse_if(optind == argc, "name the server as HOST:PORT; try 'keyway-soak --help'");
	options.target = argv[optind++];
	refuse_further_arguments(argc, argv);
	check_combination(&options);

	if (!options.clients)
		options.clients = options.ramp ? options.count : DEFAULT_CLIENTS;
	if (!options.count && !options.time)
		options.time = DEFAULT_TIME;
	return options;
}
