// SPDX-License-Identifier: GPL-2.0
/* Two copies of libcrypto in one process, each of which loads the provider. */
#include <dlfcn.h>

#include "counters.h"
#include "harness.h"
#include "process.h"

#define SYSTEM	"build/selftests/provider/plugin-system.so"
#define PRIVATE "build/selftests/provider/plugin-private.so"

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

/* The child ends with exit(), so that both libraries clean up. */
static int status_with(const char *first, const char *second, bool default_is_last)
{
	pid_t child = fork();

	if (child)
		return child_status(child);
	setenv("OPENSSL_MODULES", "build/lib/ossl-modules", 1);
	setenv("OPENSSL_CONF",
	       default_is_last ? DATA "reversed.cnf" : "Documentation/examples/openssl.cnf", 1);
	use(first);
	use(second);
	use(first);
	exit(0);
}

TEST(the_system_library_comes_first)
{
	EXPECT_EQ(0, status_with(SYSTEM, PRIVATE, false));
}

TEST(the_private_library_comes_first)
{
	EXPECT_EQ(0, status_with(PRIVATE, SYSTEM, false));
}

TEST(the_configuration_lists_the_default_provider_last)
{
	EXPECT_EQ(0, status_with(PRIVATE, SYSTEM, true));
}

TEST_HARNESS_MAIN
