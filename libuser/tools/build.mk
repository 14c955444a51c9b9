# SPDX-License-Identifier: BSD-2-Clause
OUTPUTS += bin/keywayctl bin/keyway-reseal-disk bin/keyway-soak

bin/keywayctl.srcs := $(wildcard libuser/tools/keywayctl/*.c libuser/tools/shared/*.c) \
	$(OSSL_SRCS) \
	$(TOKEN_SURVEY_SRCS)
bin/keywayctl.cflags = $(PKCS11_CFLAGS)
bin/keywayctl.deps := $(B)/lib/libkeyway.so
bin/keywayctl.libs := -Wl,-rpath,'$$ORIGIN/../lib' -lkeyway -lcrypto -ljson-c -lm

# Apart from keywayctl, which would otherwise load libcryptsetup's many libraries at every start.
bin/keyway-reseal-disk.srcs := libuser/tools/keyway-reseal-disk/main.c libuser/tools/shared/cli.c
bin/keyway-reseal-disk.deps := $(B)/lib/libkeyway.so
bin/keyway-reseal-disk.libs := -Wl,-rpath,'$$ORIGIN/../lib' -lkeyway -lcryptsetup -lm

bin/keyway-soak.srcs := $(wildcard libuser/tools/keyway-soak/*.c libuser/tools/shared/*.c)
bin/keyway-soak.libs := -lssl -lcrypto -ljson-c -lm
