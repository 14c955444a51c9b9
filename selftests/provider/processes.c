// SPDX-License-Identifier: GPL-2.0
/* What daemons do to themselves. Each test loads the provider afresh. */
#include <fcntl.h>
#include <openssl/provider.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "harness.h"
#include "process.h"

#define DESCRIPTORS 32

static __attribute__((constructor)) void start(void)
{
	if (have_device())
		use_card(QUICK_CARD);
	REQUIRE(signs_correctly(load(plain(), "rsa2048")));
}

static bool signs_often(struct key key)
{
	for (int i = 0; i < 20; i++)
		if (!signs_correctly(key))
			return false;
	return true;
}

TEST(three_generations_sign_at_once_with_one_key)
{
	struct key key = load(subject(), "rsa2048");
	struct tally before;
	pid_t child;

	ASSERT_TRUE(signs_correctly(key));
	before = tally();
	child = fork();
	if (!child) {
		bool good = signs_correctly(key);

		child = fork();
		_exit(!(signs_often(key) && good && (!child || !child_status(child))));
	}
	EXPECT_TRUE(signs_often(key));
	EXPECT_EQ(0, child_status(child));
	EXPECT_GE(since(before).driver_completed, have_device() ? 61 : 0);
}

static void confine(void)
{
	char jail[] = "/tmp/jailXXXXXX";

	REQUIRE(mkdtemp(jail) && !chdir(jail) && !rmdir(jail) && lose_privileges("."));
}

TEST(a_worker_without_root_in_a_chroot_uses_the_card)
{
	struct key key = load(subject(), "rsa2048");
	struct tally before = tally();
	pid_t child;

	NEEDS_CARD();
	child = fork();
	if (!child) {
		confine();
		_exit(!signs_often(key));
	}
	EXPECT_EQ(0, child_status(child));
	EXPECT_GE(since(before).driver_completed, 20);
}

/* Returns whether signing still worked, and the file that took every number stayed as it was. */
static bool survives_closing_everything(struct key key, bool confined)
{
	pid_t child = fork();
	struct stat status;
	uint64_t before;
	int file;

	if (child)
		return !child_status(child);
	REQUIRE(signs_correctly(key));
	closefrom(3);
	file = open("/tmp", O_TMPFILE | O_RDWR, 0600);
	for (int fd = file + 1; fd < DESCRIPTORS; fd++)
		REQUIRE(dup2(file, fd) == fd);
	if (confined)
		confine();

	before = parameter("fallbacks-no-card");
	REQUIRE(signs_correctly(key) && signs_correctly(key));
	REQUIRE(!confined || parameter("fallbacks-no-card") == before + 2);
	EVP_PKEY_free(key.pkey);
	for (int fd = file; fd < DESCRIPTORS; fd++)
		REQUIRE(!fstat(fd, &status) && S_ISREG(status.st_mode) && !status.st_size);
	_exit(0);
}

TEST(closing_every_descriptor_harms_no_file_and_no_signature)
{
	struct key key = load(subject(), "rsa2048");
	struct tally before = tally();

	EXPECT_TRUE(survives_closing_everything(key, false));
	if (!have_device())
		return;
	EXPECT_GE(since(before).driver_completed, 3);
	/* Now the device cannot be opened again. */
	EXPECT_TRUE(survives_closing_everything(load(automatic(), "rsa2048"), true));
}

TEST(a_failed_first_open_is_tried_again_for_a_sealed_key)
{
	struct tally before;
	struct key key;

	NEEDS_CARD();
	ASSERT_EQ(0, rename("/dev/keyway", "/dev/keyway.hidden"));
	key = load(automatic(), "rsa2048");
	before = tally();
	EXPECT_TRUE(signs_correctly(key));
	EXPECT_EQ(1, since(before).no_card);

	ASSERT_EQ(0, rename("/dev/keyway.hidden", "/dev/keyway"));
	load(automatic(), FIXTURES "sealed-v1-p256.pem");
	while (!since(before).completed) {
		usleep(50000);
		ASSERT_TRUE(signs_correctly(key));
	}
	EXPECT_GE(since(before).driver_completed, 1);
}

static bool is_preferred(OSSL_LIB_CTX *library)
{
	EVP_SIGNATURE *signature = EVP_SIGNATURE_fetch(library, "RSA", NULL);
	bool ours = signature &&
		    !strcmp(OSSL_PROVIDER_get0_name(EVP_SIGNATURE_get0_provider(signature)),
			    "keyway");

	EVP_SIGNATURE_free(signature);
	return ours;
}

TEST(loading_it_prefers_it_unless_the_program_has_chosen)
{
	static const struct {
		const char *properties, *names[2];
		bool preferred;
	} rows[] = {
		{ "", { "default", "keyway" }, true },
		{ "", { "keyway", "default" }, true },
		{ "?fips=no", { "default", "keyway" }, true },
		{ "?provider=default", { "keyway", "default" }, false },
		{ "fips=yes", { "default", "keyway" }, false },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		OSSL_LIB_CTX *library = OSSL_LIB_CTX_new();
		OSSL_PROVIDER *providers[2];

		ASSERT_TRUE(
			OSSL_PROVIDER_set_default_search_path(library, "build/lib/ossl-modules"));
		ASSERT_TRUE(EVP_set_default_properties(library, rows[i].properties));
		for (int turn = 0; turn < 2; turn++)
			providers[turn] = OSSL_PROVIDER_load(library, rows[i].names[turn]);
		ASSERT_TRUE(providers[0] && providers[1]);
		EXPECT_ROW(is_preferred(library) == rows[i].preferred, i);
		EXPECT_TRUE(OSSL_PROVIDER_unload(providers[0]) &&
			    OSSL_PROVIDER_unload(providers[1]));
		OSSL_LIB_CTX_free(library);
	}
}

TEST(a_program_may_exit_without_cleaning_up)
{
	pid_t child = fork();

	if (!child) {
		ASSERT_EQ(0, setenv("OPENSSL_MODULES", "build/lib/ossl-modules", 1));
		REQUIRE(OSSL_PROVIDER_load(NULL, "keyway") && OSSL_PROVIDER_load(NULL, "default"));
		REQUIRE(is_preferred(NULL) && signs_correctly(load(NULL, "rsa2048")));
		exit(0);
	}
	EXPECT_EQ(0, child_status(child));
}

TEST_HARNESS_MAIN
