/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The /dev/keyway transport.
 *
 * A descriptor may have been inherited, or closed by the program and its number reused. A call
 * does nothing to another kind of file, and the driver refuses the pass of another descriptor and
 * the key of another context. Only after a refusal does the library ask what the descriptor is,
 * and replace what is stale. Each replacement is published with one compare-and-swap, so there is
 * no lock for fork() to catch.
 */
#ifndef LIBKEYWAY_DEV_H
#define LIBKEYWAY_DEV_H

#include <sys/param.h>

#include "libuser/lib/core/check.h"
#include "uapi/keyway_dev.h"

/* A call takes one attempt to replace the descriptor and one to reload its key. Races add more. */
#define KW_MAX_ATTEMPTS 8

/* For the library's constants that go to the card as they are. */
#define KW_SAME_NUMBER(ours, cards) _Static_assert((int)(ours) == (int)(cards), #ours)

/* A descriptor of the node, and the means to recognize it. */
struct kw_descriptor {
	int fd;
	struct kw_dev_ticket ticket;
	atomic_uint_least64_t unclosed; /* the driver clears it, so the structure must not move */
};

/* Makes one of the driver's calls. Returns its result or an error. */
int kw_descriptor_call(const struct kw_descriptor *descriptor, uint32_t command, void *argument);
/* fd may be an error, which is passed on. */
int kw_descriptor_adopt(struct kw_descriptor *descriptor, int fd);
bool kw_descriptor_is_ours(const struct kw_descriptor *descriptor);
void kw_descriptor_close(const struct kw_descriptor *descriptor);

/* One context of the driver's. It is constant, and lasts until keyway_close(). */
struct kw_link {
	struct kw_descriptor descriptor;
	unsigned long generation; /* of the process that made it */
	struct kw_link *previous;
};

/*
 * Gives this process's link, and makes one if need be. The program may have closed it since.
 * for_sealed allows an open() even after keyway_expect_sandbox().
 */
int kw_link_get(struct keyway *keyway, bool for_sealed, const struct kw_link **link);
/* Likewise, but makes sure that it is open. */
int kw_link_get_checked(struct keyway *keyway, bool for_sealed, const struct kw_link **link);
void kw_link_close(struct keyway *keyway);
/* Gives KW_CAP_* of the cards in service. */
int kw_link_capabilities(struct keyway *keyway, bool for_sealed, uint32_t *capabilities);

/* Returns 0 if a new handle is to use /dev/keyway, or else the reason why it is to use AF_ALG. */
int kw_dev_obstacle(struct keyway *keyway);

/* Gives the key a handle in this process, in place of the one that it was seen to have. */
int kw_dev_load(struct kw_secret *secret, uint64_t stale);
void kw_dev_unload(struct kw_secret *secret);

/* It may put a more complete key in place of the one that it is given. */
int kw_dev_key_open(struct keyway_key **key, enum kw_intent intent);
void kw_dev_key_close(struct keyway_key *key);
int kw_dev_bulk_open(struct kw_bulk *bulk);

/*
 * The driver knows the limits, which depend on the cards, and gives -EMSGSIZE beyond them. A length
 * that does not fit in the field must stay beyond them too, and not wrap to that of a shorter input.
 */
static inline struct kw_dev_buffer kw_dev_buffer(const void *data, size_t length)
{
	return (struct kw_dev_buffer){ .addr = (uintptr_t)data, .length = MIN(length, UINT32_MAX) };
}

/* Sets the handle or the key, whichever the request is to carry. */
void kw_dev_name_key(struct kw_dev_request *out, const struct kw_secret *secret);
/* room is from kw_check_request(). */
void kw_dev_translate(struct kw_dev_request *out, const struct keyway_request *request,
		      size_t room);

/* Sets the key of run->request and carries it out. Returns the result's length. */
ssize_t kw_dev_call(struct kw_secret *secret, struct kw_dev_run *run);
ssize_t kw_dev_run(struct keyway_request *request, size_t room);

#endif /* LIBKEYWAY_DEV_H */
