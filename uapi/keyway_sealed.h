/* SPDX-License-Identifier: ((GPL-2.0 WITH Linux-syscall-note) OR BSD-2-Clause) */
/*
 * The blob of a sealed key. Documentation/sealed-keys.rst gives the construction.
 */
#ifndef KEYWAY_SEALED_H
#define KEYWAY_SEALED_H

#include <linux/types.h>

#define KW_SEALED_MAGIC	    0x4b53574b /* "KWSK" */
#define KW_SEALED_VERSION   1
#define KW_SEALED_VERSION_2 2 /* adds struct kw_sealed_terms */
#define KW_SEALED_MAX_BYTES 4096
#define KW_SEALED_TAG_BYTES 16

/* Raw RSA can do both of the first two, and needs both. */
#define KW_USE_SIGN    0x1
#define KW_USE_DECRYPT 0x2
#define KW_USE_AGREE   0x4
#define KW_USE_CIPHER  0x8 /* AES, in both directions */

/*
 * The two public fields follow, then any terms, then the encrypted key, then the tag, which
 * covers all that is before it. Every version will keep the first 20 bytes' meaning.
 */
struct kw_sealed_header {
	__le32 magic;
	__le16 version;
	__u8 type; /* enum kw_key_type */
	__u8 uses;
	__le64 master;		 /* as KW_REG_MASTER reads */
	__le16 public_length[2]; /* n and e, with no leading zeros; or 0 and the public value */
	__le16 secret_length;
	__le16 reserved;
	__u8 salt[32];
};

enum kw_origin {
	KW_ORIGIN_UNKNOWN = 0, /* stands for format 1, and is in no blob */
	KW_ORIGIN_GENERATED = 1,
	KW_ORIGIN_IMPORTED = 2,
};

struct kw_sealed_terms {
	__le64 expires; /* in seconds since 1970, or 0 for never */
	__u8 origin;
	__u8 reserved[7];
};

#endif /* KEYWAY_SEALED_H */
