# SPDX-License-Identifier: GPL-2.0-or-later
ENGINE_SRCS := $(wildcard qemu-device/engine/*.c qemu-device/engine/*/*.c)
KEYWAYD_SRCS := $(wildcard qemu-device/vfio-user/*.c qemu-device/vfio-user/*/*.c)
KEYWAYD_CFLAGS = -Wno-unused-parameter -isystem $(LIBVFIO_USER)/include
KEYWAYD_LIBS := $(ENGINE_LIBS) -ljson-c -linih -lsystemd

# The card with no front end.
OUTPUTS += obj/libcore.a
obj/libcore.a.srcs := $(wildcard qemu-device/core/*.c) $(ENGINE_SRCS)
obj/libcore.a.cflags := -Wno-unused-parameter

OUTPUTS += bin/keywayd
bin/keywayd.srcs := $(KEYWAYD_SRCS)
bin/keywayd.cflags = $(KEYWAYD_CFLAGS)
bin/keywayd.deps := $(B)/obj/libcore.a
bin/keywayd.libs = $(LIBVFIO_USER)/libvfio-user.a $(KEYWAYD_LIBS) -lcap -lseccomp
