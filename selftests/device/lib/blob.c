// SPDX-License-Identifier: GPL-2.0
#include "blob.h"

#include <openssl/kdf.h>
#include <openssl/pem.h>
#include <string.h>

#include "oracle.h"

#define MASTER_SIZE  32
#define AES_KEY_SIZE 32

struct bytes master_key(const char *path)
{
	struct bytes key = bytes_zero(MASTER_SIZE + 1);
	FILE *file = fopen(path, "re");

	if (!file)
		die("%s: %m", path);
	key.length = fread(key.data, 1, key.length, file);
	fclose(file);
	if (key.length != MASTER_SIZE)
		die("%s: a master key has %d bytes", path, MASTER_SIZE);
	return key;
}

static struct bytes hkdf(struct bytes master, struct bytes salt, const char *info, size_t length)
{
	EVP_PKEY_CTX *context = EVP_PKEY_CTX_new_id(EVP_PKEY_HKDF, NULL);
	struct bytes out = bytes_zero(length);

	MUST(EVP_PKEY_derive_init(context) > 0 &&
	     EVP_PKEY_CTX_set_hkdf_md(context, EVP_sha256()) > 0 &&
	     EVP_PKEY_CTX_set1_hkdf_key(context, master.data, (int)master.length) > 0 &&
	     EVP_PKEY_CTX_add1_hkdf_info(context, (const uint8_t *)info, (int)strlen(info)) > 0);
	MUST(!salt.length || EVP_PKEY_CTX_set1_hkdf_salt(context, salt.data, (int)salt.length) > 0);
	MUST(EVP_PKEY_derive(context, out.data, &out.length) > 0);
	EVP_PKEY_CTX_free(context);
	return out;
}

uint64_t master_fingerprint(struct bytes master)
{
	uint64_t fingerprint;

	memcpy(&fingerprint, hkdf(master, NO_BYTES, "keyway fingerprint", 8).data, 8);
	return fingerprint ?: 1;
}

struct bytes blob_read_pem(const char *path)
{
	BIO *file = BIO_new_file(path, "r");
	struct bytes blob;
	uint8_t *data;
	long length;

	if (!file)
		die("%s: %m", path);
	if (!PEM_bytes_read_bio(&data, &length, NULL, "KEYWAY SEALED KEY", file, NULL, NULL))
		die("%s holds no sealed key", path);
	blob = bytes_copy(data, length);
	OPENSSL_free(data);
	BIO_free(file);
	return blob;
}

struct kw_sealed_header blob_header(struct bytes blob)
{
	struct kw_sealed_header header = {};

	if (blob.length >= sizeof(header))
		memcpy(&header, blob.data, sizeof(header));
	return header;
}

/* The text encrypted, then the tag. The clear part starts with the header. */
static struct bytes encrypt(struct bytes master, struct bytes clear, struct bytes text)
{
	struct kw_sealed_header header = blob_header(clear);
	struct bytes derived = hkdf(master, (struct bytes){ header.salt, sizeof(header.salt) },
				    "keyway sealed key 1", AES_KEY_SIZE + GCM_IV_SIZE);
	struct request gcm = {
		.opcode = KW_OP_AES_GCM,
		.key = bytes_slice(derived, 0, AES_KEY_SIZE),
		.src = bytes_join(clear, text),
		.params.cipher = { .assoc_length = clear.length,
				   .tag_length = KW_SEALED_TAG_BYTES },
	};

	memcpy(gcm.params.cipher.iv, derived.data + AES_KEY_SIZE, GCM_IV_SIZE);
	return oracle_encrypt(&gcm);
}

struct bytes blob_seal(struct bytes master, uint64_t fingerprint, struct key key, uint8_t uses)
{
	return blob_seal_with(master, fingerprint, key, uses, NULL);
}

struct bytes blob_seal_with(struct bytes master, uint64_t fingerprint, struct key key, uint8_t uses,
			    const struct kw_sealed_terms *terms)
{
	struct kw_sealed_header header = {
		.magic = KW_SEALED_MAGIC,
		.version = terms ? 2 : 1,
		.type = key.type,
		.uses = uses,
		.master = fingerprint,
	};
	struct bytes clear = NO_BYTES, secret;

	for (int i = key.type == KW_KEY_RSA ? 0 : 1; i < 2; i++) {
		header.public_length[i] = key.field[i].length;
		clear = bytes_join(clear, key.field[i]);
		key.field[i] = NO_BYTES;
	}
	if (terms)
		clear = bytes_join(clear, bytes_copy(terms, sizeof(*terms)));
	secret = key_encode(&key);
	header.secret_length = secret.length;
	random_fill(header.salt, sizeof(header.salt));
	clear = bytes_join(bytes_copy(&header, sizeof(header)), clear);
	return bytes_join(clear, encrypt(master, clear, secret));
}

static size_t terms_offset(struct kw_sealed_header header)
{
	return sizeof(header) + header.public_length[0] + header.public_length[1];
}

struct kw_sealed_terms blob_terms(struct bytes blob)
{
	struct kw_sealed_terms terms = {};

	if (blob_header(blob).version == 2)
		memcpy(&terms, bytes_slice(blob, terms_offset(blob_header(blob)), 16).data, 16);
	return terms;
}

struct key blob_open(struct bytes master, struct bytes blob)
{
	struct kw_sealed_header header = blob_header(blob);
	size_t offset = terms_offset(header) + (header.version == 2 ? 16 : 0);
	struct bytes clear, secret;
	struct key key;

	if (header.magic != KW_SEALED_MAGIC || header.version < 1 || header.version > 2 ||
	    header.master != master_fingerprint(master) ||
	    blob.length != offset + header.secret_length + KW_SEALED_TAG_BYTES)
		return (struct key){};

	/* GCM's key stream undoes itself, and encrypting once more must give the same tag. */
	clear = bytes_slice(blob, 0, offset);
	secret = encrypt(master, clear, bytes_slice(blob, offset, header.secret_length));
	secret.length = header.secret_length;
	if (!bytes_equal(blob, bytes_join(clear, encrypt(master, clear, secret))))
		return (struct key){};

	key = key_decode(secret);
	if (header.type == KW_KEY_RSA)
		key.field[0] = bytes_slice(blob, sizeof(header), header.public_length[0]);
	key.field[1] = bytes_slice(blob, sizeof(header) + header.public_length[0],
				   header.public_length[1]);
	return key;
}

struct key blob_key(struct bytes blob)
{
	return (struct key){ .type = KW_KEY_SEALED, .field = { blob } };
}

struct key sealed_key(const char *master_path, struct key key, uint8_t uses)
{
	struct bytes master = master_key(master_path);

	if (key.type != KW_KEY_RSA)
		key.field[KW_EC_POINT] = oracle_public(&key);
	return blob_key(blob_seal(master, master_fingerprint(master), key, uses));
}
