// SPDX-License-Identifier: BSD-2-Clause
/* Binds by driver name. The kernel says ENOENT for every obstacle, so this finds out which. */
#include <errno.h>
#include <glob.h>
#include <limits.h>
#include <linux/if_alg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "afalg.h"

#define LINE_BYTES 256

/* Leaves in @line the first line that starts with @start, if there is one. */
static bool find_line(const char *path, const char *start, char line[LINE_BYTES])
{
	FILE *file = fopen(path, "re");
	bool found = false;

	if (!file)
		return false;
	while (!found && fgets(line, LINE_BYTES, file))
		found = !strncmp(line, start, strlen(start));
	(void)fclose(file);
	return found;
}

static bool driver_is_registered(const char *driver)
{
	char wanted[LINE_BYTES], line[LINE_BYTES];

	(void)snprintf(wanted, sizeof(wanted), "driver       : %s\n", driver);
	return find_line("/proc/crypto", wanted, line);
}

static uint32_t card_capabilities(const char *card)
{
	char path[PATH_MAX], line[LINE_BYTES];

	(void)snprintf(path, sizeof(path), "%s/state", card);
	if (!find_line(path, "online\n", line) && !find_line(path, "degraded\n", line))
		return 0;
	(void)snprintf(path, sizeof(path), "%s/capabilities", card);
	return find_line(path, "0x", line) ? strtoul(line, NULL, 16) : 0;
}

uint32_t kw_afalg_capabilities(void)
{
	uint32_t capabilities = 0;
	glob_t cards;

	if (glob("/sys/class/keyway/*", 0, NULL, &cards))
		return 0;
	for (size_t i = 0; i < cards.gl_pathc; i++)
		capabilities |= card_capabilities(cards.gl_pathv[i]);
	globfree(&cards);
	return capabilities;
}

static int find_obstacle(const char *type, const char *driver)
{
	if (!driver_is_registered(driver)) {
		if (access("/sys/module/keyway", F_OK))
			return -ENOPKG;
		return kw_afalg_capabilities() ? -EOPNOTSUPP : -ENODEV;
	}
	if (!strcmp(type, "skcipher") || !strcmp(type, "aead"))
		return -EAFNOSUPPORT;
	return access("/sys/module/algif_keyway", F_OK) ? -ESOCKTNOSUPPORT : -EOPNOTSUPP;
}

int kw_afalg_bind(const char *type, const char *name, const char *driver)
{
	struct sockaddr_alg address = { .salg_family = AF_ALG };
	int fd = socket(AF_ALG, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
	int err;

	/* A container's filter says EPERM, which our callers would take for a sealed key's refusal. */
	if (fd < 0)
		return errno == EPERM ? -EAFNOSUPPORT : -errno;
	(void)snprintf((char *)address.salg_type, sizeof(address.salg_type), "%s", type);
	(void)snprintf((char *)address.salg_name, sizeof(address.salg_name), "%s", name);
	if (!TEMP_FAILURE_RETRY(bind(fd, (struct sockaddr *)&address, sizeof(address))))
		return fd;

	err = errno == EPERM ? -EACCES : -errno;
	close(fd);
	return err == -ENOENT ? find_obstacle(type, driver) : err;
}
