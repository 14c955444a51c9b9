// SPDX-License-Identifier: GPL-2.0
/* Bad handles, lengths, addresses and reserved fields each give their error, and change nothing. */
#include <sys/ioctl.h>

#include "lib/harness.h"
#include "uapi/keyway_algorithms.h"

/* A test in which nothing may reach a card, and after which the descriptor still works. */
#define REFUSAL_TEST(name)                                                           \
	static void name##_calls(struct __test_metadata *_metadata, struct dev dev); \
	DEV_TEST(name)                                                               \
	{                                                                            \
		uint64_t before = cards_completed();                                 \
		name##_calls(_metadata, dev);                                        \
		EXPECT_TRUE(dev_is_empty(dev));                                      \
		EXPECT_TRUE(dev_works(dev));                                         \
		EXPECT_EQ(before + 2, cards_completed());                            \
	}                                                                            \
	static void name##_calls(struct __test_metadata *_metadata, struct dev dev)

/* Running and submitting must refuse alike. */
static int refusal(struct dev dev, struct job job)
{
	int err = job_run(dev, &job);

	MUST(!err || (jobs_submit(dev, &job, 1) == err && job_is_untouched(&job)));
	return err;
}

#define EXPECT_REFUSED(error, valid, change)                  \
	do {                                                  \
		struct job _changed = (valid);                \
		struct kw_dev_request *wire = &_changed.wire; \
		change;                                       \
		EXPECT_EQ(-(error), refusal(dev, _changed));  \
	} while (0)

REFUSAL_TEST(every_reserved_byte_of_a_request)
{
	static const struct span spans[] = {
		SPAN(kw_dev_request, key.reserved),    SPAN(kw_dev_request, src[0].reserved),
		SPAN(kw_dev_request, src[1].reserved), SPAN(kw_dev_request, dst.reserved),
		SPAN(kw_dev_request, reserved),
	};

	for_each_class(cls) {
		struct request request = small_request(cls);
		struct job jobs[] = { job_of(request),
				      job_by_handle(request, dev_load(dev, &request)) };

		for (size_t i = 0; i < 2 * ARRAY_SIZE(spans); i++)
			for (size_t at = 0; at < spans[i / 2].length; at++)
				EXPECT_REFUSED(EINVAL, jobs[i % 2],
					       ((uint8_t *)wire)[spans[i / 2].offset + at] = 0x80);
	}
}

REFUSAL_TEST(every_reserved_byte_of_a_call)
{
	struct job job = job_of(small_request(KW_CLASS_BULK));
	struct kw_dev_result result;

	for (int shift = 0; shift < 32; shift += 8) {
		struct kw_dev_submit submit = { dev.queue, (uintptr_t)&job.wire, 1, 1U << shift };
		struct kw_dev_collect collect = { dev.queue, (uintptr_t)&result, 1,
						  .reserved = 1U << shift };
		struct kw_dev_key outer = { job.wire.key, .reserved = 1U << shift };
		struct kw_dev_key inner = { job.wire.key };

		inner.bytes.reserved = 1U << shift;
		EXPECT_EQ(-EINVAL, dev_call(dev, KW_IOC_SUBMIT, &submit));
		EXPECT_EQ(-EINVAL, dev_call(dev, KW_IOC_COLLECT, &collect));
		EXPECT_EQ(-EINVAL, dev_call(dev, KW_IOC_LOAD_KEY, &outer));
		EXPECT_EQ(-EINVAL, dev_call(dev, KW_IOC_LOAD_KEY, &inner));
		EXPECT_EQ(0, outer.handle | inner.handle);
	}
	EXPECT_EQ(-EINVAL, dev_call(dev, KW_IOC_NEW_CONTEXT, &result));
	EXPECT_EQ(-EINVAL, dev_call(dev, KW_IOC_NEW_QUEUE, &result));
}

static bool is_opcode_of(enum kw_class cls, int opcode)
{
	if (cls == KW_CLASS_BULK)
		return opcode >= KW_OP_AES_ECB && opcode <= KW_OP_AES_GCM;
	return (opcode >= KW_OP_RSA_ENCRYPT && opcode <= KW_OP_DECAPSULATE) ||
	       (opcode >= KW_OP_SEAL && opcode <= KW_OP_RESEAL);
}

/* KW_OP_FORGET is among them: it would drop the keys of other contexts. */
REFUSAL_TEST(every_opcode_that_is_unknown_or_of_the_other_class)
{
	for_each_class(cls) {
		struct request request = small_request(cls);
		struct job job = job_by_handle(request, dev_load(dev, &request));

		for (int opcode = 0; opcode <= UINT8_MAX; opcode++)
			if (!is_opcode_of(cls, opcode))
				EXPECT_REFUSED(EINVAL, job, wire->opcode = opcode);
		EXPECT_REFUSED(EINVAL, job_of(request), wire->opcode = KW_OP_FORGET);
	}
}

REFUSAL_TEST(a_handle_that_was_never_given_or_is_freed)
{
	struct request request = small_request(KW_CLASS_BULK);
	uint64_t handle = dev_load(dev, &request);
	struct job job = job_by_handle(request, handle);

	for (int bit = 0; bit < 64; bit++) {
		uint64_t wrong = handle ^ 1ULL << bit;

		EXPECT_REFUSED(wrong ? ENOENT : EINVAL, job, wire->handle = wrong);
		EXPECT_EQ(-ENOENT, dev_free_key(dev, wrong));
	}
	EXPECT_REFUSED(EINVAL, job, wire->handle = 0);
	EXPECT_REFUSED(EINVAL, job, wire->key = buffer_of(request.key));
	EXPECT_EQ(-ENOENT, dev_free_key(dev, 0));

	EXPECT_EQ(0, dev_free_key(dev, handle));
	EXPECT_NE(handle, dev_load(dev, &request));
	EXPECT_EQ(-ENOENT, refusal(dev, job));
	EXPECT_EQ(-ENOENT, dev_free_key(dev, handle));
}

/* Loading a key and sending it with a request must refuse alike. */
static int key_refusal(struct dev dev, enum kw_class cls, struct kw_dev_buffer key)
{
	struct job job = job_of(small_request(cls));
	struct kw_dev_key load = { key, cls };
	int err = dev_call(dev, KW_IOC_LOAD_KEY, &load);

	job.wire.key = key;
	MUST(!err || (refusal(dev, job) == err && !load.handle));
	return err;
}

static int header_refusal(struct dev dev, size_t offset, uint8_t value)
{
	struct bytes key = small_request(KW_CLASS_PUBKEY).key;

	key.data[offset] = value;
	return key_refusal(dev, KW_CLASS_PUBKEY, buffer_of(key));
}

REFUSAL_TEST(a_key_of_the_wrong_shape)
{
	struct bytes aes = bytes_random(80), ec = small_request(KW_CLASS_PUBKEY).key;
	struct kw_dev_buffer key = buffer_of(aes);
	uint64_t handle;

	for (key.length = 0; key.length <= aes.length; key.length++)
		if (key.length != 16 && key.length != 24 && key.length != 32 && key.length != 64)
			EXPECT_EQ(-EINVAL, key_refusal(dev, KW_CLASS_BULK, key));

	key = buffer_of(bytes_join(ec, bytes_zero(1)));
	for (key.length = 0; key.length <= ec.length + 1; key.length++)
		if (key.length != ec.length)
			EXPECT_EQ(-EINVAL, key_refusal(dev, KW_CLASS_PUBKEY, key));

	EXPECT_EQ(-EINVAL, header_refusal(dev, 0, 0));
	for (int type = KW_KEY_SEALED + 1; type <= UINT8_MAX; type++)
		if (!kw_key_info(type))
			EXPECT_EQ(-EINVAL, header_refusal(dev, 0, type));
	for (size_t offset = 1; offset < sizeof(struct kw_key_header); offset++)
		EXPECT_EQ(-EINVAL, header_refusal(dev, offset, 0xff));

	aes.length = 16;
	for (int shift = 1; shift < 32; shift++)
		EXPECT_EQ(-EINVAL, dev_try_load(dev, 1U << shift, aes, &handle));
}

REFUSAL_TEST(a_length_past_its_limit_or_that_would_wrap)
{
	static const uint32_t limits[] = { KW_DEV_MAX_BULK_BYTES, KW_DEV_MAX_PUBKEY_BYTES };
	struct kw_dev_buffer plenty = buffer_of(bytes_zero(KW_DEV_MAX_BULK_BYTES + 64));
	struct job gcm = job_of(gcm_request(0, 16, 16));

	for_each_class(cls) {
		struct job job = job_of(small_request(cls));
		const uint32_t lengths[][2] = {
			{ limits[cls] + 1, 0 }, { 0, limits[cls] + 1 }, { limits[cls], 1 },
			{ UINT32_MAX, 0 },	{ UINT32_MAX, 17 },	{ 17, UINT32_MAX },
			{ 1U << 31, 1U << 31 },
		};

		job.wire.src[0] = job.wire.src[1] = job.wire.dst = plenty;
		for (size_t i = 0; i < ARRAY_SIZE(lengths); i++) {
			job.wire.src[0].length = lengths[i][0];
			job.wire.src[1].length = lengths[i][1];
			EXPECT_EQ(-EMSGSIZE, refusal(dev, job));
		}
		for (uint32_t length = KW_DEV_MAX_KEY_BYTES + 1; length; length <<= 1)
			EXPECT_EQ(-EMSGSIZE,
				  key_refusal(dev, cls,
					      (struct kw_dev_buffer){ plenty.addr, length }));
	}

	/* The tag alone takes the output past the limit. */
	gcm.wire.src[0] = gcm.wire.dst = plenty;
	EXPECT_REFUSED(EMSGSIZE, gcm, wire->src[0].length = KW_DEV_MAX_BULK_BYTES - 15);
}

REFUSAL_TEST(a_cipher_whose_lengths_do_not_fit_together)
{
	struct request request = gcm_request(10, 20, 16);
	struct job open = job_of(decryption_of(request, oracle_encrypt(&request)));
	struct job seal = job_of(request), cbc = job_of(small_request(KW_CLASS_BULK));

	EXPECT_REFUSED(EOVERFLOW, cbc, wire->dst.length--);
	EXPECT_REFUSED(EOVERFLOW, cbc, wire->dst.length = 0);
	EXPECT_REFUSED(EOVERFLOW, seal, wire->dst.length--);
	EXPECT_REFUSED(EOVERFLOW, open, wire->dst.length--);
	EXPECT_REFUSED(EINVAL, seal, wire->params.cipher.assoc_length = 31);
	EXPECT_REFUSED(EINVAL, seal, wire->params.cipher.assoc_length = UINT32_MAX);
	EXPECT_REFUSED(EINVAL, open, wire->src[0].length = 25);
	EXPECT_REFUSED(EINVAL, open, wire->params.cipher.assoc_length = UINT32_MAX - 15);
}

REFUSAL_TEST(an_address_that_cannot_be_read)
{
	static const unsigned long commands[] = {
		KW_IOC_INFO,   KW_IOC_LOAD_KEY, KW_IOC_FREE_KEY,	KW_IOC_RUN,
		KW_IOC_SUBMIT, KW_IOC_COLLECT,	KW_IOC_COUNT_FALLBACKS, KW_IOC_WATCH_CLOSE,
	};

	for (int i = 0; i < BAD_ADDRESSES; i++) {
		struct kw_dev_buffer bad = { bad_address(i), 32 };
		void *pointer = (void *)(uintptr_t)bad.addr;

		for (size_t call = 0; call < ARRAY_SIZE(commands); call++)
			EXPECT_EQ(-EFAULT, dev_call(dev, commands[call], pointer));
		EXPECT_EQ(-EFAULT, dev_submit(dev, pointer, 1));
		for_each_class(cls) {
			struct job job = job_of(small_request(cls));

			job.wire.dst.length = 128;
			EXPECT_REFUSED(EFAULT, job, wire->src[0] = bad);
			EXPECT_REFUSED(EFAULT, job, wire->src[1] = bad);
			EXPECT_EQ(-EFAULT, key_refusal(dev, cls, bad));
		}
	}
}

REFUSAL_TEST(a_call_that_is_unknown_or_names_another_queue)
{
	struct dev stale = { dev.fd, .queue = dev_new_queue(dev).queue };
	struct job job = job_of(small_request(KW_CLASS_BULK));
	uint8_t argument[256] = {};

	for (int number = 0; number <= UINT8_MAX; number++)
		EXPECT_EQ(-ENOTTY, dev_call(dev, _IOWR(KW_IOC_TYPE, number, argument), argument));
	EXPECT_EQ(-ENOTTY, dev_call(dev, KW_IOC_INFO + (1 << _IOC_TYPESHIFT), argument));
	EXPECT_EQ(-ENOTTY, dev_call(dev, TCGETS, argument));
	EXPECT_EQ(-1, read(dev.fd, argument, 1));
	EXPECT_EQ(-1, write(dev.fd, argument, 1));
	EXPECT_EQ(MAP_FAILED, mmap(NULL, 1, PROT_READ, MAP_SHARED, dev.fd, 0));

	for (int i = 0; i < 2; i++, stale.queue = 0) {
		EXPECT_EQ(-EBADFD, jobs_submit(stale, &job, 1));
		EXPECT_EQ(-EBADFD, jobs_collect(stale, 1, 0, 0));
	}
}

TEST_HARNESS_MAIN
