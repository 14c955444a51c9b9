# SPDX-License-Identifier: GPL-2.0
OUTPUTS += selftests/fuzz/engine selftests/fuzz/seeds selftests/fuzz/traffic

selftests/fuzz/engine.cc := clang
selftests/fuzz/engine.srcs := selftests/fuzz/engine.c selftests/fuzz/host.c $(ENGINE_SRCS)
selftests/fuzz/engine.cflags := -fsanitize=fuzzer $(SANITIZERS)
selftests/fuzz/engine.deps := $(DEVICE_TEST_LIB)
selftests/fuzz/engine.libs := $(ENGINE_LIBS)

selftests/fuzz/seeds.srcs := selftests/fuzz/seeds.c
selftests/fuzz/seeds.deps := $(DEVICE_TEST_LIB)
selftests/fuzz/seeds.libs := $(ENGINE_LIBS)

selftests/fuzz/traffic.srcs := selftests/fuzz/traffic.c selftests/fuzz/actions.c
selftests/fuzz/traffic.deps := $(DEVICE_TEST_LIB) $(B)/selftests/device/sanitized/libcore.a
selftests/fuzz/traffic.libs := $(SANITIZERS) $(ENGINE_LIBS)
