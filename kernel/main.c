// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>

#include "kernel/card/card.h"
#include "kernel/crypto/caller.h"
#include "kernel/crypto/paes.h"
#include "kernel/crypto/pubkey.h"
#include "kernel/crypto/registry.h"
#include "kernel/dev/node.h"
#include "kernel/dev/schedule.h"
#include "kernel/route/party.h"
#include "kernel/route/policy.h"
#include "kernel/route/turn.h"
#include "pci.h"

#define CREATE_TRACE_POINTS
#include "kernel/base/trace.h"

static int __init kw_init(void)
{
	int err;

	kw_policy_fix_priority();
	kw_party_module_init();
	kw_algorithms_module_init();
	err = kw_caller_module_init();
	if (err)
		return err;
	err = kw_pubkey_module_init();
	if (err)
		goto exit_caller;
	err = kw_paes_module_init();
	if (err)
		goto exit_pubkey;
	err = kw_card_module_init();
	if (err)
		goto exit_paes;
	err = kw_pci_register();
	if (err)
		goto exit_card;
	err = kw_node_register();
	if (err)
		goto unregister_pci;
	return 0;

unregister_pci:
	kw_pci_unregister();
exit_card:
	/* Probing can have run before the failure. */
	kw_schedule_module_exit();
	kw_algorithms_unregister();
	kw_share_module_exit();
	kw_turn_module_exit();
	kw_card_module_exit();
exit_paes:
	kw_paes_module_exit();
exit_pubkey:
	kw_pubkey_module_exit();
exit_caller:
	kw_caller_module_exit();
	return err;
}

/* Every transform and descriptor pins the module, so none is open. */
static void __exit kw_exit(void)
{
	kw_node_unregister();
	kw_pci_unregister();
	kw_schedule_module_exit();
	kw_algorithms_unregister();
	kw_share_module_exit();
	kw_turn_module_exit();
	kw_card_module_exit();
	kw_paes_module_exit();
	kw_pubkey_module_exit();
	kw_caller_module_exit();
}

module_init(kw_init);
module_exit(kw_exit);

#ifdef CONFIG_X86
/* So that the CPU is timed, and falls back, at its best. */
MODULE_SOFTDEP("pre: aesni_intel");
#endif
MODULE_DESCRIPTION("Keyway PCI crypto accelerator");
MODULE_LICENSE("GPL");
