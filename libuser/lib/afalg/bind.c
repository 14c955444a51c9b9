// SPDX-License-Identifier: BSD-2-Clause
/* Binds by driver name. The kernel says ENOENT for every obstacle, so this finds out which. */
#include <errno.h>
#include <glob.h>
#include <linux/if_alg.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "afalg.h"

static bool file_has_line(const char *path, const char *wanted)
{
	FILE *file = fopen(path, "re");
	bool found = false;
	char line[256];

	if (!file)
		return false;
	while (!found && fgets(line, sizeof(line), file))
		found = !strcmp(line, wanted);
	(void)fclose(file);
	return found;
}

static bool driver_is_registered(const char *driver)
{
	char line[128];

	(void)snprintf(line, sizeof(line), "driver       : %s\n", driver);
	return file_has_line("/proc/crypto", line);
}

static bool card_is_in_service(void)
{
	bool found = false;
	glob_t states;

	if (glob("/sys/class/keyway/*/state", 0, NULL, &states))
		return false;
	for (size_t i = 0; i < states.gl_pathc && !found; i++)
		found = file_has_line(states.gl_pathv[i], "online\n") ||
			file_has_line(states.gl_pathv[i], "degraded\n");
	globfree(&states);
	return found;
}

static int find_obstacle(const char *type, const char *driver)
{
	if (!driver_is_registered(driver)) {
		if (access("/sys/module/keyway", F_OK))
			return -ENOPKG;
		return card_is_in_service() ? -EOPNOTSUPP : -ENODEV;
	}
	if (!strcmp(type, "skcipher") || !strcmp(type, "aead"))
		return -EAFNOSUPPORT;
	return access("/sys/module/algif_keyway", F_OK) ? -ESOCKTNOSUPPORT : -EOPNOTSUPP;
}

/* A container's filter says EPERM, which our callers would take for a sealed key's refusal. */
int kw_afalg_socket(void)
{
	int fd = socket(AF_ALG, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);

	if (fd >= 0)
		return fd;
	return errno == EPERM ? -EAFNOSUPPORT : -errno;
}

int kw_afalg_bind(const char *type, const char *name, const char *driver)
{
	struct sockaddr_alg address = { .salg_family = AF_ALG };
	int fd = kw_afalg_socket();
	int err;

	if (fd < 0)
		return fd;
	(void)snprintf((char *)address.salg_type, sizeof(address.salg_type), "%s", type);
	(void)snprintf((char *)address.salg_name, sizeof(address.salg_name), "%s", name);
	if (!TEMP_FAILURE_RETRY(bind(fd, (struct sockaddr *)&address, sizeof(address))))
		return fd;

	err = errno == EPERM ? -EACCES : -errno;
	close(fd);
	return err == -ENOENT ? find_obstacle(type, driver) : err;
}
