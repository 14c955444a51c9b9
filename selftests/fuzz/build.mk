# SPDX-License-Identifier: GPL-2.0
OUTPUTS += selftests/fuzz/engine selftests/fuzz/seeds selftests/fuzz/traffic

selftests/fuzz/engine.cc := clang
selftests/fuzz/engine.srcs := selftests/fuzz/engine.c selftests/fuzz/host.c \
	$(wildcard qemu-device/engine/*.c qemu-device/engine/*/*.c)
selftests/fuzz/engine.cflags := -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all
selftests/fuzz/engine.deps := $(DEVICE_TEST_LIB)
selftests/fuzz/engine.libs := -lcrypto

selftests/fuzz/seeds.srcs := selftests/fuzz/seeds.c
selftests/fuzz/seeds.deps := $(DEVICE_TEST_LIB)
selftests/fuzz/seeds.libs := -lcrypto

selftests/fuzz/traffic.srcs := selftests/fuzz/traffic.c selftests/fuzz/actions.c
selftests/fuzz/traffic.deps := $(DEVICE_TEST_LIB)
selftests/fuzz/traffic.libs := -lcrypto
