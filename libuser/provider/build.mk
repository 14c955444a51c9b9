# SPDX-License-Identifier: BSD-2-Clause
OUTPUTS += lib/ossl-modules/keyway.so
lib/ossl-modules/keyway.so.srcs := $(wildcard libuser/provider/*.c libuser/provider/*/*.c) \
	$(OSSL_SRCS) libuser/base/secret_memory.c
lib/ossl-modules/keyway.so.cflags := -fvisibility=hidden
lib/ossl-modules/keyway.so.deps := $(B)/lib/libkeyway.so
# It is never unmapped, because a program's wait contexts may outlive it and then call it.
lib/ossl-modules/keyway.so.libs := -Wl,--no-undefined,-z,nodelete,-rpath,'$$ORIGIN/..' \
	-lkeyway -lcrypto
