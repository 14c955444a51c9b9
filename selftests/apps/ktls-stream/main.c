// SPDX-License-Identifier: GPL-2.0
/* ktls-stream: streams seeded, checked data between kTLS and user-space OpenSSL. */
#include <err.h>
#include <getopt.h>
#include <inttypes.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "option_number.h"
#include "stream.h"

static const char usage[] =
	"Usage: ktls-stream [OPTION]...\n"
	"Streams data over loopback between kTLS and OpenSSL, until a limit, SIGTERM or SIGINT.\n"
	"Exits with 0 only if every byte arrived intact.\n\n"
	"  --tls 1.2|1.3                  the protocol (1.3)\n"
	"  --key-bits 128|256             of AES-GCM (256)\n"
	"  --direction send|receive|both  what the kernel does (both)\n"
	"  --bytes N                      stop after N bytes\n"
	"  --seconds N                    stop after N seconds\n"
	"  --write-size N                 bytes in each write (seeded sizes up to 65536)\n"
	"  --seed N                       for the data and the sizes (1)\n";

struct settings {
	int version;
	unsigned int key_bits, seconds;
	struct plan plan;
};

/* Returns whether the argument is @first; it must be that or @second. */
static bool either(const char *option, const char *first, const char *second)
{
	if (strcmp(optarg, first) != 0 && strcmp(optarg, second) != 0)
		errx(2, "--%s cannot be '%s'; see --help", option, optarg);
	return !strcmp(optarg, first);
}

static void take_option(struct settings *settings, int letter, const char *name)
{
	struct plan *plan = &settings->plan;

	switch (letter) {
	case 't':
		settings->version = either(name, "1.2", "1.3") ? TLS1_2_VERSION : TLS1_3_VERSION;
		break;
	case 'k':
		settings->key_bits = either(name, "128", "256") ? 128 : 256;
		break;
	case 'd':
		plan->send = !strcmp(optarg, "both") || either(name, "send", "receive");
		plan->receive = strcmp(optarg, "send") != 0;
		break;
	case 'b':
		plan->bytes = option_number(name, 1, UINT64_MAX);
		break;
	case 's':
		settings->seconds = option_number(name, 1, UINT_MAX);
		break;
	case 'w':
		plan->write_size = option_number(name, 1, MAX_WRITE);
		break;
	case 'r':
		plan->seed = option_number(name, 0, UINT64_MAX);
		break;
	case 'h':
		fputs(usage, stdout);
		exit(0);
	default:
		exit(2);
	}
}

static struct settings parse_arguments(int argc, char **argv)
{
	static const struct option options[] = {
		{ "tls", required_argument, NULL, 't' },
		{ "key-bits", required_argument, NULL, 'k' },
		{ "direction", required_argument, NULL, 'd' },
		{ "bytes", required_argument, NULL, 'b' },
		{ "seconds", required_argument, NULL, 's' },
		{ "write-size", required_argument, NULL, 'w' },
		{ "seed", required_argument, NULL, 'r' },
		{ "help", no_argument, NULL, 'h' },
		{},
	};
	struct settings settings = { .version = TLS1_3_VERSION,
				     .key_bits = 256,
				     .plan = { .send = true, .receive = true, .seed = 1 } };
	int letter, index = 0;

	while ((letter = getopt_long(argc, argv, "", options, &index)) != -1)
		take_option(&settings, letter, options[index].name);
	if (optind < argc)
		errx(2, "unexpected '%s'; see --help", argv[optind]);
	return settings;
}

static void *await_signal(void *signals)
{
	int signal;

	sigwait(signals, &signal);
	stream_stop = true;
	return NULL;
}

/* One thread takes the signals, so that none interrupts a call in the others. */
static void stop_on_signals(void)
{
	static sigset_t signals;
	pthread_t thread;

	sigemptyset(&signals);
	sigaddset(&signals, SIGTERM);
	sigaddset(&signals, SIGINT);
	sigaddset(&signals, SIGALRM);
	pthread_sigmask(SIG_BLOCK, &signals, NULL);
	signal(SIGPIPE, SIG_IGN);
	if (pthread_create(&thread, NULL, await_signal, &signals))
		errx(1, "cannot start a thread");
	pthread_detach(thread);
}

int main(int argc, char **argv)
{
	struct settings settings = parse_arguments(argc, argv);
	struct connection connection;
	struct tally sent, received;

	stop_on_signals();
	connection = connection_open(settings.version,
				     settings.key_bits == 128 ? AES_128_GCM : AES_256_GCM);
	alarm(settings.seconds);
	stream_run(&connection, &settings.plan, &sent, &received);

	printf("%s %s: sent %" PRIu64 " bytes, received %" PRIu64 " bytes, in %" PRIu64
	       " records\n",
	       SSL_get_version(connection.peer), SSL_get_cipher_name(connection.peer), sent.bytes,
	       received.bytes, sent.records + received.records);
	SSL_free(connection.peer);
	return 0;
}
