/* SPDX-License-Identifier: BSD-2-Clause */
/* Telling what a text is, and why OpenSSL could not read it. */
#ifndef KEYWAYCTL_KEY_HINTS_H
#define KEYWAYCTL_KEY_HINTS_H

#include <stddef.h>

/* Of a file with several kinds, the latest here is the most worth mentioning. */
enum content {
	CONTENT_NOTHING,
	CONTENT_UNKNOWN_DER,
	CONTENT_PARAMETERS,
	CONTENT_REQUEST,
	CONTENT_CERTIFICATE,
	CONTENT_PUBLIC,
	CONTENT_PKCS12,
	CONTENT_PUTTY,
	CONTENT_OPENSSH,
	CONTENT_SEALED,
	CONTENT_PRIVATE,
	CONTENTS
};

#define HINT_EMPTY_LINES "is damaged, or has empty lines inside its key"

/* For a PEM label other than a sealed key's */
enum content hint_label(const char *label);
/* For a file that is not PEM */
enum content hint_other_format(const char *text, size_t length);

/*
 * @text is what a read of PEM has just failed on. Returns the end of a sentence about the file,
 * or NULL if there is no sign of a key in it.
 */
const char *hint_pem_fault(const char *text, size_t length);

#endif
