/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KEYWAY_FORGET_H
#define KEYWAY_FORGET_H

#include "card.h"

int kw_forget_init(struct kw_card *card);
void kw_forget(struct kw_card *card, const struct kw_key *key);

#endif /* KEYWAY_FORGET_H */
