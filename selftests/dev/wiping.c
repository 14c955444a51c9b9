// SPDX-License-Identifier: GPL-2.0
/* Searches the machine's memory for what a request has left there. */
#include <elf.h>
#include <fcntl.h>

#include "lib/harness.h"

#define TEXT_BYTES 65536
#define BLOCK	   16
#define STRIDE	   4096

/* A text is one block repeated, so a lone copy of the block is no match. */
static bool is_text(const uint8_t *bytes, const uint8_t *block)
{
	for (int i = 0; i < 8; i++)
		if (memcmp(bytes + i * BLOCK, block, BLOCK) != 0)
			return false;
	return true;
}

static int pages_of(const uint8_t *block)
{
	int core = open("/proc/kcore", O_RDONLY | O_CLOEXEC), count = 0;
	uint8_t bytes[8 * BLOCK];
	Elf64_Phdr part;
	Elf64_Ehdr file;

	MUST(read(core, &file, sizeof(file)) == sizeof(file));
	for (int i = 0; i < file.e_phnum; i++) {
		MUST(pread(core, &part, sizeof(part), file.e_phoff + i * sizeof(part)) > 0);
		if (part.p_type != PT_LOAD || part.p_paddr == UINT64_MAX)
			continue;
		for (uint64_t at = STRIDE / 2; at < part.p_filesz; at += STRIDE)
			count += pread(core, bytes, sizeof(bytes), part.p_offset + at) > 0 &&
				 is_text(bytes, block);
	}
	close(core);
	return count;
}

TEST(no_input_or_output_stays_in_the_kernel)
{
	struct request request = cipher_request(KW_OP_AES_ECB, 16, TEXT_BYTES);
	uint8_t input[BLOCK], output[BLOCK];
	struct dev dev = dev_open();
	struct job job;

	memcpy(input, bytes_random(BLOCK).data, BLOCK);
	for (int at = 0; at < TEXT_BYTES; at += BLOCK)
		memcpy(request.src.data + at, input, BLOCK);
	job = job_of(request);
	ASSERT_EQ(1, jobs_submit(dev, &job, 1));
	explicit_bzero(request.src.data, TEXT_BYTES);
	ASSERT_TRUE(dev_is_readable(dev, FOREVER));
	EXPECT_GE(pages_of(input), TEXT_BYTES / STRIDE);

	ASSERT_EQ(1, jobs_collect(dev, 1, 1, FOREVER));
	ASSERT_EQ(0, job.result.error);
	memcpy(output, job.dst.data, BLOCK);
	explicit_bzero(job.dst.data, TEXT_BYTES);
	EXPECT_EQ(0, pages_of(input));
	EXPECT_EQ(0, pages_of(output));
}

TEST_HARNESS_MAIN
