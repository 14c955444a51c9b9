/* SPDX-License-Identifier: GPL-2.0-or-later */
/* keywayd --check: what the host can know of a sealed key's file. */
#include <err.h>
#include <openssl/pem.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>

#include "../../engine/blob.h"
#include "../../engine/key.h"
#include "check.h"
#include "describe.h"
#include "files.h"
#include "keys.h"

#define MAX_FILE_BYTES (1 << 20)
#define PEM_LABEL      "KEYWAY SEALED KEY"

static int refuse_passphrase(char *phrase, int room, int writing, void *unused)
{
    return -1;
}

static KwField read_blob(const char *path)
{
    static char text[MAX_FILE_BYTES + 1];
    size_t size = file_read(path, text, sizeof(text));
    BIO *file = BIO_new_mem_buf(text, (int)size);
    uint32_t magic = htole32(KW_SEALED_MAGIC);
    uint8_t *blob;
    long length;

    if (size > MAX_FILE_BYTES) {
        errx(EXIT_FAILURE, "%s is larger than 1 MiB", path);
    }
    /* A disk's key file is the blob itself. */
    if (size >= sizeof(magic) && !memcmp(text, &magic, sizeof(magic))) {
        BIO_free(file);
        return (KwField){ OPENSSL_memdup(text, size), size };
    }
    if (!file || !PEM_bytes_read_bio(&blob, &length, NULL, PEM_LABEL, file,
                                     refuse_passphrase, NULL)) {
        errx(EXIT_FAILURE, "%s has no whole PEM block of a " PEM_LABEL, path);
    }
    BIO_free(file);
    return (KwField){ blob, length };
}

static enum kw_status identify(const KwVault *vault, const KwField *blob,
                               bool previous_serves, KwKeyFacts *facts)
{
    KwKeyTypes *types = kw_key_types_new();
    const KwFamily *family = NULL;
    KwOpenKey opened;
    enum kw_status status = kw_blob_open(vault, blob, previous_serves, &opened);

    if (!status) {
        family = types ? kw_key_family(types, opened.parts.type) : NULL;
        status = family ?
                     kw_warden_identify(vault, family, &opened.parts, facts) :
                     KW_STATUS_INTERNAL;
    }
    explicit_bzero(&opened, sizeof(opened));
    kw_key_types_free(types);
    return status;
}

int check_key_file(const Options *options)
{
    json_object *verdict = json_object_new_object();
    KwField blob = read_blob(options->check);
    enum kw_status status;
    KwKeyFacts facts;
    KwVault *vault;

    prctl(PR_SET_DUMPABLE, 0);
    vault = keys_load(options);
    if (!vault) {
        errx(EXIT_USAGE, "--check needs a master-key");
    }
    status = identify(vault, &blob, options->card.previous_serves, &facts);
    if (!status) {
        add_key(verdict, &facts);
        status = kw_warden_judge(vault, &facts);
    }
    add_text(verdict, "verdict",
             status ? refusal_reason(status) ?: "unknown" : "usable");
    puts(json_object_to_json_string_ext(verdict, JSON_C_TO_STRING_PRETTY));
    json_object_put(verdict);
    OPENSSL_free((void *)blob.bytes);
    kw_vault_free(vault);
    return status ? EXIT_FAILURE : EXIT_SUCCESS;
}
