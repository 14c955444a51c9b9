// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: unseal MASTER-KEY-FILE SEALED.pem
 *
 * Prints each private value of a sealed key on a line: its name, and its bytes in hexadecimal.
 */
#include <stdio.h>

#include "selftests/device/lib/blob.h"

int main(int argc, char **argv)
{
	static const char *const ec_names[KW_KEY_FIELDS] = { "scalar" };
	static const char *const rsa_names[KW_KEY_FIELDS] = {
		NULL, NULL, "d", "p", "q", "dp", "dq", "qinv",
	};
	struct key key;

	if (argc != 3)
		die("usage: %s MASTER-KEY-FILE SEALED.pem", argv[0]);
	key = blob_open(master_key(argv[1]), blob_read_pem(argv[2]));
	if (!key.type)
		die("%s is damaged, or under another master key", argv[2]);

	for (int i = 0; i < KW_KEY_FIELDS; i++) {
		const char *name = key.type == KW_KEY_RSA ? rsa_names[i] : ec_names[i];

		if (!name || !key.field[i].length)
			continue;
		printf("%s ", name);
		for (size_t j = 0; j < key.field[i].length; j++)
			printf("%02x", key.field[i].data[j]);
		printf("\n");
	}
	return 0;
}
