/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The host's keys, and its rules for sealed ones. */
#include <err.h>
#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "audit.h"
#include "files.h"
#include "keys.h"
#include "revoked.h"

static KwWarden warden = { .is_revoked = revoked_has, .note = audit_note };

/* The extra byte shows a file that is too long. */
typedef uint8_t KeyFile[KW_MASTER_KEY_BYTES + 1];

static const uint8_t *read_master(const char *path, KeyFile key)
{
    struct stat status;

    if (file_read(path, key, sizeof(KeyFile)) != KW_MASTER_KEY_BYTES) {
        errx(EXIT_FAILURE, "%s: a master key is a file of exactly %d bytes",
             path, KW_MASTER_KEY_BYTES);
    }
    if (!stat(path, &status) && status.st_mode & (S_IROTH | S_IWOTH)) {
        warnx("warning: every user has access to %s, QEMU's too", path);
    }
    return key;
}

/* A configuration names the previous key for good, and it comes and goes. */
static bool is_there(const char *path)
{
    struct stat status;

    return path && (!stat(path, &status) || errno != ENOENT);
}

KwVault *keys_load(const Options *options)
{
    bool has_previous = is_there(options->previous_master_key);
    KeyFile master, previous;
    KwVault *vault;

    if (options->revoked) {
        revoked_load(options->revoked);
    }
    if (!options->master_key) {
        if (has_previous) {
            errx(EXIT_USAGE, "previous-master-key needs a master-key");
        }
        return NULL;
    }
    vault =
        kw_vault_new(read_master(options->master_key, master),
                     has_previous ?
                         read_master(options->previous_master_key, previous) :
                         NULL);
    explicit_bzero(master, sizeof(master));
    explicit_bzero(previous, sizeof(previous));
    if (!vault || mlock(vault, sizeof(*vault))) {
        err(EXIT_FAILURE, "cannot lock the master keys in memory");
    }
    warden.forbids_import = !options->allow_import;
    vault->warden = &warden;
    return vault;
}
