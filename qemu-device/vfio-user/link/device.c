/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The card as libvfio-user presents it. */
#include <endian.h>
#include <err.h>
#include <errno.h>
#include <string.h>
#include <sys/socket.h>

#include "config_space.h"
#include "device.h"
#include "presence.h"
#include "supervisor.h"
#include "uapi/keyway_card.h"

#define MAX_REGIONS 65535 /* QEMU's own limit */
/* Firmware and video memory are never shared, and are smaller than this. */
#define LEAST_RAM_BYTES (100 << 20)

/*
 * The library keeps descriptors to itself, and the engines need them. So each
 * request is looked at before the library takes it, which copies them.
 */
static struct __attribute__((packed)) {
    struct vfio_user_header header;
    union {
        struct vfio_user_dma_map map;
        struct vfio_user_dma_unmap unmap;
        struct vfio_irq_set irqs;
    };
} request;
static int request_fd = -1;

static bool warned_of_private_ram;

static ssize_t access_registers(vfu_ctx_t *context, char *bytes, size_t count,
                                loff_t offset, bool write)
{
    uint64_t value = 0;

    if (count > sizeof(value)) {
        errno = EINVAL;
        return -1;
    }
    if (write) {
        memcpy(&value, bytes, count);
        supervisor_write(offset, count, le64toh(value));
    } else {
        value = htole64(supervisor_read(offset, count));
        memcpy(bytes, &value, count);
    }
    return (ssize_t)count;
}

static void follow_bus_master(void)
{
    presence_set(config_is_bus_master());
    supervisor_set_bus_master(config_is_bus_master());
}

static int reset(vfu_ctx_t *context, vfu_reset_type_t type)
{
    config_reset();
    supervisor_reset();
    follow_bus_master();
    if (type == VFU_RESET_LOST_CONN) {
        supervisor_set_interrupt(-1);
        supervisor_set_connection(-1);
        warned_of_private_ram = false;
    }
    return 0;
}

static ssize_t access_config(vfu_ctx_t *context, char *bytes, size_t count,
                             loff_t offset, bool write)
{
    if (!write) {
        config_read(offset, bytes, count);
    } else if (config_write(offset, (uint8_t *)bytes, count)) {
        reset(context, VFU_RESET_PCI_FLR);
    } else {
        follow_bus_master();
    }
    return (ssize_t)count;
}

static void map(vfu_ctx_t *context, vfu_dma_info_t *info)
{
    Order order = { ORDER_MAP, info->prot, (uintptr_t)info->iova.iov_base,
                    info->iova.iov_len, request.map.offset };

    /* A peek also finds the descriptor of a message further on. */
    if (request_fd >= 0 && info->vaddr) {
        supervisor_map(&order, request_fd);
    } else if (order.size >= LEAST_RAM_BYTES && !warned_of_private_ram) {
        warnx("the card cannot reach the guest's memory: give QEMU "
              "-object memory-backend-memfd,share=on");
        warned_of_private_ram = true;
    }
}

static void unmap(vfu_ctx_t *context, vfu_dma_info_t *info)
{
    supervisor_unmap((uintptr_t)info->iova.iov_base, info->iova.iov_len);
}

vfu_ctx_t *device_create(const char *path)
{
    vfu_ctx_t *context = vfu_create_ctx(VFU_TRANS_SOCK, path,
                                        LIBVFIO_USER_FLAG_ATTACH_NB, NULL,
                                        VFU_DEV_TYPE_PCI);

    config_reset();
    if (context &&
        (vfu_pci_init(context, VFU_PCI_TYPE_EXPRESS, PCI_HEADER_TYPE_NORMAL,
                      0) ||
         vfu_setup_region(context, VFU_PCI_DEV_CFG_REGION_IDX,
                          PCI_CFG_SPACE_EXP_SIZE, access_config,
                          VFU_REGION_FLAG_RW | VFU_REGION_FLAG_ALWAYS_CB, NULL,
                          0, -1, 0) ||
         vfu_setup_region(context, VFU_PCI_DEV_BAR0_REGION_IDX, KW_BAR_SIZE,
                          access_registers,
                          VFU_REGION_FLAG_RW | VFU_REGION_FLAG_MEM, NULL, 0, -1,
                          0) ||
         presence_setup(context) ||
         vfu_setup_device_nr_irqs(context, VFU_DEV_MSI_IRQ, 1) ||
         vfu_setup_device_dma(context, MAX_REGIONS, map, unmap) ||
         vfu_setup_device_reset_cb(context, reset) ||
         vfu_realize_ctx(context))) {
        return NULL;
    }
    return context;
}

static bool peek_at_body(int socket, size_t size)
{
    size += sizeof(request.header);
    return request.header.msg_size >= size &&
           recv(socket, &request, size, MSG_PEEK | MSG_DONTWAIT) ==
               (ssize_t)size;
}

static void take_interrupt(void)
{
    if (request.irqs.index == VFIO_PCI_MSI_IRQ_INDEX && !request.irqs.start &&
        request.irqs.flags & VFIO_IRQ_SET_ACTION_TRIGGER &&
        (request.irqs.flags & VFIO_IRQ_SET_DATA_EVENTFD ||
         !request.irqs.count)) {
        supervisor_set_interrupt(request_fd);
        request_fd = -1;
    }
}

static bool preview(int socket)
{
    if (!channel_receive(socket, &request, sizeof(request.header), &request_fd,
                         MSG_PEEK | MSG_DONTWAIT)) {
        return false;
    }
    switch (request.header.cmd) {
    case VFIO_USER_DMA_MAP:
        return peek_at_body(socket, sizeof(request.map));
    case VFIO_USER_DMA_UNMAP:
        /* The library reads these flags, and a bitmap's size, unchecked. */
        return peek_at_body(socket, sizeof(request.unmap)) &&
               !(request.unmap.flags & VFIO_DMA_UNMAP_FLAG_GET_DIRTY_BITMAP);
    case VFIO_USER_DEVICE_SET_IRQS:
        if (!peek_at_body(socket, sizeof(request.irqs))) {
            return false;
        }
        take_interrupt();
        return true;
    default:
        return true;
    }
}

bool device_serve(vfu_ctx_t *context)
{
    bool ok = preview(vfu_get_poll_fd(context)) && vfu_run_ctx(context) >= 0;

    replace_fd(&request_fd, -1);
    return ok;
}
