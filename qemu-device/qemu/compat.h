/* SPDX-License-Identifier: GPL-2.0-or-later */
/* QEMU's headers, and every test of its version. */
#ifndef KEYWAY_COMPAT_H
#define KEYWAY_COMPAT_H

#if QEMU_VERSION_MAJOR < 10
#error "The Keyway model needs QEMU 10.0"
#endif

#include "crypto/secret_common.h"
#include "hw/pci/msix.h"
#include "hw/pci/pci_bus.h"
#include "hw/pci/pci_device.h"
#include "hw/qdev-properties.h"
#include "migration/vmstate.h"
#include "qapi/error.h"
#include "qapi/visitor.h"
#include "qemu/log.h"
#include "qemu/main-loop.h"
#include "qemu/rcu.h"
#include "qemu/timer.h"
#include "system/runstate.h"

#include "exec/address-spaces.h"

#endif
