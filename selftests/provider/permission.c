// SPDX-License-Identifier: GPL-2.0
/*
 * The provider allows nothing that the configuration forbids. Debian 12 has no FIPS provider, so
 * "base" stands for one here: what matters is that the default provider is absent or ruled out.
 */
#include <openssl/provider.h>

#include "harness.h"

static OSSL_LIB_CTX *library_with(const char *names, const char *properties)
{
	OSSL_LIB_CTX *library = OSSL_LIB_CTX_new();
	char *rest = strdupa(names), *name;

	REQUIRE(OSSL_PROVIDER_set_default_search_path(library, "build/lib/ossl-modules"));
	while ((name = strsep(&rest, " ")))
		REQUIRE(OSSL_PROVIDER_load(library, name));
	REQUIRE(EVP_set_default_properties(library, properties));
	return library;
}

static int count_keys_made(OSSL_LIB_CTX *library)
{
	return !!generate(library, "RSA", "bits:1024").pkey +
	       !!generate(library, "DH", "group:modp_1536").pkey +
	       !!generate(library, "EC", "group:P-256").pkey +
	       !!generate(library, "X25519", "").pkey;
}

static bool imports_a_key(OSSL_LIB_CTX *library)
{
	EVP_PKEY *pkey = EVP_PKEY_new_raw_private_key_ex(library, "X25519", NULL, pattern(32).data,
							 32);

	return keep(library, pkey).pkey;
}

TEST(nothing_is_offered_where_the_default_provider_is_not_allowed)
{
	static const struct {
		const char *names, *properties;
		bool allowed;
	} rows[] = {
		{ "default keyway", "?provider=keyway", true },
		{ "base keyway default", "?provider=keyway", true },
		{ "default keyway", "?provider!=default", true },
		{ "base keyway", "" },
		{ "keyway base", "?provider=keyway" },
		{ "base keyway", "?fips=yes,?provider=keyway" },
		{ "default keyway", "fips=yes,?provider=keyway" },
		{ "default keyway", "provider != default" },
		{ "keyway default", "?fips=yes,provider!='default'" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		OSSL_LIB_CTX *library = library_with(rows[i].names, rows[i].properties);

		EXPECT_ROW(count_keys_made(library) == (rows[i].allowed ? 4 : 0), i);
		EXPECT_ROW(imports_a_key(library) == rows[i].allowed, i);
	}
}

static bool is_ours(struct key key)
{
	return key.pkey &&
	       !strcmp(OSSL_PROVIDER_get0_name(EVP_PKEY_get0_provider(key.pkey)), "keyway");
}

TEST(it_follows_a_program_that_changes_its_mind)
{
	OSSL_LIB_CTX *library = library_with("base keyway", "?provider=keyway");
	OSSL_PROVIDER *software;

	for (int round = 0; round < 2; round++) {
		EXPECT_ROW(!count_keys_made(library) && !imports_a_key(library), round);
		software = OSSL_PROVIDER_load(library, "default");
		EXPECT_ROW(is_ours(generate(library, "EC", "group:P-256")), round);
		ASSERT_TRUE(OSSL_PROVIDER_unload(software));
	}
	ASSERT_TRUE(OSSL_PROVIDER_load(library, "default"));
	ASSERT_TRUE(EVP_default_properties_enable_fips(library, 1));
	EXPECT_EQ(0, count_keys_made(library));
}

TEST(it_adds_no_preference_to_one_for_fips)
{
	OSSL_LIB_CTX *library = library_with("default", "?fips=yes");

	ASSERT_TRUE(OSSL_PROVIDER_load(library, "keyway"));
	EXPECT_FALSE(is_ours(generate(library, "EC", "group:P-256")));
}

TEST_HARNESS_MAIN
