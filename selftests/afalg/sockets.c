// SPDX-License-Identifier: GPL-2.0
/* The socket types akcipher and kpp, with no library in between. */
#include <fcntl.h>
#include <linux/if_alg.h>
#include <openssl/x509.h>
#include <poll.h>
#include <pthread.h>
#include <sys/socket.h>

#include "selftests/libkeyway/expect.h"
#include "uapi/keyway_alg.h"

static ssize_t or_errno(ssize_t result)
{
	return result < 0 ? -errno : result;
}

static int bind_to(const char *type, const char *name)
{
	struct sockaddr_alg address = { .salg_family = AF_ALG };
	int fd = socket(AF_ALG, SOCK_SEQPACKET, 0);

	memcpy(address.salg_type, type, strlen(type) + 1);
	memcpy(address.salg_name, name, strlen(name) + 1);
	return bind(fd, (struct sockaddr *)&address, sizeof(address)) ? -errno : fd;
}

static ssize_t set_key(int fd, const void *key, size_t length)
{
	return or_errno(setsockopt(fd, SOL_ALG, ALG_SET_KEY, key, length));
}

static ssize_t start(int fd, uint32_t op, const void *in, size_t length, int flags)
{
	struct {
		size_t length;
		int level, type;
		uint32_t op;
	} control = { CMSG_LEN(sizeof(op)), SOL_ALG, ALG_SET_OP, op };
	struct iovec data = { (void *)in, length };
	struct msghdr message = { NULL, 0, &data, 1, &control, sizeof(control), 0 };

	return or_errno(sendmsg(fd, &message, flags));
}

static ssize_t run(int fd, uint32_t op, const void *in, size_t length, void *out, size_t room)
{
	ssize_t sent = start(fd, op, in, length, 0);

	return sent < 0 ? sent : or_errno(recv(fd, out, room, 0));
}

FIXTURE(signer)
{
	uint8_t *key;
	size_t key_length;
	int bound, fd;
	struct value digest, signature, out;
	struct counters before;
};

FIXTURE_SETUP(signer)
{
	EVP_PKEY *pkey = oracle_rsa_key(2048);

	self->key_length = i2d_PrivateKey(pkey, &self->key);
	self->digest = pattern_value(32, 1);
	self->signature = oracle_sign(pkey, &pkcs1_sha256, &self->digest);
	self->bound = bind_to("akcipher", "pkcs1pad(rsa,sha256)");
	ASSERT_EQ(256, set_key(self->bound, self->key, self->key_length));
	self->fd = accept(self->bound, NULL, NULL);
	ASSERT_GE(self->fd, 0);
	self->before = counters_read();
}

/* Whatever a test did, the socket must still sign, and on the card. */
FIXTURE_TEARDOWN(signer)
{
	struct counters before = counters_read();

	EXPECT_RESULT(run(self->fd, KW_ALG_OP_SIGN, BYTES(self->digest), ROOM(self->out)),
		      self->out, self->signature);
	EXPECT_ON_CARD(before, 1);
}

TEST_F(signer, input_may_come_in_pieces_and_poll_follows)
{
	struct pollfd waiting = { .fd = self->fd, .events = POLLIN | POLLOUT };

	EXPECT_EQ(256, start(self->fd, KW_ALG_OP_VERIFY, BYTES(self->signature), MSG_MORE));
	EXPECT_EQ(-ENODATA, or_errno(read(self->fd, ROOM(self->out))));
	EXPECT_EQ(1, poll(&waiting, 1, 0));
	EXPECT_EQ(POLLOUT, waiting.revents);
	EXPECT_EQ(32, write(self->fd, BYTES(self->digest)));
	EXPECT_EQ(1, poll(&waiting, 1, 0));
	EXPECT_EQ(POLLIN, waiting.revents);
	EXPECT_EQ(-EBUSY, start(self->fd, KW_ALG_OP_SIGN, BYTES(self->digest), 0));
	EXPECT_EQ(1, read(self->fd, ROOM(self->out)));
	EXPECT_EQ(KW_ALG_VERIFIED, self->out.data[0]);
	EXPECT_EQ(0, read(self->fd, ROOM(self->out)));
	EXPECT_ON_CARD(self->before, 1);
}

TEST_F(signer, bad_requests_are_refused)
{
	int fd = self->fd;

	EXPECT_EQ(-EINVAL, or_errno(write(fd, BYTES(self->digest))));
	EXPECT_EQ(-EOPNOTSUPP, start(fd, KW_ALG_OP_AGREE, BYTES(self->digest), 0));
	EXPECT_EQ(-EOPNOTSUPP, start(fd, 34, BYTES(self->digest), 0));
	EXPECT_EQ(-EFAULT, start(fd, KW_ALG_OP_SIGN, NULL, 32, 0));
	EXPECT_EQ(-EFAULT, run(fd, KW_ALG_OP_SIGN, BYTES(self->digest), NULL, 256));
	EXPECT_EQ(-EOVERFLOW, run(fd, KW_ALG_OP_SIGN, BYTES(self->digest), self->out.data, 255));
	EXPECT_EQ(-EINVAL, run(fd, KW_ALG_OP_VERIFY, BYTES(self->digest), ROOM(self->out)));
	EXPECT_EQ(KW_ALG_MAX_INPUT,
		  start(fd, KW_ALG_OP_SIGN, self->key, KW_ALG_MAX_INPUT, MSG_MORE));
	EXPECT_EQ(-EMSGSIZE, or_errno(write(fd, self->key, 1)));
}

TEST_F(signer, spliced_pages_are_refused)
{
	int ends[2];

	ASSERT_EQ(0, pipe(ends));
	ASSERT_EQ(32, write(ends[1], BYTES(self->digest)));
	EXPECT_EQ(0, start(self->fd, KW_ALG_OP_SIGN, NULL, 0, MSG_MORE));
	EXPECT_EQ(-EOPNOTSUPP, or_errno(splice(ends[0], NULL, self->fd, NULL, 32, 0)));
}

TEST_F(signer, the_key_cannot_change_under_an_accepted_socket)
{
	EXPECT_EQ(-EBUSY, set_key(self->bound, self->key, self->key_length));
	close(self->fd);

	EXPECT_EQ(-EBADMSG, set_key(self->bound, self->key, self->key_length / 2));
	EXPECT_EQ(-ENOKEY, or_errno(accept(self->bound, NULL, NULL)));
	EXPECT_EQ(256, set_key(self->bound, self->key, self->key_length));
	self->fd = accept(self->bound, NULL, NULL);
	close(self->bound);
}

TEST_F(signer, a_caller_may_be_killed_in_a_request)
{
	for (int round = 0; round < 8; round++) {
		struct counters before = counters_read();
		pid_t child = fork();

		ASSERT_GE(child, 0);
		if (!child) {
			int fd = accept(self->bound, NULL, NULL);

			while (run(fd, KW_ALG_OP_SIGN, BYTES(self->digest), ROOM(self->out)) > 0)
				;
			_exit(1);
		}
		while (counters_since(before).completed < 2)
			ASSERT_EQ(0, waitpid(child, NULL, WNOHANG));
		ASSERT_EQ(0, kill(child, SIGKILL));
		ASSERT_EQ(child, waitpid(child, NULL, 0));
	}
}

/* Returns NULL unless a read gave something other than the whole signature or nothing. */
static void *sign_until_closed(void *argument)
{
	FIXTURE_DATA(signer) *self = argument;
	struct value out;
	ssize_t result;

	do {
		start(self->fd, KW_ALG_OP_SIGN, BYTES(self->digest), 0);
		result = or_errno(read(self->fd, ROOM(out)));
	} while (!result || (result == 256 && !memcmp(out.data, BYTES(self->signature))));
	return result == -EOPNOTSUPP ? NULL : self;
}

TEST_F(signer, threads_may_share_a_socket_while_it_is_closed)
{
	pthread_t threads[4];
	void *failure;

	for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
		ASSERT_EQ(0, pthread_create(&threads[i], NULL, sign_until_closed, self));
	while (counters_since(self->before).completed < 40)
		ASSERT_EQ(EBUSY, pthread_tryjoin_np(threads[0], NULL));

	/* Closes it without freeing its number; the bound socket refuses reads. */
	ASSERT_EQ(self->fd, dup2(self->bound, self->fd));
	for (size_t i = 0; i < ARRAY_SIZE(threads); i++) {
		ASSERT_EQ(0, pthread_join(threads[i], &failure));
		EXPECT_EQ(NULL, failure);
	}
	self->fd = accept(self->bound, NULL, NULL);
}

TEST(other_drivers_cannot_be_bound)
{
	EXPECT_EQ(-ENOENT, bind_to("akcipher", "rsa-generic"));
	EXPECT_EQ(-ENOENT, bind_to("akcipher", "pkcs1pad(rsa-generic,sha256)"));
	EXPECT_EQ(-ENOENT, bind_to("kpp", "dh-generic"));
	EXPECT_EQ(-ENOENT, bind_to("kpp", "rsa"));
	EXPECT_GE(bind_to("akcipher", "rsa"), 0);
}

TEST(malformed_secrets_are_refused)
{
	struct kw_alg_dh_key header = { .p_length = 256, .g_length = 1 };
	struct value bytes = pattern_value(33, 1);

	EXPECT_EQ(-EINVAL, set_key(bind_to("kpp", "dh"), &header, sizeof(header)));
	EXPECT_EQ(-EINVAL, set_key(bind_to("kpp", "dh"), &header, 3));
	EXPECT_EQ(-EINVAL, set_key(bind_to("kpp", "ecdh-nist-p256"), BYTES(bytes)));
	EXPECT_EQ(-EINVAL, set_key(bind_to("kpp", "curve25519"), BYTES(bytes)));
	EXPECT_EQ(-EINVAL, set_key(bind_to("akcipher", "ecdsa-nist-p256"), BYTES(bytes)));
}

TEST(a_named_group_draws_a_key_and_agrees)
{
	EVP_PKEY *pkey = oracle_generate("ffdhe2048");
	struct value theirs = oracle_public(pkey), ours = { .length = 256 }, secret, out;
	int bound = bind_to("kpp", "ffdhe2048(dh)"), fd;
	struct counters before = counters_read();

	if (bound == -ENOENT)
		SKIP(return, "this kernel was built without the ffdhe templates");
	ASSERT_EQ(256, set_key(bound, NULL, 0));
	fd = accept(bound, NULL, NULL);
	ASSERT_EQ(256, run(fd, KW_ALG_OP_PUBLIC, NULL, 0, ROOM(ours)));
	secret = oracle_agree(pkey, &ours);
	EXPECT_RESULT(run(fd, KW_ALG_OP_AGREE, BYTES(theirs), ROOM(out)), out, secret);
	EXPECT_ON_CARD(before, 2);
}

TEST_HARNESS_MAIN
