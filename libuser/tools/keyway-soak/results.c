// SPDX-License-Identifier: BSD-2-Clause
#include <stdlib.h>
#include <string.h>

#include "libuser/tools/shared/cli.h"
#include "results.h"

static void count(struct tally **list, const void *value, size_t size)
{
	while (*list && memcmp(&(*list)->negotiated, value, size) != 0)
		list = &(*list)->next;
	if (!*list) {
		*list = allocated(calloc(1, sizeof(**list)));
		memcpy(&(*list)->negotiated, value, size);
	}
	(*list)->count++;
}

void results_add_success(struct results *results, double latency,
			 const struct negotiated *negotiated)
{
	results->completed++;
	latency_add(&results->latency, latency);
	if (negotiated)
		count(&results->negotiated, negotiated, sizeof(*negotiated));
}

void results_add_failure(struct results *results, const struct failure *failure)
{
	results->failed++;
	count(&results->failures, failure, sizeof(*failure));
}
