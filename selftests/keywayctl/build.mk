# SPDX-License-Identifier: GPL-2.0
# Keys of unusual make for "keywayctl key import", made here because an emulated CPU is slow.
odd_keys := $(B)/selftests/keywayctl

odd_key.three-primes := -algorithm RSA -pkeyopt rsa_keygen_primes:3
odd_key.rsa1025 := -algorithm RSA -pkeyopt rsa_keygen_bits:1025 -pkeyopt rsa_keygen_pubexp:3
odd_key.p521 := -algorithm EC -pkeyopt group:P-521 -aes128 -pass pass:word
odd_key.secp256k1 := -algorithm EC -pkeyopt group:secp256k1
odd_key.explicit := -algorithm EC -pkeyopt group:P-384 -pkeyopt encoding:explicit
odd_key.compressed := -algorithm EC -pkeyopt group:P-256 -pkeyopt point-format:compressed

TARGETS += $(patsubst %,$(odd_keys)/%.key,three-primes rsa1025 p521 secp256k1 explicit compressed)

# With each NAME.key comes NAME.pub, its public key in the usual form.
$(odd_keys)/%.key: | selftest-setup
	$(call show,GEN)
	@mkdir -p $(@D)
	$(Q)openssl genpkey -quiet $(odd_key.$*) -out $@
	$(Q)openssl pkey -passin pass:word -in $@ -pubout -out $(@:.key=.pub) \
		$(if $(filter EC,$(odd_key.$*)),-ec_conv_form uncompressed -ec_param_enc named_curve)
