// SPDX-License-Identifier: BSD-2-Clause
/* Can this user reach the cards through /dev/keyway? */
#include <errno.h>
#include <grp.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cards.h"
#include "doctor.h"
#include "libuser/lib/keyway.h"
#include "uapi/keyway_dev.h"

#define NUMBERS_FILE "/sys/class/misc/keyway/dev"
#define GROUP	     "keyway"

/* Of the node. libkeyway needs its calls by read(), and can do without what came later. */
#define OLDEST_VERSION 2

static void advise_making_node(void)
{
	struct word numbers = { "MAJOR:MINOR" };

	sysfs_read_word(AT_FDCWD, NUMBERS_FILE, &numbers);
	*strchrnul(numbers.text, ':') = ' ';
	advise("in a container, pass the device in; where /dev is not devtmpfs:");
	advise("mknod -m 600 " KW_DEV_PATH " c %s", numbers.text);
}

static void explain_permission(void)
{
	const struct group *group = getgrnam(GROUP);
	const mode_t group_access = 0060;
	struct stat node;

	find(FINDING_PROBLEM, "this user has no permission for " KW_DEV_PATH);
	if (!group)
		advise("run 'groupadd --system " GROUP "'");
	if (!group || stat(KW_DEV_PATH, &node) || node.st_gid != group->gr_gid ||
	    (node.st_mode & group_access) != group_access)
		advise("install the udev rule 60-keyway.rules, and run 'udevadm trigger %s'",
		       KW_DEV_PATH);
	else if (group_member(group->gr_gid) || getegid() == group->gr_gid)
		advise("its group admits this user, so look for a nodev mount or a security module");
	if (!group || (!group_member(group->gr_gid) && getegid() != group->gr_gid))
		advise("join the group with 'usermod -aG " GROUP " USER', and log in again");
}

void check_node(void)
{
	int fd = open(KW_DEV_PATH, O_RDWR | O_CLOEXEC), error = fd < 0 ? errno : 0;
	struct kw_dev_info info = {};
	bool answered = !error && !ioctl(fd, KW_IOC_INFO, &info);

	if (answered && info.version < OLDEST_VERSION) {
		find(FINDING_PROBLEM, "%s", keyway_strerror(-EPROTONOSUPPORT));
	} else if (answered) {
		find(FINDING_OK, "this user can use " KW_DEV_PATH);
	} else if (error == ENOENT) {
		find(FINDING_PROBLEM,
		     KW_DEV_PATH " is missing; OpenSSL, PKCS#11 and sealed keys need it");
		advise_making_node();
	} else if (error == EACCES) {
		explain_permission();
	} else if (!error || error == ENODEV || error == ENXIO) {
		find(FINDING_PROBLEM, KW_DEV_PATH " is not the driver's node");
		advise("rm " KW_DEV_PATH);
		advise_making_node();
	} else {
		find(FINDING_PROBLEM, "cannot open " KW_DEV_PATH ": %s", strerror(error));
		advise("look for a sandbox that forbids it, such as systemd's DevicePolicy=");
	}
	if (fd >= 0)
		close(fd);
}
