/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KEYWAY_SELFTEST_H
#define KEYWAY_SELFTEST_H

#include "card.h"

enum kw_selftest_result {
	KW_SELFTEST_PASSED,
	KW_SELFTEST_RUNNING,
	KW_SELFTEST_FAILED, /* or cut short by a reset */
};

int kw_selftest_init(struct kw_card *card);
void kw_selftest_start(struct kw_card *card, unsigned int classes);
unsigned int kw_selftest_classes(struct kw_card *card, enum kw_selftest_result result);

#endif /* KEYWAY_SELFTEST_H */
