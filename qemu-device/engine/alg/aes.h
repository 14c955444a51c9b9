/* SPDX-License-Identifier: GPL-2.0-or-later */
/* AES over mapped buffers whose lengths have been checked. */
#ifndef KEYWAY_ENGINE_AES_H
#define KEYWAY_ENGINE_AES_H

#include "../base/buffer.h"
#include "../base/cache.h"
#include "uapi/keyway_algorithms.h"

typedef struct KwAesJob {
    const struct kw_cipher_params *params;
    bool decrypt;
    size_t text_length;
    const KwBuffer *src, *dst;
    uint8_t *scratch; /* room for the text */
    uint8_t next_iv[KW_AES_BLOCK_BYTES];
} KwAesJob;

bool kw_aes_available(const struct kw_cipher_info *row);
enum kw_status kw_aes_key_new(const struct kw_cipher_info *row,
                              const uint8_t *bytes, size_t length, KwKey **key);
enum kw_status kw_aes_run(KwKey *key, KwAesJob *job);

#endif
