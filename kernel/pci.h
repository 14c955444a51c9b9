/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KEYWAY_PCI_H
#define KEYWAY_PCI_H

int kw_pci_register(void);
void kw_pci_unregister(void);

#endif /* KEYWAY_PCI_H */
