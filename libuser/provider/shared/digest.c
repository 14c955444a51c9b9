// SPDX-License-Identifier: BSD-2-Clause
#include "digest.h"

static const struct {
	size_t size;
	const char *names[4];
} digests[] = {
	[KEYWAY_HASH_SHA1] = { 20, { "SHA1", "SHA-1", "SSL3-SHA1", "1.3.14.3.2.26" } },
	[KEYWAY_HASH_SHA224] = { 28,
				 { "SHA2-224", "SHA224", "SHA-224", "2.16.840.1.101.3.4.2.4" } },
	[KEYWAY_HASH_SHA256] = { 32,
				 { "SHA2-256", "SHA256", "SHA-256", "2.16.840.1.101.3.4.2.1" } },
	[KEYWAY_HASH_SHA384] = { 48,
				 { "SHA2-384", "SHA384", "SHA-384", "2.16.840.1.101.3.4.2.2" } },
	[KEYWAY_HASH_SHA512] = { 64,
				 { "SHA2-512", "SHA512", "SHA-512", "2.16.840.1.101.3.4.2.3" } },
};

enum keyway_hash digest_for_card(const char *name)
{
	for (size_t i = 0; *name && i < ARRAY_SIZE(digests[0].names); i++)
		for (size_t hash = KEYWAY_HASH_SHA1; hash < ARRAY_SIZE(digests); hash++)
			if (!OPENSSL_strcasecmp(name, digests[hash].names[i]))
				return hash;
	return KEYWAY_HASH_NONE;
}

size_t digest_size(enum keyway_hash hash)
{
	return digests[hash].size;
}

bool digest_start(struct provider *provider, EVP_MD_CTX *hashing, const char *name,
		  const OSSL_PARAM params[])
{
	enum keyway_hash hash = digest_for_card(name);
	EVP_MD *digest = provider->digests[hash], *none = NULL;
	bool started;

	if (digest)
		return EVP_DigestInit_ex2(hashing, digest, params);

	digest = EVP_MD_fetch(provider->libctx, name, NULL);
	started = digest && EVP_DigestInit_ex2(hashing, digest, params);
	if (!hash || !atomic_compare_exchange_strong(&provider->digests[hash], &none, digest))
		EVP_MD_free(digest);
	return started;
}

void digests_free(struct provider *provider)
{
	for (size_t hash = 0; hash < ARRAY_SIZE(provider->digests); hash++)
		EVP_MD_free(provider->digests[hash]);
}
