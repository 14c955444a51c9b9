/* SPDX-License-Identifier: BSD-2-Clause */
#ifndef LIBKEYWAY_CHECK_H
#define LIBKEYWAY_CHECK_H

#include "handle.h"

enum kw_intent {
	KW_INTENT_IMPORT,
	KW_INTENT_GENERATE,  /* there must be only a group */
	KW_INTENT_TRANSIENT, /* there may be only a group */
};

/* The shape points into the caller's fields. */
int kw_check_shape(struct kw_shape *shape, enum keyway_key_type type,
		   const struct keyway_field *fields, size_t count, enum kw_intent intent);

/* The key's type has the operation. */
size_t kw_result_size(const struct kw_shape *shape, enum keyway_operation operation);

/* Returns the most that the request can write, or the reason to refuse it. */
ssize_t kw_check_request(const struct keyway_request *request);

/* A public-key request's input, without the bytes that the key's row says cannot matter. */
struct keyway_field kw_pubkey_input(const struct keyway_request *request);

#endif /* LIBKEYWAY_CHECK_H */
