// SPDX-License-Identifier: BSD-2-Clause
/*
 * Plays both sides of an X25519 exchange, and prints the secret that each arrives at.
 *
 *	cc agree.c $(pkg-config --cflags --libs libkeyway) -o agree && ./agree
 */
#include <keyway.h>
#include <stdio.h>

static int print_secret(struct keyway_key *mine, struct keyway_key *theirs)
{
	unsigned char peer[32], secret[32];
	ssize_t length = keyway_key_public(theirs, peer, sizeof(peer));

	if (length >= 0)
		length = keyway_agree(mine, peer, length, secret, sizeof(secret));
	if (length < 0)
		return (int)length;

	for (ssize_t i = 0; i < length; i++)
		printf("%02x", secret[i]);
	printf("\n");
	return 0;
}

int main(void)
{
	struct keyway_key *client = NULL, *server = NULL;
	struct keyway *keyway;
	int err = keyway_open(&keyway);

	if (!err)
		err = keyway_key_generate(keyway, KEYWAY_KEY_X25519, NULL, 0, &client);
	if (!err)
		err = keyway_key_generate(keyway, KEYWAY_KEY_X25519, NULL, 0, &server);
	if (!err)
		err = print_secret(client, server);
	if (!err)
		err = print_secret(server, client);
	if (err)
		(void)fprintf(stderr, "agree: %s\n", keyway_strerror(err));

	keyway_key_close(server);
	keyway_key_close(client);
	keyway_close(keyway);
	return err ? 1 : 0;
}
