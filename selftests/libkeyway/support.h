/* SPDX-License-Identifier: GPL-2.0 */
/* libkeyway's handles, and the processes around them. A failure of the system aborts the test. */
#ifndef KEYWAY_SELFTESTS_LIBKEYWAY_SUPPORT_H
#define KEYWAY_SELFTESTS_LIBKEYWAY_SUPPORT_H

#include <stdbool.h>

#include "oracle.h"

#define NO_CIPHERS "this kernel's AF_ALG refuses accelerators"
#define NO_SECCOMP "this kernel cannot filter system calls"

/* The lowest descriptor that the library may take, and a folder with no /dev in it. */
#define FIRST (STDERR_FILENO + 1)
#define JAIL  "selftests/suites"

/* Every test is a process of its own, so the context is left to its exit. */
struct keyway *context(void);
/* The suites run the same programs with each value of KEYWAY_TRANSPORT. */
bool over_dev(void);
/* examples.sh proves that this is false only on the kernels where it should be. */
bool ciphers_are_reachable(void);

/* Hands libkeyway the first count fields of an RSA key. */
int import_rsa(struct keyway *keyway, const EVP_PKEY *pkey, size_t count, struct keyway_key **key);
/* The private value alone. */
int import_curve(struct keyway *keyway, enum keyway_key_type type, const EVP_PKEY *pkey,
		 struct keyway_key **key);

/* A 1024-bit RSA key, and what it must make of one digest. */
struct signer {
	struct keyway_key *key;
	struct value digest, signature;
};

int signer_open(struct signer *signer, struct keyway *keyway);
/* Returns 0, an error, or 1 for a wrong signature. */
int signer_check(const struct signer *signer);
struct keyway_request signer_request(const struct signer *signer, struct value *out);

/* Of any kind. */
int open_descriptors(void);

bool can_filter_calls(void);
/* From here on, any system call but these few and _exit() kills the process. */
void allow_only(const unsigned int *calls, size_t count);
/* From here on, this system call gives EPERM. */
void forbid_call(unsigned int number);

#endif /* KEYWAY_SELFTESTS_LIBKEYWAY_SUPPORT_H */
