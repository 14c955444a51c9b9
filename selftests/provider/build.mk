# SPDX-License-Identifier: GPL-2.0
PROVIDER_DATA := $(B)/selftests/provider/data

define provider_test
OUTPUTS += selftests/provider/$(1)
selftests/provider/$(1).srcs := selftests/provider/$(1).c selftests/provider/support.c \
	selftests/provider/operations.c selftests/lib/counters.c
selftests/provider/$(1).cflags := -Wno-missing-prototypes -Wno-missing-field-initializers
selftests/provider/$(1).libs := -lssl -lcrypto
endef
$(foreach name,signatures ciphers agreement handshakes sealed jobs processes cards,\
	$(eval $(call provider_test,$(name))))

OUTPUTS += selftests/provider/policy
selftests/provider/policy.srcs := selftests/provider/policy.c libuser/provider/policy.c
selftests/provider/policy.cflags := -Wno-missing-prototypes
selftests/provider/policy.libs := -Wl,--wrap=clock_gettime -lcrypto

TARGETS += $(PROVIDER_DATA)/always.cnf

# Made here because an emulated CPU would take minutes.
$(PROVIDER_DATA)/always.cnf: selftests/provider/make-data Documentation/examples/openssl.cnf \
		| selftest-setup
	$(call show,GEN)
	$(Q)$< $(@D)
