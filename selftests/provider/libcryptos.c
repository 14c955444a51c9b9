// SPDX-License-Identifier: GPL-2.0
/* Two copies of libcrypto in one process, each of which loads the provider. */
#include <dlfcn.h>

#include "counters.h"
#include "harness.h"
#include "process.h"

#define SYSTEM	"build/selftests/provider/plugin-system.so"
#define PRIVATE "build/selftests/provider/plugin-private.so"
#define EXAMPLE "Documentation/examples/openssl.cnf"

static bool has_card(void)
{
	return !access("/dev/keyway", F_OK);
}

static void use(const char *path)
{
	const char *(*use_libcrypto)(const char *sealed_key) = dlsym(dlopen(path, RTLD_NOW),
								     "use_libcrypto");
	uint64_t before = has_card() ? counters_read().completed : 0;
	const char *failure = use_libcrypto(has_card() ? FIXTURES "sealed-v1-p256.pem" : NULL);

	if (!failure && has_card() && counters_read().completed < before + 4)
		failure = "the card was not used";
	if (!failure)
		return;
	fprintf(stderr, "# %s: %s\n", path, failure);
	exit(1);
}

static void find_default_off(const char *path)
{
	bool (*has_provider)(const char *name) = dlsym(dlopen(path, RTLD_NOW), "has_provider");

	if (!has_provider("keyway") || !has_provider("base") || has_provider("default"))
		exit(1);
}

/* The child ends with exit(), so that both libraries clean up. */
static int status_with(void (*step)(const char *path), const char *first, const char *second,
		       const char *configuration)
{
	pid_t child = fork();

	if (child)
		return child_status(child);
	setenv("OPENSSL_MODULES", "build/lib/ossl-modules", 1);
	setenv("OPENSSL_CONF", configuration, 1);
	step(first);
	step(second);
	step(first);
	exit(0);
}

TEST(the_system_library_comes_first)
{
	EXPECT_EQ(0, status_with(use, SYSTEM, PRIVATE, EXAMPLE));
}

TEST(the_private_library_comes_first)
{
	EXPECT_EQ(0, status_with(use, PRIVATE, SYSTEM, EXAMPLE));
}

TEST(the_configuration_lists_the_default_provider_last)
{
	EXPECT_EQ(0, status_with(use, PRIVATE, SYSTEM, DATA "reversed.cnf"));
}

TEST(the_system_leaves_the_default_provider_to_start_by_itself)
{
	EXPECT_EQ(0, status_with(use, PRIVATE, SYSTEM, DATA "over-listed.cnf"));
}

TEST(the_system_leaves_the_default_provider_off)
{
	EXPECT_EQ(0, status_with(find_default_off, PRIVATE, SYSTEM, DATA "over-base.cnf"));
	EXPECT_EQ(0, status_with(find_default_off, SYSTEM, PRIVATE, DATA "over-base.cnf"));
}

TEST_HARNESS_MAIN
