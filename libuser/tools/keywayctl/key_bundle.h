/* SPDX-License-Identifier: BSD-2-Clause */
/* Private keys in formats that OpenSSL's decoders do not read. Each function dies if it cannot. */
#ifndef KEYWAYCTL_KEY_BUNDLE_H
#define KEYWAYCTL_KEY_BUNDLE_H

#include "key_envelope.h"

EVP_PKEY *bundle_read_pkcs12(const struct input *input, struct passphrase *passphrase);
EVP_PKEY *bundle_read_openssh(const struct input *input, struct passphrase *passphrase);

#endif
