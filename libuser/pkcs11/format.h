/* SPDX-License-Identifier: BSD-2-Clause */
/* The bytes of a token's file. Documentation/token-store.rst specifies them. */
#ifndef KEYWAY_PKCS11_FORMAT_H
#define KEYWAY_PKCS11_FORMAT_H

#include <endian.h>
#include <linux/types.h>

#include "box.h"
#include "software.h"
#include "table.h"

#define STORE_MAGIC   "KWTOKEN\n"
#define STORE_VERSION 1
#define STORE_MAX_LOG (256 << 20) /* only removals may make it longer */

#define PIN_UNSET  0
#define PIN_SCRYPT 1

struct stored_pin {
	uint8_t method;
	uint8_t log2_n, r, p;
	uint8_t salt[16];
	uint8_t box[BOX_KEY_SIZE + BOX_OVERHEAD]; /* holds the token's key */
};

/* One sector, so that writing it is all or nothing. */
struct store_header {
	char magic[8];
	__le32 version;
	uint8_t zero[4];
	__le64 start, end; /* of the log in the file */
	__le64 last_id;
	uint8_t chain[SHA256_SIZE];
	uint8_t serial[8];
	uint8_t label[32];
	struct stored_pin pins[2]; /* indexed by CKU_SO and CKU_USER */
	uint8_t spare[208];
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

/* These answer CKR_DEVICE_ERROR to damage, and leave it to the caller to say so. */

CK_RV header_finish(struct store_header *header);
CK_RV header_check(const struct store_header *header);

/* Takes the first record off @log. NULL if no whole one is left. */
const struct record *log_next(struct keyway_field *log);
/* Folds each of the records into @chain. */
CK_RV log_chain(struct keyway_field log, uint8_t *chain);
uint64_t log_highest_id(struct keyway_field log);
/* Whether it is for one of the @live ids, or makes an object above *highest, which then rises. */
bool record_may_follow(const struct record *record, const struct table *live, uint64_t *highest);
/* Fills @live with the last record of each object that a whole log has not removed. */
CK_RV log_replay(struct keyway_field log, struct table *live);

#endif /* KEYWAY_PKCS11_FORMAT_H */
