// SPDX-License-Identifier: BSD-2-Clause
#include <string.h>

#include "base/cpu.h"
#include "box.h"

#define NONCE_SIZE 12
#define TAG_SIZE   16

static CK_RV run_gcm(bool encrypt, const uint8_t *key, const uint8_t *nonce,
		     struct keyway_field aad, struct keyway_field in, uint8_t *out, uint8_t *tag)
{
	EVP_CIPHER_CTX *cipher = EVP_CIPHER_CTX_new();
	CK_RV rv = CKR_HOST_MEMORY;
	int length;

	if (cipher && EVP_CipherInit_ex2(cipher, cpu_gcm(), key, nonce, encrypt, NULL) &&
	    EVP_CipherUpdate(cipher, NULL, &length, aad.data, aad.length) &&
	    EVP_CipherUpdate(cipher, out, &length, in.data, in.length) &&
	    (encrypt || EVP_CIPHER_CTX_ctrl(cipher, EVP_CTRL_AEAD_SET_TAG, TAG_SIZE, tag))) {
		if (!EVP_CipherFinal_ex(cipher, out + in.length, &length))
			rv = CKR_ENCRYPTED_DATA_INVALID;
		else if (!encrypt ||
			 EVP_CIPHER_CTX_ctrl(cipher, EVP_CTRL_AEAD_GET_TAG, TAG_SIZE, tag))
			rv = CKR_OK;
	}
	EVP_CIPHER_CTX_free(cipher);
	return rv;
}

CK_RV box_close(const uint8_t *key, struct keyway_field aad, struct keyway_field text, uint8_t *box)
{
	uint8_t *out = box + NONCE_SIZE;

	return random_bytes(box, NONCE_SIZE) ?:
		       run_gcm(true, key, box, aad, text, out, out + text.length);
}

CK_RV box_open(const uint8_t *key, struct keyway_field aad, struct keyway_field box, uint8_t *text)
{
	const uint8_t *nonce = box.data;
	struct keyway_field in;
	uint8_t tag[TAG_SIZE];
	CK_RV rv;

	if (box.length < BOX_OVERHEAD)
		return CKR_ENCRYPTED_DATA_INVALID;
	in = BYTES(nonce + NONCE_SIZE, box.length - BOX_OVERHEAD);
	memcpy(tag, nonce + box.length - TAG_SIZE, TAG_SIZE);
	rv = run_gcm(false, key, nonce, aad, in, text, tag);
	if (rv)
		explicit_bzero(text, in.length);
	return rv;
}
