# SPDX-License-Identifier: BSD-2-Clause
OUTPUTS += bin/keywayctl
bin/keywayctl.srcs := $(wildcard libuser/tools/keywayctl/*.c)
bin/keywayctl.libs := -ljson-c -lm
