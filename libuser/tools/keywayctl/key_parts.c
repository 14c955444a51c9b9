// SPDX-License-Identifier: BSD-2-Clause
#include <ctype.h>
#include <endian.h>
#include <openssl/pem.h>
#include <openssl/pkcs12.h>
#include <stdbool.h>
#include <string.h>

#include "key_parts.h"
#include "keywayctl.h"
#include "libuser/lib/keyway.h"
#include "uapi/keyway_sealed.h"

#define DASHES	     "-----"
#define BEGIN	     DASHES "BEGIN "
#define END	     DASHES "END "
#define PEM_COLUMNS  64
#define DER_SEQUENCE (V_ASN1_SEQUENCE | V_ASN1_CONSTRUCTED)
#define DER_ERROR    0x80

struct survey {
	enum part_kind wanted;
	unsigned int count[PART_KINDS];
	size_t start, end; /* of a part of the wanted kind */
	bool pem, cut_short;
};

static const char *const descriptions[PART_KINDS] = {
	[PART_OTHER] = "nothing that is a key in PEM or DER",
	[PART_PARAMETERS] = "only a key's parameters",
	[PART_REQUEST] = "only a certificate request",
	[PART_CERTIFICATE] = "only a certificate",
	[PART_PUBLIC] = "only a public key",
	[PART_PKCS12] = "a PKCS#12 bundle; 'openssl pkcs12 -nocerts' extracts its key",
	[PART_PUTTY] = "a key in PuTTY's format; 'puttygen -O private-openssh' converts it",
	[PART_OPENSSH] = "a key in OpenSSH's format; 'ssh-keygen -p -m PKCS8' converts a copy",
	[PART_SEALED] = "a key that is already sealed",
	[PART_PRIVATE] = "an ordinary private key; 'keywayctl key import' seals it",
};

struct sign {
	const char *text;
	enum part_kind kind;
};

/* The first that a PEM label contains decides. */
static const struct sign labels[] = {
	{ KEYWAY_SEALED_PEM, PART_SEALED },
	{ "OPENSSH", PART_OPENSSH },
	{ "PRIVATE KEY", PART_PRIVATE },
	{ "PUBLIC KEY", PART_PUBLIC },
	{ "REQUEST", PART_REQUEST },
	{ "CERTIFICATE", PART_CERTIFICATE },
	{ "PARAMETERS", PART_PARAMETERS },
	{ "PKCS12", PART_PKCS12 },
	{ "", PART_OTHER },
};

/* Likewise for a file that is neither PEM nor DER. */
static const struct sign other_formats[] = {
	{ "PuTTY-User-Key-File", PART_PUTTY }, { "ssh-rsa ", PART_PUBLIC },
	{ "ssh-ed25519 ", PART_PUBLIC },       { "ecdsa-sha2-", PART_PUBLIC },
	{ "SSH2 PUBLIC KEY", PART_PUBLIC },    { "", PART_OTHER },
};

static enum part_kind kind_by_sign(const struct sign *sign, const char *text, size_t length)
{
	while (!memmem(text, length, sign->text, strlen(sign->text)))
		sign++;
	return sign->kind;
}

static void note(struct survey *survey, enum part_kind kind, size_t start, size_t end)
{
	survey->count[kind]++;
	if (kind == survey->wanted) {
		survey->start = start;
		survey->end = end;
	}
}

/* Where @text next stands, or else @limit */
static size_t seek(const struct input *input, size_t from, size_t limit, const char *text)
{
	const char *found = memmem(input->bytes + from, limit - from, text, strlen(text));

	return found ? (size_t)(found - input->bytes) : limit;
}

/* A marker counts anywhere: it may be indented, or follow a file with no last newline. */
static void survey_pem(const struct input *input, struct survey *survey)
{
	size_t next = seek(input, 0, input->length, BEGIN);

	survey->pem = next < input->length;
	while (next < input->length) {
		size_t start = next, label = start + strlen(BEGIN), body, end;
		enum part_kind kind;

		next = seek(input, label, input->length, BEGIN);
		body = seek(input, label, next, DASHES);
		end = seek(input, body, next, END);
		if (end < next)
			end = seek(input, end + strlen(END), next, DASHES);
		kind = kind_by_sign(labels, input->bytes + label, body - label);
		note(survey, kind, start, end + strlen(DASHES));
		survey->cut_short |= end == next && kind == survey->wanted;
	}
}

static bool parses_as(const ASN1_ITEM *type, const unsigned char *der, long length)
{
	ASN1_VALUE *value = ASN1_item_d2i(NULL, &der, length, type);
	bool parsed = value;

	ASN1_item_free(value, type);
	return parsed;
}

static enum part_kind kind_of_der(const unsigned char *der, long length)
{
	const unsigned char *position = der;
	EVP_PKEY *key;

	if (*der == V_ASN1_OBJECT)
		return PART_PARAMETERS;
	if (parses_as(ASN1_ITEM_rptr(X509), der, length))
		return PART_CERTIFICATE;
	if (parses_as(ASN1_ITEM_rptr(X509_REQ), der, length))
		return PART_REQUEST;
	if (parses_as(ASN1_ITEM_rptr(PKCS12), der, length))
		return PART_PKCS12;
	key = d2i_PublicKey(EVP_PKEY_RSA, NULL, &position, length);
	EVP_PKEY_free(key);
	if (key || parses_as(ASN1_ITEM_rptr(X509_PUBKEY), der, length))
		return PART_PUBLIC;
	return PART_PRIVATE; /* until it fails to decode as one */
}

static void survey_der(const struct input *input, struct survey *survey)
{
	const unsigned char *bytes = (const unsigned char *)input->bytes;

	for (size_t start = 0; bytes[start] == DER_SEQUENCE || bytes[start] == V_ASN1_OBJECT;) {
		const unsigned char *contents = bytes + start;
		int tag, family;
		long length;
		size_t end;

		if (ASN1_get_object(&contents, &length, &tag, &family, input->length - start) &
		    DER_ERROR) {
			survey->cut_short = !survey->count[survey->wanted];
			return;
		}
		end = contents - bytes + length;
		/* One of indefinite length, as some PKCS#12 is, takes the rest. */
		end = length ? end : input->length;
		note(survey, kind_of_der(bytes + start, end - start), start, end);
		if (survey->count[PART_PRIVATE] > 1)
			return; /* parsing is slow, and the rest cannot help */
		start = end;
	}
}

static void survey_input(const struct input *input, struct survey *survey)
{
	const uint32_t magic = htole32(KW_SEALED_MAGIC);

	survey_pem(input, survey);
	if (survey->pem)
		return;
	survey_der(input, survey);
	if (input->length >= sizeof(magic) && !memcmp(input->bytes, &magic, sizeof(magic)))
		note(survey, PART_SEALED, 0, input->length);
	else
		note(survey, kind_by_sign(other_formats, input->bytes, input->length), 0, 0);
}

/* Lays out a PEM block's body in the one way that OpenSSL is sure to read. */
static void tidy(const char *text, size_t length, BIO *out)
{
	size_t column = 0;

	BIO_puts(out, BEGIN "KEY" DASHES "\n");
	for (size_t i = 0; i < length; i++) {
		if (!strncmp(text + i, "Proc-Type:", 10) || !strncmp(text + i, "DEK-Info:", 9)) {
			size_t line = strcspn(text + i, "\r\n");

			BIO_printf(out, "%.*s\n", (int)line, text + i);
			i += line;
			column = PEM_COLUMNS; /* for the empty line after the headers */
		} else if (!isspace((unsigned char)text[i])) {
			if (column == PEM_COLUMNS) {
				BIO_puts(out, "\n");
				column = 0;
			}
			BIO_write(out, text + i, 1);
			column++;
		}
	}
	BIO_puts(out, "\n" END "KEY" DASHES "\n");
}

static void decode_pem(const struct input *input, struct part *part)
{
	BIO *text = allocated(BIO_new(BIO_s_secmem()));
	size_t body = seek(input, part->start + strlen(BEGIN), part->end, DASHES) + strlen(DASHES);
	char *label;

	tidy(input->bytes + body, seek(input, body, part->end, END) - body, text);
	if (!PEM_read_bio_ex(text, &label, &part->headers, &part->der, &part->length,
			     PEM_FLAG_SECURE))
		die(EXIT_FAILURE, "%s is damaged: the key's base64 does not decode", input->name);
	OPENSSL_secure_free(label);
	BIO_free(text);
}

static _Noreturn void explain_absence(const struct input *input, const struct survey *survey)
{
	enum part_kind best = PART_KINDS - 1;

	while (best != PART_OTHER && !survey->count[best])
		best--;
	if (!input->length)
		die(EXIT_FAILURE, "%s is empty", input->name);
	if (survey->wanted == PART_SEALED)
		die(EXIT_FAILURE, "%s is not a sealed key: it holds %s", input->name,
		    descriptions[best]);
	die(EXIT_FAILURE, "cannot import %s: it holds %s", input->name, descriptions[best]);
}

struct part part_find(const struct input *input, enum part_kind wanted)
{
	struct survey survey = { .wanted = wanted };
	struct part part;

	survey_input(input, &survey);
	if (survey.cut_short)
		die(EXIT_FAILURE, "%s is cut short: its key has no end", input->name);
	if (!survey.count[wanted])
		explain_absence(input, &survey);
	if (survey.count[wanted] > 1)
		die(EXIT_FAILURE, "%s holds more than one key; put each in a file of its own",
		    input->name);

	part = (struct part){ .start = survey.start, .end = survey.end };
	if (survey.pem) {
		decode_pem(input, &part);
	} else {
		part.length = part.end - part.start;
		part.der = allocated(OPENSSL_memdup(input->bytes + part.start, part.length));
	}
	return part;
}

void part_wipe(struct part *part)
{
	OPENSSL_secure_free(part->headers);
	OPENSSL_secure_clear_free(part->der, part->length);
}
