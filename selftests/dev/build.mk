# SPDX-License-Identifier: GPL-2.0
DEV_TESTS := $(filter-out %/compat32,$(basename $(wildcard selftests/dev/*.c)))

OUTPUTS += selftests/dev/libdev.a $(DEV_TESTS)
selftests/dev/libdev.a.srcs := $(wildcard selftests/dev/lib/*.c) selftests/lib/counters.c \
	selftests/recovery/strike/card.c selftests/recovery/strike/qmp.c

define dev_test
$(1).srcs := $(1).c
$(1).cflags := -Wno-missing-field-initializers
$(1).deps := $(B)/selftests/dev/libdev.a $(B)/selftests/device/libdevice.a
$(1).libs := -lcrypto
endef
$(foreach test,$(DEV_TESTS),$(eval $(call dev_test,$(test))))

# With no C library, it needs no 32-bit package. x86's kernel headers serve both widths.
OUTPUTS += selftests/dev/compat32
selftests/dev/compat32.srcs := selftests/dev/compat32.c
selftests/dev/compat32.cflags := -m32 -ffreestanding -nostdlib -static -fno-pie \
	-fno-stack-protector -fno-sanitize=all -idirafter /usr/include/x86_64-linux-gnu
