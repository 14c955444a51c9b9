// SPDX-License-Identifier: GPL-2.0
/*
 * Works out a request's situation from those before it, since the crypto API does not say
 * whether a caller will wait or send more. Like choice.c, it is tested on the host.
 *
 * The answers that come between two requests have shared one wait, so they show the size of
 * a batch. A caller that is answered at once, by the CPU or a poll, shows nothing. So now and
 * then it gets a trial: it is treated as a full batch until the card first answers.
 */
#include "stream.h"

#define KW_BACK_TO_BACK_NS 200000 /* after a longer gap, the card's engine may be asleep */
#define KW_TRIAL_SPACING   100	  /* times what a trial can waste */
#define KW_POLL_PAUSE_NS   25000
#define KW_MAX_POLL_MISSES 18

/* Returns how many requests have lately shared a wait. */
static unsigned int kw_update_batch(struct kw_stream *stream, bool overlaps)
{
	/* Where CPUs share a queue pair, another may have had the answers. */
	unsigned int seen = stream->answers && !stream->on_trial ? stream->answers : stream->sent;

	if (seen && (stream->answers || !overlaps)) {
		__u32 companions = 256 * ((seen < KW_FULL_BATCH ? seen : KW_FULL_BATCH) - 1);

		/* A trial's result replaces the average. Any other batch moves it by an eighth. */
		if (!stream->on_trial)
			companions = (7 * stream->companions + companions) / 8;
		stream->companions = companions;
		stream->answers = 0;
		stream->sent = 0;
		stream->on_trial = false;
	}
	return stream->on_trial ? KW_FULL_BATCH : 1 + (stream->companions + 128) / 256;
}

/* One that finds no batch wastes a wait for the card, so trials are spaced by that. */
static bool kw_start_trial(struct kw_stream *stream, const struct kw_costs *costs,
			   const struct kw_arrival *request, struct kw_situation now)
{
	__u64 wait_ns = (__u64)costs->latency_ns + costs->sleep_ns;

	now.batch = KW_FULL_BATCH;
	if (request->now_ns < stream->next_trial_ns ||
	    kw_cheapest_way(costs, request->length, now) != KW_WAY_BATCH)
		return false;
	stream->next_trial_ns = request->now_ns + KW_TRIAL_SPACING * wait_ns;
	stream->on_trial = true;
	stream->sent = 0;
	return true;
}

enum kw_way kw_stream_choose(struct kw_stream *stream, const struct kw_costs *costs,
			     const struct kw_arrival *request)
{
	__u64 gap_ns = request->now_ns - stream->last_ns, requests = 1 + stream->followers;
	bool right_after = !request->overlaps && gap_ns <= requests * KW_BACK_TO_BACK_NS;
	/* The time that the CPU may have spent on the work is no pause of the caller's. */
	bool steady = gap_ns <=
		      requests * (KW_BACK_TO_BACK_NS + 2 * kw_cost_ns(costs->cpu, request->length));
	struct kw_situation now = {
		.batch = kw_update_batch(stream, request->overlaps),
		.may_poll = request->may_spin && right_after &&
			    request->now_ns >= stream->next_poll_ns,
		.needs_card = request->needs_card,
		.caller_allocates = request->caller_allocates,
	};
	enum kw_way way = kw_cheapest_way(costs, request->length, now);

	if (way != KW_WAY_BATCH && steady && kw_start_trial(stream, costs, request, now))
		way = KW_WAY_BATCH;

	if (way != KW_WAY_CPU && way != KW_WAY_POLL && stream->sent < KW_FULL_BATCH)
		stream->sent++;
	stream->last_ns = request->now_ns;
	stream->cpu_costs = way == KW_WAY_CPU && right_after ? costs : (void *)0;
	stream->cpu_length = request->length;
	stream->followers = 0;
	return way;
}

/* Polls stop after every second miss, for twice as long each time. The first wakes the engine. */
void kw_stream_poll_ended(struct kw_stream *stream, bool answered)
{
	unsigned int misses = answered ? 0 : stream->poll_misses + 1;

	if (misses && misses % 2 == 0)
		stream->next_poll_ns = stream->last_ns + (KW_POLL_PAUSE_NS << misses / 2);
	stream->poll_misses = misses < KW_MAX_POLL_MISSES ? misses : KW_MAX_POLL_MISSES - 2;
}
