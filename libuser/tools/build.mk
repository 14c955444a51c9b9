# SPDX-License-Identifier: BSD-2-Clause
OUTPUTS += bin/keywayctl bin/keyway-soak

bin/keywayctl.srcs := $(wildcard libuser/tools/keywayctl/*.c libuser/tools/shared/*.c)
bin/keywayctl.libs := -ljson-c -lm

bin/keyway-soak.srcs := $(wildcard libuser/tools/keyway-soak/*.c libuser/tools/shared/*.c)
bin/keyway-soak.libs := -lssl -lcrypto -ljson-c -lm
