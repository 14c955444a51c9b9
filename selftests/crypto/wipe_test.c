// SPDX-License-Identifier: GPL-2.0
/* Plaintext that was encrypted in place is nowhere in the guest's memory afterwards. */
#include <elf.h>
#include <fcntl.h>

#include "ciphers.h"
#include "harness.h"

#define MEMORY "/proc/kcore"
#define LENGTH (96 * KIB)
/* A copy of LENGTH bytes in one piece cannot lie between two probes. */
#define STRIDE (32 * KIB)
#define PROBE  64

static unsigned int count_in_region(int memory, const Elf64_Phdr *region, uint8_t filler)
{
	unsigned int found = 0;
	uint8_t probe[PROBE];

	for (uint64_t at = 0; at + PROBE <= region->p_filesz; at += STRIDE) {
		found += pread(memory, probe, PROBE, (off_t)(region->p_offset + at)) == PROBE &&
			 probe[0] == filler && !memcmp(probe, probe + 1, PROBE - 1);
	}
	return found;
}

/* The places in physical memory, of those probed, that hold nothing but @filler. */
static unsigned int count_filled(int memory, uint8_t filler)
{
	unsigned int found = 0;
	Elf64_Ehdr header = {};
	Elf64_Phdr region;

	if (pread(memory, &header, sizeof(header), 0) != sizeof(header))
		return 0;
	for (size_t i = 0; i < header.e_phnum; i++) {
		off_t at = (off_t)(header.e_phoff + i * sizeof(region));

		if (pread(memory, &region, sizeof(region), at) == sizeof(region) &&
		    region.p_type == PT_LOAD && region.p_paddr != (Elf64_Addr)-1)
			found += count_in_region(memory, &region, filler);
	}
	return found;
}

TEST_ON_CARD(the_backup_of_a_plaintext_is_wiped)
{
	const uint8_t control = 0xc3, secret = 0xc7;
	int memory = open(MEMORY, O_RDONLY | O_CLOEXEC);

	if (memory < 0)
		SKIP(return, "this kernel has no " MEMORY);
	bytes_filled(2 * MIB, control);
	ASSERT_GT(count_filled(memory, control), 0);

	for (enum mode mode = CTR; mode <= GCM; mode++) {
		struct cipher cipher = cipher_open(mode, self->seed);
		struct request request = {
			/* CTR encrypts in either direction. */
			.operation = mode == CTR ? KT_DECRYPT : KT_ENCRYPT,
			.src = bytes_filled(LENGTH, secret),
			.dst_length = LENGTH + cipher.tag_size,
			.layout.placement = IN_PLACE,
		};

		start_counting();
		ASSERT_EQ(run_request(&cipher.tested, &request).error, 0);
		EXPECT_TRUE(ran_there(1));
		explicit_bzero(request.src.data, LENGTH);
		EXPECT_EQ(count_filled(memory, secret), 0);
	}
}

TEST_HARNESS_MAIN
