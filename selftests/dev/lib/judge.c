// SPDX-License-Identifier: GPL-2.0
#include "judge.h"

#include <openssl/ssl.h>
#include <string.h>

#include "selftests/device/lib/keys.h"
#include "selftests/device/lib/oracle.h"

static struct bytes tail_of(struct bytes whole, size_t offset)
{
	return bytes_slice(whole, offset, whole.length - offset);
}

static bool cipher_is_right(const struct request *request, struct bytes answer)
{
	size_t assoc_length = request->params.cipher.assoc_length;
	struct request encryption = *request;

	if (!(request->flags & KW_FLAG_DECRYPT))
		return bytes_equal(oracle_encrypt(request), answer);
	encryption.src = bytes_join(bytes_slice(request->src, 0, assoc_length), answer);
	return bytes_equal(oracle_encrypt(&encryption), tail_of(request->src, assoc_length));
}

static bool rsa_is_right(const struct request *request, struct key key, struct bytes answer)
{
	struct kw_rsa_params params = request->params.rsa;
	struct bytes text = bytes_slice(request->src, 0, request->src.length - params.label_length);
	struct bytes label = tail_of(request->src, text.length);

	if (request->opcode == KW_OP_RSA_ENCRYPT) {
		key = rsa_key(BN_num_bits(number_from(key.field[KW_RSA_N])));
		return bytes_equal(oracle_rsa_decrypt(&key, params, answer, label), text);
	}
	/* A bad premaster secret gives a random one. */
	if (params.padding == KW_PADDING_TLS)
		return answer.length == SSL3_MASTER_SECRET_SIZE;
	return bytes_equal(oracle_rsa_decrypt(&key, params, text, label), answer);
}

static bool pair_is_right(struct key group, struct bytes pair)
{
	bool dh = group.type == KW_KEY_DH;
	size_t size = dh ? group.field[KW_DH_P].length : curve_size(group.type);

	if (pair.length < size)
		return false;
	group.field[dh ? KW_DH_PRIVATE : KW_EC_PRIVATE] = bytes_slice(pair, 0, size);
	return bytes_equal(oracle_public(&group), tail_of(pair, size));
}

bool answer_is_right(const struct request *request, struct bytes answer)
{
	struct key key;

	if (class_of(request->opcode) == KW_CLASS_BULK)
		return cipher_is_right(request, answer);

	key = key_decode(request->key);
	switch (request->opcode) {
	case KW_OP_RSA_ENCRYPT:
	case KW_OP_RSA_DECRYPT:
		return rsa_is_right(request, key, answer);
	case KW_OP_SIGN:
		return oracle_verifies(&key, request->params.rsa, answer, request->src);
	case KW_OP_VERIFY:
	case KW_OP_CHECK:
		return !answer.length;
	case KW_OP_GENERATE:
		return pair_is_right(key, answer);
	case KW_OP_PUBLIC:
		return bytes_equal(oracle_public(&key), answer);
	case KW_OP_AGREE:
		return bytes_equal(oracle_agree(&key, request->src), answer);
	}
	die("there is no oracle for opcode %#x", request->opcode);
}

bool next_iv_is_right(const struct request *request, struct bytes answer, const uint8_t *next_iv)
{
	struct bytes ciphertext = request->flags & KW_FLAG_DECRYPT ? request->src : answer;
	struct bytes expected = bytes_copy(request->params.cipher.iv, AES_BLOCK);
	size_t blocks = (answer.length + AES_BLOCK - 1) / AES_BLOCK;

	if (request->opcode == KW_OP_AES_CTR)
		expected = number_plus(expected, (int)blocks);
	else if (request->opcode != KW_OP_AES_CBC)
		expected = bytes_zero(AES_BLOCK);
	else if (blocks)
		expected = tail_of(ciphertext, ciphertext.length - AES_BLOCK);
	return !memcmp(expected.data, next_iv, AES_BLOCK);
}
