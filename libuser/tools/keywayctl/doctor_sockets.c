// SPDX-License-Identifier: BSD-2-Clause
/* Can this user reach our drivers through AF_ALG? Kernels differ, so the only way is to try. */
#include <errno.h>
#include <inttypes.h>
#include <linux/if_alg.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "doctor.h"
#include "sysfs.h"

#define ALGIF_MODULE_DIR    "/sys/module/algif_keyway"
#define RESTRICT_FILE	    "/proc/sys/crypto/af_alg_restrict"
#define RESTRICT_EVERYTHING 2

/* Returns 0 or an errno value. */
static int try_binding(const char *type, const char *name)
{
	struct sockaddr_alg address = { .salg_family = AF_ALG };
	int fd = socket(AF_ALG, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
	int error;

	if (fd < 0)
		return EAFNOSUPPORT;
	snprintf((char *)address.salg_type, sizeof(address.salg_type), "%s", type);
	snprintf((char *)address.salg_name, sizeof(address.salg_name), "%.63s", name);
	error = bind(fd, (struct sockaddr *)&address, sizeof(address)) ? errno : 0;
	close(fd);
	return error;
}

static void explain_cipher_refusal(const struct algorithm *ours, int error)
{
	find(FINDING_NOTE, "this kernel's AF_ALG refuses the card for %s (%s: %s)", ours->type,
	     ours->driver, strerror(error));
	/* A kernel that has the type but refuses the driver has the module loaded by now. */
	if (sysfs_exists(!strcmp(ours->type, "aead") ? "/sys/module/algif_aead" :
						       "/sys/module/algif_skcipher"))
		advise("Linux 7.2 and later keep it from accelerators, and no setting helps");
	else
		advise("try 'modprobe algif_%s'", ours->type);
	advise("this affects programs such as kcapi-enc, but not dm-crypt or kTLS");
	advise("use /dev/keyway instead, as libkeyway does: it has every cipher on every kernel");
}

static void explain_pubkey_refusal(const struct algorithm *ours, int error)
{
	uint64_t value = 0;

	if (error == EACCES || error == EPERM) {
		find(FINDING_PROBLEM, "this user has no permission for AF_ALG %s sockets",
		     ours->type);
		if (sysfs_read_number(AT_FDCWD, ALGIF_MODULE_DIR "/parameters/gid", &value) &&
		    value && value < UINT32_MAX)
			advise("join the group %" PRIu64 ", which algif_keyway admits", value);
		else
			advise("load algif_keyway with gid= set to the number of the group keyway");
	} else if (!sysfs_exists(ALGIF_MODULE_DIR)) {
		find(FINDING_PROBLEM, "algif_keyway is not loaded, so AF_ALG has no %s sockets",
		     ours->type);
		advise("run 'modprobe algif_keyway'");
	} else {
		find(FINDING_PROBLEM, "AF_ALG refuses %s: %s", ours->driver, strerror(error));
		advise("see the kernel log, and any security module's");
	}
}

static void explain_no_sockets(void)
{
	uint64_t value = 0;

	find(FINDING_PROBLEM, "this process cannot open AF_ALG sockets");
	if (sysfs_read_number(AT_FDCWD, RESTRICT_FILE, &value) && value == RESTRICT_EVERYTHING)
		advise("run 'sysctl crypto.af_alg_restrict=1'");
	else
		advise("run 'modprobe af_alg', and check for a sandbox that forbids them");
}

static const struct {
	const char *type, *driver;
	void (*explain)(const struct algorithm *ours, int error);
} probes[] = {
	{ "skcipher", "xts-aes-keyway", explain_cipher_refusal },
	{ "aead", "gcm-aes-keyway", explain_cipher_refusal },
	{ "akcipher", "rsa-keyway", explain_pubkey_refusal },
	{ "kpp", "ecdh-nist-p256-keyway", explain_pubkey_refusal },
};

static const struct algorithm *usable_driver(const struct algorithms *all, const char *driver)
{
	for_each_algorithm(algorithm, all) {
		if (algorithm->tested && !strcmp(algorithm->driver, driver))
			return algorithm;
	}
	return NULL;
}

void check_sockets(const struct algorithms *all)
{
	for (size_t i = 0; i < ARRAY_SIZE(probes); i++) {
		const struct algorithm *ours = usable_driver(all, probes[i].driver);
		int error;

		if (!ours)
			continue;
		error = try_binding(probes[i].type, ours->driver);
		if (error == EAFNOSUPPORT) {
			explain_no_sockets();
			return;
		}
		if (error)
			probes[i].explain(ours, error);
		else
			find(FINDING_OK, "AF_ALG reaches the card for %s", probes[i].type);
	}
}
