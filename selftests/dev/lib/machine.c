// SPDX-License-Identifier: GPL-2.0
#include "machine.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "counters.h"
#include "selftests/device/lib/support.h"
#include "selftests/recovery/strike/qmp.h"

#define LESSER_RSA_RATE 100
#define MAX_LINGER_US	50000 /* KW_MAX_LINGER_NS in the driver */

#define SKIPPED 4 /* the harness's exit status */

char *skip_reason;

static bool with_daemon(void)
{
	return *(getenv("KEYWAY_DAEMON") ?: "");
}

void need_built_in_card(void)
{
	if (with_daemon()) {
		stpcpy(skip_reason, "only QEMU's built-in card takes faults and shows its cache");
		_exit(SKIPPED);
	}
}

struct card card_in(enum slot slot)
{
	struct card card = { .slot = slot };

	MUST(card_find(&card));
	return card;
}

void set_online(enum slot slot, bool online)
{
	const char *state = online ? "online" : "offline";
	struct card card = card_in(slot);

	if (!card_is(&card, state))
		write_file(card.folder.is, "state", state);
}

void set_fault(enum slot slot, const char *fault)
{
	need_built_in_card();
	qmp("qom-set", "'path': 'kw%u', 'property': 'fault', 'value': '%s'", slot, fault);
}

long cached_keys(enum slot slot)
{
	need_built_in_card();
	return qmp("qom-get", "'path': 'kw%u', 'property': 'cached-keys'", slot);
}

void hold(enum slot slot, enum kw_class cls)
{
	set_fault(slot, cls == KW_CLASS_BULK ? "stall-bulk" : "stall-pubkey");
	/* A job that gave way to a process just served would wait for a held one to end. */
	usleep(MAX_LINGER_US);
}

void release(enum slot slot)
{
	if (!with_daemon())
		set_fault(slot, "none");
}

/* QEMU takes a card out of a slot that is switched off. */
void unplug_lesser_card(void)
{
	struct card card = card_in(LESSER_CARD);
	struct text slot = card_slot_folder(&card);

	need_built_in_card();
	write_file(slot.is, "power", "0");
	MUST(!card_find(&card));
	WAIT_UNTIL(!strcmp(read_file(slot.is, "adapter").is, "0"));
}

void plug_in_lesser_card(void)
{
	struct card card = { .slot = LESSER_CARD };

	qmp("device_add",
	    "'driver': 'keyway', 'id': 'kw%u', 'bus': 'rp%u', 'caps': %u, 'rsa-rate': %u, 'claim-1-1': true",
	    card.slot, card.slot, LESSER_CAPS, LESSER_RSA_RATE);
	WAIT_UNTIL(card_find(&card) && card_is(&card, "online"));
}

uint64_t cards_completed(void)
{
	return cards_counter("stats/completed");
}

uint64_t cards_pending(void)
{
	return cards_counter("stats/pending");
}

void machine_restore(void)
{
	struct card lesser = { .slot = LESSER_CARD };

	if (!card_find(&lesser))
		plug_in_lesser_card();
	release(FULL_CARD);
	release(LESSER_CARD);
	set_online(FULL_CARD, true);
	set_online(LESSER_CARD, false);
	WAIT_UNTIL(!cards_pending());
}
