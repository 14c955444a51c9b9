/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KEYWAY_INTERRUPTS_H
#define KEYWAY_INTERRUPTS_H

#include "card.h"

int kw_interrupts_request(struct kw_card *card);
void kw_interrupts_free(struct kw_card *card);

#endif /* KEYWAY_INTERRUPTS_H */
