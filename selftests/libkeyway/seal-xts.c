// SPDX-License-Identifier: GPL-2.0
/* Usage: seal-xts <KEY >BLOB. Seals a known key for XTS, so that the CPU can check a volume. */
#include <err.h>
#include <unistd.h>

#include "support.h"

int main(void)
{
	uint8_t clear[64], blob[KEYWAY_SEALED_MAX];
	struct keyway_field field = { clear, read(STDIN_FILENO, clear, sizeof(clear)) };
	struct keyway_key *key;
	ssize_t length = keyway_key_import(context(), KEYWAY_KEY_AES_XTS, &field, 1, &key) ?:
				 keyway_seal(key, KEYWAY_USE_CIPHER, blob, sizeof(blob));

	if (length < 0)
		errx(1, "%s", keyway_strerror((int)length));
	return write(STDOUT_FILENO, blob, length) != length;
}
