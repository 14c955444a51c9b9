# SPDX-License-Identifier: GPL-2.0
OUTPUTS += selftests/stock/confine
selftests/stock/confine.srcs := selftests/stock/confine.c
selftests/stock/confine.libs := -lseccomp
