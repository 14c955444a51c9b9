/* SPDX-License-Identifier: BSD-2-Clause */
/* Digests by OpenSSL's names. */
#ifndef KEYWAY_PROVIDER_DIGEST_H
#define KEYWAY_PROVIDER_DIGEST_H

#include "instance.h"

#define DIGEST_NAME_MAX 64

/* KEYWAY_HASH_NONE if the card lacks it. */
enum keyway_hash digest_for_card(const char *name);
size_t digest_size(enum keyway_hash hash);

/* Starts hashing. The card's digests are fetched only once. */
bool digest_start(struct provider *provider, EVP_MD_CTX *hashing, const char *name,
		  const OSSL_PARAM params[]);
void digests_free(struct provider *provider);

#endif /* KEYWAY_PROVIDER_DIGEST_H */
