# SPDX-License-Identifier: GPL-2.0
OUTPUTS += selftests/bench/sweep
selftests/bench/sweep.srcs := selftests/bench/sweep.c
selftests/bench/sweep.deps := $(B)/selftests/crypto/helpers.a
selftests/bench/sweep.libs := -lcrypto

OUTPUTS += selftests/bench/sendfile
selftests/bench/sendfile.srcs := selftests/bench/sendfile.c \
	$(addprefix selftests/apps/ktls-stream/,connection.c keys.c)
selftests/bench/sendfile.libs := -lssl -lcrypto

OUTPUTS += selftests/bench/strings
selftests/bench/strings.srcs := selftests/bench/strings.c selftests/lib/counters.c
selftests/bench/strings.deps := $(B)/lib/libkeyway.so
selftests/bench/strings.libs := -lkeyway $(ENGINE_LIBS)

OUTPUTS += selftests/bench/calls
selftests/bench/calls.srcs := selftests/bench/calls.c
selftests/bench/calls.libs := -lcrypto

OUTPUTS += selftests/bench/free.so
selftests/bench/free.so.srcs := selftests/bench/free.c
selftests/bench/free.so.libs := -lcrypto
