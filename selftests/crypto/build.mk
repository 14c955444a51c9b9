# SPDX-License-Identifier: GPL-2.0
OUTPUTS += selftests/crypto/helpers.a
selftests/crypto/helpers.a.srcs := selftests/lib/cavp.c selftests/lib/counters.c \
	$(patsubst %,selftests/crypto/%.c, \
		agreement bytes ciphers curves layout numbers place rsa transform)

# crypto_program OUTPUT, SOURCE
define crypto_program
OUTPUTS += $(1)
$(1).srcs := $(2)
$(1).deps := $(B)/selftests/crypto/helpers.a
$(1).libs := -lcrypto
endef

$(eval $(call crypto_program,bin/keyway-load,selftests/crypto/load_tool.c))
$(foreach test,$(wildcard selftests/crypto/*_test.c), \
	$(eval $(call crypto_program,$(test:.c=),$(test))))
selftests/crypto/mldsa_test.libs := $(ENGINE_LIBS)
