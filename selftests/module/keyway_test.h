/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The interface of keyway_test.ko, which lends the kernel's crypto API to the tests. An open
 * file holds one transform. This is no stable ABI: both sides are built from one checkout.
 */
#ifndef KEYWAY_TEST_H
#define KEYWAY_TEST_H

#include <linux/ioctl.h>
#include <linux/types.h>

#define KT_DEVICE	"keyway_test"
#define KT_NAME_SIZE	128
#define KT_IV_SIZE	16
#define KT_MAX_DEPTH	4096
#define KT_MAX_SEGMENTS 4096
#define KT_MAX_ARENA	(64 << 20)

enum kt_type {
	KT_SKCIPHER = 1,
	KT_AEAD,
	KT_AKCIPHER,
	KT_KPP,
	KT_SIG, /* EOPNOTSUPP on kernels where an akcipher signs and verifies */
};

struct kt_open {
	__u32 type;
	char name[KT_NAME_SIZE];
	char algorithm[KT_NAME_SIZE]; /* out */
	char driver[KT_NAME_SIZE];    /* out */
};

struct kt_key {
	__u64 data;
	__u32 length;
	__u32 is_public;
};

enum kt_operation {
	KT_ENCRYPT,
	KT_DECRYPT,
	KT_SIGN,
	KT_VERIFY, /* src has the signature, then dst_length bytes of digest */
	KT_PUBLIC_VALUE,
	KT_SHARED_SECRET,
};

#define KT_MAY_BACKLOG 0x1
#define KT_MAY_SLEEP   0x2
#define KT_SOFTIRQ     0x4 /* submit from a tasklet */
#define KT_BURSTS      0x8 /* let all requests finish before submitting the next ones */
#define KT_STRANGER    0x10 /* use a callback that the driver does not know, and allow no call of it */

struct kt_segment {
	__u32 offset;
	__u32 length;
};

/*
 * A request works in an arena: one piece of memory that holds its buffers, whatever lies
 * between them and, in the last KT_IV_SIZE bytes, its IV.
 */
struct kt_request {
	__u64 segments; /* those of src, then those of dst */
	__u32 src_segments;
	__u32 dst_segments; /* 0: dst is the very list that src is */
	__u32 arena_size;
	__u32 operation;
	__u32 flags;
	__u32 assoc_length;
	__u32 src_length; /* without associated data */
	__u32 dst_length; /* public keys only */
};

struct kt_load {
	__u64 count;	    /* 0 for no limit; a signal ends the load too */
	__u32 milliseconds; /* 0 for no limit */
	__u32 depth;
	__u32 samples;	    /* arenas in before and in after, which checked requests take in turn */
	__u32 check_every;  /* the other requests work on whatever their arena holds */
	__u32 checked_size; /* how much of the arena must match */
	__u32 reserved;
};

struct kt_result {
	__u64 nanoseconds;
	__u64 busy_nanoseconds; /* of all CPUs, less what the checks took */
	__u64 requests;
	__u64 backlogged; /* submissions that returned -EBUSY */
	__u64 checked;
	__u64 wrong;
	__u64 failed;
	__u64 breaches;	  /* of the rules for callbacks */
	__s32 error;	  /* the first */
	__u32 dst_length; /* as the last request left it */
};

struct kt_run {
	struct kt_request request;
	struct kt_load load; /* KT_RUN_ONE ignores it */
	__u64 before;
	__u64 after; /* KT_RUN_ONE writes it; KT_RUN_LOAD compares with it */
	struct kt_result result;
};

#define KT_OPEN		_IOWR('k', 0xf0, struct kt_open)
#define KT_SET_KEY	_IOW('k', 0xf1, struct kt_key)
#define KT_SET_TAG_SIZE _IO('k', 0xf2)
#define KT_RUN_ONE	_IOWR('k', 0xf3, struct kt_run)
#define KT_RUN_LOAD	_IOWR('k', 0xf4, struct kt_run)

#endif /* KEYWAY_TEST_H */
