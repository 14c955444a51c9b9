// SPDX-License-Identifier: GPL-2.0
#include "job.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "judge.h"
#include "selftests/device/lib/keys.h"

struct job job_of(struct request request)
{
	struct bytes guarded = bytes_filled(request.dst_length + GUARD_BYTES, FILLER);
	struct job job = {
		.request = request,
		.dst = bytes_slice(guarded, 0, request.dst_length),
		.result.error = NO_RESULT,
	};

	job.wire = (struct kw_dev_request){
		.key = buffer_of(request.key),
		.src[0] = buffer_of(request.src),
		.dst = buffer_of(job.dst),
		.params = request.params,
		.opcode = request.opcode,
		.flags = request.flags,
	};
	return job;
}

struct job job_by_handle(struct request request, uint64_t handle)
{
	struct job job = job_of(request);

	job.wire.key = (struct kw_dev_buffer){};
	job.wire.handle = handle;
	return job;
}

struct request small_request(enum kw_class cls)
{
	struct request request;
	struct key key;

	if (cls == KW_CLASS_BULK)
		return cipher_request(KW_OP_AES_CBC, 16, 2 * AES_BLOCK);
	key = ec_key(KW_KEY_P256);
	request = pubkey_request(KW_OP_PUBLIC, &key, NO_BYTES);
	request.dst_length = 2 * curve_size(key.type);
	return request;
}

struct job *small_jobs(enum kw_class cls, unsigned int count)
{
	struct job *jobs = (struct job *)bytes_zero(count * sizeof(*jobs)).data;

	for (unsigned int i = 0; i < count; i++)
		jobs[i] = job_of(small_request(cls));
	return jobs;
}

bool is_plain_operation(const struct request *request)
{
	if (class_of(request->opcode) == KW_CLASS_BULK)
		return request->opcode != KW_OP_FORGET;
	return request->opcode < KW_OP_SEAL && request->key.data[0] != KW_KEY_SEALED;
}

int job_run(struct dev dev, struct job *job)
{
	struct kw_dev_run run = { .request = job->wire };
	int err;

	run.request.user_data = (uintptr_t)job;
	memset(&run.result, FILLER, sizeof(run.result));
	err = dev_call(dev, KW_IOC_RUN, &run);
	if (err) {
		MUST(all_bytes_are(&run.result, offsetof(struct kw_dev_result, reserved), FILLER));
		return err;
	}
	MUST(run.result.user_data == (uintptr_t)job && !run.result.reserved);
	job->result = run.result;
	return 0;
}

int job_error(struct dev dev, struct job *job)
{
	int err = job_run(dev, job);

	if (err)
		die("opcode %#x was refused: %s", job->wire.opcode, strerror(-err));
	return job->result.error;
}

int jobs_submit(struct dev dev, struct job *jobs, unsigned int count)
{
	struct kw_dev_request *requests = calloc(count, sizeof(*requests));
	int submitted;

	MUST(requests);
	for (unsigned int i = 0; i < count; i++) {
		requests[i] = jobs[i].wire;
		requests[i].user_data = (uintptr_t)&jobs[i];
	}
	submitted = dev_submit(dev, requests, count);
	free(requests);
	return submitted;
}

int jobs_collect(struct dev dev, unsigned int room, unsigned int least, int timeout_ms)
{
	size_t size = (room + 1) * sizeof(struct kw_dev_result);
	struct kw_dev_result *results = malloc(size);
	int count;

	MUST(results);
	memset(results, FILLER, size);
	count = dev_collect(dev, results, room, least, timeout_ms);
	MUST(all_bytes_are(&results[count < 0 ? 0 : count], sizeof(*results), FILLER));
	for (int i = 0; i < count; i++) {
		struct job *job = (struct job *)(uintptr_t)results[i].user_data;

		MUST(job->result.error == NO_RESULT && !results[i].reserved);
		job->result = results[i];
	}
	free(results);
	return count;
}

struct bytes job_output(const struct job *job)
{
	return bytes_slice(job->dst, 0, job->result.length);
}

static bool is_untouched_from(const struct job *job, size_t offset)
{
	return all_bytes_are(job->dst.data + offset, job->dst.length + GUARD_BYTES - offset,
			     FILLER);
}

bool job_is_untouched(const struct job *job)
{
	return is_untouched_from(job, 0);
}

static const char *find_fault(const struct job *job)
{
	if (job->result.error == NO_RESULT)
		return "no result";
	if (job->result.error)
		return strerror(-job->result.error);
	if (job->result.length > job->dst.length || !is_untouched_from(job, job->result.length))
		return "too much was written";
	if (!answer_is_right(&job->request, job_output(job)))
		return "a wrong answer";
	if (!next_iv_is_right(&job->request, job_output(job), job->result.next_iv))
		return "a wrong next IV";
	return NULL;
}

bool job_succeeded(const struct job *job)
{
	size_t mark = bytes_mark();
	const char *fault = find_fault(job);

	bytes_release(mark);
	if (fault)
		fprintf(stderr, "# opcode %#x, flags %#x, %zu bytes: %s\n", job->request.opcode,
			job->request.flags, job->request.src.length, fault);
	return !fault;
}

bool jobs_succeeded(const struct job *jobs, unsigned int count)
{
	for (unsigned int i = 0; i < count; i++)
		if (!job_succeeded(&jobs[i]))
			return false;
	return true;
}

bool request_succeeds(struct dev dev, struct request request)
{
	struct job job = job_of(request);

	job_error(dev, &job);
	return job_succeeded(&job);
}

bool dev_works(struct dev dev)
{
	struct job *jobs = small_jobs(KW_CLASS_BULK, 2);

	return !job_run(dev, &jobs[0]) && jobs_submit(dev, &jobs[1], 1) == 1 &&
	       jobs_collect(dev, 2, 2, FOREVER) == 1 && jobs_succeeded(jobs, 2);
}
