// SPDX-License-Identifier: BSD-2-Clause
/*
 * Encrypts a message with AES-GCM under a random key, and decrypts it again.
 *
 *	cc seal.c $(pkg-config --cflags --libs libkeyway) -o seal && ./seal "a message"
 */
#include <errno.h>
#include <keyway.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define TAG_LENGTH 16

static ssize_t seal_and_open(struct keyway_aead *aead, const char *message)
{
	unsigned char nonce[KEYWAY_NONCE_SIZE] = { 0 }; /* safe only because the key is used once */
	char buffer[4096];
	ssize_t length;

	length = keyway_aead_encrypt(aead, nonce, NULL, 0, message, strlen(message), buffer,
				     sizeof(buffer));
	if (length < 0)
		return length;
	printf("sealed: %zd bytes\n", length);

	length = keyway_aead_decrypt(aead, nonce, NULL, 0, buffer, length, buffer, sizeof(buffer));
	if (length < 0)
		return length;
	printf("opened: %.*s\n", (int)length, buffer);
	return 0;
}

int main(int argc, char **argv)
{
	struct keyway_aead *aead = NULL;
	struct keyway *keyway = NULL;
	unsigned char key[32];
	int err;

	if (argc != 2) {
		(void)fputs("usage: seal MESSAGE\n", stderr);
		return 2;
	}

	err = getentropy(key, sizeof(key)) ? -errno : keyway_open(&keyway);
	if (!err)
		err = keyway_aead_open(keyway, KEYWAY_AES_GCM, key, sizeof(key), TAG_LENGTH, &aead);
	if (!err)
		err = (int)seal_and_open(aead, argv[1]);
	if (err)
		(void)fprintf(stderr, "seal: %s\n", keyway_strerror(err));

	keyway_aead_close(aead);
	keyway_close(keyway);
	return err ? 1 : 0;
}
