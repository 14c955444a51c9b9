/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A key's header and fields. */
#include <string.h>

#include "parts.h"

bool kw_key_split(const uint8_t *bytes, size_t length, KwKeyParts *parts)
{
    struct kw_key_header header;
    size_t offset = sizeof(header);
    const struct kw_key_info *row;
    unsigned fields;

    if (length < sizeof(header)) {
        return false;
    }
    memcpy(&header, bytes, sizeof(header));
    row = kw_key_info(header.type);
    if (!kw_is_zero(header.reserved, sizeof(header.reserved))) {
        return false;
    }
    fields = row ? row->fields : 1;
    *parts = (KwKeyParts){ .type = header.type };
    for (unsigned i = 0; i < KW_KEY_FIELDS; i++) {
        KwField *field = &parts->fields[i];

        *field = (KwField){ bytes + offset, le16toh(header.length[i]) };
        offset += field->length;
        if (offset > length || (field->length && i >= fields)) {
            return false;
        }
    }
    return offset == length;
}
