# SPDX-License-Identifier: GPL-2.0
define token_test
OUTPUTS += selftests/token/$(1)
selftests/token/$(1).srcs := selftests/token/$(1).c selftests/token/support.c \
	selftests/token/outsider.c $(2)
selftests/token/$(1).cflags = $$(PKCS11_CFLAGS) -Wno-missing-prototypes
selftests/token/$(1).deps := $(B)/lib/keyway-pkcs11.so
selftests/token/$(1).libs := -Wl,-z,now -l:keyway-pkcs11.so -lcrypto
endef
$(foreach name,access contents damage erasure formats memory pins sharing,$(eval $(call token_test,$(name))))
$(foreach name,crashes reseal,$(eval $(call token_test,$(name),selftests/token/interrupt.c)))
$(eval $(call token_test,sealed,selftests/token/interrupt.c selftests/lib/counters.c \
	$(TOKEN_SURVEY_SRCS) libuser/ossl/hash.c))

$(eval $(call token_test,survey,$(TOKEN_SURVEY_SRCS) libuser/ossl/hash.c))

OUTPUTS += selftests/token/fuzz
selftests/token/fuzz.cc := clang
selftests/token/fuzz.srcs := selftests/token/fuzz.c selftests/token/support.c $(PKCS11_SRCS)
selftests/token/fuzz.cflags = $(PKCS11_CFLAGS) -fsanitize=fuzzer,address,undefined \
	-fno-sanitize-recover=all -Wno-missing-prototypes
selftests/token/fuzz.deps := $(B)/lib/libkeyway.so
selftests/token/fuzz.libs := -lkeyway -lcrypto
