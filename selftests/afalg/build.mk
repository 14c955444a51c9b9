# SPDX-License-Identifier: GPL-2.0
AFALG_KEYS := $(foreach bits,1024 2048 2056 4096,$(B)/selftests/afalg/rsa$(bits).pem)
AFALG_EXAMPLES := $(foreach name,agree seal sign,$(B)/selftests/afalg/example-$(name))
TARGETS += $(AFALG_KEYS) $(AFALG_EXAMPLES)

define afalg_test
OUTPUTS += selftests/afalg/$(1)
selftests/afalg/$(1).srcs := selftests/afalg/$(1).c selftests/afalg/oracle.c \
	selftests/lib/counters.c $(2)
selftests/afalg/$(1).cflags := -Wno-missing-prototypes
selftests/afalg/$(1).deps := $(B)/lib/libkeyway.so
selftests/afalg/$(1).libs := -lkeyway -lcrypto
endef
$(foreach name,sockets ciphers rsa curves sharing,$(eval $(call afalg_test,$(name))))
$(eval $(call afalg_test,vectors,selftests/lib/cavp.c))

# Made here because an emulated CPU would take minutes.
$(AFALG_KEYS): $(B)/selftests/afalg/rsa%.pem: | selftest-setup
	@mkdir -p $(@D)
	$(Q)openssl genpkey -quiet -algorithm RSA -pkeyopt rsa_keygen_bits:$* >$@

# As a user would build them: with nothing but what pkg-config says.
$(AFALG_EXAMPLES): $(B)/selftests/afalg/example-%: libuser/examples/%.c $(B)/lib/libkeyway.so \
		$(B)/include/keyway.h $(B)/lib/pkgconfig/libkeyway.pc | selftest-setup
	$(call show,CC)
	@mkdir -p $(@D)
	$(Q)$(CC) -Wall -Wextra -Werror $(CFLAGS) -o $@ $< \
		$$(PKG_CONFIG_PATH=$(B)/lib/pkgconfig pkg-config --cflags --libs libkeyway libcrypto)
