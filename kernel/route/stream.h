/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KEYWAY_STREAM_H
#define KEYWAY_STREAM_H

#include "choice.h"

/* What one CPU's recent cipher requests have shown. All zeros is a lone, rare caller. */
struct kw_stream {
	__u64 last_ns;
	__u64 next_trial_ns;
	__u64 next_poll_ns;
	__u32 answers;	  /* from cards, since the last request */
	__u32 companions; /* in the average batch, besides a request itself; in 256ths */
	__u8 sent;	  /* to cards, since a batch was last counted */
	bool on_trial;
	__u8 poll_misses; /* in a row */

	/* The last request, if it was left to the CPU and others like it may follow it there. */
	const struct kw_costs *cpu_costs;
	__u32 cpu_length;
	__u8 followers;
};

struct kw_arrival {
	__u64 now_ns;
	__u32 length;
	bool overlaps; /* an earlier request from this CPU is still on a card */
	bool may_spin;
	bool needs_card;
	bool caller_allocates;
};

#define KW_MAX_FOLLOWERS 15

/* Spares most of a steady stream on the CPU a look at the clock and the cards. */
static inline bool kw_stream_follows_to_cpu(struct kw_stream *stream, const struct kw_costs *costs,
					    __u32 length)
{
	if (costs != stream->cpu_costs || length > stream->cpu_length ||
	    stream->followers >= KW_MAX_FOLLOWERS)
		return false;
	stream->followers++;
	return true;
}

enum kw_way kw_stream_choose(struct kw_stream *stream, const struct kw_costs *costs,
			     const struct kw_arrival *request);
void kw_stream_poll_ended(struct kw_stream *stream, bool answered);

#endif /* KEYWAY_STREAM_H */
