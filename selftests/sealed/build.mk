# SPDX-License-Identifier: GPL-2.0
OUTPUTS += selftests/find-values
selftests/find-values.srcs := selftests/sealed/find_values.c
selftests/find-values.libs := -lcrypto
