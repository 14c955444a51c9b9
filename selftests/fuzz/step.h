/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An input of the engine fuzzer is a few steps, each followed by its key fields
 * and its source bytes. Any bytes make a step, and its command is well formed
 * until the damage is applied, so most mutations get past the first checks.
 */
#ifndef KEYWAY_FUZZ_STEP_H
#define KEYWAY_FUZZ_STEP_H

#include <stddef.h>
#include <stdint.h>

#include "uapi/keyway_card.h"

enum step_option {
	STEP_IN_PLACE = 0x01,
	STEP_BACKUP = 0x02,
	STEP_SHUFFLED_PAGES = 0x04, /* as behind an IOMMU */
	STEP_OTHER_CLASS = 0x08,
	STEP_DIE_IN_BACKUP = 0x10,
	STEP_DIE_IN_WRITE = 0x20,
	STEP_RESET_MEANWHILE = 0x40,
	STEP_SEALED = 0x80, /* the key goes in an authentic blob, which no mutation could make */
};

struct step {
	__u8 opcode;
	__u8 flags;
	__u8 options;
	__u8 key_tag;
	__u8 key_type; /* 0 for a key with no header */
	__u8 src_segments;
	__u8 dst_segments;
	__u8 dst_shortfall;
	__u16 sealed_uses; /* for STEP_SEALED */
	__u16 field_length[KW_KEY_FIELDS];
	__u16 src_length;
	__u16 dst_room; /* a bulk command's follows from its source */
	union kw_params params;
	struct {
		__u16 offset; /* in the command, the two lists and the key's header */
		__u16 flip;
	} damage[3];
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif /* KEYWAY_FUZZ_STEP_H */
