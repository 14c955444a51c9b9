# SPDX-License-Identifier: GPL-2.0
OUTPUTS += selftests/recovery/strike
selftests/recovery/strike.srcs := $(wildcard selftests/recovery/strike/*.c)

OUTPUTS += selftests/recovery/churn
selftests/recovery/churn.srcs := selftests/recovery/churn.c

OUTPUTS += selftests/recovery/starve-probe
selftests/recovery/starve-probe.srcs := selftests/recovery/starve_probe.c \
	selftests/recovery/strike/card.c
