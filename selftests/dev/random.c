// SPDX-License-Identifier: GPL-2.0
/*
 * Threads make seeded random calls on one context. Valid requests must get their answers, whatever
 * the mangled ones around them do, and no card may be blamed for anything.
 */
#include <pthread.h>
#include <stdatomic.h>

#include "lib/harness.h"
#include "selftests/device/lib/samples.h"

#define THREADS	    4
#define DEPTH	    12
#define ROOM	    KW_MAX_PUBKEY_BYTES
#define QUICK_STEPS 250
#define FULL_STEPS  10000

struct sample {
	struct job first; /* checked against libcrypto, unless the answer varies */
	bool varies;
	atomic_ullong handle; /* any thread may free it and load another */
};

struct thread {
	pthread_t id;
	uint64_t seed;
	struct dev dev;
	struct bytes dst[DEPTH], key, argument;
	unsigned int answers, errors;
};

static struct sample samples[ARRAY_SIZE(samples_get()->request)];
static unsigned int sample_count, steps;
static struct dev context;

static unsigned int below(struct thread *thread, size_t limit)
{
	return random_between(&thread->seed, 0, limit - 1);
}

/* Each of a thread's buffers ends at a hole, so that no length can reach other memory. */
static void mangle(struct thread *thread, void *data, size_t length)
{
	static const uint64_t edges[] = { 0, 1, 15, 4609, 65536, 2 << 20, 1U << 31, ~0ULL };
	uint64_t value = below(thread, 2) ? edges[below(thread, ARRAY_SIZE(edges))] :
					    bad_address(below(thread, BAD_ADDRESSES));
	size_t width = 1 << below(thread, 4), offset = below(thread, length / width) * width;

	if (below(thread, 2))
		((uint8_t *)data)[offset] ^= 1 << below(thread, 8);
	else
		memcpy((uint8_t *)data + offset, &value, width);
}

static void mangle_request(struct thread *thread, struct kw_dev_request *request,
			   const struct sample *sample)
{
	struct bytes key = sample->first.request.key;
	uint64_t user_data = request->user_data, dst = request->dst.addr;

	if (!request->handle && below(thread, 2)) {
		request->key.addr = (uintptr_t)memcpy(thread->key.data, key.data, key.length);
		mangle(thread, thread->key.data, key.length);
		return;
	}
	for (int i = below(thread, 3); i >= 0; i--)
		mangle(thread, request, offsetof(struct kw_dev_request, reserved) + 6);
	if (!below(thread, 4))
		request->opcode = samples[below(thread, sample_count)].first.wire.opcode;
	request->user_data = user_data;
	request->dst.addr = request->dst.addr == dst ? dst :
						       bad_address(below(thread, BAD_ADDRESSES));
}

/* Returns the sample whose answer the request must get, or NULL if it is mangled. */
static struct sample *make_request(struct thread *thread, struct kw_dev_request *request,
				   unsigned int slot)
{
	struct sample *sample = &samples[below(thread, sample_count)];

	*request = sample->first.wire;
	request->user_data = slot;
	request->dst = buffer_of(thread->dst[slot]);
	memset(thread->dst[slot].data, FILLER, GUARD_BYTES);
	if (below(thread, 2)) {
		request->key = (struct kw_dev_buffer){};
		request->handle = sample->handle;
	}
	if (below(thread, 2))
		return sample;
	mangle_request(thread, request, sample);
	return NULL;
}

static void check_refusal(struct thread *thread, const struct sample *sample,
			  const struct kw_dev_request *request, int err)
{
	thread->errors++;
	if (sample)
		MUST(err == -ENOENT && request->handle != sample->handle);
	else if (err != -EFAULT && err != -EINVAL && err != -ENOENT && err != -EOVERFLOW &&
		 err != -EMSGSIZE)
		die("an undocumented refusal: %s", strerror(-err));
}

static void check_result(struct thread *thread, const struct sample *sample,
			 const struct kw_dev_result *result)
{
	struct bytes dst = thread->dst[result->user_data];

	MUST(result->error <= 0 && result->error != -EIO && !result->reserved);
	if (!sample) {
		MUST(!result->error || result->error == -EFAULT ||
		     all_bytes_are(dst.data, GUARD_BYTES, FILLER));
		thread->errors += !!result->error;
		return;
	}
	MUST(!result->error && result->length == sample->first.result.length);
	MUST(sample->varies ||
	     bytes_equal(job_output(&sample->first), bytes_slice(dst, 0, result->length)));
	thread->answers++;
}

static void run_one(struct thread *thread)
{
	struct kw_dev_run run;
	struct sample *sample = make_request(thread, &run.request, 0);
	int err = dev_call(below(thread, 2) ? context : thread->dev, KW_IOC_RUN, &run);

	if (err)
		check_refusal(thread, sample, &run.request, err);
	else
		check_result(thread, sample, &run.result);
}

/* Returns a bit for each slot whose request was taken. */
static unsigned int submit_batch(struct thread *thread, struct sample **expected)
{
	struct kw_dev_request requests[DEPTH];
	unsigned int count = 1 + below(thread, DEPTH), taken = 0;

	for (unsigned int i = 0; i < count; i++)
		expected[i] = make_request(thread, &requests[i], i);
	for (unsigned int i = 0; i < count;) {
		int result = dev_submit(thread->dev, &requests[i], count - i);

		MUST(result && result <= (int)(count - i));
		if (result < 0)
			check_refusal(thread, expected[i], &requests[i], result);
		else
			taken |= ((1U << result) - 1) << i;
		i += result < 0 ? 1 : result;
	}
	return taken;
}

static void run_batch(struct thread *thread)
{
	struct kw_dev_result results[DEPTH];
	struct sample *expected[DEPTH];
	unsigned int awaited = submit_batch(thread, expected);

	while (awaited) {
		int count = dev_collect(thread->dev, results, 1 + below(thread, DEPTH),
					below(thread, DEPTH + 2), (int)below(thread, 3) - 1);

		MUST(count >= 0);
		for (struct kw_dev_result *result = results; count--; result++) {
			MUST(result->user_data < DEPTH && awaited & 1U << result->user_data);
			awaited ^= 1U << result->user_data;
			check_result(thread, expected[result->user_data], result);
		}
		if (awaited && !below(thread, 4))
			dev_is_readable(thread->dev, FOREVER);
	}
	MUST(dev_is_empty(thread->dev));
}

static void abandon_batch(struct thread *thread)
{
	struct sample *expected[DEPTH];

	submit_batch(thread, expected);
	close(thread->dev.fd);
	thread->dev = dev_new_queue(context);
}

static void replace_key(struct thread *thread)
{
	struct sample *sample = &samples[below(thread, sample_count)];
	uint64_t handle = dev_load(thread->dev, &sample->first.request);

	MUST(!dev_free_key(context, atomic_exchange(&sample->handle, handle)));
}

/* In a context of its own, where a call that succeeds by chance can hurt no valid request. */
static void mangle_calls(struct thread *thread)
{
	const struct sample *sample = &samples[below(thread, sample_count)];
	uint64_t handle, results = (uintptr_t)thread->dst[1].data;
	struct dev dev = dev_new_context(thread->dev);
	struct kw_dev_request *request = (void *)thread->argument.data;
	struct kw_dev_key load = { sample->first.wire.key, class_of(sample->first.wire.opcode) };
	struct kw_dev_submit submit = { dev.queue, (uintptr_t)request, 1 };
	struct kw_dev_collect collect = { dev.queue, results, 1, 1, 1 };

	handle = dev_load(dev, &sample->first.request);
	*request = sample->first.wire;
	request->dst = buffer_of(thread->dst[0]);
	MUST(dev_submit(dev, request, 1) == 1);

	mangle(thread, &load, sizeof(load));
	dev_call(dev, KW_IOC_LOAD_KEY, &load);
	mangle(thread, &handle, sizeof(handle));
	dev_free_key(dev, handle);
	mangle(thread, &submit, sizeof(submit));
	if (submit.requests != (uintptr_t)request)
		submit.requests = bad_address(below(thread, BAD_ADDRESSES));
	MUST(dev_call(dev, KW_IOC_SUBMIT, &submit) <= 1);
	mangle(thread, &collect, sizeof(collect));
	if (collect.results != results)
		collect.results = bad_address(below(thread, BAD_ADDRESSES));
	MUST(dev_call(dev, KW_IOC_COLLECT, &collect) <= 2);
	close(dev.fd);
}

static void *make_calls(void *argument)
{
	static void (*const actions[])(struct thread *) = {
		run_one, run_one, run_batch, run_batch, abandon_batch, replace_key, mangle_calls,
	};
	struct thread *thread = argument;

	thread->dev = dev_new_queue(context);
	for (unsigned int step = 0; step < steps; step++)
		actions[below(thread, ARRAY_SIZE(actions))](thread);
	return NULL;
}

/* The larger curves would only make the card slow. */
static void choose_samples(const struct samples *all)
{
	for (unsigned int i = 0; i < all->count; i++) {
		const struct request *request = &all->request[i];
		struct sample *sample = &samples[sample_count];
		struct job second = job_of(*request);

		if (!is_plain_operation(request) ||
		    (class_of(request->opcode) == KW_CLASS_PUBKEY &&
		     (request->key.data[0] == KW_KEY_P384 || request->key.data[0] == KW_KEY_P521)))
			continue;
		sample->first = job_of(*request);
		MUST(!job_error(context, &sample->first) && !job_error(context, &second));
		sample->varies = !bytes_equal(job_output(&sample->first), job_output(&second));
		MUST(sample->varies || job_succeeded(&sample->first));
		sample->handle = dev_load(context, request);
		sample_count++;
	}
}

DEV_TEST(random_calls_disturb_neither_valid_requests_nor_the_card)
{
	uint64_t before = cards_completed(), resets = cards_counter("stats/resets");
	struct thread threads[THREADS] = {};
	unsigned int answers = 0, errors = 0;

	context = dev;
	steps = strcmp(getenv("KEYWAY_TIER") ?: "", "full") ? QUICK_STEPS : FULL_STEPS;
	choose_samples(samples_get());
	for (struct thread *thread = threads; thread < threads + THREADS; thread++) {
		thread->seed = random_u64();
		thread->key = bytes_before_a_hole(ROOM);
		thread->argument = bytes_before_a_hole(sizeof(struct kw_dev_request));
		for (int i = 0; i < DEPTH; i++)
			thread->dst[i] = bytes_before_a_hole(ROOM);
		ASSERT_EQ(0, pthread_create(&thread->id, NULL, make_calls, thread));
	}
	for (int i = 0; i < THREADS; i++) {
		pthread_join(threads[i].id, NULL);
		answers += threads[i].answers;
		errors += threads[i].errors;
	}
	TH_LOG("%u answers and %u errors", answers, errors);
	EXPECT_GT(answers, steps);
	EXPECT_GT(errors, steps);
	EXPECT_GE(cards_completed() - before, answers);
	EXPECT_EQ(resets, cards_counter("stats/resets"));
	EXPECT_TRUE(dev_works(dev));
}

TEST_HARNESS_MAIN
