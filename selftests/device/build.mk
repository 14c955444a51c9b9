# SPDX-License-Identifier: GPL-2.0
DEVICE_TESTS := $(basename $(notdir $(wildcard selftests/device/*.c)))
DEVICE_TEST_LIB := $(B)/selftests/device/libdevice.a
SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all

OUTPUTS += selftests/device/libdevice.a
selftests/device/libdevice.a.srcs := $(wildcard selftests/device/lib/*.c) \
	selftests/crypto/bytes.c selftests/lib/cavp.c

OUTPUTS += selftests/device/sanitized/libcore.a
selftests/device/sanitized/libcore.a.srcs := $(obj/libcore.a.srcs)
selftests/device/sanitized/libcore.a.cflags := -O1 $(SANITIZERS)

# Each test is compiled once, and linked with both builds of the core.
define device_test
OUTPUTS += selftests/device/$(1) selftests/device/sanitized/$(1)
selftests/device/$(1).srcs := selftests/device/$(1).c
selftests/device/$(1).deps := $(DEVICE_TEST_LIB) $(B)/obj/libcore.a
selftests/device/$(1).libs := $(ENGINE_LIBS)
selftests/device/sanitized/$(1).deps := $(B)/obj/selftests/device/$(1)/selftests/device/$(1).o \
	$(DEVICE_TEST_LIB) $(B)/selftests/device/sanitized/libcore.a
selftests/device/sanitized/$(1).libs := $(SANITIZERS) $(ENGINE_LIBS)
endef
$(foreach test,$(DEVICE_TESTS),$(eval $(call device_test,$(test))))

POORER_LIBCRYPTO := $(addprefix -Xlinker --wrap=,EC_GROUP_new_by_curve_name EVP_KEYMGMT_fetch \
	gcry_cipher_open)
selftests/device/core.libs += $(POORER_LIBCRYPTO)
selftests/device/sanitized/core.libs += $(POORER_LIBCRYPTO)

OUTPUTS += selftests/device/unseal
selftests/device/unseal.srcs := selftests/device/tools/unseal.c
selftests/device/unseal.deps := $(DEVICE_TEST_LIB)
selftests/device/unseal.libs := $(ENGINE_LIBS)

selftests/device/cavp_reader.cflags := -Wno-missing-prototypes
