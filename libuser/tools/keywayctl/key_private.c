// SPDX-License-Identifier: BSD-2-Clause
#include <fcntl.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/pkcs12.h>
#include <openssl/provider.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

#include "key_find.h"
#include "key_private.h"
#include "keywayctl.h"
#include "libuser/common/pkey.h"
#include "time_limit.h"

/* Deriving a key from a passphrase is meant to be slow, and is slower under emulation. */
#define DECRYPTION_SECONDS 20

static struct input ask_passphrase(const char *name)
{
	struct input answer = { .bytes = allocated(OPENSSL_secure_zalloc(PEM_BUFSIZE)) };
	int terminal = open("/dev/tty", O_RDWR | O_CLOEXEC);

	if (terminal < 0)
		die(EXIT_FAILURE,
		    "%s is encrypted, and there is no terminal; use --passphrase-file", name);
	close(terminal);
	if (EVP_read_pw_string(answer.bytes, PEM_BUFSIZE - 1, "The key's passphrase: ", 0))
		die(EXIT_FAILURE, "%s is encrypted, and no passphrase was given", name);
	answer.length = strlen(answer.bytes);
	return answer;
}

static int supply_passphrase(char *buffer, int size, int encrypting, void *argument)
{
	const struct input *passphrase = argument;

	if (encrypting || passphrase->length > (size_t)size)
		return -1;
	memcpy(buffer, passphrase->bytes, passphrase->length);
	return passphrase->length;
}

static EVP_PKEY *decode(const unsigned char *der, long length)
{
	return d2i_AutoPrivateKey(NULL, &der, length);
}

static EVP_PKEY *decrypt_pem(const struct key_block *block, struct input *passphrase)
{
	long length = block->length;
	EVP_CIPHER_INFO cipher;

	if (!PEM_get_EVP_CIPHER_INFO(block->headers, &cipher) ||
	    !PEM_do_header(&cipher, block->bytes, &length, supply_passphrase, passphrase))
		return NULL;
	return decode(block->bytes, length);
}

static EVP_PKEY *decrypt_pkcs8(const X509_SIG *envelope, const struct input *passphrase)
{
	PKCS8_PRIV_KEY_INFO *info = PKCS8_decrypt(envelope, passphrase->bytes, passphrase->length);
	EVP_PKEY *key = info ? EVP_PKCS82PKEY(info) : NULL;

	PKCS8_PRIV_KEY_INFO_free(info);
	return key;
}

static bool cipher_was_missing(void)
{
	for (unsigned long error; (error = ERR_get_error());) {
		int library = ERR_GET_LIB(error), reason = ERR_GET_REASON(error);

		if ((library == ERR_LIB_PEM && reason == PEM_R_UNSUPPORTED_ENCRYPTION) ||
		    (library == ERR_LIB_EVP &&
		     (reason == ERR_R_UNSUPPORTED || reason == EVP_R_UNKNOWN_PBE_ALGORITHM ||
		      reason == EVP_R_UNSUPPORTED_CIPHER)))
			return true;
	}
	return false;
}

static EVP_PKEY *unlock_key(const char *name, const struct key_block *block,
			    const X509_SIG *envelope, int fd)
{
	struct input passphrase = fd < 0 ? ask_passphrase(name) :
					   input_read_line(fd, "the passphrase");
	EVP_PKEY *key;

	/* For old keys under DES or RC2. It finds the default provider only if that is named. */
	OSSL_PROVIDER_load(NULL, "default");
	OSSL_PROVIDER_load(NULL, "legacy");
	ERR_clear_error();
	time_limit_set(
		DECRYPTION_SECONDS, name,
		"takes too long to decrypt; pipe 'openssl pkey -in KEY' into 'key import -'");
	key = envelope ? decrypt_pkcs8(envelope, &passphrase) : decrypt_pem(block, &passphrase);
	input_wipe(&passphrase);
	if (!key && cipher_was_missing())
		die(EXIT_FAILURE, "%s is encrypted with a cipher that this OpenSSL lacks", name);
	if (!key)
		die(EXIT_FAILURE, "wrong passphrase for %s, or the file is damaged", name);
	return key;
}

static void check_type(const char *name, const EVP_PKEY *key)
{
	char curve[64] = "an unnamed curve";

	if (EVP_PKEY_is_a(key, "RSA-PSS"))
		die(EXIT_FAILURE,
		    "%s is an RSA-PSS key; sealed, it would be plain RSA, and would not match its certificate",
		    name);
	if (pkey_type(key))
		return;
	if (EVP_PKEY_is_a(key, "RSA"))
		die(EXIT_FAILURE, "%s is an RSA key of %d bits; the card takes %d to %d", name,
		    EVP_PKEY_get_bits(key), KW_RSA_MIN_BITS, KW_RSA_MAX_BITS);
	if (!EVP_PKEY_is_a(key, "EC"))
		die(EXIT_FAILURE, "%s is a key of type %s; only RSA and EC keys can be sealed",
		    name, EVP_PKEY_get0_type_name(key) ?: "unknown");
	EVP_PKEY_get_group_name(key, curve, sizeof(curve), NULL);
	die(EXIT_FAILURE, "%s is a key on %s; the card has P-256, P-384 and P-521", name, curve);
}

/* The card checks this too, but its refusal would not say what is wrong. */
static bool halves_match(EVP_PKEY *key)
{
	EVP_PKEY_CTX *context = allocated(EVP_PKEY_CTX_new(key, NULL));
	unsigned char digest[SHA256_DIGEST_LENGTH] = { 1 }, signature[KW_RSA_MAX_BITS / 8];
	size_t length = sizeof(signature);
	bool match = EVP_PKEY_sign_init(context) > 0 &&
		     EVP_PKEY_sign(context, signature, &length, digest, sizeof(digest)) > 0 &&
		     EVP_PKEY_verify_init(context) > 0 &&
		     EVP_PKEY_verify(context, signature, length, digest, sizeof(digest)) > 0;

	EVP_PKEY_CTX_free(context);
	return match;
}

static struct key_block only_key(const struct input *input)
{
	struct found found = key_find(input);

	if (found.fault)
		die(EXIT_FAILURE, "%s %s", input->name, found.fault);
	if (!found.count[CONTENT_PRIVATE])
		die(EXIT_FAILURE, "cannot import %s: it holds %s", input->name,
		    found_description(&found));
	if (found.count[CONTENT_PRIVATE] + found.count[CONTENT_SEALED] > 1)
		die(EXIT_FAILURE, "%s holds more than one key; put each in a file of its own",
		    input->name);
	return found.key;
}

EVP_PKEY *private_key_read(const char *path, int passphrase_fd)
{
	struct key_block block;
	struct input input;
	int error = input_load(path, &input);
	const unsigned char *der;
	X509_SIG *envelope;
	EVP_PKEY *key;

	if (error)
		die(EXIT_FAILURE, "%s %s", input.name, input_strerror(error));
	block = only_key(&input);
	input_wipe(&input);

	time_limit_parsing(input.name);
	der = block.bytes;
	envelope = d2i_X509_SIG(NULL, &der, block.length);
	if (envelope || (block.headers && *block.headers))
		key = unlock_key(input.name, &block, envelope, passphrase_fd);
	else
		key = decode(block.bytes, block.length);
	X509_SIG_free(envelope);
	key_block_wipe(&block);

	if (!key)
		die(EXIT_FAILURE,
		    "%s is damaged, or is no PKCS#1, PKCS#8 or SEC1 key that OpenSSL knows",
		    input.name);
	check_type(input.name, key);
	if (!halves_match(key))
		die(EXIT_FAILURE, "%s is damaged: its private and public values do not match",
		    input.name);
	time_limit_clear();
	return key;
}
