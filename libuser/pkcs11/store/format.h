/* SPDX-License-Identifier: BSD-2-Clause */
/* The bytes of a token's file. Documentation/token-store.rst specifies them. */
#ifndef KEYWAY_PKCS11_FORMAT_H
#define KEYWAY_PKCS11_FORMAT_H

#include <endian.h>
#include <linux/types.h>

#include "base/buffer.h"
#include "base/cpu.h"
#include "base/table.h"
#include "box.h"

#define STORE_MAGIC   "KWTOKEN\n"
#define STORE_VERSION 2

#define STORE_MAX_LIVE (256 << 20)	    /* of records */
#define STORE_MAX_BODY (2 * STORE_MAX_LIVE) /* with the gaps between them */

#define PIN_UNSET  0
#define PIN_SCRYPT 1

struct stored_pin {
	uint8_t method;
	uint8_t log2_n, r, p;
	uint8_t salt[16];
	uint8_t box[BOX_KEY_SIZE + BOX_OVERHEAD]; /* holds the root key */
};

#define X25519_SIZE 32

/* The ways from the PINs to the token's key. Its arrays are indexed by CKU_SO and CKU_USER. */
struct keyring {
	struct stored_pin pins[2];
	/* The rest is zero while the token's key is the root key, as in format 1. */
	uint8_t public[2]
		      [X25519_SIZE]; /* zero for a PIN of format 1 that has not been seen since */
	uint8_t ephemeral[X25519_SIZE];
	uint8_t boxes[2][BOX_KEY_SIZE + BOX_OVERHEAD]; /* each holds the token's key */
};

/* One sector, so that writing it is all or nothing. */
struct store_header {
	char magic[8];
	__le32 version;
	uint8_t zero[4];
	__le64 start, end; /* of the body in the file */
	__le64 last_id;
	uint8_t digest[SHA256_SIZE];
	uint8_t serial[8];
	uint8_t label[32];
	struct stored_pin pins[2];     /* only in format 1 */
	__le64 erase_start, erase_end; /* bytes of the body that count as zeros */
	uint8_t spare[192];
	uint8_t checksum[SHA256_SIZE];
};

_Static_assert(sizeof(struct store_header) == 512, "the header must fill one sector");

/* The clear part follows, then the hidden part. A record with neither removes its object. */
struct record {
	__le64 id;
	__le32 clear_length;
	__le32 hidden_length;
} __attribute__((packed));

static inline size_t record_size(const struct record *record)
{
	return sizeof(*record) + le32toh(record->clear_length) + le32toh(record->hidden_length);
}

static inline bool record_removes(const struct record *record)
{
	return !record->clear_length && !record->hidden_length;
}

/* The record with id 0. The card key's blob follows, if any, and then the keyring or its box. */
struct key_record {
	struct record record;
	__le32 has_user_pin;
} __attribute__((packed));

static inline struct keyway_field key_record_blob(const struct key_record *keys)
{
	return BYTES(keys + 1, le32toh(keys->record.clear_length) - sizeof(keys->has_user_pin));
}

static inline struct keyway_field record_clear(const struct record *record)
{
	return BYTES(record + 1, le32toh(record->clear_length));
}

/* What the hidden part authenticates besides itself. */
static inline struct keyway_field record_prefix(const struct record *record)
{
	return BYTES(record, sizeof(*record) + le32toh(record->clear_length));
}

static inline struct keyway_field record_hidden(const struct record *record)
{
	return BYTES((const uint8_t *)record + record_prefix(record).length,
		     le32toh(record->hidden_length));
}

struct stored_attribute {
	__le32 type;
	__le32 length;
} __attribute__((packed));

bool all_zero(const void *data, size_t length);
bool keyring_is_valid(const struct keyring *keyring);
bool key_record_is_valid(const struct record *record);
/* Appends a key record whose hidden part, of the right size, the caller then fills in. */
uint8_t *key_record_start(struct buffer *out, const struct keyring *keyring,
			  struct keyway_field blob);
/* Takes the first attribute off @list. False if no whole one is left. */
bool attribute_next(struct keyway_field *list, CK_ATTRIBUTE_TYPE *type, struct keyway_field *value);

/* These answer CKR_DEVICE_ERROR to damage, and leave it to the caller to say so. */

CK_RV header_finish(struct store_header *header);
CK_RV header_check(const struct store_header *header);

/* A log is records with no gaps. This takes the first off it. NULL if no whole one is left. */
const struct record *log_next(struct keyway_field *log);
/* Folds each of the records into @chain, which gives format 1's digest. */
CK_RV log_chain(struct keyway_field log, uint8_t *chain);
uint64_t log_highest_id(struct keyway_field log);
/* Whether it is for one of the @live ids, or makes an object above *highest, which then rises. */
bool record_may_follow(const struct record *record, const struct table *live, uint64_t *highest);
/* Fills @live with the last record of each object that a whole log has not removed. */
CK_RV log_replay(struct keyway_field log, struct table *live);

#endif /* KEYWAY_PKCS11_FORMAT_H */
