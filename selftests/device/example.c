// SPDX-License-Identifier: GPL-2.0
/* Performs the specification's worked example, as it is printed there. */
#include "lib/harness.h"

#define SPECIFICATION "Documentation/card-spec.rst"
#define HEADING	      "A worked example\n"

/* A dump is an address, two spaces, and bytes with one space between them. */
static struct bytes dumped_bytes(char *text)
{
	char *end = strstr(text, "  ") ?: strchrnul(text, '\n');

	*end = '\0';
	return bytes_hex(text);
}

QEMU_TEST(the_worked_example_does_what_it_says, CARD_DEVICE)
{
	FILE *spec = fopen(SPECIFICATION, "re");
	size_t checked = 0;
	bool rung = false;
	char line[256];

	ASSERT_NE(NULL, spec)
	TH_LOG("run this from the top of the checkout");
	while (fgets(line, sizeof(line), spec) && strcmp(line, HEADING))
		;
	while (fgets(line, sizeof(line), spec)) {
		unsigned int addr;
		int value, end;

		if (sscanf(line, " write %x = %i", &addr, &value) == 2) {
			card_write(card, addr, value);
			rung = addr == KW_REG_QUEUE(0) + KW_QREG_DOORBELL;
			card_wait_until_idle(card);
		} else if (sscanf(line, " read %x until %i", &addr, &value) == 2) {
			WAIT_UNTIL((int)card_read(card, addr) == value);
		} else if (line[0] == ' ' && sscanf(line, " 0x%x %n", &addr, &end) == 1) {
			struct bytes dump = dumped_bytes(line + end);

			for (size_t i = 0; i < dump.length && !rung; i++)
				qemu_write(&card->qemu, addr + i, 1, dump.data[i]);
			for (size_t i = 0; i < dump.length && rung; i++, checked++) {
				EXPECT_EQ(dump.data[i], qemu_read(&card->qemu, addr + i, 1))
				TH_LOG("at %#zx", addr + i);
			}
		}
	}
	fclose(spec);
	EXPECT_GT(checked, 2U * AES_BLOCK);
	EXPECT_TRUE(interrupt_taken(card->queue[0].interrupt));
}

TEST_HARNESS_MAIN
