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

static const char help[] =
	"keyway-soak [OPTION...] HOST:PORT\n"
	"    load a TLS server of yours with full handshakes\n\n"
	"  --clients N            connections at a time (20)\n"
	"  --time SECONDS         stop after this long (10, unless --count is given)\n"
	"  --count N              stop after this many connections\n"
	"  --warm-up SECONDS      run this long before measuring\n"
	"  --timeout SECONDS      limit for each connection (10)\n"
	"  --get PATH             fetch PATH on each connection\n"
	"  --abandon hello|reply  drop each connection half way through its handshake\n"
	"  --ramp PER_SECOND      open --count connections at this pace, and hold them\n"
	"  --hold SECONDS         how long, after the last is open (0)\n"
	"  --protocol 1.2|1.3     offer only this version\n"
	"  --cipher LIST          ... these ciphers\n"
	"  --group LIST           ... these groups\n"
	"  --sigalgs LIST         ... these signature algorithms\n"
	"  --ca FILE              verify the server's chain and name\n"
	"  --sni NAME             the server's name (HOST)\n"
	"  --cert FILE            a client certificate\n"
	"  --key FILE             its key, if that is in another file\n"
	"  --json                 report as JSON\n"
	"  --quiet                show no progress\n\n"
	"See keyway-soak(1).";

static const struct option known[] = {
	{ "clients", required_argument, NULL, 'c' },
	{ "time", required_argument, NULL, 't' },
	{ "count", required_argument, NULL, 'n' },
	{ "warm-up", required_argument, NULL, 'w' },
	{ "timeout", required_argument, NULL, 'T' },
	{ "get", required_argument, NULL, 'g' },
	{ "abandon", required_argument, NULL, 'a' },
	{ "ramp", required_argument, NULL, 'r' },
	{ "hold", required_argument, NULL, 'H' },
	{ "protocol", required_argument, NULL, 'p' },
	{ "cipher", required_argument, NULL, 'C' },
	{ "group", required_argument, NULL, 'G' },
	{ "sigalgs", required_argument, NULL, 'S' },
	{ "ca", required_argument, NULL, 'A' },
	{ "sni", required_argument, NULL, 's' },
	{ "cert", required_argument, NULL, 'e' },
	{ "key", required_argument, NULL, 'k' },
	{ "json", no_argument, NULL, 'j' },
	{ "quiet", no_argument, NULL, 'q' },
	{ "help", no_argument, NULL, 'h' },
	{},
};

/* Such text cannot break out of its place in a request. */
static bool is_one_word(const char *text, size_t limit)
{
	for (const char *c = text; *c; c++) {
		if (!isgraph((unsigned char)*c))
			return false;
	}
	return *text && strlen(text) <= limit;
}

static const char *parse_path(const char *text)
{
	if (*text != '/' || !is_one_word(text, MAX_PATH))
		die(EXIT_USAGE,
		    "--get takes a URL-encoded path that starts with '/', of up to %d bytes, not '%s'",
		    MAX_PATH, text);
	return text;
}

static const char *parse_name(const char *text)
{
	if (!is_one_word(text, TLSEXT_MAXLEN_host_name))
		die(EXIT_USAGE, "--sni takes a host name, not '%s'", text);
	return text;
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

static void take(struct options *options, int option, const char *value)
{
	switch (option) {
	case 'c':
		options->clients = parse_whole("--clients", value, 1, MAX_CLIENTS);
		break;
	case 't':
		options->time = parse_real("--time", value, MIN_SECONDS, MAX_SECONDS);
		break;
	case 'n':
		options->count = parse_whole("--count", value, 1, MAX_COUNT);
		break;
	case 'w':
		options->warm_up = parse_real("--warm-up", value, 0, MAX_SECONDS);
		break;
	case 'T':
		options->timeout = parse_real("--timeout", value, MIN_SECONDS, MAX_SECONDS);
		break;
	case 'g':
		options->get = parse_path(value);
		break;
	case 'a':
		options->abandon = parse_abandon(value);
		break;
	case 'r':
		options->ramp = parse_real("--ramp", value, MIN_PACE, MAX_PACE);
		break;
	case 'H':
		options->hold = parse_real("--hold", value, 0, MAX_SECONDS);
		break;
	case 'p':
		options->protocol = parse_protocol(value);
		break;
	case 'C':
		options->cipher = value;
		break;
	case 'G':
		options->group = value;
		break;
	case 'S':
		options->sigalgs = value;
		break;
	case 'A':
		options->ca = value;
		break;
	case 's':
		options->sni = parse_name(value);
		break;
	case 'e':
		options->cert = value;
		break;
	case 'k':
		options->key = value;
		break;
	case 'j':
		options->json = true;
		break;
	case 'q':
		options->quiet = true;
		break;
	case 'h':
		puts(help);
		flush_output();
		exit(EXIT_SUCCESS);
	}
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
	int option;

	argv[0] = program_invocation_short_name;
	while ((option = next_option(argc, argv, known)) != -1)
		take(&options, option, optarg);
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
