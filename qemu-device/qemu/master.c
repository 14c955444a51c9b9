/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The master keys, from QEMU's secret objects. */
#include "qemu/osdep.h"

#include "device.h"

/* An empty id undoes a -global. */
static bool is_set(const char *id)
{
    return id && *id;
}

static bool read_secret(const char *property, const char *id, uint8_t *key,
                        Error **errp)
{
    ERRP_GUARD();
    g_autofree uint8_t *data = NULL;
    size_t length;

    if (qcrypto_secret_lookup(id, &data, &length, errp) < 0) {
        error_prepend(errp, "%s: ", property);
        return false;
    }
    if (length == KW_MASTER_KEY_BYTES) {
        memcpy(key, data, length);
    } else {
        error_setg(errp, "%s: the secret '%s' must have %d bytes, not %zu",
                   property, id, KW_MASTER_KEY_BYTES, length);
    }
    explicit_bzero(data, length);
    return length == KW_MASTER_KEY_BYTES;
}

bool keyway_vault_create(KeywayDevice *device, Error **errp)
{
    bool has_previous = is_set(device->previous_master_key);
    uint8_t master[KW_MASTER_KEY_BYTES], previous[KW_MASTER_KEY_BYTES];

    if (!is_set(device->master_key)) {
        if (has_previous) {
            error_setg(errp, "previous-master-key needs a master-key");
        }
        return !has_previous;
    }
    if (read_secret("master-key", device->master_key, master, errp) &&
        (!has_previous ||
         read_secret("previous-master-key", device->previous_master_key,
                     previous, errp))) {
        device->card.vault = kw_vault_new(master,
                                          has_previous ? previous : NULL);
        if (!device->card.vault) {
            error_setg(errp, "cannot set up master-key: out of memory, or "
                             "libcrypto lacks HKDF");
        }
    }
    explicit_bzero(master, sizeof(master));
    explicit_bzero(previous, sizeof(previous));
    return device->card.vault;
}
