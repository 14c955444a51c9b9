/* SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR BSD-2-Clause) */
/*
 * The Keyway card's interface, shared by the driver and the model.
 * Documentation/card-spec.rst gives the behaviour behind these numbers.
 */
#ifndef KEYWAY_CARD_H
#define KEYWAY_CARD_H

#include <linux/types.h>

#define KW_PCI_VENDOR 0x1af4
#define KW_PCI_DEVICE 0x10f0
#define KW_PCI_CLASS  0x1080

#define KW_VERSION_MAJOR 1
#define KW_VERSION_MINOR 2

/* Each class has its own engines, key cache and queue pairs. */
enum kw_class {
	KW_CLASS_BULK = 0,
	KW_CLASS_PUBKEY = 1,
};

#define KW_CLASSES 2

/*
 * BAR 0. Every register is 32 bits wide and little-endian. A 64-bit value is two
 * registers, low half first.
 */
#define KW_BAR_SIZE 0x2000

#define KW_REG_VERSION	       0x00 /* major << 16 | minor */
#define KW_REG_CAPS	       0x04
#define KW_REG_QUEUE_PAIRS     0x08
#define KW_REG_QUEUE_DEPTH     0x0c
#define KW_REG_CONTROL	       0x10
#define KW_REG_STATE	       0x14
#define KW_REG_FATAL_CAUSE     0x18
#define KW_REG_HEARTBEAT       0x1c /* milliseconds; stands still on a hung card */
#define KW_REG_MASTER	       0x20 /* 64 bits: the master key's fingerprint, or 0 */
#define KW_REG_OLD_MASTER      0x28 /* 64 bits: the previous master key's, or 0 */
#define KW_REG_FEATURES	       0x30 /* since 1.2 */
#define KW_REG_ENGINES(cls)    (0x100 + 0x40 * (cls))
#define KW_REG_BUSY_NS(cls)    (0x108 + 0x40 * (cls)) /* 64 bits, summed over engines */
#define KW_REG_COMPLETED(cls)  (0x110 + 0x40 * (cls)) /* 64 bits */
#define KW_REG_MAX_KEY(cls)    (0x118 + 0x40 * (cls)) /* bytes; since 1.2 */
#define KW_REG_MAX_BUFFER(cls) (0x11c + 0x40 * (cls)) /* bytes in src or dst; since 1.2 */
#define KW_REG_QUEUE(index)    (0x1000 + 0x40 * (index))

/* Offsets from KW_REG_QUEUE() */
#define KW_QREG_COMMANDS    0x00 /* 64-bit address, 4096-byte aligned */
#define KW_QREG_COMPLETIONS 0x08 /* 64-bit address, 4096-byte aligned */
#define KW_QREG_SIGNALS	    0x10 /* 64-bit address, 128-byte aligned */
#define KW_QREG_DEPTH	    0x18 /* a power of two */
#define KW_QREG_CLASS	    0x1c
#define KW_QREG_VECTOR	    0x20
#define KW_QREG_ENABLE	    0x24 /* write 1; only a reset disables */
#define KW_QREG_DOORBELL    0x28 /* any value: "read command_tail" */

/*
 * Only a card that stays behind when its machine is saved or moved has this BAR. Its first
 * register reads KW_PRESENT while the card is bus master, and is as quick as memory. Since 1.2.
 */
#define KW_PRESENCE_BAR	 4
#define KW_PRESENCE_SIZE 0x10000
#define KW_PRESENT	 0x4b574159

#define KW_CAP_AES_ECB	 0x001
#define KW_CAP_AES_CBC	 0x002
#define KW_CAP_AES_CTR	 0x004
#define KW_CAP_AES_XTS	 0x008
#define KW_CAP_AES_GCM	 0x010
#define KW_CAP_RSA	 0x020
#define KW_CAP_ECDSA	 0x040
#define KW_CAP_ECDH	 0x080
#define KW_CAP_X25519	 0x100
#define KW_CAP_DH	 0x200
#define KW_CAP_SEALED	 0x400 /* the card has a master key */
#define KW_CAP_SECP256K1 0x800 /* both ECDSA and ECDH on that curve */

#define KW_CAP_ED25519		  0x01000
#define KW_CAP_ML_DSA		  0x02000
#define KW_CAP_ML_KEM		  0x04000
#define KW_CAP_SEALED_AES	  0x08000 /* in each mode that the card has */
#define KW_CAP_IMPLICIT_REJECTION 0x10000 /* KW_PADDING_IMPLICIT */

#define KW_FEATURE_OLD_MASTER_SERVES 0x1 /* for every command, and not only KW_OP_RESEAL */

#define KW_CONTROL_RESET 0x1

enum kw_state {
	KW_STATE_READY = 1,
	KW_STATE_RESETTING = 2,
	KW_STATE_FATAL = 3, /* no DMA and no completion until a reset */
};

enum kw_fatal_cause {
	KW_FATAL_NONE = 0,
	KW_FATAL_REGISTER = 1,	    /* a write that the card cannot accept */
	KW_FATAL_QUEUE_SETUP = 2,   /* a queue pair was enabled with bad settings */
	KW_FATAL_QUEUE_OVERRUN = 3, /* command_tail ran more than a ring ahead */
	KW_FATAL_QUEUE_DMA = 4,	    /* a ring is out of reach, or bus mastering is off */
	KW_FATAL_INTERNAL = 5,
	KW_FATAL_STATE_LOST = 6, /* the machine was migrated or restored */
	KW_FATAL_RESTARTED = 7,	 /* the engines were replaced; nothing is wrong with the card */
};

/*
 * A card has KW_REG_QUEUE_PAIRS + 1 vectors, and this one reports KW_STATE_FATAL. With MSI-X
 * each is a message of its own. With MSI they all share one.
 */
#define KW_VECTOR_EVENT 0

#define KW_MIN_QUEUE_PAIRS 2
#define KW_MAX_QUEUE_PAIRS 64
#define KW_MIN_QUEUE_DEPTH 2
#define KW_MAX_QUEUE_DEPTH 4096
#define KW_MAX_SEGMENTS	   1024	  /* in one buffer */
#define KW_MAX_HOLD_NS	   200000 /* of an interrupt, whatever quiet_ns is */
#define KW_RSA_MIN_BITS	   1024
#define KW_RSA_MAX_BITS	   4096
#define KW_DH_MIN_BITS	   1536
#define KW_DH_MAX_BITS	   8192

/* Every card takes this much. KW_REG_MAX_KEY and KW_REG_MAX_BUFFER give a card's own limits. */
#define KW_MAX_BULK_BYTES   (16 << 20) /* in one buffer */
#define KW_MAX_PUBKEY_BYTES 4608       /* in a key or one buffer of a public-key command */

/*
 * One for each queue pair, in host memory. Positions count entries from 0 and
 * wrap at 2^32; position p is ring entry p % depth. Each side writes only its
 * own cache line. A side that wants a signal names a position that it has yet
 * to read, and is signalled when that entry is published. A side that polls
 * leaves a position that has passed.
 */
struct kw_signals {
	__le32 command_tail; /* host: commands published so far */
	__le32 interrupt_at; /* host */
	__le32 quiet_ns;     /* host: hold an interrupt until commands pause for this long */
	__u8 reserved_host[52];
	__le32 doorbell_at; /* card */
	__u8 reserved_card[60];
};

enum kw_opcode {
	KW_OP_FORGET = 0x01, /* either class; key_tag 0 forgets every key of the class */

	KW_OP_AES_ECB = 0x10,
	KW_OP_AES_CBC = 0x11,
	KW_OP_AES_CTR = 0x12, /* the counter is all 128 bits, big-endian */
	KW_OP_AES_XTS = 0x13,
	KW_OP_AES_GCM = 0x14, /* src is associated data, text; a tag follows the ciphertext */

	KW_OP_RSA_ENCRYPT = 0x20, /* with KW_PADDING_NONE, the raw public operation */
	KW_OP_RSA_DECRYPT = 0x21, /* with KW_PADDING_NONE, the raw private operation */
	KW_OP_SIGN = 0x22,	  /* src is the digest, or see struct kw_message_params */
	KW_OP_VERIFY = 0x23,	  /* src is the signature, then what was signed */
	KW_OP_GENERATE = 0x24,	  /* not RSA; dst is the private value, then the public */
	KW_OP_PUBLIC = 0x25,	  /* not RSA; dst is the public value */
	KW_OP_AGREE = 0x26,	  /* EC, X25519 or DH; src is the peer's public value */
	KW_OP_CHECK = 0x27,	  /* checks the key, and a peer's public value if src has one */
	KW_OP_ENCAPSULATE = 0x28, /* dst is a new secret, then its ciphertext; since 1.2 */
	KW_OP_DECAPSULATE = 0x29, /* src is the ciphertext, and dst the secret; since 1.2 */

	/* Each gives a blob. See keyway_sealed.h. */
	KW_OP_SEAL = 0x30,	      /* the key is a private key that can be sealed */
	KW_OP_GENERATE_SEALED = 0x31, /* the key has a type and no field */
	KW_OP_RESEAL = 0x32,	      /* the key is sealed, under this master key or the last */
};

/* For bulk commands. */
#define KW_FLAG_DECRYPT	  0x01
#define KW_FLAG_TYPED_KEY 0x02 /* the key starts with a struct kw_key_header; since 1.2 */

enum kw_padding {
	KW_PADDING_NONE = 0,
	KW_PADDING_PKCS1 = 1,
	KW_PADDING_PSS = 2,
	KW_PADDING_OAEP = 3,
	KW_PADDING_TLS = 4,	 /* decrypts a premaster secret; a bad one gives 48 random bytes */
	KW_PADDING_IMPLICIT = 5, /* decrypts PKCS#1 v1.5; bad padding gives a made-up message */
};

enum kw_hash {
	KW_HASH_NONE = 0, /* a PKCS#1 v1.5 signature over src as it is, with no DigestInfo */
	KW_HASH_SHA1 = 1,
	KW_HASH_SHA224 = 2,
	KW_HASH_SHA256 = 3,
	KW_HASH_SHA384 = 4,
	KW_HASH_SHA512 = 5,
	/* Since 1.2. */
	KW_HASH_SHA512_224 = 6,
	KW_HASH_SHA512_256 = 7,
	KW_HASH_SHA3_224 = 8,
	KW_HASH_SHA3_256 = 9,
	KW_HASH_SHA3_384 = 10,
	KW_HASH_SHA3_512 = 11,
};

#define KW_SALT_ANY 0xffff /* PSS verification: accept every salt length */

struct kw_segment {
	__le64 addr;
	__le32 length; /* not 0 */
	__le32 reserved;
};

/*
 * With segments 0, addr is the data. Otherwise it is an array of that many
 * struct kw_segment, whose lengths add up to length.
 */
struct kw_buffer {
	__le64 addr;
	__le32 length;
	__le16 segments;
	__le16 reserved;
};

struct kw_cipher_params {
	__u8 iv[16];	     /* GCM uses the first 12 */
	__le32 assoc_length; /* GCM */
	__u8 tag_length;     /* GCM: 4, 8, or 12 to 16 */
	__u8 reserved[3];
};

/* For RSA keys. All zero with any other key. */
struct kw_rsa_params {
	__u8 padding;
	__u8 hash;
	__u8 mgf1_hash; /* PSS and OAEP */
	__u8 reserved0;
	__le16 salt_length;  /* PSS */
	__le16 label_length; /* OAEP: the label is the last bytes of src */
	__le16 tls_version;  /* TLS: the version in the client's hello */
	__le16 tls_version2; /* TLS: another that the secret may start with, or 0 */
	__u8 reserved1[12];
};

/* For a type of key that signs whole messages: src is the message, then the context. Since 1.2. */
struct kw_message_params {
	__u8 context_length;
	__u8 prehashed; /* 1 if src holds, in their place, the hash that the algorithm defines */
	__u8 reserved[22];
};

/* For KW_OP_SEAL and KW_OP_GENERATE_SEALED. */
struct kw_seal_params {
	__u8 uses; /* KW_USE_* */
	__u8 reserved0;
	__le16 rsa_bits; /* of an AES or RSA key to generate (e is 65537); otherwise 0 */
	__le32 expires;	 /* in seconds since 1970, or 0 for never; since 1.2 */
	__u8 reserved1[16];
};

union kw_params {
	struct kw_cipher_params cipher;
	struct kw_rsa_params rsa;
	struct kw_seal_params seal;
	struct kw_message_params message;
};

/*
 * Reserved fields must be zero.
 *
 * Bulk commands may ask for a backup, which makes in-place work repeatable: the
 * card copies all of src to backup_addr and then writes 1 to the __le32 at
 * backup_mark_addr, both before its first write to dst.
 */
struct kw_command {
	__u8 opcode;
	__u8 flags;
	__le16 key_length;
	__le32 id;	 /* the host's own; comes back in the completion */
	__le64 key_tag;	 /* names the key in the card's cache; 0 is never cached */
	__le64 key_addr; /* a struct kw_key_header and its fields, or a bare AES key */
	struct kw_buffer src;
	struct kw_buffer dst; /* bulk: exactly the result's size; public key: at least that */
	union kw_params params;
	__le64 backup_addr; /* 0 for no backup */
	__le64 backup_mark_addr;
	__le64 reserved[4];
};

enum kw_status {
	KW_STATUS_OK = 0,
	KW_STATUS_BAD_COMMAND = 1, /* opcode, class, flags, parameters or a reserved field */
	KW_STATUS_BAD_LENGTH = 2,  /* a length or segment list that the operation cannot take */
	KW_STATUS_BAD_ADDRESS = 3, /* a key, buffer, list or backup that DMA cannot reach */
	KW_STATUS_BAD_KEY = 4,
	KW_STATUS_BAD_INPUT = 5, /* not below the modulus, or a peer's key that fails its check */
	KW_STATUS_SHORT_OUTPUT = 6, /* the completion's length is the size needed */
	KW_STATUS_BAD_TAG = 7,	    /* GCM tag, or RSA decryption padding; dst holds no plaintext */
	KW_STATUS_BAD_SIGNATURE = 8,
	KW_STATUS_INTERNAL = 9,
	KW_STATUS_OTHER_MASTER = 10, /* the blob names a master key that the card does not have */
	KW_STATUS_BAD_BLOB = 11,
	KW_STATUS_FORBIDDEN = 12,  /* the blob does not allow this use, or the card seals no key */
	KW_STATUS_UNFINISHED = 13, /* the search for an RSA key ran out of time: ask again */
	KW_STATUS_REVOKED = 14,
	KW_STATUS_EXPIRED = 15,
};

/* The card writes status and phase last, together. The first lap has phase 1. */
struct kw_completion {
	__u8 next_iv[16]; /* CBC and CTR: the IV that continues the message */
	__le32 id;
	__le32 length; /* of the result in dst */
	__le32 reserved;
	__le16 status;
	__le16 phase;
};

enum kw_key_type {
	KW_KEY_RSA = 1,
	KW_KEY_P256 = 2,
	KW_KEY_P384 = 3,
	KW_KEY_P521 = 4,
	KW_KEY_X25519 = 5,
	KW_KEY_DH = 6,
	KW_KEY_SEALED = 7, /* its one field is a blob */
	KW_KEY_AES = 8, /* in a bulk command, its one field is the key, or XTS's two; since 1.2 */
	KW_KEY_SECP256K1 = 9,
	KW_KEY_ED25519 = 10,
	KW_KEY_ML_DSA_44 = 11,
	KW_KEY_ML_DSA_65 = 12,
	KW_KEY_ML_DSA_87 = 13,
	KW_KEY_ML_KEM_768 = 14,
	KW_KEY_ML_KEM_1024 = 15,
	KW_KEY_AES_XTS = 16, /* only to be sealed */
	KW_KEY_RSA_PSS = 17, /* an RSA key that does nothing but PSS; since 1.2 */
};

/* A public RSA key has N and E. A private one adds D, and all or none of the rest. */
enum kw_rsa_field {
	KW_RSA_N,
	KW_RSA_E,
	KW_RSA_D,
	KW_RSA_P,
	KW_RSA_Q,
	KW_RSA_DP,
	KW_RSA_DQ,
	KW_RSA_QINV,
};

/*
 * Each command needs one of these; KW_OP_GENERATE and KW_OP_CHECK need neither. A
 * point is x then y, and a signature r then s, each of the curve's size.
 */
enum kw_ec_field {
	KW_EC_PRIVATE,
	KW_EC_POINT,
};

/* The other types' values are strings of fixed sizes, as their standards encode them. */
enum kw_string_field {
	KW_STRING_PRIVATE,  /* of ML-DSA and ML-KEM, the seed */
	KW_STRING_PUBLIC,   /* of a sealed AES key, a name that the card derives from the key */
	KW_STRING_EXPANDED, /* ML-KEM's decapsulation key, in place of the seed */
};

/* Q is optional; with it, the card also checks that the peer's value is in the subgroup. */
enum kw_dh_field {
	KW_DH_P,
	KW_DH_G,
	KW_DH_Q,
	KW_DH_PRIVATE,
};

#define KW_KEY_FIELDS 8

/*
 * The fields follow in order with no padding. Integers are unsigned and
 * big-endian, and may have leading zeros. An absent field has length 0.
 * Results have a fixed size, that of the modulus or curve, and keep leading zeros.
 */
struct kw_key_header {
	__u8 type;
	__u8 reserved[7];
	__le16 length[KW_KEY_FIELDS];
};

#endif /* KEYWAY_CARD_H */
