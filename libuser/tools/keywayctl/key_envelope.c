// SPDX-License-Identifier: BSD-2-Clause
#include <fcntl.h>
#include <limits.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/pkcs12.h>
#include <openssl/provider.h>
#include <string.h>
#include <unistd.h>

#include "key_envelope.h"
#include "keywayctl.h"
#include "time_limit.h"

/* Deriving a key from a passphrase is meant to be slow, and is slower under emulation. */
#define DECRYPTION_SECONDS 20

void passphrase_option(struct passphrase *passphrase, int option)
{
	if (passphrase->has_fd)
		die(EXIT_USAGE, "give only one source of the passphrase");
	passphrase->has_fd = true;
	passphrase->fd = option == 'p' ? input_open(optarg) :
					 (int)parse_whole("--passphrase-fd", optarg, 0, INT_MAX);
}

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

static X509_SIG *parse_envelope(const struct key_block *block)
{
	const unsigned char *der = block->bytes;

	return d2i_X509_SIG(NULL, &der, block->length);
}

bool envelope_is_present(const struct key_block *block)
{
	X509_SIG *envelope = parse_envelope(block);
	bool present = envelope || (block->headers && *block->headers);

	X509_SIG_free(envelope);
	return present;
}

static bool decrypt_pem(struct key_block *block, struct input *text)
{
	EVP_CIPHER_INFO cipher;

	return PEM_get_EVP_CIPHER_INFO(block->headers, &cipher) &&
	       PEM_do_header(&cipher, block->bytes, &block->length, supply_passphrase, text);
}

static bool decrypt_pkcs8(struct key_block *block, const X509_SIG *envelope,
			  const struct input *text)
{
	PKCS8_PRIV_KEY_INFO *key = PKCS8_decrypt(envelope, text->bytes, text->length);
	int length = key ? i2d_PKCS8_PRIV_KEY_INFO(key, NULL) : 0;
	bool fits = length > 0 && length <= block->length;
	unsigned char *der = block->bytes;

	if (fits)
		block->length = i2d_PKCS8_PRIV_KEY_INFO(key, &der);
	PKCS8_PRIV_KEY_INFO_free(key);
	return fits;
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

void envelope_refuse(const char *name)
{
	die(EXIT_FAILURE, "wrong passphrase for %s, or the file is damaged", name);
}

const struct input *passphrase_fetch(struct passphrase *passphrase, const char *name)
{
	if (!passphrase->text.bytes)
		passphrase->text = passphrase->has_fd ?
					   input_read_line(passphrase->fd, "the passphrase") :
					   ask_passphrase(name);
	return &passphrase->text;
}

void envelope_start_opening(const char *name)
{
	/* For old keys under DES or RC2. It finds the default provider only if that is named. */
	OSSL_PROVIDER_load(NULL, "default");
	OSSL_PROVIDER_load(NULL, "legacy");
	ERR_clear_error();
	time_limit_set(DECRYPTION_SECONDS, name,
		       "takes too long to open; 'openssl pkey' removes its passphrase");
}

X509_SIG *envelope_open(const char *name, struct key_block *block, struct passphrase *passphrase)
{
	X509_SIG *envelope = parse_envelope(block);
	struct input *text = &passphrase->text;
	bool opened;

	passphrase_fetch(passphrase, name);
	envelope_start_opening(name);
	opened = envelope ? decrypt_pkcs8(block, envelope, text) : decrypt_pem(block, text);
	time_limit_clear();
	if (!opened && cipher_was_missing())
		die(EXIT_FAILURE, "%s is encrypted with a cipher that this OpenSSL lacks", name);
	if (!opened)
		envelope_refuse(name);
	return envelope;
}

/* The salt stays too. It is only for a blob, which is already encrypted under a new key. */
X509_SIG *envelope_like(const X509_SIG *model, PKCS8_PRIV_KEY_INFO *key,
			const struct passphrase *passphrase)
{
	const X509_ALGOR *scheme;

	X509_SIG_get0(model, &scheme, NULL);
	return allocated(PKCS8_set0_pbe(passphrase->text.bytes, passphrase->text.length, key,
					allocated(X509_ALGOR_dup(scheme))));
}
