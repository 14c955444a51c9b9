// SPDX-License-Identifier: BSD-2-Clause
/* keyway-soak: loads a TLS server with full handshakes, and reports how it coped. */
#include <inttypes.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "libuser/tools/shared/cli.h"
#include "load.h"
#include "report.h"
#include "tls.h"

#define OTHER_DESCRIPTORS 16

static uint64_t most_connections(const struct options *options)
{
	if (!options->ramp)
		return options->clients;
	if (options->time && options->ramp * options->time < (double)options->count)
		return (uint64_t)(options->ramp * options->time) + 1;
	return options->count;
}

static void reserve_descriptors(uint64_t connections)
{
	struct rlimit limit = {};

	getrlimit(RLIMIT_NOFILE, &limit);
	limit.rlim_cur = limit.rlim_max;
	if (limit.rlim_max < connections + OTHER_DESCRIPTORS || setrlimit(RLIMIT_NOFILE, &limit))
		die(EXIT_USAGE,
		    "%" PRIu64 " connections need %" PRIu64
		    " descriptors, but 'ulimit -Hn' allows %" PRIu64,
		    connections, connections + OTHER_DESCRIPTORS, (uint64_t)limit.rlim_max);
}

int main(int argc, char **argv)
{
	static struct results results; /* with its tallies, it lasts until the exit */
	struct options options = options_parse(argc, argv);
	struct target target = target_resolve(options.target);
	const char *name = options.sni ?: target.host;
	char *request = options.get ? http_request(options.get, name, target.port, options.ramp) :
				      NULL;
	struct script script = {
		.target = &target,
		.context = tls_new_context(&options, name),
		.sni = is_ip_address(name) ? NULL : name,
		.request = request,
		.abandon = options.abandon,
		.hold = options.ramp,
	};

	reserve_descriptors(most_connections(&options));
	load_run(&options, &script, &results);
	(options.json ? report_json : report_text)(options.target, &results);
	flush_output();

	SSL_CTX_free(script.context);
	free(request);
	target_free(&target);
	return results.completed && !results.failed ? EXIT_SUCCESS : EXIT_FAILURE;
}
