// SPDX-License-Identifier: BSD-2-Clause
#include <errno.h>
#include <openssl/pem.h>
#include <stdarg.h>
#include <string.h>

#include "key_sealed.h"
#include "keywayctl.h"
#include "libuser/ossl/pkey.h"
#include "libuser/ossl/sealed_der.h"

PRINTF_LIKE(2, 3) static bool refuse(struct sealed_file *file, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(file->refusal, sizeof(file->refusal), format, arguments);
	va_end(arguments);
	return false;
}

static void decrypt(struct sealed_file *file, struct passphrase *passphrase)
{
	struct found *found = &file->found;

	file->envelope = envelope_open(file->input.name, &found->key, passphrase);
	if (!file->envelope || !key_unwrap_sealed(&found->key))
		return;
	found->count[CONTENT_PRIVATE]--;
	found->count[CONTENT_SEALED]++;
	found->kind = CONTENT_SEALED;
	found->wrapped = true;
}

bool sealed_load(const char *path, struct passphrase *passphrase, struct sealed_file *file)
{
	const struct found *found = &file->found;
	int error;

	*file = (struct sealed_file){};
	error = input_load(path, &file->input);
	if (error)
		return refuse(file, "%s", input_strerror(error));
	file->found = key_find(&file->input);
	if (found->kind == CONTENT_PRIVATE && !found->fault && envelope_is_present(&found->key)) {
		if (!passphrase)
			return refuse(file,
				      "is encrypted; 'keywayctl key show' takes its passphrase");
		decrypt(file, passphrase);
	}
	if (found->kind == CONTENT_PRIVATE && found->count[CONTENT_SEALED])
		return refuse(file, "has an ordinary private key first, which programs would use");
	if (found->kind == CONTENT_NOTHING && found->fault)
		return refuse(file, "%s", found->fault);
	if (found->kind != CONTENT_SEALED)
		return refuse(file, "is not a sealed key: it holds %s", found_description(found));

	error = keyway_sealed_inspect(found->key.bytes, found->key.length, &file->info);
	if (error == -EPROTO)
		return refuse(file,
			      "is a sealed key of format %u, which this keywayctl does not know",
			      file->info.version);
	if (error && found->fault)
		return refuse(file, "%s", found->fault);
	return !error || refuse(file, "cannot be used: %s", keyway_strerror(error));
}

struct sealed_file sealed_read(const char *path, struct passphrase *passphrase)
{
	struct sealed_file file;

	if (!sealed_load(path, passphrase, &file))
		die(EXIT_FAILURE, "%s %s", file.input.name, file.refusal);
	return file;
}

void sealed_free(struct sealed_file *file)
{
	X509_SIG_free(file->envelope);
	key_block_wipe(&file->found.key);
	input_wipe(&file->input);
}

struct keyway *library(void)
{
	static struct keyway *keyway;
	int error = keyway ? 0 : keyway_open_dev(&keyway);

	if (error)
		die(EXIT_FAILURE, "%s", keyway_strerror(error));
	return keyway;
}

int sealed_prove(const void *blob, size_t length, struct keyway_sealed_info *info)
{
	return keyway_sealed_inspect(blob, length, info) ?:
		       keyway_sealed_check(library(), blob, length);
}

static bool write_wrapped(const struct sealed_file *file, struct keyway_field blob,
			  const struct passphrase *passphrase, BIO *out)
{
	PKCS8_PRIV_KEY_INFO *key = allocated(sealed_der_wrap(blob.data, blob.length));
	X509_SIG *envelope = file->envelope ? envelope_like(file->envelope, key, passphrase) : NULL;
	bool pem = file->found.key.label, written;

	if (envelope)
		written = (pem ? PEM_write_bio_PKCS8 : i2d_PKCS8_bio)(out, envelope);
	else
		written = (pem ? PEM_write_bio_PKCS8_PRIV_KEY_INFO :
				 i2d_PKCS8_PRIV_KEY_INFO_bio)(out, key);
	X509_SIG_free(envelope);
	PKCS8_PRIV_KEY_INFO_free(key);
	return written;
}

void sealed_write_like(const struct sealed_file *file, struct keyway_field blob,
		       const struct passphrase *passphrase, BIO *out)
{
	bool written;

	if (file->found.wrapped)
		written = write_wrapped(file, blob, passphrase, out);
	else if (file->found.key.label)
		written = PEM_write_bio(out, KEYWAY_SEALED_PEM, "", blob.data, blob.length) > 0;
	else
		written = BIO_write(out, blob.data, blob.length) > 0;
	if (!written)
		allocated(NULL);
}

void sealed_check_destination(const char *path, enum output_mode mode)
{
	if (!strcmp(path, "-"))
		die(EXIT_USAGE, "name a file for the sealed key, not '-'");
	output_check(path, mode);
}

void sealed_write(const char *path, enum output_mode mode, struct keyway_field blob)
{
	BIO *file = allocated(BIO_new(BIO_s_mem()));
	struct keyway_sealed_info info;
	size_t length;
	char *bytes;

	/* cryptsetup takes a volume key's file as it is. */
	keyway_sealed_inspect(blob.data, blob.length, &info);
	if ((info.type == KEYWAY_KEY_AES_XTS ?
		     BIO_write(file, blob.data, blob.length) :
		     PEM_write_bio(file, KEYWAY_SEALED_PEM, "", blob.data, blob.length)) <= 0)
		allocated(NULL);
	length = BIO_get_mem_data(file, &bytes);
	output_write(path, mode, bytes, length);
	BIO_free(file);
}

X509_PUBKEY *sealed_public_key(const struct sealed_file *file, enum keyway_key_type type)
{
	X509_PUBKEY *key;

	if (!kw_key_info(type)->oid)
		die(EXIT_FAILURE, "%s is an AES key, which has no public key", file->input.name);
	key = spki_from_public_fields(type, file->info.fields);
	if (!key)
		die(EXIT_FAILURE, "%s: %s", file->input.name, keyway_strerror(-EILSEQ));
	return key;
}
