/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * libkeyway: cryptography on a Keyway card. Link with "pkg-config --libs libkeyway".
 *
 * Errors are negative errno values, which keyway_strerror() explains. A failed call leaves
 * its handle usable. Any thread may use a handle at any time, and so may a child after fork(),
 * except while that process is closing it. No call is interrupted by a signal. An output may
 * be the same buffer as the input, but must not overlap it otherwise.
 */
#ifndef KEYWAY_H
#define KEYWAY_H

#include <stddef.h>
#include <sys/types.h>

#ifdef __cplusplus
extern "C" {
#endif

struct keyway;
struct keyway_cipher;
struct keyway_aead;
struct keyway_key;

/**
 * keyway_open() - make the context from which all other handles come
 * @keyway: receives the context
 *
 * KEYWAY_TRANSPORT in the environment forces a transport. Whether the card can be reached
 * shows only when a cipher or key is opened, so a context may be older than the card.
 *
 * Return: 0, -ENOPROTOOPT for an unknown transport or -EPROTONOSUPPORT for an unavailable one.
 */
int keyway_open(struct keyway **keyway);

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

enum keyway_cipher_mode {
	KEYWAY_AES_ECB = 1,
	KEYWAY_AES_CBC = 2,
	KEYWAY_AES_CTR = 3,
	KEYWAY_AES_XTS = 4,
};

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

enum keyway_aead_mode {
	KEYWAY_AES_GCM = 16,
};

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

enum keyway_key_type {
	KEYWAY_KEY_RSA = 1,
	KEYWAY_KEY_P256 = 2,
	KEYWAY_KEY_P384 = 3,
	KEYWAY_KEY_X25519 = 5,
	KEYWAY_KEY_DH = 6,
};

/**
 * struct keyway_field - one value of a key
 * @data: an unsigned big-endian integer, which may have leading zeros. A point is x then y,
 *	  each of the curve's size. X25519's values are the 32-byte strings of RFC 7748.
 * @length: in bytes; 0 if the value is absent
 */
struct keyway_field {
	const void *data;
	size_t length;
};

/* A public key has N and E, and a private one D too. The rest are used if all five are there. */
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

/* Either or both. X25519 takes only the private value. */
enum keyway_ec_field {
	KEYWAY_EC_PRIVATE,
	KEYWAY_EC_POINT,
};

/* The optional Q asks for the peer's subgroup check, which AF_ALG refuses with -EOPNOTSUPP. */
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
 * keyway_key_generate() - make a fresh key for key agreement
 * @keyway: the context
 * @type: a curve, or DH
 * @fields: DH's group; none for a curve
 * @count: of @fields
 * @key: receives the handle
 *
 * Return: 0 or an error.
 */
int keyway_key_generate(struct keyway *keyway, enum keyway_key_type type,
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
 * ciphertexts, secrets and other public values have exactly it, leading zeros included.
 */
size_t keyway_key_size(const struct keyway_key *key);

/**
 * keyway_key_public() - the value to send to a peer
 * @key: a curve's or DH key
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

enum keyway_scheme {
	KEYWAY_PADDING_NONE = 0,
	KEYWAY_PADDING_PKCS1 = 1,
};

enum keyway_hash {
	KEYWAY_HASH_NONE = 0,
	KEYWAY_HASH_SHA1 = 1,
	KEYWAY_HASH_SHA224 = 2,
	KEYWAY_HASH_SHA256 = 3,
	KEYWAY_HASH_SHA384 = 4,
	KEYWAY_HASH_SHA512 = 5,
};

/**
 * struct keyway_padding - how RSA pads
 * @scheme: raw RSA, or PKCS#1 v1.5
 * @hash: what made the digest in a signature; with none, it is signed with no DigestInfo
 *
 * A new scheme may add members at the end, which are read only for that scheme.
 */
struct keyway_padding {
	enum keyway_scheme scheme;
	enum keyway_hash hash;
};

/**
 * keyway_sign() - sign a digest
 * @key: a private key; over AF_ALG only RSA can sign
 * @padding: PKCS#1 for RSA, otherwise NULL
 * @digest: the message's hash
 * @length: of @digest
 * @out: receives the signature
 * @room: the size of @out
 *
 * Return: the signature's length, or an error.
 */
ssize_t keyway_sign(struct keyway_key *key, const struct keyway_padding *padding,
		    const void *digest, size_t length, void *out, size_t room);

/**
 * keyway_verify() - check a signature
 * @key: an RSA key, or one on a NIST curve
 * @padding: PKCS#1 for RSA, otherwise NULL
 * @digest: the message's hash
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
 * The result and the time taken both show whether PKCS#1 padding was good. Where a stranger
 * chooses the ciphertext, as in TLS, ask for no padding and check it in constant time.
 *
 * Return: the plaintext's length, or an error; -EBADMSG for bad padding.
 */
ssize_t keyway_decrypt(struct keyway_key *key, const struct keyway_padding *padding, const void *in,
		       size_t length, void *out, size_t room);

#ifdef __cplusplus
}
#endif

#endif /* KEYWAY_H */
