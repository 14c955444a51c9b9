# SPDX-License-Identifier: GPL-2.0
# Certificates for "localhost", made here because an emulated CPU takes too long. Each NAME.crt has
# its key in NAME.key, and is signed by ca.crt.
pki := $(B)/selftests/servers

pki.rsa2048 := rsa:2048
pki.rsa4096 := rsa:4096
pki.rsa-pss := rsa-pss -pkeyopt rsa_keygen_bits:2048
pki.p256 := ec -pkeyopt ec_paramgen_curve:P-256
pki.p384 := ec -pkeyopt ec_paramgen_curve:P-384
pki_names := rsa2048 rsa4096 rsa-pss p256 p384

TARGETS += $(pki_names:%=$(pki)/%.crt) $(pki)/ca.crt $(pki)/ffdhe2048.pem
DEMO += $(addprefix selftests/servers/,rsa4096.crt ffdhe2048.pem)

# new_certificate OPTIONS: "req" cannot be told to keep its dots to itself.
new_certificate = said=$$(openssl req -config /dev/null -x509 -days 3650 -noenc \
	-keyout $(@:.crt=.key) -out $@ $(1) 2>&1) || { echo "$$said" >&2; false; }

ca_extensions := -addext basicConstraints=critical,CA:TRUE -addext keyUsage=keyCertSign

$(pki)/ca.crt: selftests/servers/build.mk | demo-setup
	$(call show,GEN)
	@mkdir -p $(@D)
	$(Q)$(call new_certificate,-newkey $(pki.p256) -subj '/CN=Keyway test CA' \
		$(ca_extensions))

$(pki_names:%=$(pki)/%.crt): $(pki)/%.crt: $(pki)/ca.crt
	$(call show,GEN)
	$(Q)$(call new_certificate,-newkey $(pki.$*) -CA $< -CAkey $(<:.crt=.key) \
		-subj /CN=localhost -addext subjectAltName=DNS:localhost)

$(pki)/ffdhe2048.pem: | demo-setup
	$(call show,GEN)
	@mkdir -p $(@D)
	$(Q)openssl genpkey -genparam -algorithm DH -pkeyopt group:ffdhe2048 -out $@

OUTPUTS += selftests/servers/reset-clients
selftests/servers/reset-clients.srcs := selftests/servers/reset_clients.c
selftests/servers/reset-clients.libs := -lssl -lcrypto
