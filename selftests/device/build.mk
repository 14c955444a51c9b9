# SPDX-License-Identifier: GPL-2.0
DEVICE_TESTS := $(basename $(wildcard selftests/device/*.c))
DEVICE_TEST_LIB := $(B)/selftests/device/libdevice.a

OUTPUTS += selftests/device/libdevice.a $(DEVICE_TESTS)
selftests/device/libdevice.a.srcs := $(wildcard selftests/device/lib/*.c) \
	selftests/crypto/bytes.c selftests/lib/cavp.c

define device_test
$(1).srcs := $(1).c
$(1).deps := $(DEVICE_TEST_LIB)
$(1).libs := -lcrypto
endef
$(foreach test,$(DEVICE_TESTS),$(eval $(call device_test,$(test))))

OUTPUTS += selftests/device/unseal
selftests/device/unseal.srcs := selftests/device/tools/unseal.c
selftests/device/unseal.deps := $(DEVICE_TEST_LIB)
selftests/device/unseal.libs := -lcrypto

selftests/device/cavp_reader.cflags := -Wno-missing-prototypes
