/* SPDX-License-Identifier: BSD-2-Clause */
/* Reading an ordinary private key. */
#ifndef KEYWAYCTL_KEY_PRIVATE_H
#define KEYWAYCTL_KEY_PRIVATE_H

#include <openssl/evp.h>

/*
 * Returns a sound key that a card can seal, or dies saying why not. If it is encrypted, the
 * passphrase is the first line of @passphrase_fd; or, if that is negative, the terminal is asked.
 */
EVP_PKEY *private_key_read(const char *path, int passphrase_fd);

#endif
