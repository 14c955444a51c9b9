// SPDX-License-Identifier: GPL-2.0
/* Marks PCI ports as external, as a machine's firmware would and QEMU's does not. */
#include <linux/moduleparam.h>
#include <linux/pci.h>

static int set_external_ports(const char *value, const struct kernel_param *param)
{
	struct pci_dev *pdev = NULL;
	bool external;
	int err = kstrtobool(value, &external);

	if (err)
		return err;
	for_each_pci_dev(pdev) {
		if (pci_is_bridge(pdev))
			pdev->external_facing = external;
	}
	return 0;
}

static const struct kernel_param_ops external_ports_ops = { .set = set_external_ports };

module_param_cb(external_ports, &external_ports_ops, NULL, 0200);
MODULE_PARM_DESC(external_ports, "Whether every PCI port faces outwards");
