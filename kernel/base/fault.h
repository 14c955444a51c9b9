/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KEYWAY_FAULT_H
#define KEYWAY_FAULT_H

#include "uapi/keyway_card.h"

enum kw_fault {
	KW_FAULT_NONE,
	KW_FAULT_FATAL,
	KW_FAULT_STALL,
	KW_FAULT_TIMEOUT,
	KW_FAULT_LOST_INTERRUPT,
	KW_FAULT_BAD_COMPLETION,
	KW_FAULT_ERRORS,
	KW_FAULT_BUS_MASTER,
	KW_FAULT_PCIE_ERROR,
	KW_FAULT_VANISHED,
	KW_FAULT_RESET_FAILED,
	KW_FAULT_SELFTEST,
};

/* In place of a class, for a fault that is not confined to one. */
#define KW_WHOLE_CARD KW_CLASSES

/* Cards are checked this many times in timeout_ms. */
#define KW_CHECKS_PER_TIMEOUT 8

struct kw_card;

const char *kw_fault_name(enum kw_fault fault);

/* How the lower layers ask for attention. Any context. */
void kw_health_report(struct kw_card *card, enum kw_fault fault, unsigned int cls);
void kw_health_check_now(struct kw_card *card);

#endif /* KEYWAY_FAULT_H */
