# SPDX-License-Identifier: GPL-2.0
crypto_helpers := $(B)/selftests/crypto/helpers.a

OUTPUTS += selftests/crypto/helpers.a
selftests/crypto/helpers.a.srcs := \
	$(patsubst %,selftests/crypto/%.c,bytes ciphers layout numbers rsa transform)

OUTPUTS += bin/keyway-load
bin/keyway-load.srcs := selftests/crypto/load_tool.c
bin/keyway-load.deps := $(crypto_helpers)
bin/keyway-load.libs := -lcrypto
