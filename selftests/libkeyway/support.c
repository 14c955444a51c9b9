// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "support.h"

#define MAX_DESCRIPTOR 256

struct keyway *context(void)
{
	static struct keyway *keyway;

	if (!keyway && keyway_open(&keyway))
		abort();
	return keyway;
}

bool over_dev(void)
{
	const char *transport = getenv("KEYWAY_TRANSPORT");

	return !transport || strcmp(transport, "afalg") != 0;
}

bool ciphers_are_reachable(void)
{
	struct keyway_cipher *cipher;
	int err;

	if (over_dev())
		return true;
	err = keyway_cipher_open(context(), KEYWAY_AES_ECB, "sixteen byte key", 16, &cipher);
	keyway_cipher_close(cipher);
	return err != -EAFNOSUPPORT;
}

int import_rsa(struct keyway *keyway, const EVP_PKEY *pkey, size_t count, struct keyway_key **key)
{
	struct keyway_field fields[RSA_FIELDS];
	struct value values[RSA_FIELDS];

	for (size_t i = 0; i < count; i++) {
		values[i] = oracle_rsa_field(pkey, i);
		fields[i] = (struct keyway_field){ BYTES(values[i]) };
	}
	return keyway_key_import(keyway, KEYWAY_KEY_RSA, fields, count, key);
}

int import_curve(struct keyway *keyway, enum keyway_key_type type, const EVP_PKEY *pkey,
		 struct keyway_key **key)
{
	struct value scalar = oracle_private(pkey);

	return keyway_key_import(keyway, type, &(struct keyway_field){ BYTES(scalar) }, 1, key);
}

int signer_open(struct signer *signer, struct keyway *keyway)
{
	EVP_PKEY *pkey = oracle_rsa_key(1024);
	int err = import_rsa(keyway, pkey, RSA_FIELDS, &signer->key);

	signer->digest = pattern_value(32, 1);
	signer->signature = oracle_sign(pkey, &pkcs1_sha256, &signer->digest);
	EVP_PKEY_free(pkey);
	return err;
}

struct keyway_request signer_request(const struct signer *signer, struct value *out)
{
	return (struct keyway_request){
		.operation = KEYWAY_SIGN,
		.key = signer->key,
		.padding = &pkcs1_sha256,
		.in = signer->digest.data,
		.length = signer->digest.length,
		.out = out->data,
		.room = sizeof(out->data),
	};
}

int signer_check(const struct signer *signer)
{
	struct value out = {};
	ssize_t length = keyway_sign(signer->key, &pkcs1_sha256, BYTES(signer->digest), ROOM(out));

	if (length < 0)
		return (int)length;
	return (size_t)length != signer->signature.length ||
	       memcmp(out.data, BYTES(signer->signature)) != 0;
}

int open_descriptors(void)
{
	int count = 0;

	for (int fd = 0; fd < MAX_DESCRIPTOR; fd++)
		count += fcntl(fd, F_GETFD) >= 0;
	return count;
}

bool can_filter_calls(void)
{
	return prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, NULL) && errno == EFAULT;
}

static void add_filter(struct sock_filter *steps, size_t size)
{
	struct sock_fprog program = { size / sizeof(*steps), steps };

	if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
	    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program))
		abort();
}

void allow_only(const unsigned int *calls, size_t count)
{
	struct sock_filter steps[64] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
	}, *next = steps + 1;

	for (size_t i = 0; i <= count; i++) {
		*next++ = (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K,
						       i < count ? calls[i] : SYS_exit_group, 0, 1);
		*next++ = (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
	}
	*next++ = (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS);
	add_filter(steps, (next - steps) * sizeof(*steps));
}

void forbid_call(unsigned int number)
{
	struct sock_filter steps[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, number, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};

	add_filter(steps, sizeof(steps));
}
