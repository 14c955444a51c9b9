// SPDX-License-Identifier: GPL-2.0
/* libFuzzer's target for keyway_sealed_inspect(), and for the check of what it finds. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "libuser/lib/core/check.h"
#include "uapi/keyway_sealed.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void require(bool holds)
{
	if (!holds)
		abort();
}

static bool lies_inside(struct keyway_field field, const uint8_t *data, size_t size)
{
	const uint8_t *start = field.data;

	return start >= data + sizeof(struct kw_sealed_header) &&
	       start + field.length < data + size - KW_SEALED_TAG_BYTES;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static bool seen[UINT8_MAX + 1];
	struct keyway_sealed_info info;
	struct kw_shape shape;
	int err = keyway_sealed_inspect(data, size, &info);

	if (err) {
		require((err == -EILSEQ || err == -EPROTO) && !info.type && !info.fields[0].data);
		return 0;
	}
	require(size <= KEYWAY_SEALED_MAX && info.version == 1 && info.uses && info.uses < 8);
	require(kw_key_info(info.type) && kw_key_takes_uses(kw_key_info(info.type), info.uses));
	require(lies_inside(info.fields[0], data, size) && lies_inside(info.fields[1], data, size));
	require(!kw_check_shape(&shape, info.type, info.fields, 2, KW_INTENT_IMPORT) &&
		!shape.has_private);

	if (!seen[info.type])
		(void)fprintf(stderr, "accepted type %d\n", info.type);
	seen[info.type] = true;
	return 0;
}
