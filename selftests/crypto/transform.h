/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's crypto API from user space, through keyway_test.ko. Errors are negative. */
#ifndef KEYWAY_SELFTESTS_TRANSFORM_H
#define KEYWAY_SELFTESTS_TRANSFORM_H

#include "layout.h"

/* Reported in place of the request's own result, so that every check of one notices. */
#define WROTE_OUTSIDE_DST    1001
#define BROKE_CALLBACK_RULES 1002

struct transform {
	int fd;
	struct kt_open is;
};

/* In an AEAD request, src and dst_length include the associated data. */
struct request {
	enum kt_operation operation;
	unsigned int flags;
	struct bytes src;
	size_t assoc_length;
	size_t dst_length; /* KT_VERIFY: how much of src is the digest */
	uint8_t iv[KT_IV_SIZE];
	struct layout layout;
};

struct reply {
	int error;
	struct bytes dst;  /* the whole destination */
	size_t dst_length; /* as a public-key driver left it */
	uint8_t iv[KT_IV_SIZE];
};

/* A request with its right answer. */
struct sample {
	struct request request;
	struct reply reply;
	bool iv_matters;
};

/*
 * Opening a transform does this too. The kernel checks a module's signature through rsa-keyway,
 * so the generic code is loaded at once, rather than on demand while requests are being counted.
 */
void load_test_modules(void);

int transform_try_open(struct transform *transform, enum kt_type type, const char *name);

/* Aborts if there is no such transform. */
struct transform transform_open(enum kt_type type, const char *name);
void transform_close(const struct transform *transform);

int set_key(const struct transform *transform, struct bytes key);
int set_public_key(const struct transform *transform, struct bytes key);
int set_tag_size(const struct transform *transform, size_t size);

struct reply run_request(const struct transform *transform, const struct request *request);

/* Whether the sample's request gives its reply. Prints the difference if not. */
bool run_sample(const struct transform *transform, const struct sample *sample);

/* The samples, load.samples of them, must differ only in their data. */
struct kt_result run_load(const struct transform *transform, const struct sample *samples,
			  struct kt_load load);

/* Whether results were checked, and nothing was amiss. Prints what was. */
bool load_was_clean(const struct kt_result *result);

#endif /* KEYWAY_SELFTESTS_TRANSFORM_H */
