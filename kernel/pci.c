// SPDX-License-Identifier: GPL-2.0
/* The PCI driver: joins a card to the rest of the module, and relays what the bus does to it. */
#include <linux/cc_platform.h>
#include <linux/idr.h>
#include <linux/module.h>

#include "kernel/card/forget.h"
#include "kernel/card/health.h"
#include "kernel/card/interrupts.h"
#include "kernel/card/selftest.h"
#include "kernel/card/sysfs.h"
#include "kernel/crypto/registry.h"
#include "kernel/route/dispatch.h"
#include "kernel/route/sysfs_driver.h"
#include "pci.h"

static DEFINE_IDA(kw_indexes);

static struct class kw_class = {
	.name = "keyway",
	.dev_groups = kw_card_groups,
};

static void kw_on_service(struct work_struct *work)
{
	struct kw_card *card = container_of(work, struct kw_health, on_service)->card;

	kw_algorithms_register(kw_card_capabilities(card, KW_CLASS_BULK) |
			       kw_card_capabilities(card, KW_CLASS_PUBKEY));
}

static void kw_release(struct device *dev)
{
	struct kw_card *card = container_of(dev, struct kw_card, dev);

	kfree(card->pci_state);
	kfree(card);
}

static struct kw_card *kw_alloc_card(struct pci_dev *pdev, unsigned int index)
{
	struct kw_card *card = kzalloc(sizeof(*card), GFP_KERNEL);

	if (!card)
		return NULL;

	card->pdev = pdev;
	card->index = index;
	device_initialize(&card->dev);
	card->dev.class = &kw_class;
	card->dev.parent = &pdev->dev;
	card->dev.release = kw_release;
	return card;
}

/* Why a card must get no key until root has put it online, or NULL if it need not wait. */
static const char *kw_reason_to_distrust(struct pci_dev *pdev)
{
	if (cc_platform_has(CC_ATTR_GUEST_MEM_ENCRYPT))
		return "this guest does not trust its host";
	/* The kernel marks only tunnelled devices as untrusted, but any can be plugged in there. */
	for (; pdev; pdev = pci_upstream_bridge(pdev)) {
		if (pdev->untrusted || pdev->external_facing)
			return "it is behind an external port";
	}
	return NULL;
}

static void kw_say_how_to_admit(struct kw_card *card, const char *reason)
{
	dev_notice(&card->dev,
		   "the card stays offline, since %s; \"keywayctl online %s\" admits it\n", reason,
		   dev_name(&card->dev));
}

/* A card that fails its test is still bound: it is tried again, and sysfs says why it is out. */
static int kw_probe(struct pci_dev *pdev, const struct pci_device_id *id)
{
	const char *distrust = kw_reason_to_distrust(pdev);
	struct kw_card *card;
	int index, err;

	index = ida_alloc_max(&kw_indexes, KW_MAX_CARDS - 1, GFP_KERNEL);
	if (index == -ENOSPC)
		return dev_err_probe(&pdev->dev, index, "only %d cards can be used\n",
				     KW_MAX_CARDS);
	if (index < 0)
		return index;

	card = kw_alloc_card(pdev, index);
	if (!card) {
		err = -ENOMEM;
		goto free_index;
	}
	err = kw_health_init(card, kw_on_service) ?: kw_forget_init(card);
	err = err ?: dev_set_name(&card->dev, "keyway%d", index) ?: kw_card_init(card);
	err = err ?: kw_interrupts_request(card);
	if (err)
		goto put_card;
	err = kw_card_save_pci_state(card) ?: kw_selftest_init(card) ?: device_add(&card->dev);
	if (err)
		goto free_interrupts;

	pci_set_drvdata(pdev, card);
	kw_dispatch_add_card(card);
	if (distrust) {
		kw_say_how_to_admit(card, distrust);
		return 0;
	}
	/* So that the algorithms are there when modprobe returns. */
	kw_health_online(card);
	flush_work(&card->health->on_service);
	return 0;

free_interrupts:
	kw_interrupts_free(card);
put_card:
	cancel_delayed_work_sync(&card->watchdog);
	put_device(&card->dev);
free_index:
	ida_free(&kw_indexes, index);
	return err;
}

/*
 * Each step ends one way of reaching the card: its requests move elsewhere, then
 * submitters, sysfs and interrupts are waited out, and nothing can queue the work again.
 */
static void kw_remove(struct pci_dev *pdev)
{
	struct kw_card *card = pci_get_drvdata(pdev);

	kw_health_remove(card);
	kw_dispatch_remove_card(card);
	device_del(&card->dev);
	kw_interrupts_free(card);
	cancel_delayed_work_sync(&card->watchdog);
	cancel_work_sync(&card->health->on_service);
	ida_free(&kw_indexes, card->index);
	put_device(&card->dev);
}

static void kw_pause(struct pci_dev *pdev)
{
	kw_health_suspend(pci_get_drvdata(pdev), KW_FAULT_NONE);
}

static void kw_continue(struct pci_dev *pdev)
{
	kw_health_resume(pci_get_drvdata(pdev));
}

static int kw_suspend(struct device *dev)
{
	const char *distrust = kw_reason_to_distrust(to_pci_dev(dev));
	struct kw_card *card = dev_get_drvdata(dev);

	/* The card that wakes up may not be the one that root admitted. */
	if (distrust) {
		int err = kw_health_offline(card);

		if (err)
			return err;
		kw_say_how_to_admit(card, distrust);
	}
	kw_pause(to_pci_dev(dev));
	return 0;
}

static int kw_resume(struct device *dev)
{
	kw_continue(to_pci_dev(dev));
	return 0;
}

/* Even a non-fatal error may have damaged a command or a result, so every one is replayed. */
static pci_ers_result_t kw_error_detected(struct pci_dev *pdev, pci_channel_state_t state)
{
	struct kw_card *card = pci_get_drvdata(pdev);

	kw_health_suspend(card, KW_FAULT_PCIE_ERROR);
	if (state != pci_channel_io_perm_failure)
		return PCI_ERS_RESULT_NEED_RESET;

	kw_health_give_up(card);
	return PCI_ERS_RESULT_DISCONNECT;
}

static pci_ers_result_t kw_slot_reset(struct pci_dev *pdev)
{
	kw_card_restore_pci_state(pci_get_drvdata(pdev));
	return PCI_ERS_RESULT_RECOVERED;
}

static const struct pci_error_handlers kw_error_handlers = {
	.error_detected = kw_error_detected,
	.slot_reset = kw_slot_reset,
	.resume = kw_continue,
	.reset_prepare = kw_pause,
	.reset_done = kw_continue,
};

static DEFINE_SIMPLE_DEV_PM_OPS(kw_pm_ops, kw_suspend, kw_resume);

static const struct pci_device_id kw_ids[] = { { PCI_DEVICE(KW_PCI_VENDOR, KW_PCI_DEVICE) }, {} };
MODULE_DEVICE_TABLE(pci, kw_ids);

static struct pci_driver kw_driver = {
	.name = "keyway",
	.id_table = kw_ids,
	.probe = kw_probe,
	.remove = kw_remove,
	.shutdown = kw_pause,
	.err_handler = &kw_error_handlers,
	.groups = kw_driver_groups,
	/* Probing may load modules, and that waits for every asynchronous probe. */
	.driver.probe_type = PROBE_FORCE_SYNCHRONOUS,
	.driver.pm = pm_sleep_ptr(&kw_pm_ops),
};

int kw_pci_register(void)
{
	int err = class_register(&kw_class);

	if (err)
		return err;
	err = pci_register_driver(&kw_driver);
	if (err)
		class_unregister(&kw_class);
	return err;
}

void kw_pci_unregister(void)
{
	pci_unregister_driver(&kw_driver);
	class_unregister(&kw_class);
}
