# SPDX-License-Identifier: BSD-2-Clause
PKCS11_SRCS := $(filter-out %/survey.c,$(wildcard libuser/pkcs11/*/*.c)) $(OSSL_SRCS) \
	libuser/base/secret_memory.c
# These need libuser/ossl/hash.c too.
TOKEN_SURVEY_SRCS := $(patsubst %,libuser/pkcs11/%.c,base/buffer base/cpu base/table store/file \
	store/format store/layout store/store store/survey) libuser/base/secret_memory.c
PKCS11_CFLAGS = -Ilibuser/pkcs11 $(patsubst -I%,-isystem %,$(shell pkg-config --cflags p11-kit-1))

OUTPUTS += lib/keyway-pkcs11.so
lib/keyway-pkcs11.so.srcs := $(PKCS11_SRCS)
lib/keyway-pkcs11.so.cflags = $(PKCS11_CFLAGS)
lib/keyway-pkcs11.so.deps := $(B)/lib/libkeyway.so libuser/pkcs11/module.map
# It is never unloaded, because its libcrypto context is never freed.
# Binding a symbol late would spill the registers, and any key in them, onto the stack.
lib/keyway-pkcs11.so.libs := -Wl,--no-undefined,-Bsymbolic,-z,nodelete,-z,now,-rpath,'$$ORIGIN' \
	-Wl,--version-script=libuser/pkcs11/module.map -lkeyway -lcrypto
