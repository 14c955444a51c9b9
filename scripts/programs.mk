# SPDX-License-Identifier: GPL-2.0
# Builds user space from the build.mk fragments. Documentation/testing.rst has their variables.

B := build
CACHE := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/keyway
export KEYWAY_KSELFTEST_DIR := $(CACHE)/kselftest
LIBVFIO_USER := $(CACHE)/libvfio-user
# See scripts/rig/libcrypto.sh.
ENGINE_LIBS := -L$(CACHE)/libcrypto -lcrypto -lgcrypt -lsodium

CFLAGS ?= -O2 -g
KEYWAY_CFLAGS := -std=gnu11 -D_GNU_SOURCE -Wall -Wextra -Werror -Wshadow -Wmissing-prototypes \
	-pthread -I.
# The harness declares parameters that a test need not use.
SELFTEST_CFLAGS := -isystem $(KEYWAY_KSELFTEST_DIR) -Iselftests/lib -Wno-unused-parameter

OUTPUTS :=
TARGETS :=
DEMO :=
include $(sort $(shell find libuser -name build.mk 2>/dev/null))
PRODUCT := $(OUTPUTS:%=$(B)/%) $(TARGETS)
include qemu-device/vfio-user/build.mk
DAEMON_OUTPUTS := $(filter-out $(PRODUCT),$(OUTPUTS:%=$(B)/%))
include $(sort $(shell find selftests -name build.mk))

.PHONY: product programs demo-programs print-cflags
.PHONY: product-setup daemon-setup selftest-setup demo-setup

product: $(PRODUCT)
programs: $(OUTPUTS:%=$(B)/%) $(TARGETS) | selftest-setup
demo-programs: $(PRODUCT) $(DAEMON_OUTPUTS) $(DEMO:%=$(B)/%) | demo-setup

# An installation sees to its own packages, and wants none of the rig's.
product-setup:
	@$(if $(PACKAGES_READY),:,scripts/setup packages libuser)

daemon-setup: product-setup
	@scripts/setup libvfio-user

demo-setup: product-setup
	@scripts/setup packages scripts/demo.packages

selftest-setup: daemon-setup
	@scripts/setup packages selftests scripts/demo.packages
	@scripts/setup kselftest

Q := $(if $(V),,@)
show = $(if $(V),,@printf '  %-3s %s\n' $(1) $@)

is_product = $(filter $(B)/$(1),$(PRODUCT))
is_shared = $(findstring .so,$(suffix $(1)) $(suffix $(basename $(1))))
is_daemon = $(filter $(B)/$(1),$(DAEMON_OUTPUTS))
setup_for = $(strip $(if $(call is_product,$(1)),product,\
	$(if $(call is_daemon,$(1)),daemon,$(if $(filter $(1),$(DEMO)),demo,selftest))))-setup
objects_of = $(patsubst %.c,$(B)/obj/$(1)/%.o,$($(1).srcs))
cflags_of = $(KEYWAY_CFLAGS) $(if $(call is_product,$(1))$(call is_daemon,$(1)),,$(SELFTEST_CFLAGS)) \
	$(if $(call is_shared,$(1))$(filter %.a,$(1)),-fPIC) $(CPPFLAGS) $(CFLAGS) $($(1).cflags)
cc_of = $(or $($(1).cc),$(CC))

# record FILE,TEXT: writes only a change, so that what depends on FILE is rebuilt only then.
same = $(and $(findstring $(1),$(2)),$(findstring $(2),$(1)))
record = $(if $(call same,$(strip $(file <$(1))),$(strip $(2))),,\
	$(shell mkdir -p $(dir $(1)))$(file >$(1),$(2)))

define output_rules
$(B)/obj/$(1)/flags: $(call setup_for,$(1))
	@$$(call record,$$@,$$(call cc_of,$(1)) $$(call cflags_of,$(1)) $$(LDFLAGS) $$($(1).libs))

$(call objects_of,$(1)): $(B)/obj/$(1)/%.o: %.c $(B)/obj/$(1)/flags
	$$(call show,CC)
	@mkdir -p $$(@D)
	$(Q)$$(call cc_of,$(1)) $$(call cflags_of,$(1)) -MMD -MP -c -o $$@ $$<

$(B)/$(1): $(call objects_of,$(1)) $($(1).deps)
	$$(call show,LD)
	@mkdir -p $$(@D) && rm -f $$@
ifneq ($(filter %.a,$(1)),)
	$(Q)$$(AR) rcs $$@ $$(filter %.o,$$^)
else
	$(Q)$$(call cc_of,$(1)) $$(call cflags_of,$(1)) $(if $(call is_shared,$(1)),-shared) \
		$$(LDFLAGS) -L$(B)/lib -Wl,-rpath-link,$(B)/lib -o $$@ $$(filter %.o %.a,$$^) \
		$$($(1).libs)
endif
endef
$(foreach output,$(OUTPUTS),$(eval $(call output_rules,$(output))))

-include $(patsubst %.o,%.d,$(foreach output,$(OUTPUTS),$(call objects_of,$(output))))

# For clang-tidy: a line for each source, with its flags.
print-cflags:
	@:$(foreach o,$(OUTPUTS),$(foreach src,$($(o).srcs),$(info $(src) $(call cflags_of,$(o)))))
