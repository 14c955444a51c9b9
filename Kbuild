# SPDX-License-Identifier: GPL-2.0
subdir-ccflags-y += -I$(src)

obj-m += kernel/
ifeq ($(KEYWAY_SELFTESTS),1)
obj-m += $(if $(wildcard $(src)/selftests/module/Kbuild),selftests/module/)
endif
