# SPDX-License-Identifier: GPL-2.0
PROVIDER_DATA := $(B)/selftests/provider/data

define provider_test
OUTPUTS += selftests/provider/$(1)
selftests/provider/$(1).srcs := selftests/provider/$(1).c selftests/provider/support.c \
	selftests/provider/operations.c selftests/lib/counters.c
selftests/provider/$(1).cflags := -Wno-missing-prototypes -Wno-missing-field-initializers
selftests/provider/$(1).libs := -lssl -lcrypto
endef
$(foreach name,signatures ciphers agreement handshakes sealed jobs processes cards legacy \
	permission sandbox secrets,\
	$(eval $(call provider_test,$(name))))

# It must not be linked with libcrypto itself.
OUTPUTS += selftests/provider/libcryptos
selftests/provider/libcryptos.srcs := selftests/provider/libcryptos.c selftests/lib/counters.c
selftests/provider/libcryptos.cflags := -Wno-missing-prototypes

define provider_plugin
OUTPUTS += selftests/provider/plugin-$(1).so
selftests/provider/plugin-$(1).so.srcs := selftests/provider/plugin.c selftests/provider/operations.c
selftests/provider/plugin-$(1).so.cflags := -fvisibility=hidden -Wno-missing-prototypes \
	-Wno-missing-field-initializers
endef
$(foreach name,system private,$(eval $(call provider_plugin,$(name))))
selftests/provider/plugin-system.so.libs := -lcrypto
selftests/provider/plugin-private.so.deps := $(PROVIDER_DATA)/libprivat.so.3
selftests/provider/plugin-private.so.libs := $(PROVIDER_DATA)/libprivat.so.3 \
	-Wl,-rpath,'$$ORIGIN/data'

# A copy under another name of the same length, which the loader takes for another library.
$(PROVIDER_DATA)/libprivat.so.3: | selftest-setup
	$(call show,GEN)
	@mkdir -p $(@D)
	$(Q)LC_ALL=C sed 's/libcrypto\.so\.3/$(@F)/' "$$($(CC) -print-file-name=libcrypto.so)" >$@

OUTPUTS += selftests/provider/policy
selftests/provider/policy.srcs := selftests/provider/policy.c libuser/provider/shared/policy.c
selftests/provider/policy.cflags := -Wno-missing-prototypes
selftests/provider/policy.libs := -Wl,--wrap=clock_gettime -lcrypto

TARGETS += $(PROVIDER_DATA)/always.cnf

# Made here because an emulated CPU would take minutes.
$(PROVIDER_DATA)/always.cnf: selftests/provider/make-data Documentation/examples/openssl.cnf \
		| selftest-setup
	$(call show,GEN)
	$(Q)$< $(@D)

OUTPUTS += selftests/provider/der
selftests/provider/der.srcs := selftests/provider/der.c libuser/ossl/ecdsa.c selftests/crypto/bytes.c
selftests/provider/der.cflags := -Wno-missing-prototypes
selftests/provider/der.libs := -lcrypto
