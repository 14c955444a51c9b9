# SPDX-License-Identifier: GPL-2.0
OUTPUTS += bin/ktls-stream
bin/ktls-stream.srcs := $(wildcard selftests/apps/ktls-stream/*.c)
bin/ktls-stream.libs := -lssl -lcrypto

OUTPUTS += selftests/apps/ktls-close
selftests/apps/ktls-close.srcs := selftests/apps/ktls-close.c \
	$(addprefix selftests/apps/ktls-stream/,connection.c keys.c)
selftests/apps/ktls-close.libs := -lssl -lcrypto

# Made here because finding primes takes an emulated CPU too long.
TARGETS += $(B)/selftests/apps/rsa2048.pem $(B)/selftests/apps/rsa4096.pem
$(B)/selftests/apps/rsa%.pem: | demo-setup
	$(call show,GEN)
	@mkdir -p $(@D)
	$(Q)openssl genpkey -quiet -algorithm RSA -pkeyopt rsa_keygen_bits:$* -out $@

DEMO += bin/ktls-stream selftests/apps/rsa2048.pem

# The kernel's own test, which is not held to our warnings. Some 6.12 releases took its rekeying
# cases without the parameter that they pass, and do not compile unless the argument is dropped.
kernel_tls_source := $(KEYWAY_KSELFTEST_DIR)/net/tls.c
kernel_tls_mend := '-Dtls_crypto_info_init(a,b,c,...)=tls_crypto_info_init(a,b,c)'
TARGETS += $(B)/selftests/apps/kernel-tls
$(B)/selftests/apps/kernel-tls: selftests/apps/patient_alarm.c | selftest-setup
	$(call show,CC)
	@mkdir -p $(@D)
	$(Q)$(CC) -w -o $@ $< -Wl,--wrap=alarm $(kernel_tls_source) \
		$(if $(shell grep -l key_generation $(kernel_tls_source)),,$(kernel_tls_mend))
