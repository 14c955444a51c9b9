/* SPDX-License-Identifier: GPL-2.0 */
/* Keys and requests as plain values, before they have addresses. */
#ifndef KEYWAY_DEVICE_REQUEST_H
#define KEYWAY_DEVICE_REQUEST_H

#include "support.h"
#include "uapi/keyway_card.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the tests do not swap bytes");

#define AES_BLOCK   16
#define GCM_IV_SIZE 12
#define X25519_SIZE 32

struct key {
	enum kw_key_type type;
	struct bytes field[KW_KEY_FIELDS];
};

struct request {
	uint8_t opcode;
	uint8_t flags;
	uint64_t key_tag;
	struct bytes key, src;
	size_t dst_length;
	union kw_params params;
};

enum kw_class class_of(uint8_t opcode);
struct bytes key_encode(const struct key *key);
struct key key_decode(struct bytes encoded);

/* The key without the fields from first_dropped on. */
struct key key_up_to(struct key key, unsigned int first_dropped);

/* Encryption with a random key, IV and text. GCM has a full tag and no associated data. */
struct request cipher_request(uint8_t opcode, size_t key_length, size_t text_length);
struct request gcm_request(size_t assoc_length, size_t text_length, uint8_t tag_length);

/* The same bulk request, with its key behind a header. */
struct request with_typed_key(struct request request);

/* The request that undoes an encryption. */
struct request decryption_of(struct request encryption, struct bytes ciphertext);

/* These leave room for any result. */
struct request pubkey_request(uint8_t opcode, const struct key *key, struct bytes src);
struct request rsa_request(uint8_t opcode, const struct key *key, struct kw_rsa_params params,
			   struct bytes src);

struct request seal_request(uint8_t opcode, const struct key *key, uint8_t uses, uint16_t rsa_bits);

/* The command for a request, with every address 0. */
struct kw_command command_outline(const struct request *request);

#endif /* KEYWAY_DEVICE_REQUEST_H */
