// SPDX-License-Identifier: GPL-2.0
/*
 * A file is records of "name = value" lines between blank lines, under
 * "[section]" lines. Values stay text until a case needs them, because most
 * cases do not apply and the reader also runs in an emulated guest.
 */
#include "cavp.h"

#include <ctype.h>
#include <limits.h>
#include <openssl/evp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT_OF(array)	   (sizeof(array) / sizeof((array)[0]))
#define MAX_CASE_BYTES	   16384
#define MAX_FAILURES_SHOWN 10
#define GCM_IV_BYTES	   12

/* clang-format off */
enum field {
	KEY, IV, PLAINTEXT, CIPHERTEXT, AAD, TAG, FAIL, COUNT, UNIT_BITS,
	MESSAGE, QX, QY, R, S, RESULT, HASH, SALT, EM, BAD_EM,
	PEER_X, PEER_Y, PRIVATE, SECRET,
	RSA_N, RSA_E, RSA_D, RSA_P, RSA_Q, /* last: these can stand before their cases */
	FIELDS
};

static const struct {
	const char *name;
	enum field field;
} field_names[] = {
	{ "Count", COUNT }, { "Key", KEY }, { "IV", IV }, { "PT", PLAINTEXT }, { "CT", CIPHERTEXT },
	{ "AAD", AAD }, { "Tag", TAG }, { "FAIL", FAIL }, { "DataUnitLen", UNIT_BITS }, { "i", IV },
	{ "COUNT", COUNT }, { "KEY", KEY }, { "PLAINTEXT", PLAINTEXT },
	{ "CIPHERTEXT", CIPHERTEXT }, { "Msg", MESSAGE }, { "Qx", QX }, { "Qy", QY }, { "R", R },
	{ "S", S }, { "Result", RESULT }, { "SHAAlg", HASH }, { "SaltVal", SALT }, { "EM", EM },
	{ "EM with hash moved", BAD_EM }, { "EM with trailer wrong", BAD_EM },
	{ "QCAVSx", PEER_X }, { "QCAVSy", PEER_Y }, { "dIUT", PRIVATE }, { "QIUTx", QX },
	{ "QIUTy", QY }, { "ZIUT", SECRET },
	{ "n", RSA_N }, { "e", RSA_E }, { "d", RSA_D }, { "p", RSA_P }, { "q", RSA_Q },
};
/* clang-format on */

struct value {
	const char *text; /* NULL if absent */
	size_t length;
	unsigned int line;
};

struct cavp_reader {
	struct cavp_case current;
	struct cavp_tally tally;
	unsigned int offered, judged;
	size_t next_file;
	char *text, *cursor, *end;
	unsigned int line;
	const char *section;
	struct value record[FIELDS], shared_key[FIELDS];
	uint8_t bytes[MAX_CASE_BYTES];
	size_t bytes_used;
	bool finished;
	char error[PATH_MAX + 256];
};

static void __attribute__((format(printf, 3, 4)))
damaged(struct cavp_reader *reader, unsigned int line, const char *format, ...)
{
	char cause[128];
	va_list args;

	if (reader->error[0])
		return;
	va_start(args, format);
	vsnprintf(cause, sizeof(cause), format, args);
	va_end(args);
	snprintf(reader->error, sizeof(reader->error), "%s:%u: %s", reader->current.file, line,
		 cause);
}

static const struct value *need(struct cavp_reader *reader, enum field field)
{
	static const struct value missing = { .text = "" };
	size_t i = 0;

	if (reader->record[field].text)
		return &reader->record[field];
	if (reader->shared_key[field].text)
		return &reader->shared_key[field];
	while (field_names[i].field != field)
		i++;
	damaged(reader, reader->current.line, "the case has no %s", field_names[i].name);
	return &missing;
}

static uint8_t hex_digit(struct cavp_reader *reader, const struct value *value, size_t index)
{
	int digit = (unsigned char)value->text[index];

	if (digit >= '0' && digit <= '9')
		return digit - '0';
	digit |= 'a' - 'A';
	if (digit >= 'a' && digit <= 'f')
		return digit - 'a' + 10;
	damaged(reader, value->line, "not a hexadecimal number");
	return 0;
}

/* Values lie end to end in the order of decoding, which join() relies on. */
static struct cavp_bytes decode(struct cavp_reader *reader, const struct value *value, size_t size)
{
	uint8_t *out = reader->bytes + reader->bytes_used;

	if (size > MAX_CASE_BYTES - reader->bytes_used) {
		damaged(reader, value->line, "the case has more than %d bytes", MAX_CASE_BYTES);
		return (struct cavp_bytes){ out, 0 };
	}
	memset(out, 0, size);
	for (size_t i = 0; i < value->length; i++) {
		uint8_t digit = hex_digit(reader, value, value->length - 1 - i);

		if (i / 2 < size)
			out[size - 1 - i / 2] |= digit << (i % 2 * 4);
		else if (digit)
			damaged(reader, value->line, "the number has more than %zu bytes", size);
	}
	reader->bytes_used += size;
	return (struct cavp_bytes){ out, size };
}

static struct cavp_bytes join(struct cavp_bytes first, struct cavp_bytes second)
{
	return (struct cavp_bytes){ first.data, first.length + second.length };
}

static struct cavp_bytes string(struct cavp_reader *reader, enum field field)
{
	const struct value *value = need(reader, field);

	if (value->length % 2)
		damaged(reader, value->line, "an odd number of digits");
	return decode(reader, value, value->length / 2);
}

static struct cavp_bytes integer(struct cavp_reader *reader, enum field field)
{
	const struct value *value = need(reader, field);

	return decode(reader, value, (value->length - strspn(value->text, "0") + 1) / 2);
}

static struct cavp_bytes padded(struct cavp_reader *reader, enum field field, size_t size)
{
	return decode(reader, need(reader, field), size);
}

static struct cavp_bytes pair(struct cavp_reader *reader, enum field x, enum field y, size_t size)
{
	struct cavp_bytes first = padded(reader, x, size);

	return join(first, padded(reader, y, size));
}

static bool result_is_failure(struct cavp_reader *reader)
{
	const struct value *result = need(reader, RESULT);

	if (result->text[0] != 'P' && result->text[0] != 'F')
		damaged(reader, result->line, "the result is neither P nor F");
	return result->text[0] == 'F';
}

static struct cavp_digest digest_message(struct cavp_reader *reader, const char *hash)
{
	static const char *const names[] = { "sha1", "sha224", "sha256", "sha384", "sha512" };
	static const struct value zero = { .text = "" };
	struct cavp_bytes message = string(reader, MESSAGE);
	struct cavp_digest digest = { .value = decode(reader, &zero, EVP_MAX_MD_SIZE) };

	for (size_t i = 0; i < COUNT_OF(names) && !strncmp(hash, "SHA", 3); i++)
		if (!strcmp(hash + (hash[3] == '-' ? 4 : 3), names[i] + 3))
			digest.name = names[i];
	if (!digest.name || reader->error[0] ||
	    !EVP_Q_digest(NULL, digest.name, NULL, message.data, message.length,
			  (uint8_t *)digest.value.data, &digest.value.length))
		damaged(reader, reader->current.line, "cannot compute the hash \"%s\"", hash);
	digest.bits = digest.value.length * 8;
	return digest;
}

/* 0 for a curve that the card lacks. */
static unsigned int curve_bits(struct cavp_reader *reader)
{
	const char *name = reader->section;
	unsigned long bits;

	if (!name[0] || !strchr("PKB", name[0]) || name[1] != '-') {
		damaged(reader, reader->current.line, "the section names no curve");
		return 0;
	}
	bits = strtoul(name + 2, NULL, 10);
	return name[0] == 'P' && (bits == 256 || bits == 384 || bits == 521) ? bits : 0;
}

/* Each build_ function fills in the current case, and says whether it applies. */
static bool build_block_mode(struct cavp_reader *reader)
{
	struct cavp_cipher *cipher = &reader->current.cipher;

	if (reader->current.set == CAVP_AES_XTS &&
	    strtoul(need(reader, UNIT_BITS)->text, NULL, 10) % 8)
		return false;
	cipher->decrypt = !strcmp(reader->section, "DECRYPT");
	if (!cipher->decrypt && strcmp(reader->section, "ENCRYPT") != 0)
		damaged(reader, reader->current.line, "the section is not ENCRYPT or DECRYPT");
	cipher->key = string(reader, KEY);
	if (reader->current.set != CAVP_AES_ECB)
		cipher->iv = padded(reader, IV, 16);
	cipher->input = string(reader, cipher->decrypt ? CIPHERTEXT : PLAINTEXT);
	cipher->expected = string(reader, cipher->decrypt ? PLAINTEXT : CIPHERTEXT);
	if (cipher->input.length != cipher->expected.length)
		damaged(reader, reader->current.line, "plaintext and ciphertext differ in length");
	return true;
}

static bool build_gcm(struct cavp_reader *reader)
{
	struct cavp_cipher *cipher = &reader->current.cipher;
	struct cavp_bytes plaintext = {}, ciphertext, tag;

	if (need(reader, IV)->length / 2 != GCM_IV_BYTES)
		return false;
	reader->current.must_fail = reader->record[FAIL].text;
	cipher->decrypt = strstr(reader->current.file, "Decrypt");
	cipher->key = string(reader, KEY);
	cipher->iv = string(reader, IV);
	cipher->aad = string(reader, AAD);
	ciphertext = string(reader, CIPHERTEXT);
	tag = string(reader, TAG);
	if (!reader->current.must_fail) {
		plaintext = string(reader, PLAINTEXT);
		if (plaintext.length != ciphertext.length)
			damaged(reader, reader->current.line, "PT and CT differ in length");
	}
	cipher->tag_length = tag.length;
	cipher->input = cipher->decrypt ? join(ciphertext, tag) : plaintext;
	cipher->expected = cipher->decrypt ? plaintext : join(ciphertext, tag);
	return true;
}

static bool build_rsa(struct cavp_reader *reader)
{
	struct cavp_case *vector = &reader->current;
	struct cavp_rsa *rsa = &vector->rsa;

	rsa->n = integer(reader, RSA_N);
	rsa->e = integer(reader, RSA_E);
	if (vector->set == CAVP_RSA_PSS_VERIFY) {
		vector->must_fail = result_is_failure(reader);
		/* NIST writes an empty salt as one zero byte. */
		if (strcmp(need(reader, SALT)->text, "00") != 0)
			rsa->salt_length = string(reader, SALT).length;
	} else {
		rsa->d = integer(reader, RSA_D);
	}
	if (vector->set == CAVP_RSA_RAW) {
		rsa->p = integer(reader, RSA_P);
		rsa->q = integer(reader, RSA_Q);
		rsa->input = padded(reader, EM, rsa->n.length);
		vector->must_fail = !strncmp(need(reader, S)->text, "FAIL", 4);
		if (vector->must_fail)
			return true;
	} else {
		rsa->digest = digest_message(reader, need(reader, HASH)->text);
	}
	rsa->signature = padded(reader, S, rsa->n.length);
	return true;
}

static bool build_ecdsa(struct cavp_reader *reader)
{
	struct cavp_ecdsa *ecdsa = &reader->current.ecdsa;
	const char *comma = strchr(reader->section, ',');

	ecdsa->curve_bits = curve_bits(reader);
	if (!ecdsa->curve_bits)
		return false;
	reader->current.must_fail = result_is_failure(reader);
	ecdsa->point = pair(reader, QX, QY, (ecdsa->curve_bits + 7) / 8);
	ecdsa->signature = pair(reader, R, S, (ecdsa->curve_bits + 7) / 8);
	ecdsa->digest = digest_message(reader, comma ? comma + 1 : "");
	return true;
}

static bool build_ecdh(struct cavp_reader *reader)
{
	struct cavp_ecdh *ecdh = &reader->current.ecdh;
	size_t size;

	ecdh->curve_bits = curve_bits(reader);
	if (!ecdh->curve_bits)
		return false;
	size = (ecdh->curve_bits + 7) / 8;
	ecdh->private_value = padded(reader, PRIVATE, size);
	ecdh->point = pair(reader, QX, QY, size);
	ecdh->peer_point = pair(reader, PEER_X, PEER_Y, size);
	ecdh->secret = padded(reader, SECRET, size);
	return true;
}

/* clang-format off */
static const struct {
	const char *name;
	bool (*build)(struct cavp_reader *reader);
	const char *files[4];
} sets[] = {
	[CAVP_AES_ECB] = { "AES-ECB", build_block_mode,
			   { "ECBMMT128.rsp", "ECBMMT192.rsp", "ECBMMT256.rsp" } },
	[CAVP_AES_CBC] = { "AES-CBC", build_block_mode,
			   { "CBCMMT128.rsp", "CBCMMT192.rsp", "CBCMMT256.rsp" } },
	[CAVP_AES_XTS] = { "AES-XTS", build_block_mode,
			   { "XTSGenAES128.rsp", "XTSGenAES256.rsp" } },
	[CAVP_AES_GCM] = { "AES-GCM", build_gcm,
			   { "gcmDecrypt128.rsp", "gcmEncryptExtIV256.rsp" } },
	[CAVP_RSA_RAW] = { "raw RSA", build_rsa, { "RSASP1.fax" } },
	[CAVP_RSA_PKCS1_SIGN] = { "PKCS#1 v1.5 signing", build_rsa, { "SigGen15_186-3.txt" } },
	[CAVP_RSA_PSS_VERIFY] = { "PSS verification", build_rsa, { "SigVerPSS_186-3.rsp" } },
	[CAVP_ECDSA_VERIFY] = { "ECDSA verification", build_ecdsa, { "ECDSA_SigVer.rsp" } },
	[CAVP_ECDH] = { "ECDH", build_ecdh, { "KAS_ECC_CDH_PrimitiveTest.txt" } },
};
/* clang-format on */

static void load_file(struct cavp_reader *reader, const char *name)
{
	const char *folder = getenv("KEYWAY_CAVP_DIR");
	char path[PATH_MAX];
	FILE *file;
	long size;

	snprintf(path, sizeof(path), "%s/%s", folder ? folder : ".", name);
	free(reader->text);
	reader->text = NULL;
	file = fopen(path, "rbe");
	size = file && !fseek(file, 0, SEEK_END) ? ftell(file) : -1;
	if (size >= 0 && !fseek(file, 0, SEEK_SET))
		reader->text = calloc(1, (size_t)size + 1);
	if (reader->text && fread(reader->text, 1, size, file) == (size_t)size) {
		reader->cursor = reader->text + (strncmp(reader->text, "\xef\xbb\xbf", 3) ? 0 : 3);
		reader->end = reader->text + size;
	} else {
		snprintf(reader->error, sizeof(reader->error), "%s: %m", path);
	}
	if (file)
		fclose(file);
	reader->current.file = name;
	reader->line = 0;
	reader->section = "";
	memset(reader->shared_key, 0, sizeof(reader->shared_key));
}

static char *trim(char *start, char *end)
{
	while (end > start && isspace((unsigned char)end[-1]))
		end--;
	*end = '\0';
	while (isspace((unsigned char)*start))
		start++;
	return start;
}

static char *read_line(struct cavp_reader *reader)
{
	char *start = reader->cursor;
	char *end = start + strcspn(start, "\n");

	reader->line++;
	if (!*end && end != reader->end)
		damaged(reader, reader->line, "a NUL byte");
	reader->cursor = end + 1;
	return trim(start, end);
}

static enum field store_field(struct cavp_reader *reader, char *line)
{
	char *end = line + strlen(line);
	char *equals = strchr(line, '=');
	const char *text = equals ? trim(equals + 1, end) : "";
	const char *name = trim(line, equals ? equals : end);

	for (size_t i = 0; i < COUNT_OF(field_names); i++) {
		enum field field = field_names[i].field;

		if (name[0] != field_names[i].name[0] || strcmp(name, field_names[i].name) != 0)
			continue;
		if (reader->record[field].text)
			damaged(reader, reader->line, "a second %s in one case", name);
		if (!equals && field != FAIL)
			damaged(reader, reader->line, "%s has no value", name);
		reader->record[field] = (struct value){ text, strlen(text), reader->line };
		return field;
	}
	damaged(reader, reader->line, "unknown field \"%.40s\"", name);
	return FIELDS;
}

static void start_section(struct cavp_reader *reader, char *line)
{
	char *last = line + strlen(line) - 1;

	if (*last != ']')
		damaged(reader, reader->line, "the section has no closing bracket");
	else
		reader->section = trim(line + 1, last);
	memset(reader->shared_key + RSA_N, 0, (FIELDS - RSA_N) * sizeof(struct value));
}

/* Reads up to a blank line. True for a case, false for a key or for nothing. */
static bool read_record(struct cavp_reader *reader)
{
	bool is_case = false;

	memset(reader->record, 0, sizeof(reader->record));
	while (reader->cursor < reader->end && !reader->error[0]) {
		char *line = read_line(reader);

		if (!line[0])
			break;
		if (line[0] == '[') {
			if (is_case)
				damaged(reader, reader->line, "a section inside a case");
			start_section(reader, line);
		} else if (line[0] != '#' && store_field(reader, line) < RSA_N && !is_case) {
			is_case = true;
			reader->current.line = reader->line;
		}
	}
	for (int field = RSA_N; field < FIELDS && !is_case; field++)
		if (reader->record[field].text)
			reader->shared_key[field] = reader->record[field];
	return is_case;
}

bool cavp_available(void)
{
	const char *folder = getenv("KEYWAY_CAVP_DIR");

	return folder && folder[0];
}

struct cavp_reader *cavp_open(enum cavp_set set)
{
	struct cavp_reader *reader = calloc(1, sizeof(*reader));

	if (!reader)
		abort();
	reader->current.set = set;
	return reader;
}

const struct cavp_case *cavp_next(struct cavp_reader *reader)
{
	struct cavp_case *vector = &reader->current;

	while (!reader->error[0] && !reader->finished) {
		if (reader->cursor >= reader->end) {
			const char *name = sets[vector->set].files[reader->next_file++];

			reader->finished = !name;
			if (name)
				load_file(reader, name);
		} else if (read_record(reader)) {
			vector->must_fail = false;
			memset(&vector->cipher, 0,
			       sizeof(*vector) - offsetof(struct cavp_case, cipher));
			reader->bytes_used = 0;
			if (!sets[vector->set].build(reader)) {
				reader->tally.did_not_apply++;
			} else if (!reader->error[0]) {
				reader->offered++;
				return vector;
			}
		}
	}
	return NULL;
}

void cavp_record(struct cavp_reader *reader, enum cavp_verdict verdict)
{
	reader->judged++;
	if (verdict == CAVP_DID_NOT_APPLY)
		reader->tally.did_not_apply++;
	else
		reader->tally.ran++;
	if (verdict == CAVP_FAILED && reader->tally.failed++ < MAX_FAILURES_SHOWN)
		printf("# %s:%u: wrong result\n", reader->current.file, reader->current.line);
}

const char *cavp_error(const struct cavp_reader *reader)
{
	return reader->error[0] ? reader->error : NULL;
}

bool cavp_close(struct cavp_reader *reader, struct cavp_tally *tally)
{
	bool complete = reader->finished && reader->judged == reader->offered;
	bool passed = complete && reader->tally.ran && !reader->tally.failed;

	if (reader->error[0])
		printf("# %s\n", reader->error);
	else if (!complete)
		printf("# not every case got one verdict\n");
	printf("# CAVP %s: %u ran, %u failed, %u did not apply\n", sets[reader->current.set].name,
	       reader->tally.ran, reader->tally.failed, reader->tally.did_not_apply);
	fflush(stdout);
	if (tally)
		*tally = reader->tally;
	free(reader->text);
	free(reader);
	return passed;
}
