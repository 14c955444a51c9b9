/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The list of revoked keys. */
#include <err.h>
#include <openssl/crypto.h>
#include <openssl/sha.h>
#include <stdlib.h>
#include <string.h>

#include "files.h"
#include "revoked.h"

#define MAX_FILE_BYTES  (8 << 20)
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define BLANKS          " \t"

typedef uint8_t Fingerprint[SHA256_DIGEST_LENGTH];

static Fingerprint *list;
static size_t count;

static int compare(const void *one, const void *other)
{
    return memcmp(one, other, sizeof(Fingerprint));
}

static bool add_line(char *line)
{
    char *word, *rest;
    size_t length;

    *strchrnul(line, '#') = '\0';
    word = strtok_r(line, BLANKS, &rest);
    return !word || (OPENSSL_hexstr2buf_ex(list[count], sizeof(*list), &length,
                                           word, ':') &&
                     length == sizeof(*list) &&
                     !strtok_r(NULL, BLANKS, &rest) && ++count);
}

void revoked_load(const char *path)
{
    char *text = malloc(MAX_FILE_BYTES + 1), *rest = text, *line;
    size_t length, number = 0;

    if (!text) {
        err(EXIT_FAILURE, "%s", path);
    }
    length = file_read(path, text, MAX_FILE_BYTES + 1);
    if (length > MAX_FILE_BYTES || memchr(text, 0, length)) {
        errx(EXIT_FAILURE, "%s must be UTF-8 text of at most %d MiB", path,
             MAX_FILE_BYTES >> 20);
    }
    text[length] = '\0';
    list = calloc(length / (2 * sizeof(*list)) + 1, sizeof(*list));
    if (!list) {
        err(EXIT_FAILURE, "%s", path);
    }
    if (!strncmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK))) {
        rest += strlen(BYTE_ORDER_MARK);
    }
    /* A comment must not swallow the lines that end only with a return. */
    for (char *end = rest; (end = strchr(end, '\r')); end++) {
        *end = end[1] == '\n' ? ' ' : '\n';
    }
    while ((line = strsep(&rest, "\n"))) {
        number++;
        if (!add_line(line)) {
            errx(EXIT_FAILURE,
                 "%s:%zu: expected a public_key_sha256: 64 hexadecimal digits",
                 path, number);
        }
    }
    qsort(list, count, sizeof(*list), compare);
    free(text);
}

bool revoked_has(const uint8_t *fingerprint)
{
    return count && bsearch(fingerprint, list, count, sizeof(*list), compare);
}

size_t revoked_count(void)
{
    return count;
}
