# SPDX-License-Identifier: GPL-2.0
PKCS11_TESTS := $(basename $(wildcard selftests/pkcs11/*.c))
pkcs11_test_cflags = $(PKCS11_CFLAGS) -Wno-missing-field-initializers

OUTPUTS += selftests/pkcs11/libcaller.a $(PKCS11_TESTS)
selftests/pkcs11/libcaller.a.srcs := $(wildcard selftests/pkcs11/lib/*.c)
selftests/pkcs11/libcaller.a.cflags = $(pkcs11_test_cflags)

define pkcs11_test
$(1).srcs := $(1).c
$(1).cflags = $$(pkcs11_test_cflags)
$(1).deps := $(addprefix $(B)/selftests/,pkcs11/libcaller.a dev/libdev.a device/libdevice.a)
$(1).libs := -lcrypto
endef
$(foreach test,$(PKCS11_TESTS),$(eval $(call pkcs11_test,$(test))))

TARGETS += $(B)/selftests/pkcs11/peers/.done
$(B)/selftests/pkcs11/peers/.done: | selftest-setup
	@selftests/pkcs11/unpack-peers $(@D)
