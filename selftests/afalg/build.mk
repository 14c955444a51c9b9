# SPDX-License-Identifier: GPL-2.0
OUTPUTS += selftests/afalg/sockets
selftests/afalg/sockets.srcs := selftests/afalg/sockets.c selftests/libkeyway/oracle.c \
	selftests/lib/counters.c
selftests/afalg/sockets.cflags := -Wno-missing-prototypes
selftests/afalg/sockets.libs := -lcrypto
