// SPDX-License-Identifier: BSD-2-Clause
#include <errno.h>
#include <string.h>
#include <sys/param.h>

#include "card.h"
#include "job.h"
#include "libuser/base/secret_memory.h"
#include "offload.h"
#include "policy.h"
#include "values.h"

static bool needs_card(const struct key *key, enum key_part part)
{
	return key->provider->always || key_is_sealed(key, part);
}

static enum outcome fail(const struct key *key, enum key_part part, const char *prefix,
			 const char *why)
{
	provider_error(key->provider,
		       key_is_sealed(key, part) ? REASON_SEALED_UNUSABLE : REASON_NOT_OFFLOADED,
		       "%s%s", prefix, why);
	return OUTCOME_FAILED;
}

static enum outcome fail_with(const struct key *key, enum key_part part, int err)
{
	if (!key_is_sealed(key, part))
		return fail(key, part, "", keyway_strerror(err));
	provider_sealed_error(key->provider, err);
	return OUTCOME_FAILED;
}

static enum outcome fall_back(enum keyway_fallback reason)
{
	card_count_fallback(reason);
	return OUTCOME_SOFTWARE;
}

enum outcome offload_lacking(struct key *key, enum key_part part, const char *what)
{
	if (needs_card(key, part))
		return fail(key, part, "the card lacks ", what);
	return fall_back(KEYWAY_FALLBACK_UNSUPPORTED);
}

enum outcome offload_no_memory(struct key *key, enum key_part part)
{
	if (needs_card(key, part))
		return fail_with(key, part, -ENOMEM);
	return fall_back(KEYWAY_FALLBACK_FULL);
}

static enum keyway_fallback reason_for(ssize_t err)
{
	switch (err) {
	/* If it is the input that is bad, the default provider will say how. */
	case -EINVAL:
	case -EMSGSIZE:
	case -EOVERFLOW:
	case -EOPNOTSUPP:
		return KEYWAY_FALLBACK_UNSUPPORTED;
	case -EAGAIN:
	case -ENOBUFS:
	case -ENOMEM:
	case -ENOSPC:
		return KEYWAY_FALLBACK_FULL;
	case -EIO:
		return KEYWAY_FALLBACK_CARD_ERROR;
	case -ENODEV:
		return KEYWAY_FALLBACK_NO_CARD;
	}
	card_note_out_of_reach();
	return KEYWAY_FALLBACK_NO_CARD;
}

static ssize_t run(struct key *key, enum key_part part, struct keyway_request *request)
{
	struct keyway *keyway;
	int err = card_context(&keyway);

	if (!err)
		err = values_handle(key, keyway, part, &request->key);
	return err ?: job_run(keyway, request);
}

enum outcome offload(struct key *key, enum key_part part, struct keyway_request *request)
{
	struct key_shape shape = values_shape(key);
	bool optional = !needs_card(key, part);
	enum keyway_fallback reason;
	struct ticket ticket;
	ssize_t result;

	if (!shape.type)
		return offload_lacking(key, part, "this curve or size of key");
	if (optional && card_is_out_of_reach())
		return fall_back(KEYWAY_FALLBACK_NO_CARD);
	if (optional && !policy_admits(&shape, request->operation, &ticket, &reason))
		return fall_back(reason);

	result = run(key, part, request);
	if (result < 0 && result != -EKEYREJECTED && result != -EBADMSG)
		return optional ? fall_back(reason_for(result)) : fail_with(key, part, result);

	card_count_completed();
	if (optional)
		policy_note_answer(&ticket, request->latency_us);
	if (result >= 0)
		return OUTCOME_DONE;
	provider_error(key->provider,
		       result == -EBADMSG ? REASON_BAD_PADDING : REASON_BAD_SIGNATURE, NULL);
	return OUTCOME_FAILED;
}

enum outcome offload_generate(struct key *key, uint8_t *values)
{
	struct keyway_request request = {
		.operation = KEYWAY_GENERATE,
		.out = values,
		.room = 2 * KEY_MAX_BYTES,
	};

	return offload(key, PART_GROUP, &request);
}

enum outcome offload_agree(struct key *key, struct key *peer, uint8_t *out, size_t *length,
			   size_t room)
{
	size_t size = values_shape(key).size;
	uint8_t buffer[KEY_MAX_BYTES], *secret = secret_alloc(size);
	struct keyway_field value = values_public(peer, buffer);
	struct keyway_request request = {
		.operation = KEYWAY_AGREE,
		.in = value.data,
		.length = value.length,
		.out = secret,
		.room = size,
	};
	enum outcome outcome;

	if (!secret)
		return offload_no_memory(key, PART_AGREEING);
	outcome = offload(key, PART_AGREEING, &request);
	if (outcome == OUTCOME_DONE) {
		*length = MIN(size, room);
		memcpy(out, secret, *length);
	}
	secret_free(secret, size);
	return outcome;
}
