/* SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR BSD-2-Clause) */
/*
 * The table of algorithms. The model, the driver, libkeyway and the tools check, route, count and
 * list from these rows, so only a family's arithmetic and encodings need code of their own.
 *
 * Only Keyway's own layers include this file. It is not installed, and its structures may change.
 * Each source file has its own copy of the rows: compare their numbers, not their addresses.
 */
#ifndef KEYWAY_ALGORITHMS_H
#define KEYWAY_ALGORITHMS_H

#include <linux/types.h>

#include "keyway_card.h"
#include "keyway_sealed.h"

#define KW_ROWS(table) (sizeof(table) / sizeof((table)[0]))

/* Declares @row, and points it at each row of @table in turn. */
#define kw_for_each(row, table) \
	for (__auto_type(row) = &(table)[0]; (row) < (table) + KW_ROWS(table); (row)++)

/* Capabilities */

struct kw_capability_info {
	const char *name;
	__u32 bit;
	__u8 cls; /* enum kw_class: the engines that do the work */
};

static const struct kw_capability_info kw_capabilities[] = {
	{ "ecb", KW_CAP_AES_ECB, KW_CLASS_BULK },
	{ "cbc", KW_CAP_AES_CBC, KW_CLASS_BULK },
	{ "ctr", KW_CAP_AES_CTR, KW_CLASS_BULK },
	{ "xts", KW_CAP_AES_XTS, KW_CLASS_BULK },
	{ "gcm", KW_CAP_AES_GCM, KW_CLASS_BULK },
	{ "rsa", KW_CAP_RSA, KW_CLASS_PUBKEY },
	{ "ecdsa", KW_CAP_ECDSA, KW_CLASS_PUBKEY },
	{ "ecdh", KW_CAP_ECDH, KW_CLASS_PUBKEY },
	{ "x25519", KW_CAP_X25519, KW_CLASS_PUBKEY },
	{ "dh", KW_CAP_DH, KW_CLASS_PUBKEY },
	{ "sealed", KW_CAP_SEALED, KW_CLASS_PUBKEY },
	{ "secp256k1", KW_CAP_SECP256K1, KW_CLASS_PUBKEY },
	{ "ed25519", KW_CAP_ED25519, KW_CLASS_PUBKEY },
	{ "ml-dsa", KW_CAP_ML_DSA, KW_CLASS_PUBKEY },
	{ "ml-kem", KW_CAP_ML_KEM, KW_CLASS_PUBKEY },
	{ "sealed-aes", KW_CAP_SEALED_AES, KW_CLASS_PUBKEY },
	{ "implicit-rejection", KW_CAP_IMPLICIT_REJECTION, KW_CLASS_PUBKEY },
};

static inline __u32 kw_class_capabilities(enum kw_class cls)
{
	__u32 bits = 0;

	kw_for_each(capability, kw_capabilities)
		if (capability->cls == cls)
			bits |= capability->bit;
	return bits;
}

/* Ciphers, which the bulk engines run */

#define KW_AES_BLOCK_BYTES 16
#define KW_AES_NAME_BYTES  32 /* of a sealed key's public field */

/* Of a sealed key for XTS with AES-256, which is the largest. */
#define KW_AES_BLOB_BYTES                                                                       \
	(sizeof(struct kw_sealed_header) + KW_AES_NAME_BYTES + sizeof(struct kw_sealed_terms) + \
	 sizeof(struct kw_key_header) + 64 + KW_SEALED_TAG_BYTES)

#define kw_aes_blob_key_bytes(blob_bytes) (64 - (KW_AES_BLOB_BYTES - (blob_bytes)))

struct kw_cipher_info {
	const char *name;
	__u32 capability;
	__u8 opcode;
	__u8 key_bytes[3]; /* each size that it takes */
	__u8 iv_bytes;
	__u8 text_multiple; /* of bytes */
	__u8 min_text_bytes;
	__u8 authenticated; /* it takes associated data, and has a tag */
};

static const struct kw_cipher_info kw_ciphers[] = {
	{ .name = "ecb",
	  .capability = KW_CAP_AES_ECB,
	  .opcode = KW_OP_AES_ECB,
	  .key_bytes = { 16, 24, 32 },
	  .text_multiple = KW_AES_BLOCK_BYTES },
	{ .name = "cbc",
	  .capability = KW_CAP_AES_CBC,
	  .opcode = KW_OP_AES_CBC,
	  .key_bytes = { 16, 24, 32 },
	  .iv_bytes = KW_AES_BLOCK_BYTES,
	  .text_multiple = KW_AES_BLOCK_BYTES },
	{ .name = "ctr",
	  .capability = KW_CAP_AES_CTR,
	  .opcode = KW_OP_AES_CTR,
	  .key_bytes = { 16, 24, 32 },
	  .iv_bytes = KW_AES_BLOCK_BYTES,
	  .text_multiple = 1 },
	{ .name = "xts",
	  .capability = KW_CAP_AES_XTS,
	  .opcode = KW_OP_AES_XTS,
	  .key_bytes = { 32, 64 },
	  .iv_bytes = KW_AES_BLOCK_BYTES,
	  .text_multiple = 1,
	  .min_text_bytes = KW_AES_BLOCK_BYTES },
	{ .name = "gcm",
	  .capability = KW_CAP_AES_GCM,
	  .opcode = KW_OP_AES_GCM,
	  .key_bytes = { 16, 24, 32 },
	  .iv_bytes = 12,
	  .text_multiple = 1,
	  .authenticated = 1 },
};

/* NULL if @opcode is no cipher's. */
static inline const struct kw_cipher_info *kw_cipher_info(unsigned int opcode)
{
	kw_for_each(cipher, kw_ciphers)
		if (cipher->opcode == opcode)
			return cipher;
	return (void *)0;
}

/* A sealed key for XTS serves no other mode, and no other key serves XTS. */
static inline enum kw_key_type kw_cipher_sealed_type(const struct kw_cipher_info *cipher)
{
	return cipher->opcode == KW_OP_AES_XTS ? KW_KEY_AES_XTS : KW_KEY_AES;
}

static inline int kw_cipher_takes_key(const struct kw_cipher_info *cipher, __u64 bytes)
{
	kw_for_each(size, cipher->key_bytes)
		if (*size && *size == bytes)
			return 1;
	return 0;
}

static inline int kw_cipher_takes_text(const struct kw_cipher_info *cipher, __u64 bytes)
{
	return bytes >= cipher->min_text_bytes && !(bytes & (cipher->text_multiple - 1U));
}

static inline int kw_cipher_takes_tag(const struct kw_cipher_info *cipher, __u64 bytes)
{
	if (!cipher->authenticated)
		return !bytes;
	return bytes == 4 || bytes == 8 || (bytes >= 12 && bytes <= 16);
}

/* Commands of the public-key engines */

enum kw_operation {
	KW_ENCRYPT,
	KW_DECRYPT,
	KW_SIGN,
	KW_VERIFY,
	KW_GENERATE,
	KW_PUBLIC,
	KW_AGREE,
	KW_CHECK,
	KW_ENCAPSULATE,
	KW_DECAPSULATE,
	KW_SEAL,
	KW_GENERATE_SEALED,
	KW_RESEAL,
	KW_OPERATIONS
};

#define KW_TAKES_INPUT	 0x1 /* src may hold something */
#define KW_NEEDS_PRIVATE 0x2 /* the key must have its private part */
#define KW_MAKES_BLOB	 0x4 /* the card must have a master key */

struct kw_operation_info {
	__u8 operation;
	__u8 opcode;
	__u8 traits;
	__u8 use; /* the KW_USE_* that a sealed key must allow */
};

/* In the order of enum kw_operation. */
static const struct kw_operation_info kw_operations[KW_OPERATIONS] = {
	{ KW_ENCRYPT, KW_OP_RSA_ENCRYPT, KW_TAKES_INPUT, 0 },
	{ KW_DECRYPT, KW_OP_RSA_DECRYPT, KW_TAKES_INPUT | KW_NEEDS_PRIVATE, KW_USE_DECRYPT },
	{ KW_SIGN, KW_OP_SIGN, KW_TAKES_INPUT | KW_NEEDS_PRIVATE, KW_USE_SIGN },
	{ KW_VERIFY, KW_OP_VERIFY, KW_TAKES_INPUT, 0 },
	{ KW_GENERATE, KW_OP_GENERATE, 0, 0 },
	{ KW_PUBLIC, KW_OP_PUBLIC, KW_NEEDS_PRIVATE, 0 },
	{ KW_AGREE, KW_OP_AGREE, KW_TAKES_INPUT | KW_NEEDS_PRIVATE, KW_USE_AGREE },
	{ KW_CHECK, KW_OP_CHECK, KW_TAKES_INPUT, 0 },
	{ KW_ENCAPSULATE, KW_OP_ENCAPSULATE, 0, 0 },
	{ KW_DECAPSULATE, KW_OP_DECAPSULATE, KW_TAKES_INPUT | KW_NEEDS_PRIVATE, KW_USE_DECRYPT },
	{ KW_SEAL, KW_OP_SEAL, KW_MAKES_BLOB | KW_NEEDS_PRIVATE, 0 },
	{ KW_GENERATE_SEALED, KW_OP_GENERATE_SEALED, KW_MAKES_BLOB, 0 },
	{ KW_RESEAL, KW_OP_RESEAL, KW_MAKES_BLOB, 0 },
};

/* NULL if @opcode is not one of theirs. */
static inline const struct kw_operation_info *kw_operation_info(unsigned int opcode)
{
	kw_for_each(operation, kw_operations)
		if (operation->opcode == opcode)
			return operation;
	return (void *)0;
}

/* Uses and origins of a sealed key, which the driver never names */

#ifndef __KERNEL__
struct kw_use_info {
	const char *name;
	__u8 bit;
};

static const struct kw_use_info kw_uses[] = {
	{ "sign", KW_USE_SIGN },
	{ "decrypt", KW_USE_DECRYPT },
	{ "agree", KW_USE_AGREE },
	{ "cipher", KW_USE_CIPHER },
};

static const char *const kw_origin_names[] = {
	[KW_ORIGIN_UNKNOWN] = "unknown",
	[KW_ORIGIN_GENERATED] = "generated",
	[KW_ORIGIN_IMPORTED] = "imported",
};
#endif

/* Types of key for the public-key engines */

/* The types of one family differ only in their rows. A layer has one file for each family. */
enum kw_family {
	KW_FAMILY_RSA,
	KW_FAMILY_EC, /* short Weierstrass curves of prime order */
	KW_FAMILY_X25519,
	KW_FAMILY_DH,
	KW_FAMILY_MESSAGE, /* signatures of whole messages */
	KW_FAMILY_KEM,
	KW_FAMILY_AES, /* sealed here, and used by the bulk engines */
	KW_FAMILIES
};

/* The largest private_bytes of KW_FAMILY_EC, for buffers. */
#define KW_MAX_CURVE_BYTES 66
/* The same for every row's public_bytes and signature_bytes. */
#define KW_MAX_PUBLIC_BYTES    2592
#define KW_MAX_SIGNATURE_BYTES 4627

/* Costs are a CPU's time, in units of which an RSA-2048 signature takes about this many. */
#define KW_RSA_2048_COST   1000
#define KW_RSA_SEARCH_COST (256 * KW_RSA_2048_COST)

struct kw_key_info {
	const char *name;	   /* keywayctl's */
	const char *title;	   /* the standard's, for messages */
	const char *openssl_type;  /* libcrypto's name for the algorithm */
	const char *openssl_group; /* and for the curve, if that does not imply it */
	const char *openssl_seed;  /* and for the private value, if a key is generated from it */
	const char *oid;	   /* of the algorithm, as a SubjectPublicKeyInfo has it */
	const char *linux_group;   /* the crypto API's, if the driver offers it there */
	__u8 type;		   /* enum kw_key_type */
	__u8 family;
	__u8 fields;	    /* the most that a key has */
	__u8 public_fields; /* a bit for each field that a blob shows in the clear */
	__u8 uses;	    /* what a sealed key can allow; 0 if it cannot be sealed */
	__u16 min_bits, max_bits;

	/* Each is 0 where the key's modulus gives the size. */
	__u16 private_bytes, public_bytes, signature_bytes, secret_bytes;
	/* A signature reads no more of its input than this. 0 if every byte counts. */
	__u16 digest_bytes;
	__u16 ciphertext_bytes, expanded_bytes; /* of a KEM */
	__u8 max_context_bytes, prehash_bytes;	/* see struct kw_message_params */

	struct kw_key_operation {
		__u32 capability; /* a card needs any one of the bits; 0 if the type lacks it */
		__u32 cost;	  /* 0 where kw_power_cost() gives it */
	} operations[KW_OPERATIONS];
};

/* A card needs only KW_CAP_SEALED for these, but a key is best sealed where it can be used. */
#define KW_SEALING(capability, generation_cost, cost)                                             \
	[KW_SEAL] = { capability, cost }, [KW_GENERATE_SEALED] = { capability, generation_cost }, \
	[KW_RESEAL] = { capability, cost }

#define KW_CURVE_SIZES(bits, bytes)                                                            \
	.family = KW_FAMILY_EC, .openssl_type = "EC", .oid = "1.2.840.10045.2.1",              \
	.fields = KW_EC_POINT + 1, .public_fields = 1 << KW_EC_POINT,                          \
	.uses = KW_USE_SIGN | KW_USE_AGREE, .min_bits = (bits), .max_bits = (bits),            \
	.private_bytes = (bytes), .public_bytes = 2 * (bytes), .signature_bytes = 2 * (bytes), \
	.secret_bytes = (bytes), .digest_bytes = (bytes)

/* The capabilities for ECDSA and for ECDH, then the costs. */
#define KW_CURVE_OPERATIONS(ecdsa, ecdh, sign, verify, generate, agree) \
	.operations = { [KW_SIGN] = { ecdsa, sign },                    \
			[KW_VERIFY] = { ecdsa, verify },                \
			[KW_GENERATE] = { ecdh, generate },             \
			[KW_PUBLIC] = { ecdh, generate },               \
			[KW_AGREE] = { ecdh, agree },                   \
			[KW_CHECK] = { (ecdsa) | (ecdh), 1 },           \
			KW_SEALING((ecdsa) | (ecdh), generate, generate) }

#define KW_RSA_SIZES                                                                 \
	.family = KW_FAMILY_RSA, .fields = KW_RSA_QINV + 1,                          \
	.public_fields = 1 << KW_RSA_N | 1 << KW_RSA_E, .min_bits = KW_RSA_MIN_BITS, \
	.max_bits = KW_RSA_MAX_BITS

/* bits is what libcrypto reports, and the other two are in bytes. */
#define KW_STRING_SIZES(bits, private, public)                                          \
	.public_fields = 1 << KW_STRING_PUBLIC, .min_bits = (bits), .max_bits = (bits), \
	.private_bytes = (private), .public_bytes = (public)

#define KW_STRING_OPERATIONS(capability, generate)                                        \
	[KW_GENERATE] = { capability, generate }, [KW_PUBLIC] = { capability, generate }, \
	[KW_CHECK] = { capability, 1 }, KW_SEALING(capability, generate, generate)

/* The capability, then the costs. */
#define KW_MESSAGE_SIGNER(capability, sign, verify, generate)                             \
	.family = KW_FAMILY_MESSAGE, .fields = KW_STRING_PUBLIC + 1, .uses = KW_USE_SIGN, \
	.operations = { [KW_SIGN] = { capability, sign },                                 \
			[KW_VERIFY] = { capability, verify },                             \
			KW_STRING_OPERATIONS(capability, generate) }

#define KW_ML_DSA(set, public, signature, sign, verify, generate)                            \
	.type = KW_KEY_ML_DSA_##set, .name = "ml-dsa-" #set, .title = "ML-DSA-" #set,        \
	.openssl_type = "ML-DSA-" #set, .openssl_seed = "seed", .linux_group = "mldsa" #set, \
	.signature_bytes = (signature), .max_context_bytes = 255, .prehash_bytes = 64,       \
	KW_STRING_SIZES(8 * (public), 32, public),                                           \
	KW_MESSAGE_SIGNER(KW_CAP_ML_DSA, sign, verify, generate)

#define KW_ML_KEM(set, public, ciphertext, encapsulate, decapsulate, generate)                  \
	.type = KW_KEY_ML_KEM_##set, .name = "ml-kem-" #set, .title = "ML-KEM-" #set,           \
	.openssl_type = "ML-KEM-" #set, .openssl_seed = "seed", .family = KW_FAMILY_KEM,        \
	.fields = KW_STRING_EXPANDED + 1, .uses = KW_USE_DECRYPT,                               \
	KW_STRING_SIZES(set, 64, public), .secret_bytes = 32, .ciphertext_bytes = (ciphertext), \
	.expanded_bytes = 2 * (public) + 32,                                                    \
	.operations = { [KW_ENCAPSULATE] = { KW_CAP_ML_KEM, encapsulate },                      \
			[KW_DECAPSULATE] = { KW_CAP_ML_KEM, decapsulate },                      \
			KW_STRING_OPERATIONS(KW_CAP_ML_KEM, generate) }

#define KW_SEALED_AES(least_bits, most_bits)                                                     \
	.family = KW_FAMILY_AES, .fields = KW_STRING_PUBLIC + 1,                                 \
	.public_fields = 1 << KW_STRING_PUBLIC, .uses = KW_USE_CIPHER, .min_bits = (least_bits), \
	.max_bits = (most_bits), .public_bytes = KW_AES_NAME_BYTES,                              \
	.operations = { [KW_CHECK] = { KW_CAP_SEALED_AES, 10 },                                  \
			KW_SEALING(KW_CAP_SEALED_AES, 10, 10) }

static const struct kw_key_info kw_key_types[] = {
	{ .type = KW_KEY_RSA,
	  .name = "rsa",
	  .title = "RSA",
	  .openssl_type = "RSA",
	  .oid = "1.2.840.113549.1.1.1",
	  KW_RSA_SIZES,
	  .uses = KW_USE_SIGN | KW_USE_DECRYPT,
	  .operations = { [KW_ENCRYPT] = { KW_CAP_RSA, 0 },
			  [KW_DECRYPT] = { KW_CAP_RSA, 0 },
			  [KW_SIGN] = { KW_CAP_RSA, 0 },
			  [KW_VERIFY] = { KW_CAP_RSA, 0 },
			  [KW_CHECK] = { KW_CAP_RSA, 0 },
			  KW_SEALING(KW_CAP_RSA, KW_RSA_SEARCH_COST, 0) } },
	{ .type = KW_KEY_RSA_PSS,
	  .name = "rsa-pss",
	  .title = "RSA-PSS",
	  .openssl_type = "RSA-PSS",
	  .oid = "1.2.840.113549.1.1.10",
	  KW_RSA_SIZES,
	  .uses = KW_USE_SIGN,
	  .operations = { [KW_SIGN] = { KW_CAP_RSA, 0 },
			  [KW_VERIFY] = { KW_CAP_RSA, 0 },
			  [KW_CHECK] = { KW_CAP_RSA, 0 },
			  KW_SEALING(KW_CAP_RSA, KW_RSA_SEARCH_COST, 0) } },
	{ .type = KW_KEY_P256,
	  .name = "p256",
	  .title = "P-256",
	  .openssl_group = "prime256v1",
	  .linux_group = "nist-p256",
	  KW_CURVE_SIZES(256, 32),
	  KW_CURVE_OPERATIONS(KW_CAP_ECDSA, KW_CAP_ECDH, 41, 114, 20, 91) },
	{ .type = KW_KEY_P384,
	  .name = "p384",
	  .title = "P-384",
	  .openssl_group = "secp384r1",
	  .linux_group = "nist-p384",
	  KW_CURVE_SIZES(384, 48),
	  KW_CURVE_OPERATIONS(KW_CAP_ECDSA, KW_CAP_ECDH, 910, 910, 910, 910) },
	{ .type = KW_KEY_P521,
	  .name = "p521",
	  .title = "P-521",
	  .openssl_group = "secp521r1",
	  KW_CURVE_SIZES(521, 66),
	  KW_CURVE_OPERATIONS(KW_CAP_ECDSA, KW_CAP_ECDH, 455, 910, 273, 545) },
	{ .type = KW_KEY_SECP256K1,
	  .name = "secp256k1",
	  .title = "secp256k1",
	  .openssl_group = "secp256k1",
	  KW_CURVE_SIZES(256, 32),
	  KW_CURVE_OPERATIONS(KW_CAP_SECP256K1, KW_CAP_SECP256K1, 800, 700, 800, 800) },
	{ .type = KW_KEY_X25519,
	  .name = "x25519",
	  .title = "X25519",
	  .openssl_type = "X25519",
	  .oid = "1.3.101.110",
	  .linux_group = "curve25519",
	  .family = KW_FAMILY_X25519,
	  .fields = KW_STRING_PUBLIC + 1,
	  .uses = KW_USE_AGREE,
	  KW_STRING_SIZES(253, 32, 32),
	  .secret_bytes = 32,
	  .operations = { [KW_AGREE] = { KW_CAP_X25519, 64 },
			  KW_STRING_OPERATIONS(KW_CAP_X25519, 64) } },
	{ .type = KW_KEY_DH,
	  .name = "dh",
	  .title = "DH",
	  .openssl_type = "DH",
	  .family = KW_FAMILY_DH,
	  .fields = KW_DH_PRIVATE + 1,
	  .min_bits = KW_DH_MIN_BITS,
	  .max_bits = KW_DH_MAX_BITS,
	  .operations = { [KW_GENERATE] = { KW_CAP_DH, 0 },
			  [KW_PUBLIC] = { KW_CAP_DH, 0 },
			  [KW_AGREE] = { KW_CAP_DH, 0 },
			  [KW_CHECK] = { KW_CAP_DH, 0 } } },
	{ .type = KW_KEY_ED25519,
	  .name = "ed25519",
	  .title = "Ed25519",
	  .openssl_type = "ED25519",
	  .oid = "1.3.101.112",
	  KW_STRING_SIZES(256, 32, 32),
	  .signature_bytes = 64,
	  KW_MESSAGE_SIGNER(KW_CAP_ED25519, 64, 180, 64) },
	{ KW_ML_DSA(44, 1312, 2420, 1000, 190, 170), .oid = "2.16.840.1.101.3.4.3.17" },
	{ KW_ML_DSA(65, 1952, 3309, 1650, 290, 300), .oid = "2.16.840.1.101.3.4.3.18" },
	{ KW_ML_DSA(87, 2592, 4627, 2000, 460, 440), .oid = "2.16.840.1.101.3.4.3.19" },
	{ KW_ML_KEM(768, 1184, 1088, 33, 50, 60), .oid = "2.16.840.1.101.3.4.4.2" },
	{ KW_ML_KEM(1024, 1568, 1568, 43, 66, 90), .oid = "2.16.840.1.101.3.4.4.3" },
	{ .type = KW_KEY_AES, .name = "aes", .title = "AES", KW_SEALED_AES(128, 256) },
	{ .type = KW_KEY_AES_XTS, .name = "aes-xts", .title = "AES-XTS", KW_SEALED_AES(256, 512) },
};

/* NULL if @type has no row. */
static inline const struct kw_key_info *kw_key_info(unsigned int type)
{
	kw_for_each(key, kw_key_types)
		if (key->type == type)
			return key;
	return (void *)0;
}

/* Whether its fields are those of enum kw_string_field, and libcrypto has it. */
static inline int kw_key_is_string_pair(const struct kw_key_info *key)
{
	return key->family == KW_FAMILY_X25519 || key->family == KW_FAMILY_MESSAGE ||
	       key->family == KW_FAMILY_KEM;
}

/* For a row of KW_FAMILY_AES. */
static inline int kw_key_takes_aes_bytes(const struct kw_key_info *key, __u64 bytes)
{
	kw_for_each(cipher, kw_ciphers)
		if (kw_cipher_sealed_type(cipher) == key->type)
			return kw_cipher_takes_key(cipher, bytes);
	return 0;
}

/* Whether a key of this type can be sealed with exactly these uses. */
static inline int kw_key_takes_uses(const struct kw_key_info *key, unsigned int uses)
{
	return uses && !(uses & ~key->uses);
}

/* The size of a blob's terms, or -1 if its version is unknown. */
static inline int kw_sealed_terms_bytes(unsigned int version)
{
	if (version == KW_SEALED_VERSION_2)
		return sizeof(struct kw_sealed_terms);
	return version == KW_SEALED_VERSION ? 0 : -1;
}

static inline int kw_sealed_terms_valid(const struct kw_sealed_terms *terms)
{
	kw_for_each(byte, terms->reserved)
		if (*byte)
			return 0;
	return terms->origin == KW_ORIGIN_GENERATED || terms->origin == KW_ORIGIN_IMPORTED;
}

/* Of raising a number of @modulus bytes to a power of @exponent bytes, for RSA and DH. */
static inline __u32 kw_power_cost(__u16 modulus, __u16 exponent)
{
	__u64 steps = exponent < modulus ? exponent : modulus;
	__u64 cost = 1 + ((__u64)modulus * modulus * steps >> 12);

	return cost < KW_RSA_SEARCH_COST ? cost : KW_RSA_SEARCH_COST;
}

#endif /* KEYWAY_ALGORITHMS_H */
