/* SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR BSD-2-Clause) */
/*
 * /dev/keyway. Documentation/dev.rst gives the behaviour, and keyway_card.h the
 * opcodes, parameters and key formats.
 *
 * Every layout is the same in 32-bit programs. Reserved fields must be zero.
 */
#ifndef KEYWAY_DEV_H
#define KEYWAY_DEV_H

#include <linux/ioctl.h>
#include <linux/types.h>

#include "keyway_card.h"

#define KW_DEV_PATH    "/dev/keyway"
#define KW_DEV_VERSION 4 /* rises when something is added */

/* Of a context with all of its queues. Its process and user have limits too. */
#define KW_DEV_MAX_KEYS	    65536      /* ENOSPC */
#define KW_DEV_MAX_REQUESTS 16384      /* EAGAIN; from submission until collection */
#define KW_DEV_MAX_BYTES    (64 << 20) /* ENOBUFS; those requests' input and output */

/* Of one request, or else EMSGSIZE. The cards may take less: see struct kw_dev_info. */
#define KW_DEV_MAX_BULK_BYTES	(2 << 20) /* a cipher's input, and its output */
#define KW_DEV_MAX_PUBKEY_BYTES 65536	  /* a public-key request's input */
#define KW_DEV_MAX_KEY_BYTES	8192	  /* a key; no public-key result is longer either */

struct kw_dev_info {
	__u32 version;
	__u32 capabilities;    /* KW_CAP_* of the cards in service */
	__aligned_u64 context; /* never reused */
	__aligned_u64 queue;   /* never reused */
	__u32 max_keys;
	__u32 max_requests;
	__u32 max_bytes;
	__u32 max_bulk_bytes;
	/* The most that a card in service takes, and never under KW_MAX_PUBKEY_BYTES. Version 3. */
	__u32 max_pubkey_bytes;
	__u32 max_key_bytes;
	__aligned_u64 reserved[2];
};

struct kw_dev_buffer {
	__aligned_u64 addr;
	__u32 length;
	__u32 reserved;
};

struct kw_dev_key {
	struct kw_dev_buffer bytes; /* a struct kw_key_header and its fields, or a bare AES key */
	__u32 cls;		    /* enum kw_class */
	__u32 reserved;
	__aligned_u64 handle; /* out: never 0, and never reused in any context */
};

/* The card's src is src[0], then src[1], then context. */
struct kw_dev_request {
	__aligned_u64 user_data;
	__aligned_u64 handle;	  /* or 0 */
	struct kw_dev_buffer key; /* with no handle: a key for this request alone */
	struct kw_dev_buffer src[2];
	struct kw_dev_buffer dst; /* the room for the result, which is written at collection */
	union kw_params params;
	__u8 opcode; /* any but KW_OP_FORGET */
	__u8 flags;
	__u8 reserved[6];
	struct kw_dev_buffer context; /* of a signature; since version 3 */
};

struct kw_dev_result {
	__aligned_u64 user_data;
	__s32 error;	  /* 0 or a negative errno */
	__u32 length;	  /* of the result; with -EOVERFLOW, the room that it needs */
	__u8 next_iv[16]; /* CBC and CTR */
	__u32 latency_us; /* from submission to the card's answer */
	__u32 reserved;
};

struct kw_dev_run {
	struct kw_dev_request request;
	struct kw_dev_result result; /* out */
};

struct kw_dev_submit {
	__aligned_u64 queue;	/* from KW_IOC_INFO, in case the descriptor was replaced */
	__aligned_u64 requests; /* an array of struct kw_dev_request */
	__u32 count;
	__u32 reserved;
};

struct kw_dev_collect {
	__aligned_u64 queue;   /* likewise */
	__aligned_u64 results; /* an array of struct kw_dev_result */
	__u32 room;
	__u32 least;	  /* wait for this many, or for all in flight if they are fewer */
	__s32 timeout_ms; /* negative for no limit */
	__u32 reserved;
};

enum kw_dev_fallback {
	KW_DEV_FALLBACK_CHEAPER = 0,
	KW_DEV_FALLBACK_FULL = 1,
	KW_DEV_FALLBACK_NO_CARD = 2,
	KW_DEV_FALLBACK_UNSUPPORTED = 3,
	KW_DEV_FALLBACK_CARD_ERROR = 6,
};

struct kw_dev_fallbacks {
	__u32 reason;
	__u32 count;
};

/* What a read of exactly this size gives the process that made the descriptor. Since version 2. */
struct kw_dev_ticket {
	__aligned_u64 pass;  /* random, and this descriptor's alone */
	__aligned_u64 queue; /* as from KW_IOC_INFO */
};

/* read(fd, &call, 0) does what ioctl(fd, command, argument) does, and adds 1 to a success. */
struct kw_dev_call {
	__aligned_u64 pass;
	__aligned_u64 argument;
	__u32 command; /* KW_IOC_*, or KW_DEV_CALL_NOTHING */
	__u32 reserved;
};

/* Succeeds if the descriptor is the one that the pass came from. */
#define KW_DEV_CALL_NOTHING 0

#define KW_IOC_TYPE 0xd9

#define KW_IOC_INFO _IOR(KW_IOC_TYPE, 0x40, struct kw_dev_info)
/* These return a close-on-exec descriptor: with a new context, or with a new queue in this one. */
#define KW_IOC_NEW_CONTEXT _IO(KW_IOC_TYPE, 0x41)
#define KW_IOC_NEW_QUEUE   _IO(KW_IOC_TYPE, 0x42)
#define KW_IOC_LOAD_KEY	   _IOWR(KW_IOC_TYPE, 0x43, struct kw_dev_key)
#define KW_IOC_FREE_KEY	   _IOW(KW_IOC_TYPE, 0x44, __u64)
/* Fails if the request is refused. Otherwise the outcome is in the result. */
#define KW_IOC_RUN _IOWR(KW_IOC_TYPE, 0x45, struct kw_dev_run)
/* These return a count, and are for the process that made the queue. */
#define KW_IOC_SUBMIT  _IOW(KW_IOC_TYPE, 0x46, struct kw_dev_submit)
#define KW_IOC_COLLECT _IOW(KW_IOC_TYPE, 0x47, struct kw_dev_collect)
/* Adds work that the caller did on the CPU to the driver's statistics. */
#define KW_IOC_COUNT_FALLBACKS _IOW(KW_IOC_TYPE, 0x48, struct kw_dev_fallbacks)
/* Writes the pass to that word, and clears it when this process closes the descriptor. Version 4. */
#define KW_IOC_WATCH_CLOSE _IOR(KW_IOC_TYPE, 0x49, __u64)

#endif /* KEYWAY_DEV_H */
