/* SPDX-License-Identifier: BSD-2-Clause */
/* Reading an ordinary private key. */
#ifndef KEYWAYCTL_KEY_PRIVATE_H
#define KEYWAYCTL_KEY_PRIVATE_H

#include <openssl/evp.h>

#include "key_envelope.h"

/* Returns a sound key that a card can seal, or dies saying why not. */
EVP_PKEY *private_key_read(const char *path, struct passphrase *passphrase);

#endif
