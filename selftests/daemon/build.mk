# SPDX-License-Identifier: GPL-2.0
DAEMON_TEST_CFLAGS = -isystem $(LIBVFIO_USER)/include -Wno-missing-field-initializers

OUTPUTS += selftests/daemon/libdaemon.a
selftests/daemon/libdaemon.a.srcs := $(wildcard selftests/daemon/lib/*.c)
selftests/daemon/libdaemon.a.cflags = $(DAEMON_TEST_CFLAGS)

define daemon_test
OUTPUTS += selftests/daemon/$(1)
selftests/daemon/$(1).srcs := selftests/daemon/$(1).c
selftests/daemon/$(1).cflags = $$(DAEMON_TEST_CFLAGS)
selftests/daemon/$(1).deps := $(B)/selftests/daemon/libdaemon.a \
	$(B)/selftests/device/libdevice.a $(B)/obj/libcore.a
selftests/daemon/$(1).libs := $(ENGINE_LIBS) -ljson-c
endef
$(foreach test,survival policy client_faults,$(eval $(call daemon_test,$(test))))

OUTPUTS += selftests/daemon/filters
selftests/daemon/filters.srcs := selftests/daemon/filters.c qemu-device/vfio-user/base/confine.c
selftests/daemon/filters.libs := -lcap -lseccomp

OUTPUTS += selftests/daemon/sanitized-keywayd
selftests/daemon/sanitized-keywayd.srcs := $(filter-out %/confine.c,$(KEYWAYD_SRCS)) \
	selftests/daemon/unconfined.c
selftests/daemon/sanitized-keywayd.cflags = $(KEYWAYD_CFLAGS) -O1 $(SANITIZERS)
selftests/daemon/sanitized-keywayd.deps := $(B)/selftests/device/sanitized/libcore.a
selftests/daemon/sanitized-keywayd.libs = $(LIBVFIO_USER)/libvfio-user.a $(KEYWAYD_LIBS)

OUTPUTS += selftests/daemon/sign-loop
selftests/daemon/sign-loop.srcs := selftests/daemon/sign_loop.c
selftests/daemon/sign-loop.libs := -lcrypto
