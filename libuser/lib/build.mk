# SPDX-License-Identifier: BSD-2-Clause
OUTPUTS += lib/libkeyway.so.1
lib/libkeyway.so.1.srcs := $(wildcard libuser/lib/*.c libuser/lib/*/*.c) libuser/base/secret_memory.c
lib/libkeyway.so.1.deps := libuser/lib/libkeyway.map
lib/libkeyway.so.1.libs := -Wl,-soname,libkeyway.so.1,--no-undefined \
	-Wl,--version-script=libuser/lib/libkeyway.map

TARGETS += $(B)/lib/libkeyway.so $(B)/include/keyway.h $(B)/lib/pkgconfig/libkeyway.pc

$(B)/lib/libkeyway.so: $(B)/lib/libkeyway.so.1
	$(Q)ln -sf $(<F) $@

$(B)/include/keyway.h: libuser/lib/keyway.h
	$(Q)install -D -m 644 $< $@

# For use in the build tree, wherever that is.
$(B)/lib/pkgconfig/libkeyway.pc: libuser/lib/libkeyway.pc.in
	@mkdir -p $(@D)
	$(Q)sed 's|@LIBDIR@|$${pcfiledir}/..|; s|@INCLUDEDIR@|$${pcfiledir}/../../include|' $< >$@
