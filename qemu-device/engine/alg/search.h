/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The search for RSA keys. Thread-safe. */
#ifndef KEYWAY_ENGINE_SEARCH_H
#define KEYWAY_ENGINE_SEARCH_H

#include <openssl/evp.h>

#include "uapi/keyway_card.h"

typedef struct KwSearch KwSearch;

KwSearch *kw_search_new(void);
void kw_search_free(KwSearch *search);
/*
 * Waits briefly for a key that nobody else has had, or is UNFINISHED. @bits is
 * a multiple of 8 within the card's limits.
 */
enum kw_status kw_search_take(KwSearch *search, unsigned bits, EVP_PKEY **key);

#endif
