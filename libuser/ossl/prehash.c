// SPDX-License-Identifier: BSD-2-Clause
#include "prehash.h"

bool prehash_start(EVP_MD_CTX *hashing, const EVP_MD *digest, struct keyway_field public_key,
		   struct keyway_field context)
{
	const uint8_t pure_with_context[] = { 0, context.length };
	uint8_t key_hash[PREHASH_BYTES];

	return EVP_DigestInit_ex2(hashing, digest, NULL) &&
	       EVP_DigestUpdate(hashing, public_key.data, public_key.length) &&
	       EVP_DigestFinalXOF(hashing, key_hash, sizeof(key_hash)) &&
	       EVP_DigestInit_ex2(hashing, digest, NULL) &&
	       EVP_DigestUpdate(hashing, key_hash, sizeof(key_hash)) &&
	       EVP_DigestUpdate(hashing, pure_with_context, sizeof(pure_with_context)) &&
	       EVP_DigestUpdate(hashing, context.data, context.length);
}
