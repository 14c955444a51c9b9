# SPDX-License-Identifier: GPL-2.0
"""Usage: use_cryptography.py RSA-FILE P256-FILE. Uses two sealed keys through pyca/cryptography."""

import sys
from pathlib import Path

import cryptography
from cryptography.hazmat.backends.openssl import backend
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, padding

rsa_file, ec_file = (Path(name).read_bytes() for name in sys.argv[1:])
sha256 = hashes.SHA256()

key = serialization.load_pem_private_key(ec_file, None)
key.public_key().verify(key.sign(b"text", ec.ECDSA(sha256)), b"text", ec.ECDSA(sha256))
peer = ec.generate_private_key(key.curve)
assert key.exchange(ec.ECDH(), peer.public_key()) == peer.exchange(ec.ECDH(), key.public_key())
assert ec_file == key.private_bytes(
    serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
)

# Its check of an RSA key multiplies the primes, which only the card has.
try:
    serialization.load_pem_private_key(rsa_file, None)
    sys.exit("a key with no primes passed the check")
except ValueError:
    pass
if int(cryptography.__version__.split(".")[0]) >= 39:
    key = serialization.load_pem_private_key(rsa_file, None, unsafe_skip_rsa_key_validation=True)
else:
    backend._rsa_skip_check_key = True
    key = serialization.load_pem_private_key(rsa_file, None)
for scheme in padding.PKCS1v15(), padding.PSS(padding.MGF1(sha256), 32):
    key.public_key().verify(key.sign(b"text", scheme, sha256), b"text", scheme, sha256)
oaep = padding.OAEP(padding.MGF1(sha256), sha256, None)
assert key.decrypt(key.public_key().encrypt(b"text", oaep), oaep) == b"text"
