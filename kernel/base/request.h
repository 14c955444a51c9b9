/* SPDX-License-Identifier: GPL-2.0 */
/* The one request type that travels from an algorithm through dispatch to a queue. */
#ifndef KEYWAY_REQUEST_H
#define KEYWAY_REQUEST_H

#include <linux/bits.h>
#include <linux/list.h>
#include <linux/minmax.h>
#include <linux/scatterlist.h>

#include "key.h"

struct kw_request;

/**
 * struct kw_request_ops - what dispatch needs from a request's owner
 * @run_on_cpu: does the work without a card, and does not sleep unless the caller allowed it.
 *	Returns the result, or -EINPROGRESS or -EBUSY and calls @complete later. If it is NULL,
 *	a request that finds no card ends with -ENODEV, and one that a card fails with -EIO.
 * @complete: runs with bottom halves off, by the crypto API's contract: once with
 *	-EINPROGRESS after -EBUSY, and once with the result.
 */
struct kw_request_ops {
	int (*run_on_cpu)(struct kw_request *req);
	void (*complete)(struct kw_request *req, int err);
};

enum kw_request_option {
	KW_REQ_MAY_BACKLOG = BIT(0),
	/* Never answer -EBUSY: the caller already waits for a callback, or should simply do so. */
	KW_REQ_ACCEPTED = BIT(1),
	/* Use a card wherever offload=always would. */
	KW_REQ_PREFER_CARD = BIT(2),
	/* The driver's own: not counted, not replayed, never run on the CPU. */
	KW_REQ_INTERNAL = BIT(3),
	/* Poll for the result, whatever the caller's pace. */
	KW_REQ_POLL = BIT(4),
	/* The result may be shorter than dst. */
	KW_REQ_ANY_LENGTH = BIT(5),
	/* Needs a card with a master key: the key's, if that is sealed. */
	KW_REQ_MASTER = BIT(6),
	/* The caller cannot wait for a card, or must not depend on one. */
	KW_REQ_CPU_ONLY = BIT(7),
	/* The caller has earlier answers to get on with, so this one's interrupt can wait. */
	KW_REQ_UNHURRIED = BIT(8),
	/* The caller allocates a new request whenever it has left one in flight. */
	KW_REQ_CALLER_ALLOCATES = BIT(9),
};

/* A card's reasons to refuse a sealed key. */
#define KW_SEALED_VERDICTS                                                                  \
	(BIT(KW_STATUS_OTHER_MASTER) | BIT(KW_STATUS_BAD_BLOB) | BIT(KW_STATUS_FORBIDDEN) | \
	 BIT(KW_STATUS_REVOKED) | BIT(KW_STATUS_EXPIRED))

/* What became of a request that was offered to a queue. */
enum kw_outcome {
	KW_QUEUED,     /* the queue has it, and will give it back */
	KW_BACKLOGGED, /* likewise, and the caller must be told -EBUSY */
	KW_ANSWERED,   /* the card's answer is in status */
	KW_FAILED,     /* the card could not do it; the input is intact */
	KW_EVICTED,    /* the card was stopped first; the input is intact */
	KW_CLOSED,
	KW_FULL,
	KW_TOO_LARGE,
	KW_UNMAPPABLE,
};

/* Why a request ran on the CPU. */
enum kw_fallback {
	KW_FALLBACK_CHEAPER,
	KW_FALLBACK_FULL,
	KW_FALLBACK_NO_CARD,
	KW_FALLBACK_UNSUPPORTED,
	KW_FALLBACK_TOO_LARGE,
	KW_FALLBACK_MAPPING,
	KW_FALLBACK_CARD_ERROR,
	KW_FALLBACKS,
};

/*
 * Bulk data is mapped for DMA where it lies. Public-key data is small, and is
 * copied, so its source and destination may overlap in any way.
 */
struct kw_data {
	union {
		struct scatterlist *sg; /* bulk */
		u8 *bytes;		/* public key */
	};
	u32 offset; /* into sg; the same offset in src and dst is the same place in a message */
	u32 length; /* of dst: exactly the result's, unless KW_REQ_ANY_LENGTH */
};

/* The most bytes that a card takes in a key, and in src or dst. */
struct kw_limits {
	u32 key;
	u32 buffer;
};

struct kw_request {
	/* Set by the owner. */
	const struct kw_request_ops *ops;
	struct kw_key *key;
	struct kw_data src;
	struct kw_data dst;
	union kw_params params; /* CBC and CTR come back with the next IV here */
	u32 capability;
	u32 cost;     /* an estimate of engine time, comparable within a class */
	u16 verdicts; /* BIT() of each status, other than OK, that is a fair answer */
	u16 options;
	u8 opcode;
	u8 flags;
	bool input_is_public; /* so a copy of it needs no wiping */

	/* For dispatch and the queues. */
	/* Set by whoever submits it to a queue. Called with bottom halves off and no lock held. */
	void (*returned)(struct kw_request *req);
	u8 evictions;
	u8 outcome;
	bool owes_notice; /* the caller was told -EBUSY, and not yet -EINPROGRESS */
	bool in_place;
	u16 status;
	u16 src_segments;
	u16 dst_segments;
	u32 scratch_size;
	u32 result_length; /* as the card answered */
	u64 submitted_ns;
	struct list_head node;
};

/* The two readings may come from different CPUs' clocks. */
static inline u64 kw_since(u64 then, u64 now)
{
	return max_t(s64, now - then, 0);
}

#endif /* KEYWAY_REQUEST_H */
