// SPDX-License-Identifier: BSD-2-Clause
#include <openssl/crypto.h>

#include "hash.h"

#define NAMES 4

static const struct {
	size_t bytes;
	const char *names[NAMES];
} hashes[HASH_SLOTS] = {
	[KEYWAY_HASH_SHA1] = { 20, { "SHA1", "SHA-1", "SSL3-SHA1", "1.3.14.3.2.26" } },
	[KEYWAY_HASH_SHA224] = { 28,
				 { "SHA2-224", "SHA224", "SHA-224", "2.16.840.1.101.3.4.2.4" } },
	[KEYWAY_HASH_SHA256] = { 32,
				 { "SHA2-256", "SHA256", "SHA-256", "2.16.840.1.101.3.4.2.1" } },
	[KEYWAY_HASH_SHA384] = { 48,
				 { "SHA2-384", "SHA384", "SHA-384", "2.16.840.1.101.3.4.2.2" } },
	[KEYWAY_HASH_SHA512] = { 64,
				 { "SHA2-512", "SHA512", "SHA-512", "2.16.840.1.101.3.4.2.3" } },
	[KEYWAY_HASH_SHA512_224] = { 28,
				     { "SHA2-512/224", "SHA512-224", "SHA-512/224",
				       "2.16.840.1.101.3.4.2.5" } },
	[KEYWAY_HASH_SHA512_256] = { 32,
				     { "SHA2-512/256", "SHA512-256", "SHA-512/256",
				       "2.16.840.1.101.3.4.2.6" } },
	[KEYWAY_HASH_SHA3_224] = { 28, { "SHA3-224", "2.16.840.1.101.3.4.2.7" } },
	[KEYWAY_HASH_SHA3_256] = { 32, { "SHA3-256", "2.16.840.1.101.3.4.2.8" } },
	[KEYWAY_HASH_SHA3_384] = { 48, { "SHA3-384", "2.16.840.1.101.3.4.2.9" } },
	[KEYWAY_HASH_SHA3_512] = { 64, { "SHA3-512", "2.16.840.1.101.3.4.2.10" } },
};

enum keyway_hash hash_by_name(const char *name)
{
	for (size_t i = 0; *name && i < NAMES; i++)
		for (size_t hash = 0; hash < HASH_SLOTS; hash++)
			if (hashes[hash].names[i] &&
			    !OPENSSL_strcasecmp(name, hashes[hash].names[i]))
				return hash;
	return KEYWAY_HASH_NONE;
}

const char *hash_name(enum keyway_hash hash)
{
	return hashes[hash].names[0];
}

size_t hash_bytes(enum keyway_hash hash)
{
	return hashes[hash].bytes;
}
