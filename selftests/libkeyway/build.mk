# SPDX-License-Identifier: GPL-2.0
LIBKEYWAY_OUT := $(B)/selftests/libkeyway
LIBKEYWAY_KEYS := $(foreach bits,1024 2048 2056 4096,$(LIBKEYWAY_OUT)/rsa$(bits).pem)
LIBKEYWAY_EXAMPLES := $(foreach name,agree batch seal sign,$(LIBKEYWAY_OUT)/example-$(name))
TARGETS += $(LIBKEYWAY_KEYS) $(LIBKEYWAY_EXAMPLES)

# libkeyway_test NAME[,MORE-SOURCES]
define libkeyway_test
OUTPUTS += selftests/libkeyway/$(1)
selftests/libkeyway/$(1).srcs := $(addprefix selftests/libkeyway/,$(1).c oracle.c support.c) \
	selftests/lib/counters.c $(2)
selftests/libkeyway/$(1).cflags := -Wno-missing-prototypes
selftests/libkeyway/$(1).deps := $(B)/lib/libkeyway.so
selftests/libkeyway/$(1).libs := -lkeyway -lcrypto
endef
$(foreach name,arrival capabilities ciphers contexts curves daemon masters paddings queues rate \
	rsa sandbox seal-xts sealed secrets sharing strings,$(eval $(call libkeyway_test,$(name))))
$(eval $(call libkeyway_test,vectors,selftests/lib/cavp.c))

LIBKEYWAY_CHECKS := libuser/lib/core/check.c $(wildcard libuser/lib/family/*.c)

OUTPUTS += selftests/libkeyway/inputs
selftests/libkeyway/inputs.srcs := selftests/libkeyway/inputs.c libuser/lib/dev/request.c \
	$(LIBKEYWAY_CHECKS)
selftests/libkeyway/inputs.cflags := -Wno-missing-prototypes

OUTPUTS += selftests/libkeyway/fuzz_inspect
selftests/libkeyway/fuzz_inspect.cc := clang
selftests/libkeyway/fuzz_inspect.srcs := selftests/libkeyway/fuzz_inspect.c \
	libuser/lib/core/sealed_inspect.c $(LIBKEYWAY_CHECKS)
selftests/libkeyway/fuzz_inspect.cflags := -fsanitize=fuzzer,address,undefined \
	-fno-sanitize-recover=all

# Made here because an emulated CPU would take minutes.
$(LIBKEYWAY_KEYS): $(LIBKEYWAY_OUT)/rsa%.pem: | selftest-setup
	@mkdir -p $(@D)
	$(Q)openssl genpkey -quiet -algorithm RSA -pkeyopt rsa_keygen_bits:$* >$@

# As a user would build them: with nothing but what pkg-config says.
$(LIBKEYWAY_EXAMPLES): $(LIBKEYWAY_OUT)/example-%: libuser/examples/%.c $(B)/lib/libkeyway.so \
		$(B)/include/keyway.h $(B)/lib/pkgconfig/libkeyway.pc | selftest-setup
	$(call show,CC)
	@mkdir -p $(@D)
	$(Q)$(CC) -Wall -Wextra -Werror $(CFLAGS) -o $@ $< \
		$$(PKG_CONFIG_PATH=$(B)/lib/pkgconfig pkg-config --cflags --libs libkeyway libcrypto)
