# SPDX-License-Identifier: GPL-2.0
OUTPUTS += selftests/soak-server selftests/soak-units
selftests/soak-server.srcs := selftests/soak/server.c
selftests/soak-server.libs := -lssl -lcrypto
selftests/soak-units.srcs := selftests/soak/units.c libuser/tools/shared/cli.c \
	$(addprefix libuser/tools/keyway-soak/,http.c latency.c)
selftests/soak-units.libs := -lm
