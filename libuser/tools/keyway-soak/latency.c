// SPDX-License-Identifier: BSD-2-Clause
#include <math.h>

#include "latency.h"

#define SHORTEST 1e-6
#define GROWTH	 1.005

void latency_add(struct latency *latency, double seconds)
{
	double bucket = log(fmax(seconds, SHORTEST) / SHORTEST) / log(GROWTH);

	latency->buckets[(int)fmin(bucket, LATENCY_BUCKETS - 1)]++;
	latency->min = latency->count ? fmin(latency->min, seconds) : seconds;
	latency->max = fmax(latency->max, seconds);
	latency->sum += seconds;
	latency->count++;
}

double latency_percentile(const struct latency *latency, unsigned int percent)
{
	uint64_t rank = (latency->count * percent + 99) / 100, seen = 0;
	int bucket = 0;

	if (!latency->count)
		return NAN;
	while (seen < rank)
		seen += latency->buckets[bucket++];
	return fmin(fmax(SHORTEST * pow(GROWTH, bucket), latency->min), latency->max);
}

double latency_mean(const struct latency *latency)
{
	return latency->count ? latency->sum / latency->count : NAN;
}
