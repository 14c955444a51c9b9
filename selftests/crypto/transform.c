// SPDX-License-Identifier: GPL-2.0
#include "transform.h"

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define DEVICE	   "/dev/" KT_DEVICE
#define GUARD_BYTE 0xa5

static _Noreturn void give_up(const char *what, int error)
{
	warnx("%s: %s", what, strerror(-error));
	abort();
}

static int control(int fd, unsigned long command, unsigned long arg)
{
	return ioctl(fd, command, arg) ? -errno : 0;
}

void load_test_modules(void)
{
	char *const modprobe[] = { "modprobe",
				   "-qa",
				   "xts",
				   "ctr",
				   "cbc",
				   "gcm",
				   "ghash-generic",
				   "ecdh_generic",
				   "curve25519-generic",
				   KT_DEVICE,
				   NULL };
	pid_t child;

	if (access(DEVICE, F_OK) && !access("/sys/module/keyway", F_OK) &&
	    !posix_spawnp(&child, modprobe[0], NULL, NULL, modprobe, environ))
		waitpid(child, NULL, 0);
}

static int open_device(void)
{
	int fd;

	load_test_modules();
	fd = open(DEVICE, O_RDWR | O_CLOEXEC);
	if (fd < 0)
		err(1, DEVICE " (load " KT_DEVICE ".ko, in a guest of scripts/vm)");
	return fd;
}

int transform_try_open(struct transform *transform, enum kt_type type, const char *name)
{
	int error;

	*transform = (struct transform){ .fd = open_device(), .is.type = type };
	snprintf(transform->is.name, sizeof(transform->is.name), "%s", name);
	error = control(transform->fd, KT_OPEN, (uintptr_t)&transform->is);
	if (error)
		transform_close(transform);
	return error;
}

struct transform transform_open(enum kt_type type, const char *name)
{
	struct transform transform;
	int error = transform_try_open(&transform, type, name);

	if (error)
		give_up(name, error);
	return transform;
}

void transform_close(const struct transform *transform)
{
	close(transform->fd);
}

static int send_key(const struct transform *transform, struct bytes key, bool is_public)
{
	struct kt_key message = { (uintptr_t)key.data, key.length, is_public };

	return control(transform->fd, KT_SET_KEY, (uintptr_t)&message);
}

int set_key(const struct transform *transform, struct bytes key)
{
	return send_key(transform, key, false);
}

int set_public_key(const struct transform *transform, struct bytes key)
{
	return send_key(transform, key, true);
}

int set_tag_size(const struct transform *transform, size_t size)
{
	return control(transform->fd, KT_SET_TAG_SIZE, size);
}

static size_t writable_length(const struct request *request)
{
	return request->operation == KT_VERIFY ? 0 : request->dst_length;
}

static struct arena_plan plan_for(const struct request *request)
{
	return plan_arena(request->layout, request->src.length, writable_length(request));
}

static struct kt_request describe(const struct request *request, const struct arena_plan *plan)
{
	struct bytes src = { (uint8_t *)plan->src.segments,
			     plan->src.count * sizeof(struct kt_segment) };
	struct bytes dst = { (uint8_t *)plan->dst.segments,
			     plan->dst.count * sizeof(struct kt_segment) };
	size_t digest_length = request->dst_length - writable_length(request);

	return (struct kt_request){
		.segments = (uintptr_t)bytes_join(src, dst).data,
		.src_segments = plan->src.count,
		.dst_segments = request->layout.placement == IN_PLACE ? 0 : plan->dst.count,
		.arena_size = plan->size,
		.operation = request->operation,
		.flags = request->flags,
		.assoc_length = request->assoc_length,
		.src_length = request->src.length - request->assoc_length - digest_length,
		.dst_length = request->dst_length,
	};
}

static uint8_t *iv_in(uint8_t *arena, const struct arena_plan *plan)
{
	return arena + plan->size - KT_IV_SIZE;
}

static void write_request(uint8_t *arena, const struct arena_plan *plan,
			  const struct request *request)
{
	/* A driver may copy associated data to dst or not, so it is there already. */
	scatter(arena, plan->dst, bytes_slice(request->src, 0, request->assoc_length));
	scatter(arena, plan->src, request->src);
	memcpy(iv_in(arena, plan), request->iv, KT_IV_SIZE);
}

static void write_reply(uint8_t *arena, const struct arena_plan *plan, const struct reply *reply)
{
	scatter(arena, plan->dst, reply->dst);
	memcpy(iv_in(arena, plan), reply->iv, KT_IV_SIZE);
}

static void execute(const struct transform *transform, unsigned long command, struct kt_run *run)
{
	int error = control(transform->fd, command, (uintptr_t)run);

	if (error)
		give_up("the test module refused a request", error);
}

struct reply run_request(const struct transform *transform, const struct request *request)
{
	struct arena_plan plan = plan_for(request);
	struct bytes before = bytes_filled(plan.size, GUARD_BYTE);
	struct bytes after = bytes_filled(plan.size, 0);
	struct kt_run run = {
		.request = describe(request, &plan),
		.before = (uintptr_t)before.data,
		.after = (uintptr_t)after.data,
	};
	struct reply reply;

	write_request(before.data, &plan, request);
	execute(transform, KT_RUN_ONE, &run);
	reply.error = run.result.breaches ? BROKE_CALLBACK_RULES : run.result.error;
	reply.dst = gather(after.data, plan.dst, writable_length(request));
	reply.dst_length = run.result.dst_length;
	memcpy(reply.iv, iv_in(after.data, &plan), KT_IV_SIZE);

	write_reply(before.data, &plan, &reply);
	if (!bytes_equal(before, after))
		reply.error = WROTE_OUTSIDE_DST;
	return reply;
}

static const char *difference(const struct transform *transform, const struct sample *sample,
			      const struct reply *got)
{
	bool is_cipher = transform->is.type == KT_SKCIPHER || transform->is.type == KT_AEAD;
	const struct reply *right = &sample->reply;

	if (got->error != right->error)
		return "error";
	if (got->error || sample->request.operation == KT_VERIFY)
		return NULL;
	if (!is_cipher && got->dst_length != right->dst.length)
		return "length";
	if (!bytes_equal(bytes_slice(got->dst, 0, right->dst.length), right->dst))
		return "bytes";
	if (sample->iv_matters && memcmp(got->iv, right->iv, KT_IV_SIZE) != 0)
		return "IV";
	return NULL;
}

bool run_sample(const struct transform *transform, const struct sample *sample)
{
	const struct request *request = &sample->request;
	size_t mark = bytes_mark();
	struct reply got = run_request(transform, request);
	const char *wrong = difference(transform, sample, &got);

	if (wrong)
		fprintf(stderr,
			"# %s: wrong %s: error %d (right: %d), operation %d, flags %#x, src %zu (%zu associated), dst %zu (now %zu), placement %d, %u segments, slack %zu\n",
			transform->is.driver, wrong, got.error, sample->reply.error,
			request->operation, request->flags, request->src.length,
			request->assoc_length, request->dst_length, got.dst_length,
			request->layout.placement, request->layout.segments, request->layout.slack);
	bytes_release(mark);
	return !wrong;
}

struct kt_result run_load(const struct transform *transform, const struct sample *samples,
			  struct kt_load load)
{
	size_t mark = bytes_mark();
	struct arena_plan plan = plan_for(&samples->request);
	uint8_t *before = bytes_filled(load.samples * plan.size, GUARD_BYTE).data;
	uint8_t *after = bytes_filled(load.samples * plan.size, GUARD_BYTE).data;
	struct kt_run run = {
		.request = describe(&samples->request, &plan),
		.load = load,
		.before = (uintptr_t)before,
		.after = (uintptr_t)after,
	};

	run.load.checked_size = plan.size - (samples->iv_matters ? 0 : KT_IV_SIZE);
	for (size_t i = 0; i < load.samples; i++) {
		write_request(before + i * plan.size, &plan, &samples[i].request);
		write_request(after + i * plan.size, &plan, &samples[i].request);
		write_reply(after + i * plan.size, &plan, &samples[i].reply);
	}
	execute(transform, KT_RUN_LOAD, &run);
	bytes_release(mark);
	return run.result;
}

bool load_was_clean(const struct kt_result *result)
{
	if (result->checked && !result->wrong && !result->failed && !result->breaches)
		return true;
	fprintf(stderr,
		"# of %llu requests: %llu checked, %llu wrong, %llu failed (first with %d), %llu against the rules for callbacks\n",
		result->requests, result->checked, result->wrong, result->failed, result->error,
		result->breaches);
	return false;
}
