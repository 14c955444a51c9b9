// SPDX-License-Identifier: GPL-2.0
/* How libkeyway keeps its context in /dev/keyway, and the system calls that it spends. */
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/inotify.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#include "expect.h"
#include "uapi/keyway_dev.h"

#define THREADS 8
#define FORKS	12

static struct signer signer;
static atomic_bool stop, failed;

FIXTURE(dev)
{
	struct counters before;
};

FIXTURE_SETUP(dev)
{
	closefrom(FIRST);
	setenv("KEYWAY_TRANSPORT", "dev", 1);
	ASSERT_EQ(0, signer_open(&signer, context()));
	self->before = counters_read();
}

FIXTURE_TEARDOWN(dev)
{
}

static uint64_t context_of(int fd)
{
	struct kw_dev_info info;

	return ioctl(fd, KW_IOC_INFO, &info) ? 0 : info.context;
}

static long reads_so_far(void)
{
	FILE *file = fopen("/proc/self/io", "re");
	char line[64];

	while (file && fgets(line, sizeof(line), file))
		if (!strncmp(line, "syscr:", 6) && !fclose(file))
			return strtol(line + 6, NULL, 10);
	abort();
}

/* A key that had to be loaded again would take other calls. Looking takes one read itself. */
static bool signs_with_one_call(void)
{
	long before = reads_so_far();

	return !signer_check(&signer) && reads_so_far() - before == 2;
}

TEST_F(dev, an_operation_is_one_call_and_a_child_frees_nothing_of_its_parents)
{
	pid_t parent, child;

	if (access("/proc/self/io", R_OK))
		SKIP(return, "this kernel does not count a process's reads");
	parent = fork();
	if (parent) {
		EXPECT_EQ(0, child_status(parent));
		EXPECT_ON_CARD(self->before, 3);
		return;
	}

	failed = signer_check(&signer);
	for (int uses = 0; uses < 2; uses++) {
		child = fork();
		if (!child) {
			failed = uses && signer_check(&signer);
			keyway_key_close(signer.key);
			keyway_close(context());
			_exit(failed || open_descriptors() != FIRST);
		}
		failed |= child_status(child) != 0;
	}
	_exit(failed || !signs_with_one_call());
}

TEST_F(dev, a_transient_key_makes_no_call)
{
	struct value scalar = pattern_value(32, 1);
	struct keyway_field field = { BYTES(scalar) };
	struct keyway_key *key;
	pid_t child;

	if (!can_filter_calls())
		SKIP(return, NO_SECCOMP);
	child = fork();
	if (!child) {
		/* So that the memory is at hand. */
		if (keyway_key_transient(context(), KEYWAY_KEY_X25519, &field, 1, &key))
			_exit(2);
		keyway_key_close(key);
		allow_only(NULL, 0);
		failed = keyway_key_transient(context(), KEYWAY_KEY_X25519, &field, 1, &key);
		keyway_key_close(key);
		_exit(failed);
	}
	EXPECT_EQ(0, child_status(child));
}

TEST_F(dev, a_confined_child_loads_new_keys_in_a_context_of_its_own)
{
	uint64_t parents = context_of(FIRST);
	EVP_PKEY *pkey = oracle_generate("P-256");
	struct keyway_key *key;
	pid_t child = fork();

	if (!child)
		_exit(!lose_privileges(JAIL) ||
		      import_curve(context(), KEYWAY_KEY_P256, pkey, &key) || context_of(FIRST) ||
		      !context_of(FIRST + 1) || context_of(FIRST + 1) == parents);
	EXPECT_NE(0, parents);
	EXPECT_EQ(0, child_status(child));
	EXPECT_ON_CARD(self->before, 1);
}

/* Returns the errno value, in a child that has no /dev and may not make that call. */
static int open_cipher_in_container(unsigned int forbidden, const char *transport)
{
	struct value key = pattern_value(16, 1);
	struct keyway_cipher *cipher;
	struct keyway *keyway;
	pid_t child = fork();

	if (child)
		return child_status(child);
	setenv("KEYWAY_TRANSPORT", transport, 1);
	forbid_call(forbidden);
	if (!lose_privileges(JAIL))
		abort();
	_exit(-(keyway_open(&keyway) ?:
			keyway_cipher_open(keyway, KEYWAY_AES_ECB, BYTES(key), &cipher)));
}

TEST_F(dev, a_container_that_forbids_af_alg_is_not_taken_for_a_sealed_keys_refusal)
{
	if (!can_filter_calls())
		SKIP(return, NO_SECCOMP);
	/* The jail has no /sys either, so the module seems to be missing. */
	EXPECT_EQ(ENOPKG, open_cipher_in_container(SYS_socket, ""));
	EXPECT_EQ(EAFNOSUPPORT, open_cipher_in_container(SYS_socket, "afalg"));
	EXPECT_EQ(EACCES, open_cipher_in_container(SYS_bind, "afalg"));
}

/* Returns the context that has taken the number of the library's descriptor. */
static uint64_t let_a_stranger_in(void)
{
	closefrom(FIRST);
	return open(KW_DEV_PATH, O_RDWR) == FIRST ? context_of(FIRST) : 0;
}

static bool moved_away_from(uint64_t stranger)
{
	return stranger && context_of(FIRST) == stranger && context_of(FIRST + 1) &&
	       context_of(FIRST + 1) != stranger;
}

TEST_F(dev, a_request_leaves_a_strangers_context_alone)
{
	uint64_t stranger = let_a_stranger_in();

	EXPECT_EQ(0, signer_check(&signer));
	EXPECT_TRUE(moved_away_from(stranger));
	EXPECT_ON_CARD(self->before, 1);
}

TEST_F(dev, no_key_is_loaded_into_a_strangers_context)
{
	uint64_t stranger = let_a_stranger_in();

	EXPECT_EQ(0, signer_open(&signer, context()));
	EXPECT_TRUE(moved_away_from(stranger));
}

TEST_F(dev, no_queue_is_made_in_a_strangers_context)
{
	uint64_t stranger = let_a_stranger_in();
	struct keyway_queue *queue;

	ASSERT_EQ(0, keyway_queue_open(context(), &queue));
	EXPECT_TRUE(moved_away_from(stranger));
	EXPECT_NE(stranger, context_of(keyway_queue_fd(queue)));
}

TEST_F(dev, a_strangers_context_is_not_closed)
{
	uint64_t stranger = let_a_stranger_in();

	keyway_key_close(signer.key);
	keyway_close(context());
	EXPECT_NE(0, stranger);
	EXPECT_EQ(stranger, context_of(FIRST));
}

TEST_F(dev, a_file_that_takes_the_number_is_neither_read_nor_waited_for)
{
	char byte = 0;
	int ends[2];

	closefrom(FIRST);
	ASSERT_EQ(FIRST, inotify_init());
	EXPECT_EQ(0, signer_check(&signer));

	closefrom(FIRST + 1);
	ASSERT_EQ(0, socketpair(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK, 0, ends));
	ASSERT_EQ(1, write(ends[1], "x", 1));
	EXPECT_EQ(0, signer_check(&signer));
	EXPECT_EQ(1, read(ends[0], &byte, 1));
	EXPECT_EQ(-1, read(ends[1], &byte, 1));
	EXPECT_ON_CARD(self->before, 2);
}

TEST_F(dev, the_node_never_takes_the_place_of_stdin)
{
	closefrom(FIRST);
	close(STDIN_FILENO);
	EXPECT_EQ(0, signer_check(&signer));
	EXPECT_EQ(-1, fcntl(STDIN_FILENO, F_GETFD));
	EXPECT_EQ(FD_CLOEXEC, fcntl(FIRST, F_GETFD));
}

static void *sign_once(void *barrier)
{
	pthread_barrier_wait(barrier);
	if (signer_check(&signer))
		failed = true;
	return NULL;
}

/* All of them find the parent's descriptor and handle at once. */
static bool threads_race_to_sign(void)
{
	pthread_t threads[THREADS];
	pthread_barrier_t barrier;

	pthread_barrier_init(&barrier, NULL, THREADS);
	for (int i = 0; i < THREADS; i++)
		if (pthread_create(&threads[i], NULL, sign_once, &barrier))
			return false;
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
	return !failed && open_descriptors() == FIRST + 1;
}

static void *stay_inside_the_library(void *unused)
{
	static const struct keyway_field scalar = { "\7", 1 };

	while (!stop) {
		struct keyway_key *key;

		if (keyway_key_import(context(), KEYWAY_KEY_P256, &scalar, 1, &key) ||
		    signer_check(&signer))
			failed = true;
		keyway_key_close(key);
	}
	return NULL;
}

TEST_F(dev, children_of_a_busy_parent_start_from_many_threads)
{
	pthread_t threads[THREADS / 2];

	for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
		ASSERT_EQ(0, pthread_create(&threads[i], NULL, stay_inside_the_library, NULL));
	for (int i = 0; i < FORKS; i++) {
		pid_t child = fork();

		if (!child)
			_exit(chroot(JAIL) || !threads_race_to_sign());
		EXPECT_EQ(0, child_status(child));
	}
	stop = true;
	for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
		pthread_join(threads[i], NULL);
	EXPECT_FALSE(atomic_load(&failed));
	EXPECT_ON_CARD(self->before, (uint64_t)FORKS * THREADS);
}

TEST_F(dev, closed_handles_leave_room_for_more)
{
	struct kw_dev_key filler = { .bytes = { .addr = (uintptr_t)&signer, .length = 16 } };
	struct keyway_cipher *cipher, *excess;
	struct value key = pattern_value(16, 1);

	ASSERT_EQ(0, keyway_cipher_open(context(), KEYWAY_AES_ECB, BYTES(key), &cipher));
	for (int i = 2; i < KW_DEV_MAX_KEYS; i++)
		ASSERT_EQ(0, ioctl(FIRST, KW_IOC_LOAD_KEY, &filler));
	EXPECT_EQ(-ENOSPC, keyway_cipher_open(context(), KEYWAY_AES_ECB, BYTES(key), &excess));
	keyway_cipher_close(cipher);
	keyway_key_close(signer.key);
	EXPECT_EQ(0, keyway_cipher_open(context(), KEYWAY_AES_ECB, BYTES(key), &cipher));
	EXPECT_EQ(0, signer_open(&signer, context()));
}

TEST_F(dev, fallbacks_reach_the_drivers_counters)
{
	uint64_t before = fallback_counter("unsupported");

	EXPECT_EQ(0, keyway_count_fallbacks(context(), KEYWAY_FALLBACK_UNSUPPORTED, 3));
	closefrom(FIRST);
	EXPECT_EQ(0, keyway_count_fallbacks(context(), KEYWAY_FALLBACK_UNSUPPORTED, 4));
	EXPECT_EQ(-EINVAL, keyway_count_fallbacks(context(), 99, 1));
	EXPECT_EQ(before + 7, fallback_counter("unsupported"));
}

TEST_HARNESS_MAIN
