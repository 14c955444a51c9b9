/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A key's header and fields. */
#ifndef KEYWAY_ENGINE_PARTS_H
#define KEYWAY_ENGINE_PARTS_H

#include "alg/family.h"

/*
 * Checks only the key's shape; a type with no row has one field. The parts
 * point into @bytes.
 */
bool kw_key_split(const uint8_t *bytes, size_t length, KwKeyParts *parts);

#endif
