// SPDX-License-Identifier: GPL-2.0
/* A 32-bit program with no C library. Its status is 0, or the line of the check that failed. */
#include <asm/errno.h>
#include <asm/unistd.h>
#include <linux/fcntl.h>

#include "uapi/keyway_dev.h"

_Static_assert(sizeof(void *) == 4, "build this with -m32");

#define CHECK(condition) ((condition) ? 0 : system_call(__NR_exit, __LINE__, 0, 0))
#define ADDRESS(object)	 ((unsigned long)&(object))
#define BUFFER(object)	 ((struct kw_dev_buffer){ ADDRESS(object), sizeof(object), 0 })

/* FIPS 197, appendix C.1. */
static const __u8 key[16] = { 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15 };
static const __u32 plaintext[4] = { 0x33221100, 0x77665544, 0xbbaa9988, 0xffeeddcc };
static const __u32 ciphertext[4] = { 0xd8e0c469, 0x30047b6a, 0x80b7cdd8, 0x5ac5b470 };

/* Static, so that the compiler calls no memset(). */
static struct kw_dev_info info;
static struct kw_dev_key load;
static struct kw_dev_run run;
static struct kw_dev_request requests[2];
static struct kw_dev_result results[2];
static struct kw_dev_submit submit;
static struct kw_dev_collect collect;
static struct kw_dev_fallbacks no_fallbacks;

static long system_call(long number, unsigned long a, unsigned long b, unsigned long c)
{
	asm volatile("int $0x80" : "+a"(number) : "b"(a), "c"(b), "d"(c) : "memory");
	return number;
}

static long call(long fd, unsigned long command, const void *argument)
{
	return system_call(__NR_ioctl, fd, command, (unsigned long)argument);
}

static int is_ciphertext(const __u32 *block)
{
	for (int i = 0; i < 4; i++)
		if (block[i] != ciphertext[i])
			return 0;
	return 1;
}

static void prepare(struct kw_dev_request *request, __u32 (*output)[4], __u64 user_data)
{
	request->user_data = user_data;
	request->handle = load.handle;
	request->opcode = KW_OP_AES_ECB;
	request->src[0] = BUFFER(plaintext);
	request->dst = BUFFER(*output);
}

void _start(void);

void _start(void)
{
	/* The stack lies above 2 GiB, where an address must not be taken for negative. */
	__u32 outputs[3][4] = {};
	long fd = system_call(__NR_open, (unsigned long)KW_DEV_PATH, O_RDWR, 0);

	CHECK(fd >= 0);
	fd = call(call(fd, KW_IOC_NEW_CONTEXT, 0), KW_IOC_NEW_QUEUE, 0);
	CHECK(!call(fd, KW_IOC_INFO, &info));
	CHECK(info.version == KW_DEV_VERSION && info.max_bulk_bytes == KW_DEV_MAX_BULK_BYTES);
	load.bytes = BUFFER(key);
	CHECK(!call(fd, KW_IOC_LOAD_KEY, &load));

	prepare(&run.request, &outputs[2], ~0ULL);
	CHECK(!call(fd, KW_IOC_RUN, &run));
	CHECK(!run.result.error && run.result.user_data == ~0ULL && is_ciphertext(outputs[2]));
	run.request.src[0].addr |= 1ULL << 32;
	CHECK(call(fd, KW_IOC_RUN, &run) == -EFAULT);

	prepare(&requests[0], &outputs[0], 1ULL << 40);
	prepare(&requests[1], &outputs[1], 2ULL << 40);
	submit.queue = info.queue;
	submit.requests = ADDRESS(requests);
	submit.count = 2;
	CHECK(call(fd, KW_IOC_SUBMIT, &submit) == 2);
	collect.queue = info.queue;
	collect.results = ADDRESS(results);
	collect.room = 2;
	collect.least = 2;
	collect.timeout_ms = -1;
	CHECK(call(fd, KW_IOC_COLLECT, &collect) == 2);
	CHECK(results[0].user_data + results[1].user_data == 3ULL << 40);
	for (int i = 0; i < 2; i++)
		CHECK(!results[i].error && results[i].length == 16 && is_ciphertext(outputs[i]));

	CHECK(!call(fd, KW_IOC_COUNT_FALLBACKS, &no_fallbacks));
	CHECK(!call(fd, KW_IOC_FREE_KEY, &load.handle));
	CHECK(call(fd, KW_IOC_FREE_KEY, &load.handle) == -ENOENT);
	system_call(__NR_exit, 0, 0, 0);
}
