// SPDX-License-Identifier: BSD-2-Clause
#include <errno.h>

#include "base/card.h"
#include "census.h"
#include "record.h"
#include "token.h"

static void ask_a_card(struct keyway_field blob, uint64_t old_master, struct census *census)
{
	uint8_t room[KEYWAY_SEALED_MAX];
	ssize_t length = keyway_reseal(card_context(), blob.data, blob.length, room, sizeof(room));
	uint64_t master = sealed_master(blob);

	if (length >= 0)
		census->waiting += sealed_master((struct keyway_field){ room, length }) != master;
	else if (length == -ENOKEY && master != old_master)
		census->stranded++;
	else if (length != -EILSEQ) /* no wait will mend a damaged key */
		census->waiting++;
}

CK_RV census_take(struct keyway_field log, const struct unlocked *old, uint64_t master,
		  struct census *census)
{
	const struct record *record;

	*census = (struct census){};
	while ((record = log_next(&log))) {
		struct keyway_field blob;
		struct object *object;
		CK_RV rv = record_decode(record, old->credentials.token_key, &object);

		if (rv)
			return token_explain(rv);
		blob = attribute_bytes(object->list, CKA_KEYWAY_SEALED);
		census->all += !!blob.length;
		if (sealed_master(blob) == master)
			census->arrived++;
		else if (blob.length)
			ask_a_card(blob, binding_master(&old->binding), census);
		object_put(object);
	}
	return CKR_OK;
}
