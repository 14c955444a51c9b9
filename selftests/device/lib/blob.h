/* SPDX-License-Identifier: GPL-2.0 */
/* Sealing and opening blobs, from Documentation/sealed-keys.rst and with none of the card's code. */
#ifndef KEYWAY_DEVICE_BLOB_H
#define KEYWAY_DEVICE_BLOB_H

#include "request.h"
#include "uapi/keyway_sealed.h"

/* From the top of the checkout, where tests run. */
#define MASTER_KEY_FILE	      "selftests/fixtures/master.key"
#define OTHER_MASTER_KEY_FILE "selftests/fixtures/other-master.key"

#define RSA_USES (KW_USE_SIGN | KW_USE_DECRYPT)
#define EC_USES	 (KW_USE_SIGN | KW_USE_AGREE)

struct bytes master_key(const char *path);
uint64_t master_fingerprint(struct bytes master);

struct bytes blob_read_pem(const char *path);
struct kw_sealed_header blob_header(struct bytes blob);
/* All zero for format 1. */
struct kw_sealed_terms blob_terms(struct bytes blob);

/* Takes the fields as they are, so it can also make an authentic blob that no card would. */
struct bytes blob_seal(struct bytes master, uint64_t fingerprint, struct key key, uint8_t uses);
/* The same in format 2, unless @terms is NULL. */
struct bytes blob_seal_with(struct bytes master, uint64_t fingerprint, struct key key, uint8_t uses,
			    const struct kw_sealed_terms *terms);

/* The whole key, whose type is 0 if the blob is not authentic. */
struct key blob_open(struct bytes master, struct bytes blob);

/* The key that a command carries to use a blob. */
struct key blob_key(struct bytes blob);

/* A key sealed under the master key in that file. An EC key gains its point. */
struct key sealed_key(const char *master_path, struct key key, uint8_t uses);

#endif /* KEYWAY_DEVICE_BLOB_H */
