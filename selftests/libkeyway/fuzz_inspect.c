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
	static bool seen[KW_SEALED_VERSION_2 + 1][UINT8_MAX + 1];
	struct keyway_sealed_terms terms;
	struct keyway_sealed_info info;
	struct kw_shape shape;
	int err = keyway_sealed_inspect(data, size, &info);

	require(keyway_sealed_read_terms(data, size, &terms) == err);
	if (err) {
		require((err == -EILSEQ || err == -EPROTO) && !info.type && !info.fields[0].data);
		return 0;
	}
	require(size <= KEYWAY_SEALED_MAX && info.uses);
	if (info.version == KW_SEALED_VERSION)
		require(terms.origin == KEYWAY_ORIGIN_UNKNOWN && !terms.expires);
	else
		require(info.version == KW_SEALED_VERSION_2 &&
			(terms.origin == KEYWAY_ORIGIN_GENERATED ||
			 terms.origin == KEYWAY_ORIGIN_IMPORTED));
	require(kw_key_info(info.type) && kw_key_takes_uses(kw_key_info(info.type), info.uses));
	require(lies_inside(info.fields[0], data, size) && lies_inside(info.fields[1], data, size));
	require(!kw_check_shape(&shape, info.type, info.fields, 2, KW_INTENT_IMPORT) &&
		!shape.has_private);

	if (!seen[info.version][info.type])
		(void)fprintf(stderr, "accepted format %u type %d\n", info.version, info.type);
	seen[info.version][info.type] = true;
	return 0;
}
