// SPDX-License-Identifier: GPL-2.0
#include "request.h"

#include <string.h>

enum kw_class class_of(uint8_t opcode)
{
	return opcode < KW_OP_RSA_ENCRYPT ? KW_CLASS_BULK : KW_CLASS_PUBKEY;
}

struct bytes key_encode(const struct key *key)
{
	struct kw_key_header header = { .type = key->type };
	struct bytes fields = {};

	for (int i = 0; i < KW_KEY_FIELDS; i++) {
		header.length[i] = key->field[i].length;
		fields = bytes_join(fields, key->field[i]);
	}
	return bytes_join(bytes_copy(&header, sizeof(header)), fields);
}

struct key key_decode(struct bytes encoded)
{
	struct kw_key_header header;
	size_t offset = sizeof(header);
	struct key key;

	MUST(encoded.length >= offset);
	memcpy(&header, encoded.data, sizeof(header));
	key.type = header.type;
	for (int i = 0; i < KW_KEY_FIELDS; offset += header.length[i++])
		key.field[i] = bytes_slice(encoded, offset, header.length[i]);
	MUST(offset == encoded.length);
	return key;
}

struct key key_up_to(struct key key, unsigned int first_dropped)
{
	for (unsigned int i = first_dropped; i < KW_KEY_FIELDS; i++)
		key.field[i] = (struct bytes){};
	return key;
}

struct request cipher_request(uint8_t opcode, size_t key_length, size_t text_length)
{
	struct request request = {
		.opcode = opcode,
		.key = bytes_random(key_length),
		.src = bytes_random(text_length),
		.dst_length = text_length,
	};

	if (opcode == KW_OP_AES_GCM) {
		random_fill(request.params.cipher.iv, GCM_IV_SIZE);
		request.params.cipher.tag_length = AES_BLOCK;
		request.dst_length += AES_BLOCK;
	} else if (opcode != KW_OP_AES_ECB) {
		random_fill(request.params.cipher.iv, AES_BLOCK);
	}
	return request;
}

struct request gcm_request(size_t assoc_length, size_t text_length, uint8_t tag_length)
{
	struct request request = cipher_request(KW_OP_AES_GCM, 32, assoc_length + text_length);

	request.params.cipher.assoc_length = assoc_length;
	request.params.cipher.tag_length = tag_length;
	request.dst_length = text_length + tag_length;
	return request;
}

struct request with_typed_key(struct request request)
{
	request.flags |= KW_FLAG_TYPED_KEY;
	request.key = key_encode(&(struct key){ .type = KW_KEY_AES, .field = { request.key } });
	return request;
}

struct request decryption_of(struct request encryption, struct bytes ciphertext)
{
	size_t assoc_length = encryption.params.cipher.assoc_length;
	struct request request = encryption;

	request.flags = KW_FLAG_DECRYPT;
	request.src = bytes_join(bytes_slice(encryption.src, 0, assoc_length), ciphertext);
	request.dst_length = encryption.src.length - assoc_length;
	return request;
}

struct request pubkey_request(uint8_t opcode, const struct key *key, struct bytes src)
{
	return (struct request){
		.opcode = opcode,
		.key = key_encode(key),
		.src = src,
		.dst_length = opcode == KW_OP_VERIFY ? 0 : KW_MAX_PUBKEY_BYTES,
	};
}

struct request rsa_request(uint8_t opcode, const struct key *key, struct kw_rsa_params params,
			   struct bytes src)
{
	struct request request = pubkey_request(opcode, key, src);

	request.params.rsa = params;
	return request;
}

struct request seal_request(uint8_t opcode, const struct key *key, uint8_t uses, uint16_t rsa_bits)
{
	struct request request = pubkey_request(opcode, key, NO_BYTES);

	request.params.seal = (struct kw_seal_params){ .uses = uses, .rsa_bits = rsa_bits };
	return request;
}

struct kw_command command_outline(const struct request *request)
{
	return (struct kw_command){
		.opcode = request->opcode,
		.flags = request->flags,
		.key_length = request->key.length,
		.key_tag = request->key_tag,
		.src.length = request->src.length,
		.dst.length = request->dst_length,
		.params = request->params,
	};
}
