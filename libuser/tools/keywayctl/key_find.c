// SPDX-License-Identifier: BSD-2-Clause
#include <openssl/decoder.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/pkcs12.h>
#include <string.h>

#include "key_find.h"
#include "keywayctl.h"
#include "libuser/ossl/sealed_der.h"
#include "time_limit.h"

#define MARKER	     "-----BEGIN "
#define DER_SEQUENCE (V_ASN1_SEQUENCE | V_ASN1_CONSTRUCTED)
/* More than there are certificates in the largest input */
#define MAX_DER_OBJECTS 8192
/* Parsing a certificate is slow, and only serves a message. */
#define MAX_DER_NAMED 8

static bool is_key(enum content kind)
{
	return kind == CONTENT_SEALED || kind == CONTENT_PRIVATE;
}

unsigned int found_keys(const struct found *found)
{
	return found->count[CONTENT_SEALED] + found->count[CONTENT_PRIVATE];
}

bool key_unwrap_sealed(struct key_block *block)
{
	uint8_t blob[KEYWAY_SEALED_MAX];
	size_t length = sealed_der_unwrap(block->bytes, block->length, blob);

	if (length) {
		memcpy(block->bytes, blob, length);
		block->length = length;
	}
	return length;
}

/* Takes over @block, which stood between @start and @end. */
static void note(struct found *found, enum content kind, struct key_block *block, size_t start,
		 size_t end)
{
	bool wrapped = kind == CONTENT_PRIVATE &&
		       (!block->label || !strcmp(block->label, PEM_STRING_PKCS8INF)) &&
		       key_unwrap_sealed(block);

	if (wrapped)
		kind = CONTENT_SEALED;
	found->count[kind]++;
	if (is_key(found->kind) || !is_key(kind)) {
		key_block_wipe(block);
		return;
	}
	found->kind = kind;
	found->key = *block;
	found->wrapped = wrapped;
	found->start = start;
	found->end = end;
}

/* Searches backwards, since the text before a block may mention a marker. */
static size_t start_of_block(const struct input *input, size_t end)
{
	size_t start = end - strlen(MARKER);

	while (start && memcmp(input->bytes + start, MARKER, strlen(MARKER)) != 0)
		start--;
	return start;
}

/* Like OpenSSL, it goes on after a bad block. Returns whether there was a good one. */
static bool find_pem(const struct input *input, BIO *file, struct found *found)
{
	bool any = false;

	for (size_t start = 0, end; start < input->length; start = end) {
		struct key_block block;
		enum content kind;
		bool read;

		ERR_clear_error();
		read = key_block_read_pem(file, &block);
		end = input->length - BIO_pending(file);
		if (end == start)
			allocated(NULL);
		if (!read) {
			found->fault = found->fault ?:
					       hint_pem_fault(input->bytes + start, end - start);
			continue;
		}
		any = true;
		kind = key_block_is_sealed(&block) ? CONTENT_SEALED : hint_label(block.label);
		/* OpenSSL takes what is above an empty line for headers. */
		if (is_key(kind) && *block.headers && !strchr(block.headers, ':'))
			found->fault = HINT_EMPTY_LINES;
		note(found, kind, &block, start_of_block(input, end), end);
	}
	return any;
}

static bool find_blob(const struct input *input, BIO *file, struct found *found)
{
	struct key_block block;

	if (!key_block_read_blob(file, &block))
		return false;
	note(found, CONTENT_SEALED, &block, 0, input->length);
	return true;
}

static bool parses_as(const ASN1_ITEM *type, const unsigned char *der, long length)
{
	ASN1_VALUE *value = ASN1_item_d2i(NULL, &der, length, type);
	bool parsed = value;

	ASN1_item_free(value, type);
	return parsed;
}

static enum content name_der(const unsigned char *der, long length)
{
	const unsigned char *position = der;
	EVP_PKEY *key;

	if (*der == V_ASN1_OBJECT)
		return CONTENT_PARAMETERS;
	if (parses_as(ASN1_ITEM_rptr(X509), der, length))
		return CONTENT_CERTIFICATE;
	if (parses_as(ASN1_ITEM_rptr(X509_REQ), der, length))
		return CONTENT_REQUEST;
	if (parses_as(ASN1_ITEM_rptr(PKCS12), der, length))
		return CONTENT_PKCS12;
	key = d2i_PublicKey(EVP_PKEY_RSA, NULL, &position, length);
	EVP_PKEY_free(key);
	if (key || parses_as(ASN1_ITEM_rptr(X509_PUBKEY), der, length))
		return CONTENT_PUBLIC;
	return CONTENT_UNKNOWN_DER;
}

/* Making a decoder takes far longer than using it, so one serves for the whole file. */
struct key_decoder {
	OSSL_DECODER_CTX *context;
	EVP_PKEY *key;
};

/* Every unencrypted private key does and no certificate does, which spares those the decoders. */
static bool begins_with_version(const unsigned char *der, long length)
{
	const unsigned char *end = der + length;
	int tag, family;

	return ASN1_get_object(&der, &length, &tag, &family, length) & V_ASN1_CONSTRUCTED &&
	       der < end && *der == V_ASN1_INTEGER;
}

static bool is_private_key(struct key_decoder *decoder, const unsigned char *der, size_t length)
{
	bool decoded;

	if (!begins_with_version(der, length))
		return parses_as(ASN1_ITEM_rptr(X509_SIG), der, length);
	decoded = parses_as(ASN1_ITEM_rptr(PKCS8_PRIV_KEY_INFO), der, length) ||
		  OSSL_DECODER_from_data(decoder->context, &der, &length);
	EVP_PKEY_free(decoder->key);
	decoder->key = NULL;
	return decoded;
}

static void note_der_key(const struct input *input, struct found *found, const unsigned char *der,
			 long length)
{
	struct key_block block = { .bytes = allocated(OPENSSL_secure_malloc(length)),
				   .length = length };
	size_t start = (const char *)der - input->bytes;

	memcpy(block.bytes, der, length);
	note(found, CONTENT_PRIVATE, &block, start, start + length);
}

static void find_der(const struct input *input, struct found *found)
{
	const unsigned char *next = (unsigned char *)input->bytes, *end = next + input->length;
	struct key_decoder decoder = {};

	decoder.context = allocated(OSSL_DECODER_CTX_new_for_pkey(&decoder.key, "DER", NULL, NULL,
								  EVP_PKEY_KEYPAIR, NULL, NULL));
	for (int i = 0; next < end && (*next == DER_SEQUENCE || *next == V_ASN1_OBJECT); i++) {
		const unsigned char *der = next;
		ASN1_TYPE *object;

		if (found_keys(found) > 1)
			break;
		if (i == MAX_DER_OBJECTS) {
			found->fault =
				"holds thousands of DER objects; give the key a file of its own";
			break;
		}
		object = d2i_ASN1_TYPE(NULL, &next, end - der);
		if (!object) {
			found->fault = found_keys(found) ? NULL :
							   "is cut short: its DER has no end";
			break;
		}
		if (object->type == V_ASN1_SEQUENCE)
			OPENSSL_cleanse(object->value.sequence->data, next - der);
		ASN1_TYPE_free(object);
		time_limit_parsing(input->name);
		if (is_private_key(&decoder, der, next - der))
			note_der_key(input, found, der, next - der);
		else if (i < MAX_DER_NAMED)
			found->count[name_der(der, next - der)]++;
		time_limit_clear();
	}
	OSSL_DECODER_CTX_free(decoder.context);
}

struct found key_find(const struct input *input)
{
	BIO *file = allocated(BIO_new_mem_buf(input->bytes, input->length));
	struct found found = { .fault = input->length ? NULL : "is empty" };

	if (!find_pem(input, file, &found) && !found.fault && BIO_reset(file) > 0 &&
	    !find_blob(input, file, &found)) {
		find_der(input, &found);
		found.count[hint_other_format(input->bytes, input->length)]++;
	}
	BIO_free(file);
	ERR_clear_error();
	return found;
}

const char *found_description(const struct found *found)
{
	static const char *const descriptions[CONTENTS] = {
		[CONTENT_NOTHING] = "nothing that is a key in PEM or DER",
		[CONTENT_UNKNOWN_DER] = "DER that is damaged, or is no key that OpenSSL knows",
		[CONTENT_PARAMETERS] = "only a key's parameters",
		[CONTENT_REQUEST] = "only a certificate request",
		[CONTENT_CERTIFICATE] = "only a certificate",
		[CONTENT_PUBLIC] = "only a public key",
		[CONTENT_PKCS12] = "a PKCS#12 bundle; 'keywayctl key import' seals its key",
		[CONTENT_PUTTY] =
			"a key in PuTTY's format; 'puttygen -O private-openssh' converts it",
		[CONTENT_OPENSSH] = "a key in OpenSSH's format; 'keywayctl key import' seals it",
		[CONTENT_SEALED] = "a key that is already sealed",
		[CONTENT_PRIVATE] = "an ordinary private key; 'keywayctl key import' seals it",
	};
	enum content best = CONTENTS - 1;

	while (best != CONTENT_NOTHING && !found->count[best])
		best--;
	return descriptions[best];
}
