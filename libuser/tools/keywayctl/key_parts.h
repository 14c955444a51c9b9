/* SPDX-License-Identifier: BSD-2-Clause */
/* Picking one key out of a file of PEM blocks or DER objects, or saying what is there instead. */
#ifndef KEYWAYCTL_KEY_PARTS_H
#define KEYWAYCTL_KEY_PARTS_H

#include "input.h"

/* Of a file with several kinds, the latest here is the most worth mentioning. */
enum part_kind {
	PART_OTHER,
	PART_PARAMETERS,
	PART_REQUEST,
	PART_CERTIFICATE,
	PART_PUBLIC,
	PART_PKCS12,
	PART_PUTTY,
	PART_OPENSSH,
	PART_SEALED,
	PART_PRIVATE,
	PART_KINDS
};

struct part {
	size_t start, end; /* in the input */
	char *headers;	   /* a PEM block's, or NULL if the input was not PEM */
	unsigned char *der;
	long length;
};

/* @wanted is PART_PRIVATE or PART_SEALED. Dies unless there is just one, and it is whole. */
struct part part_find(const struct input *input, enum part_kind wanted);
void part_wipe(struct part *part);

#endif
