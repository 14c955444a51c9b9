// SPDX-License-Identifier: BSD-2-Clause
#include <openssl/err.h>
#include <openssl/pem.h>
#include <string.h>

#include "key_hints.h"

#define HAS(text, length, literal) (memmem(text, length, literal, sizeof(literal) - 1) != NULL)

struct sign {
	const char *text;
	enum content kind;
};

/* The first that the text contains decides. */
static enum content by_sign(const struct sign *sign, const char *text, size_t length)
{
	while (sign->text && !memmem(text, length, sign->text, strlen(sign->text)))
		sign++;
	return sign->kind;
}

enum content hint_label(const char *label)
{
	static const struct sign signs[] = {
		{ "OPENSSH", CONTENT_OPENSSH },		{ "PRIVATE KEY", CONTENT_PRIVATE },
		{ "PUBLIC KEY", CONTENT_PUBLIC },	{ "REQUEST", CONTENT_REQUEST },
		{ "CERTIFICATE", CONTENT_CERTIFICATE }, { "PARAMETERS", CONTENT_PARAMETERS },
		{ "PKCS12", CONTENT_PKCS12 },		{},
	};

	return by_sign(signs, label, strlen(label));
}

enum content hint_other_format(const char *text, size_t length)
{
	static const struct sign signs[] = {
		{ "PuTTY-User-Key-File", CONTENT_PUTTY }, { "ssh-rsa ", CONTENT_PUBLIC },
		{ "ssh-ed25519 ", CONTENT_PUBLIC },	  { "ecdsa-sha2-", CONTENT_PUBLIC },
		{ "SSH2 PUBLIC KEY", CONTENT_PUBLIC },	  {},
	};

	return by_sign(signs, text, length);
}

const char *hint_pem_fault(const char *text, size_t length)
{
	int reason = ERR_GET_REASON(ERR_peek_last_error());

	if (HAS(text, length, "B\0E\0G\0I\0N\0"))
		return "is UTF-16 text; 'iconv -f UTF-16 -t UTF-8' converts it";
	if (HAS(text, length, "B\0\0\0E\0\0\0G\0\0\0"))
		return "is UTF-32 text; 'iconv -f UTF-32 -t UTF-8' converts it";
	if (!HAS(text, length, "PRIVATE KEY--") && !HAS(text, length, "SEALED KEY--"))
		return NULL;
	if (HAS(text, length, "KEY-----\r") && !HAS(text, length, "\r\n"))
		return "ends its lines with CR alone; \"tr '\\r' '\\n'\" converts it";
	if (HAS(text, length, "KEY-----\\n") || HAS(text, length, "KEY-----\\r"))
		return "has '\\n' where its lines should end; \"printf %b\" converts it";
	/* OpenSSL stops at the second empty line. */
	if (reason == PEM_R_BAD_END_LINE &&
	    (HAS(text + length - 3, 3, "\n\n") || HAS(text + length - 3, 3, "\n\r\n")))
		return HINT_EMPTY_LINES;
	if (!HAS(text, length, "-----END "))
		return "is cut short: its key has no end";
	if (reason == PEM_R_NO_START_LINE || HAS(text, length, "----------"))
		return "has a BEGIN marker that is missing, indented, or not alone on its line";
	if (HAS(text, length, "\n\n") || HAS(text, length, "\n\r\n"))
		return HINT_EMPTY_LINES;
	if (reason == PEM_R_BAD_END_LINE)
		return "is cut short, or has an END marker that is not alone on its line";
	return "is damaged: the key's base64 does not decode";
}
