/* SPDX-License-Identifier: BSD-2-Clause */
/**
 * DOC: libkeyway
 *
 * Cryptography on a Keyway card. Build with ``pkg-config --cflags --libs libkeyway``.
 *
 * Errors are negative errno values, which keyway_strerror() explains. A failed call leaves
 * its handle usable. Any thread may use a handle at any time, and so may a child after fork(),
 * except while that process is closing it. No call is interrupted by a signal. An output may
 * be the same buffer as the input, but must not overlap it otherwise.
 */
#ifndef KEYWAY_H
#define KEYWAY_H

#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#ifdef __cplusplus
extern "C" {
#endif

struct keyway;
struct keyway_cipher;
struct keyway_aead;
struct keyway_key;
struct keyway_queue;

/**
 * keyway_open() - make the context from which all other handles come
 * @keyway: receives the context
 *
 * Handles use /dev/keyway if it can be opened, and otherwise AF_ALG. KEYWAY_TRANSPORT=dev or afalg
 * in the environment forces one. The node is opened at once, so call this before dropping root or
 * entering a chroot. Whether the card can be reached shows only when a handle is opened, so a
 * context may be older than the module or the card.
 *
 * Return: 0 or an error; -ENOPROTOOPT for an unknown transport.
 */
int keyway_open(struct keyway **keyway);

/**
 * keyway_open_dev() - like keyway_open(), but use only /dev/keyway, whatever the environment says
 * @keyway: receives the context
 *
 * Return: 0 or an error.
 */
int keyway_open_dev(struct keyway **keyway);

/**
 * keyway_expect_sandbox() - stop opening /dev/keyway again, except to use a sealed key
 * @keyway: a context from keyway_open_dev()
 *
 * The library opens the node again if it could not at first, or if the program has closed its
 * descriptor. A seccomp filter may kill for that. After this call, what would have opened the node
 * fails instead, with the first error or -EBADF. It suits a caller that can use the CPU.
 */
void keyway_expect_sandbox(struct keyway *keyway);

/**
 * keyway_close() - free a context, after all of its handles
 * @keyway: the context, or NULL
 */
void keyway_close(struct keyway *keyway);

/**
 * keyway_strerror() - explain an error
 * @error: as returned by a function here
 *
 * Return: a constant line of English, with no newline.
 */
const char *keyway_strerror(int error);

/**
 * enum keyway_cipher_mode - the unauthenticated ciphers
 * @KEYWAY_AES_ECB: whole blocks, with no IV
 * @KEYWAY_AES_CBC: whole blocks
 * @KEYWAY_AES_CTR: the counter is all 128 bits of the IV, big-endian
 * @KEYWAY_AES_XTS: one data unit a call; the IV is the tweak
 */
enum keyway_cipher_mode {
	KEYWAY_AES_ECB = 1,
	KEYWAY_AES_CBC = 2,
	KEYWAY_AES_CTR = 3,
	KEYWAY_AES_XTS = 4,
};

/**
 * define KEYWAY_IV_SIZE - the 16 bytes of a cipher's IV
 */
#define KEYWAY_IV_SIZE 16

/**
 * keyway_cipher_open() - load a key for an unauthenticated cipher
 * @keyway: the context
 * @mode: the cipher and its mode
 * @key: 16, 24 or 32 bytes; twice that for XTS
 * @key_length: in bytes
 * @cipher: receives the handle
 *
 * Return: 0 or an error.
 */
int keyway_cipher_open(struct keyway *keyway, enum keyway_cipher_mode mode, const void *key,
		       size_t key_length, struct keyway_cipher **cipher);

/**
 * keyway_cipher_open_sealed() - like keyway_cipher_open(), with a sealed key; needs /dev/keyway
 * @keyway: the context
 * @mode: the cipher and its mode
 * @blob: of type %KEYWAY_KEY_AES_XTS for XTS, and otherwise %KEYWAY_KEY_AES
 * @length: of @blob
 * @cipher: receives the handle
 *
 * Return: 0, or an error as from keyway_key_import_sealed(); -EPERM for a blob of another type.
 */
int keyway_cipher_open_sealed(struct keyway *keyway, enum keyway_cipher_mode mode, const void *blob,
			      size_t length, struct keyway_cipher **cipher);

/**
 * keyway_cipher_close() - wipe the key and free the handle
 * @cipher: the handle, or NULL
 */
void keyway_cipher_close(struct keyway_cipher *cipher);

/**
 * keyway_cipher_encrypt() - encrypt, with no padding
 * @cipher: the handle
 * @iv: KEYWAY_IV_SIZE bytes, unused in ECB. On success, CBC and CTR leave here the IV of the
 *	next block, so that a message can be passed in pieces of whole blocks.
 * @in: the plaintext
 * @length: whole blocks for ECB and CBC, anything for CTR, one unit of 16 or more for XTS
 * @out: receives @length bytes
 *
 * Return: 0 or an error; -EMSGSIZE if an XTS unit is more than the transport carries.
 */
int keyway_cipher_encrypt(struct keyway_cipher *cipher, void *iv, const void *in, size_t length,
			  void *out);

/**
 * keyway_cipher_decrypt() - the reverse of keyway_cipher_encrypt()
 * @cipher: the handle
 * @iv: as for encryption
 * @in: the ciphertext
 * @length: as for encryption
 * @out: receives @length bytes
 *
 * Return: 0 or an error.
 */
int keyway_cipher_decrypt(struct keyway_cipher *cipher, void *iv, const void *in, size_t length,
			  void *out);

/**
 * enum keyway_aead_mode - the authenticated ciphers
 * @KEYWAY_AES_GCM: with a 96-bit nonce
 */
enum keyway_aead_mode {
	KEYWAY_AES_GCM = 16,
};

/**
 * define KEYWAY_NONCE_SIZE - the 12 bytes of an AEAD's nonce
 */
#define KEYWAY_NONCE_SIZE 12

/**
 * keyway_aead_open() - load a key for an authenticated cipher
 * @keyway: the context
 * @mode: the cipher and its mode
 * @key: 16, 24 or 32 bytes
 * @key_length: in bytes
 * @tag_length: 4, 8, or 12 to 16
 * @aead: receives the handle
 *
 * Return: 0 or an error.
 */
int keyway_aead_open(struct keyway *keyway, enum keyway_aead_mode mode, const void *key,
		     size_t key_length, size_t tag_length, struct keyway_aead **aead);

/**
 * keyway_aead_open_sealed() - like keyway_aead_open(), with a sealed key; needs /dev/keyway
 * @keyway: the context
 * @mode: the cipher and its mode
 * @blob: of type %KEYWAY_KEY_AES
 * @length: of @blob
 * @tag_length: 4, 8, or 12 to 16
 * @aead: receives the handle
 *
 * Return: as for keyway_cipher_open_sealed().
 */
int keyway_aead_open_sealed(struct keyway *keyway, enum keyway_aead_mode mode, const void *blob,
			    size_t length, size_t tag_length, struct keyway_aead **aead);

/**
 * keyway_aead_close() - wipe the key and free the handle
 * @aead: the handle, or NULL
 */
void keyway_aead_close(struct keyway_aead *aead);

/**
 * keyway_aead_encrypt() - encrypt and authenticate one message
 * @aead: the handle
 * @nonce: KEYWAY_NONCE_SIZE bytes, never used twice with one key
 * @aad: data that is authenticated only
 * @aad_length: may be 0
 * @in: the plaintext
 * @length: may be 0
 * @out: receives the ciphertext, then the tag
 * @room: the size of @out
 *
 * Return: the result's length, or an error; -EMSGSIZE if it is more than the transport carries.
 */
ssize_t keyway_aead_encrypt(struct keyway_aead *aead, const void *nonce, const void *aad,
			    size_t aad_length, const void *in, size_t length, void *out,
			    size_t room);

/**
 * keyway_aead_decrypt() - check and decrypt one message
 * @aead: the handle
 * @nonce: as for encryption
 * @aad: as for encryption
 * @aad_length: may be 0
 * @in: the ciphertext, then the tag
 * @length: of both
 * @out: receives the plaintext, and nothing beyond it
 * @room: the size of @out
 *
 * Return: the plaintext's length, or an error. A wrong tag gives -EBADMSG and zeros in @out.
 */
ssize_t keyway_aead_decrypt(struct keyway_aead *aead, const void *nonce, const void *aad,
			    size_t aad_length, const void *in, size_t length, void *out,
			    size_t room);

/**
 * enum keyway_key_type - the types of key
 * @KEYWAY_KEY_RSA: 1024 to 4096 bits, with the fields of &enum keyway_rsa_field
 * @KEYWAY_KEY_P256: a NIST curve of 32 bytes, with those of &enum keyway_ec_field
 * @KEYWAY_KEY_P384: likewise, of 48 bytes
 * @KEYWAY_KEY_P521: likewise, of 66 bytes; not over AF_ALG
 * @KEYWAY_KEY_X25519: with the fields of &enum keyway_string_field
 * @KEYWAY_KEY_DH: 1536 to 8192 bits, with the fields of &enum keyway_dh_field
 * @KEYWAY_KEY_SECP256K1: like %KEYWAY_KEY_P256, on that curve of SEC 2; not over AF_ALG
 * @KEYWAY_KEY_ED25519: signs whole messages, and has the fields of &enum keyway_string_field
 * @KEYWAY_KEY_ML_DSA_44: likewise
 * @KEYWAY_KEY_ML_DSA_65: likewise
 * @KEYWAY_KEY_ML_DSA_87: likewise
 * @KEYWAY_KEY_ML_KEM_768: encapsulates secrets, and has the same fields
 * @KEYWAY_KEY_ML_KEM_1024: likewise
 * @KEYWAY_KEY_AES: only to be sealed, for keyway_cipher_open_sealed(). Its first field is the key.
 * @KEYWAY_KEY_AES_XTS: likewise, for XTS
 * @KEYWAY_KEY_RSA_PSS: an RSA key that does nothing but PSS
 *
 * AF_ALG has none of the types from %KEYWAY_KEY_ED25519 on.
 */
enum keyway_key_type {
	KEYWAY_KEY_RSA = 1,
	KEYWAY_KEY_P256 = 2,
	KEYWAY_KEY_P384 = 3,
	KEYWAY_KEY_P521 = 4,
	KEYWAY_KEY_X25519 = 5,
	KEYWAY_KEY_DH = 6,
	KEYWAY_KEY_SECP256K1 = 9,
	KEYWAY_KEY_ED25519 = 10,
	KEYWAY_KEY_ML_DSA_44 = 11,
	KEYWAY_KEY_ML_DSA_65 = 12,
	KEYWAY_KEY_ML_DSA_87 = 13,
	KEYWAY_KEY_ML_KEM_768 = 14,
	KEYWAY_KEY_ML_KEM_1024 = 15,
	KEYWAY_KEY_AES = 8,
	KEYWAY_KEY_AES_XTS = 16,
	KEYWAY_KEY_RSA_PSS = 17,
};

/**
 * struct keyway_field - one value of a key
 * @data: an unsigned big-endian integer, which may have leading zeros. A point is x then y,
 *	  each of the curve's size. Other types have strings of fixed sizes.
 * @length: in bytes; 0 if the value is absent
 */
struct keyway_field {
	const void *data;
	size_t length;
};

/**
 * enum keyway_rsa_field - the values of an RSA key
 * @KEYWAY_RSA_N: the modulus
 * @KEYWAY_RSA_E: the public exponent
 * @KEYWAY_RSA_D: the private exponent
 * @KEYWAY_RSA_P: the first prime
 * @KEYWAY_RSA_Q: the second prime
 * @KEYWAY_RSA_DP: d mod (p-1)
 * @KEYWAY_RSA_DQ: d mod (q-1)
 * @KEYWAY_RSA_QINV: 1/q mod p
 *
 * A public key has N and E, and a private one D too. The rest are used if all five are there.
 */
enum keyway_rsa_field {
	KEYWAY_RSA_N,
	KEYWAY_RSA_E,
	KEYWAY_RSA_D,
	KEYWAY_RSA_P,
	KEYWAY_RSA_Q,
	KEYWAY_RSA_DP,
	KEYWAY_RSA_DQ,
	KEYWAY_RSA_QINV,
};

/**
 * enum keyway_ec_field - the values of a key on a curve, which has either or both
 * @KEYWAY_EC_PRIVATE: the private value
 * @KEYWAY_EC_POINT: the public point
 */
enum keyway_ec_field {
	KEYWAY_EC_PRIVATE,
	KEYWAY_EC_POINT,
};

/**
 * enum keyway_string_field - the values of a key, as its standard encodes them
 * @KEYWAY_STRING_PRIVATE: the private value; for ML-DSA and ML-KEM, the seed
 * @KEYWAY_STRING_PUBLIC: the public key. A private key needs none.
 * @KEYWAY_STRING_EXPANDED: ML-KEM's decapsulation key, in place of the seed. It cannot be sealed.
 */
enum keyway_string_field {
	KEYWAY_STRING_PRIVATE,
	KEYWAY_STRING_PUBLIC,
	KEYWAY_STRING_EXPANDED,
};

/**
 * enum keyway_dh_field - the values of a DH key
 * @KEYWAY_DH_P: the prime
 * @KEYWAY_DH_G: the generator
 * @KEYWAY_DH_Q: optional. It asks for the peer's subgroup check, which AF_ALG refuses with
 *	-EOPNOTSUPP.
 * @KEYWAY_DH_PRIVATE: the private value
 */
enum keyway_dh_field {
	KEYWAY_DH_P,
	KEYWAY_DH_G,
	KEYWAY_DH_Q,
	KEYWAY_DH_PRIVATE,
};

/**
 * keyway_key_import() - load a public or private key
 * @keyway: the context
 * @type: the algorithm
 * @fields: indexed by the type's enum above; copied
 * @count: of @fields; those beyond it are absent
 * @key: receives the handle
 *
 * Return: 0 or an error.
 */
int keyway_key_import(struct keyway *keyway, enum keyway_key_type type,
		      const struct keyway_field *fields, size_t count, struct keyway_key **key);

/**
 * keyway_key_generate() - make a fresh key pair
 * @keyway: the context
 * @type: any but RSA and AES
 * @fields: DH's group; otherwise none
 * @count: of @fields
 * @key: receives the handle
 *
 * Return: 0 or an error.
 */
int keyway_key_generate(struct keyway *keyway, enum keyway_key_type type,
			const struct keyway_field *fields, size_t count, struct keyway_key **key);

/**
 * keyway_key_transient() - make a key for an operation or two, with no call to the driver
 * @keyway: the context
 * @type: the algorithm
 * @fields: as for keyway_key_import(); KEYWAY_GENERATE and KEYWAY_CHECK need only the group
 * @count: of @fields
 * @key: receives the handle
 *
 * The key travels with each request, and no card keeps it. Its values are checked at each use.
 * A curve's key needs its point to verify.
 *
 * Return: 0 or an error.
 */
int keyway_key_transient(struct keyway *keyway, enum keyway_key_type type,
			 const struct keyway_field *fields, size_t count, struct keyway_key **key);

/**
 * keyway_key_close() - wipe the key and free the handle
 * @key: the handle, or NULL
 */
void keyway_key_close(struct keyway_key *key);

/**
 * keyway_key_size() - the size of the modulus or curve
 * @key: the handle
 *
 * Return: bytes. Points and ECDSA signatures have twice this size; RSA's signatures and
 * ciphertexts, secrets and other public values have exactly it, leading zeros included. For the
 * types from %KEYWAY_KEY_ED25519 on, use keyway_result_size().
 */
size_t keyway_key_size(const struct keyway_key *key);

/**
 * keyway_key_public() - the value to send to a peer
 * @key: any but RSA and AES
 * @out: receives the value
 * @room: the size of @out
 *
 * Return: its length, or an error.
 */
ssize_t keyway_key_public(struct keyway_key *key, void *out, size_t room);

/**
 * keyway_agree() - check a peer's public value and compute the shared secret
 * @key: a curve's or DH private key
 * @peer: the peer's value
 * @length: of @peer
 * @out: receives the secret
 * @room: the size of @out
 *
 * Return: the secret's length, or an error; -EINVAL if @peer fails its check.
 */
ssize_t keyway_agree(struct keyway_key *key, const void *peer, size_t length, void *out,
		     size_t room);

/**
 * enum keyway_scheme - RSA's paddings, and the ways to sign with ML-DSA
 * @KEYWAY_PADDING_NONE: raw RSA
 * @KEYWAY_PADDING_PKCS1: PKCS#1 v1.5, for signatures and encryption
 * @KEYWAY_PADDING_PSS: for signatures
 * @KEYWAY_PADDING_OAEP: for encryption
 * @KEYWAY_PADDING_TLS: decrypts a premaster secret; a bad one gives 48 random bytes
 * @KEYWAY_PADDING_PKCS1_EXPLICIT: decrypts PKCS#1 v1.5, and reports bad padding
 * @KEYWAY_PADDING_CONTEXT: ML-DSA with a context, which is the label
 * @KEYWAY_PADDING_PREHASHED: ML-DSA, given FIPS 204's 64-byte hash mu in place of the message
 *
 * AF_ALG has only raw RSA and PKCS#1 v1.5.
 */
enum keyway_scheme {
	KEYWAY_PADDING_NONE = 0,
	KEYWAY_PADDING_PKCS1 = 1,
	KEYWAY_PADDING_PSS = 2,
	KEYWAY_PADDING_OAEP = 3,
	KEYWAY_PADDING_TLS = 4,
	KEYWAY_PADDING_PKCS1_EXPLICIT = 16,
	KEYWAY_PADDING_CONTEXT = 17,
	KEYWAY_PADDING_PREHASHED = 18,
};

/**
 * enum keyway_hash - the hashes that a padding can name
 * @KEYWAY_HASH_NONE: see &struct keyway_padding
 * @KEYWAY_HASH_SHA1: SHA-1
 * @KEYWAY_HASH_SHA224: SHA-224
 * @KEYWAY_HASH_SHA256: SHA-256
 * @KEYWAY_HASH_SHA384: SHA-384
 * @KEYWAY_HASH_SHA512: SHA-512; AF_ALG has none of those that follow
 * @KEYWAY_HASH_SHA512_224: SHA-512/224
 * @KEYWAY_HASH_SHA512_256: SHA-512/256
 * @KEYWAY_HASH_SHA3_224: SHA3-224
 * @KEYWAY_HASH_SHA3_256: SHA3-256
 * @KEYWAY_HASH_SHA3_384: SHA3-384
 * @KEYWAY_HASH_SHA3_512: SHA3-512
 */
enum keyway_hash {
	KEYWAY_HASH_NONE = 0,
	KEYWAY_HASH_SHA1 = 1,
	KEYWAY_HASH_SHA224 = 2,
	KEYWAY_HASH_SHA256 = 3,
	KEYWAY_HASH_SHA384 = 4,
	KEYWAY_HASH_SHA512 = 5,
	KEYWAY_HASH_SHA512_224 = 6,
	KEYWAY_HASH_SHA512_256 = 7,
	KEYWAY_HASH_SHA3_224 = 8,
	KEYWAY_HASH_SHA3_256 = 9,
	KEYWAY_HASH_SHA3_384 = 10,
	KEYWAY_HASH_SHA3_512 = 11,
};

/**
 * define KEYWAY_SALT_ANY - lets PSS verification accept every salt length
 */
#define KEYWAY_SALT_ANY 0xffff

/**
 * struct keyway_padding - how RSA pads
 * @scheme: which padding
 * @hash: what made a signature's digest, or OAEP's hash. With none, PKCS#1 adds no DigestInfo.
 * @mgf1_hash: for PSS and OAEP; none means @hash
 * @salt_length: for PSS, in bytes. Verification also takes KEYWAY_SALT_ANY.
 * @label: for OAEP; or the context of ML-DSA, of up to 255 bytes
 * @tls_version: for TLS, the version in the client's hello
 * @tls_version2: for TLS, another version that the secret may start with, or 0
 *
 * A new scheme may add members at the end, which are read only for that scheme.
 */
struct keyway_padding {
	enum keyway_scheme scheme;
	enum keyway_hash hash;
	enum keyway_hash mgf1_hash;
	unsigned int salt_length;
	struct keyway_field label;
	uint16_t tls_version;
	uint16_t tls_version2;
};

/**
 * keyway_sign() - sign a digest, or with Ed25519 and ML-DSA a whole message
 * @key: a private key; over AF_ALG only RSA can sign
 * @padding: PKCS#1 or PSS for RSA; optional for ML-DSA; otherwise NULL
 * @digest: the message's hash, or the message
 * @length: of @digest
 * @out: receives the signature
 * @room: the size of @out
 *
 * Return: the signature's length, or an error; -EMSGSIZE if the message and context exceed 64 KiB.
 * ML-DSA signs a longer one with %KEYWAY_PADDING_PREHASHED.
 */
ssize_t keyway_sign(struct keyway_key *key, const struct keyway_padding *padding,
		    const void *digest, size_t length, void *out, size_t room);

/**
 * keyway_verify() - check a signature
 * @key: a key of any type that signs
 * @padding: PKCS#1 or PSS for RSA; optional for ML-DSA; otherwise NULL
 * @digest: the message's hash, or the message
 * @length: of @digest
 * @signature: for ECDSA, r then s, each of the curve's size
 * @signature_length: of @signature
 *
 * Return: 0 if it is good, -EKEYREJECTED if it is bad in any way, or another error.
 */
int keyway_verify(struct keyway_key *key, const struct keyway_padding *padding, const void *digest,
		  size_t length, const void *signature, size_t signature_length);

/**
 * keyway_encrypt() - RSA's public operation
 * @key: an RSA key
 * @padding: the scheme; NULL is none
 * @in: the plaintext
 * @length: the key's size with no padding; with PKCS#1, at least 11 less
 * @out: receives the ciphertext
 * @room: the size of @out
 *
 * Return: the ciphertext's length, or an error.
 */
ssize_t keyway_encrypt(struct keyway_key *key, const struct keyway_padding *padding, const void *in,
		       size_t length, void *out, size_t room);

/**
 * keyway_decrypt() - RSA's private operation
 * @key: a private RSA key
 * @padding: the scheme; NULL is none
 * @in: the ciphertext
 * @length: the key's size
 * @out: receives the plaintext
 * @room: the size of @out
 *
 * Bad PKCS#1 padding gives a made-up message, which is the same each time. That needs a card with
 * implicit rejection, or gives -EOPNOTSUPP. %KEYWAY_PADDING_PKCS1_EXPLICIT needs none, but lets a
 * stranger who can send many ciphertexts decrypt one.
 *
 * Return: the plaintext's length, or an error; -EBADMSG for other bad padding.
 */
ssize_t keyway_decrypt(struct keyway_key *key, const struct keyway_padding *padding, const void *in,
		       size_t length, void *out, size_t room);

/**
 * keyway_encapsulate() - make a secret, and the ciphertext that carries it to a key's owner
 * @key: an ML-KEM key
 * @out: receives the secret of 32 bytes, then the ciphertext
 * @room: the size of @out
 *
 * Return: the length of both, or an error.
 */
ssize_t keyway_encapsulate(struct keyway_key *key, void *out, size_t room);

/**
 * keyway_decapsulate() - recover the secret of keyway_encapsulate()
 * @key: a private ML-KEM key
 * @in: the ciphertext. One that was changed gives another secret, and no error.
 * @length: of @in
 * @out: receives the secret
 * @room: the size of @out
 *
 * Return: the secret's length, or an error.
 */
ssize_t keyway_decapsulate(struct keyway_key *key, const void *in, size_t length, void *out,
			   size_t room);

/**
 * enum keyway_operation - what a request does
 * @KEYWAY_ENCRYPT: with a cipher, an AEAD or an RSA key
 * @KEYWAY_DECRYPT: likewise
 * @KEYWAY_SIGN: as keyway_sign()
 * @KEYWAY_VERIFY: as keyway_verify()
 * @KEYWAY_GENERATE: a key in the key's group; the result is the private value, then the public
 * @KEYWAY_PUBLIC: always computed, so the key needs its private value
 * @KEYWAY_AGREE: as keyway_agree()
 * @KEYWAY_CHECK: the key, and a peer's public value if there is input
 * @KEYWAY_ENCAPSULATE: as keyway_encapsulate()
 * @KEYWAY_DECAPSULATE: as keyway_decapsulate()
 */
enum keyway_operation {
	KEYWAY_ENCRYPT = 1,
	KEYWAY_DECRYPT = 2,
	KEYWAY_SIGN = 3,
	KEYWAY_VERIFY = 4,
	KEYWAY_GENERATE = 5,
	KEYWAY_PUBLIC = 6,
	KEYWAY_AGREE = 7,
	KEYWAY_CHECK = 8,
	KEYWAY_ENCAPSULATE = 9,
	KEYWAY_DECAPSULATE = 10,
};

/**
 * keyway_result_size() - the most that an operation with a key can write
 * @key: the handle
 * @operation: what is to be done
 *
 * Return: bytes; 0 if the operation has no result, or the key's type lacks it.
 */
size_t keyway_result_size(const struct keyway_key *key, enum keyway_operation operation);

/**
 * keyway_check_support() - ask whether a card in service can do an operation with a type of key
 * @keyway: the context
 * @type: the algorithm
 * @operation: what to do with it
 *
 * The answer is for the transport that a new handle would use. It changes as cards come and go.
 *
 * Return: 0 if one can. -EOPNOTSUPP if the type, the transport or every card in service lacks the
 * operation. -ENODEV if no card is in service. Otherwise, why the driver cannot be reached.
 */
int keyway_check_support(struct keyway *keyway, enum keyway_key_type type,
			 enum keyway_operation operation);

/**
 * struct keyway_request - one operation, as the function of its name would do it
 * @operation: what to do
 * @latency_us: receives the time on the card, its queue included; 0 over AF_ALG
 * @key: set one of this, @cipher and @aead
 * @cipher: likewise
 * @aead: likewise
 * @padding: for RSA and ML-DSA
 * @iv: a cipher's IV, which is updated, or an AEAD's nonce
 * @extra: an AEAD's associated data, or the signature to verify
 * @in: the text, the digest or the peer's value
 * @length: of @in
 * @out: receives the result
 * @room: the size of @out
 * @result: receives the result's length, or an error
 * @user: the caller's own
 * @reserved: zero it; the library uses it while the request is in a queue
 */
struct keyway_request {
	enum keyway_operation operation;
	uint32_t latency_us;
	struct keyway_key *key;
	struct keyway_cipher *cipher;
	struct keyway_aead *aead;
	const struct keyway_padding *padding;
	void *iv;
	struct keyway_field extra;
	const void *in;
	size_t length;
	void *out;
	size_t room;
	ssize_t result;
	void *user;
	uint64_t reserved[4];
};

/**
 * keyway_run() - carry out a request and wait for it
 * @request: the request
 *
 * Over /dev/keyway this is a poll() and a read(). AF_ALG has no KEYWAY_GENERATE or KEYWAY_CHECK.
 *
 * Return: @request->result.
 */
ssize_t keyway_run(struct keyway_request *request);

/**
 * DOC: Only over the node
 *
 * Queues, the count of fallbacks and sealed keys need /dev/keyway, all but
 * keyway_sealed_inspect(). With KEYWAY_TRANSPORT=afalg they give -EOPNOTSUPP.
 */

/**
 * keyway_queue_open() - make a queue for requests in flight, with a descriptor of its own
 * @keyway: the context, all of whose handles the queue can use
 * @queue: receives the queue
 *
 * A queue belongs to the process that opened it. After fork(), a child can only close it.
 * If the program closes the library's descriptors, the queue gives -EBADF: open another.
 *
 * Return: 0 or an error.
 */
int keyway_queue_open(struct keyway *keyway, struct keyway_queue **queue);

/**
 * keyway_queue_close() - free a queue, and abandon its requests without waiting
 * @queue: the queue, or NULL
 *
 * The requests and their buffers are not touched, and may be gone already.
 */
void keyway_queue_close(struct keyway_queue *queue);

/**
 * keyway_queue_fd() - the descriptor to poll
 * @queue: the queue
 *
 * Return: a descriptor that is readable while there is something to collect.
 */
int keyway_queue_fd(const struct keyway_queue *queue);

/**
 * keyway_submit() - start requests, in order, without waiting
 * @queue: the queue
 * @requests: each, with its @iv and @out, must last until it is collected. The rest is copied.
 * @count: of @requests
 *
 * It stops at a request that is refused. That may be for any error that needs no card to find,
 * such as -EKEYREJECTED for a signature of the wrong size. None is split.
 *
 * Return: how many were started, or the error of the first if that was refused.
 */
ssize_t keyway_submit(struct keyway_queue *queue, struct keyway_request *const *requests,
		      size_t count);

/**
 * keyway_collect() - take finished requests, in any order
 * @queue: the queue
 * @done: receives them
 * @room: the size of @done
 * @least: wait for this many, or for all that are in flight if they are fewer
 * @timeout_ms: but no longer than this; negative for no limit
 *
 * Return: how many were taken, or an error.
 */
ssize_t keyway_collect(struct keyway_queue *queue, struct keyway_request **done, size_t room,
		       size_t least, int timeout_ms);

/**
 * enum keyway_fallback - why work stayed on the CPU
 * @KEYWAY_FALLBACK_CHEAPER: the CPU does it sooner
 * @KEYWAY_FALLBACK_FULL: the cards were saturated
 * @KEYWAY_FALLBACK_NO_CARD: none was in service
 * @KEYWAY_FALLBACK_UNSUPPORTED: it is beyond the card
 * @KEYWAY_FALLBACK_CARD_ERROR: a card failed at it
 */
enum keyway_fallback {
	KEYWAY_FALLBACK_CHEAPER = 0,
	KEYWAY_FALLBACK_FULL = 1,
	KEYWAY_FALLBACK_NO_CARD = 2,
	KEYWAY_FALLBACK_UNSUPPORTED = 3,
	KEYWAY_FALLBACK_CARD_ERROR = 6,
};

/**
 * keyway_count_fallbacks() - add work that the caller did on the CPU to the driver's statistics
 * @keyway: the context
 * @reason: why the card did not get it
 * @count: of operations
 *
 * Return: 0 or an error.
 */
int keyway_count_fallbacks(struct keyway *keyway, enum keyway_fallback reason, uint32_t count);

/**
 * DOC: Uses of a sealed key
 *
 * A sealed key is made with one or more of %KEYWAY_USE_SIGN, %KEYWAY_USE_DECRYPT (RSA and ML-KEM),
 * %KEYWAY_USE_AGREE (ECDH and X25519) and %KEYWAY_USE_CIPHER (AES). Raw RSA can do both of the
 * first two, and needs both.
 *
 * Its blob has at most %KEYWAY_SEALED_MAX bytes, and in a PEM file the label %KEYWAY_SEALED_PEM.
 */
#define KEYWAY_USE_SIGN	   0x1
#define KEYWAY_USE_DECRYPT 0x2
#define KEYWAY_USE_AGREE   0x4
#define KEYWAY_USE_CIPHER  0x8

#define KEYWAY_SEALED_MAX 4096
#define KEYWAY_SEALED_PEM "KEYWAY SEALED KEY"

/**
 * keyway_sealed_generate() - make a key inside a card
 * @keyway: the context
 * @type: any but DH
 * @bits: for RSA a multiple of 8 from 1024 to 4096; for AES the key's, or XTS's two; otherwise 0
 * @uses: ``KEYWAY_USE_*`` bits
 * @out: receives the blob
 * @room: the size of @out
 *
 * Return: the blob's length, or an error; -ENOKEY if no card in service has a master key.
 */
ssize_t keyway_sealed_generate(struct keyway *keyway, enum keyway_key_type type, unsigned int bits,
			       unsigned int uses, void *out, size_t room);

/**
 * keyway_seal() - have a card seal a private key
 * @key: a key that is not sealed, of a type that keyway_sealed_generate() takes
 * @uses: ``KEYWAY_USE_*`` bits
 * @out: receives the blob
 * @room: the size of @out
 *
 * Return: as for keyway_sealed_generate(); -EPERM if the host forbids importing keys, or
 * -EKEYREVOKED if it has revoked this one.
 */
ssize_t keyway_seal(struct keyway_key *key, unsigned int uses, void *out, size_t room);

/**
 * keyway_sealed_generate_until() - make a key inside a card, for a limited time
 * @keyway: the context
 * @type: as for keyway_sealed_generate()
 * @bits: likewise
 * @uses: likewise
 * @expires: when cards stop using the key, in seconds since 1970 and below 2^32; or 0 for never
 * @out: receives the blob
 * @room: the size of @out
 *
 * Return: as for keyway_sealed_generate(); -EKEYEXPIRED if that time has passed on the card's host.
 */
ssize_t keyway_sealed_generate_until(struct keyway *keyway, enum keyway_key_type type,
				     unsigned int bits, unsigned int uses, uint64_t expires,
				     void *out, size_t room);

/**
 * keyway_seal_until() - have a card seal a private key, for a limited time
 * @key: as for keyway_seal()
 * @uses: likewise
 * @expires: as for keyway_sealed_generate_until()
 * @out: receives the blob
 * @room: the size of @out
 *
 * Return: as for keyway_seal() and keyway_sealed_generate_until().
 */
ssize_t keyway_seal_until(struct keyway_key *key, unsigned int uses, uint64_t expires, void *out,
			  size_t room);

/**
 * keyway_reseal() - move a blob from a card's previous master key to its present one
 * @keyway: the context
 * @blob: sealed under either
 * @length: of @blob
 * @out: receives the new blob
 * @room: the size of @out
 *
 * Return: the new blob's length, or an error.
 */
ssize_t keyway_reseal(struct keyway *keyway, const void *blob, size_t length, void *out,
		      size_t room);

/**
 * struct keyway_sealed_info - what a blob says about itself
 * @version: of the format
 * @type: the key's algorithm
 * @uses: ``KEYWAY_USE_*`` bits
 * @master: the master key's fingerprint, shown as 16 hexadecimal digits
 * @fields: the public key, as keyway_key_import() takes it. It points into the blob.
 *	An AES key has a name of 32 bytes in its place.
 */
struct keyway_sealed_info {
	unsigned int version;
	enum keyway_key_type type;
	unsigned int uses;
	uint64_t master;
	struct keyway_field fields[2];
};

/**
 * keyway_sealed_inspect() - read a blob's public part, with no card and so with no proof
 * @blob: the blob
 * @length: of @blob
 * @info: receives what it says
 *
 * Return: 0; -EILSEQ if it is damaged, or -EPROTO, with only @info->version set, if that is unknown.
 */
int keyway_sealed_inspect(const void *blob, size_t length, struct keyway_sealed_info *info);

/**
 * enum keyway_origin - where a sealed key came from
 * @KEYWAY_ORIGIN_UNKNOWN: the blob has format 1, which does not say
 * @KEYWAY_ORIGIN_GENERATED: a card made it, so it was never outside one
 * @KEYWAY_ORIGIN_IMPORTED: it was given to a card
 */
enum keyway_origin {
	KEYWAY_ORIGIN_UNKNOWN = 0,
	KEYWAY_ORIGIN_GENERATED = 1,
	KEYWAY_ORIGIN_IMPORTED = 2,
};

/**
 * struct keyway_sealed_terms - what format 2 adds to a blob
 * @origin: where the key came from
 * @expires: when cards stop using it, in seconds since 1970; or 0 for never
 */
struct keyway_sealed_terms {
	enum keyway_origin origin;
	uint64_t expires;
};

/**
 * keyway_sealed_read_terms() - read a blob's origin and expiry, with no card and so with no proof
 * @blob: the blob
 * @length: of @blob
 * @terms: receives what it says
 *
 * Return: 0, or the error of keyway_sealed_inspect().
 */
int keyway_sealed_read_terms(const void *blob, size_t length, struct keyway_sealed_terms *terms);

/**
 * keyway_sealed_check() - have a card prove that a blob will serve
 * @keyway: the context
 * @blob: with any uses
 * @length: of @blob
 *
 * A good blob takes one command and no private operation. Neither the driver nor a card keeps it.
 *
 * Return: 0, or the cause. -EILSEQ: the blob is damaged. -EPROTO: its format is unknown.
 * -ESTALE: it is intact, but under a card's previous master key, so it must be resealed.
 * -EKEYREVOKED: the host has revoked it. -EKEYEXPIRED: its time is up.
 * -ENOKEY: it names another master key, or that name is what was damaged. -ENOMEDIUM: no card in
 * service has a master key. -ENODEV: no card is in service. -ENOPKG or -ENXIO: there is no
 * /dev/keyway. -EACCES: no permission to open it.
 */
int keyway_sealed_check(struct keyway *keyway, const void *blob, size_t length);

/**
 * keyway_key_import_sealed() - load a sealed key, which then serves like any other
 * @keyway: the context
 * @blob: copied
 * @length: of @blob
 * @key: receives the handle
 *
 * A use that the blob does not allow gives -EPERM.
 *
 * Return: 0 or an error; -ENOKEY if no card in service has its master key, -EILSEQ if it was changed.
 */
int keyway_key_import_sealed(struct keyway *keyway, const void *blob, size_t length,
			     struct keyway_key **key);

#ifdef __cplusplus
}
#endif

#endif /* KEYWAY_H */
