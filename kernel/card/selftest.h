/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KEYWAY_SELFTEST_H
#define KEYWAY_SELFTEST_H

#include "kernel/base/request.h"

struct kw_card;
struct kw_known_answer;

enum kw_selftest_result {
	KW_SELFTEST_PASSED,
	KW_SELFTEST_RUNNING,
	KW_SELFTEST_FAILED, /* or cut short by a reset */
};

/* The test of one class. It needs no allocation, so it can run while memory is short. */
struct kw_selftest {
	struct kw_card *card;
	const struct kw_known_answer *answer;
	enum kw_selftest_result result;
	struct kw_request req;
	struct kw_key key;
	struct scatterlist sg;
	u8 key_bytes[KW_AES_KEY_SPACE];
	u8 *data; /* for DMA, so apart from the rest */
};

int kw_selftest_init(struct kw_card *card);
void kw_selftest_start(struct kw_card *card, unsigned int classes);
unsigned int kw_selftest_classes(struct kw_card *card, enum kw_selftest_result result);

#endif /* KEYWAY_SELFTEST_H */
