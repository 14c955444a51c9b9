/* SPDX-License-Identifier: GPL-2.0-or-later */
/* QEMU maps this BAR, so the guest reads it without a message to us. */
#include <endian.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "presence.h"
#include "uapi/keyway_card.h"

static uint32_t *bar;

static ssize_t access_unmapped(vfu_ctx_t *context, char *bytes, size_t count,
                               loff_t offset, bool write)
{
    if (!write) {
        memcpy(bytes, (char *)bar + offset, count);
    }
    return (ssize_t)count;
}

int presence_setup(vfu_ctx_t *context)
{
    int fd = memfd_create("keywayd-presence", MFD_CLOEXEC | MFD_ALLOW_SEALING);

    /* Sealed, or the client could truncate it under us. */
    if (fd < 0 || ftruncate(fd, KW_PRESENCE_SIZE) ||
        fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL)) {
        return -1;
    }
    bar = mmap(NULL, KW_PRESENCE_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, fd,
               0);
    if (bar == MAP_FAILED) {
        return -1;
    }
    return vfu_setup_region(context,
                            VFU_PCI_DEV_BAR0_REGION_IDX + KW_PRESENCE_BAR,
                            KW_PRESENCE_SIZE, access_unmapped,
                            VFU_REGION_FLAG_RW | VFU_REGION_FLAG_MEM, NULL, 0,
                            fd, 0);
}

void presence_set(bool present)
{
    *bar = present ? htole32(KW_PRESENT) : 0;
}
