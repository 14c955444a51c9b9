# SPDX-License-Identifier: BSD-2-Clause
OSSL_SRCS := $(wildcard libuser/ossl/*.c)
