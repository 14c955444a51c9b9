// SPDX-License-Identifier: GPL-2.0
/*
 * Hands a finished handshake's keys to the kernel. OpenSSL can do that itself, but 3.0 does not for
 * receiving TLS 1.3, and it silently stays in user space whenever the kernel refuses.
 */
#include <err.h>
#include <linux/tls.h>
#include <openssl/core_names.h>
#include <openssl/kdf.h>
#include <string.h>
#include <sys/socket.h>

#include "connection.h"

#define MAX_KEY_SIZE 32
#define SALT_SIZE    4
#define NONCE_SIZE   12

enum sender {
	CLIENT,
	SERVER,
	SENDERS
};

struct traffic_key {
	unsigned char key[MAX_KEY_SIZE];
	unsigned char nonce[NONCE_SIZE];
	unsigned char sequence; /* of the next record */
};

static struct secret {
	unsigned char bytes[EVP_MAX_MD_SIZE];
	size_t size;
} secrets[SENDERS];

static void note_secret(const SSL *ssl, const char *line)
{
	static const char *const labels[] = { "CLIENT_TRAFFIC_SECRET_0 ",
					      "SERVER_TRAFFIC_SECRET_0 " };

	for (int i = 0; i < SENDERS && !SSL_is_server(ssl); i++) {
		if (!strncmp(line, labels[i], strlen(labels[i])))
			require_ssl(OPENSSL_hexstr2buf_ex(secrets[i].bytes, EVP_MAX_MD_SIZE,
							  &secrets[i].size, strrchr(line, ' ') + 1,
							  '\0'),
				    "read its key log");
	}
}

void keys_capture(SSL_CTX *context)
{
	SSL_CTX_set_keylog_callback(context, note_secret);
}

static OSSL_PARAM digest_of(SSL *ssl)
{
	const EVP_MD *digest = SSL_CIPHER_get_handshake_digest(SSL_get_current_cipher(ssl));

	return OSSL_PARAM_construct_utf8_string(OSSL_KDF_PARAM_DIGEST,
						(char *)EVP_MD_get0_name(digest), 0);
}

static OSSL_PARAM text_param(const char *name, const char *text)
{
	return OSSL_PARAM_construct_octet_string(name, (char *)text, strlen(text));
}

static void run_kdf(const char *name, const OSSL_PARAM *params, unsigned char *out, size_t size)
{
	EVP_KDF *kdf = EVP_KDF_fetch(NULL, name, NULL);
	EVP_KDF_CTX *context = EVP_KDF_CTX_new(kdf);

	require_ssl(context && EVP_KDF_derive(context, out, size, params) == 1, "derive a key");
	EVP_KDF_CTX_free(context);
	EVP_KDF_free(kdf);
}

/* RFC 8446, section 7.3 */
static void expand_label(SSL *ssl, struct secret *secret, const char *label, unsigned char *out,
			 size_t size)
{
	int mode = EVP_KDF_HKDF_MODE_EXPAND_ONLY;
	OSSL_PARAM params[] = {
		digest_of(ssl),
		OSSL_PARAM_int(OSSL_KDF_PARAM_MODE, &mode),
		OSSL_PARAM_octet_string(OSSL_KDF_PARAM_KEY, secret->bytes, secret->size),
		text_param(OSSL_KDF_PARAM_PREFIX, "tls13 "),
		text_param(OSSL_KDF_PARAM_LABEL, label),
		OSSL_PARAM_END,
	};

	run_kdf(OSSL_KDF_NAME_TLS1_3_KDF, params, out, size);
}

static void derive_tls13(SSL *ssl, size_t key_size, struct traffic_key *keys)
{
	for (int i = 0; i < SENDERS; i++) {
		expand_label(ssl, &secrets[i], "key", keys[i].key, key_size);
		expand_label(ssl, &secrets[i], "iv", keys[i].nonce, NONCE_SIZE);
	}
}

/* RFC 5246, section 6.3 */
static void derive_tls12(SSL *ssl, size_t key_size, struct traffic_key *keys)
{
	unsigned char master[SSL_MAX_MASTER_KEY_LENGTH], randoms[2 * SSL3_RANDOM_SIZE];
	unsigned char block[SENDERS * (MAX_KEY_SIZE + SALT_SIZE)];
	OSSL_PARAM params[] = {
		digest_of(ssl),
		OSSL_PARAM_octet_string(OSSL_KDF_PARAM_SECRET, master, sizeof(master)),
		text_param(OSSL_KDF_PARAM_SEED, "key expansion"),
		OSSL_PARAM_octet_string(OSSL_KDF_PARAM_SEED, randoms, sizeof(randoms)),
		OSSL_PARAM_END,
	};

	SSL_SESSION_get_master_key(SSL_get_session(ssl), master, sizeof(master));
	SSL_get_server_random(ssl, randoms, SSL3_RANDOM_SIZE);
	SSL_get_client_random(ssl, randoms + SSL3_RANDOM_SIZE, SSL3_RANDOM_SIZE);
	run_kdf(OSSL_KDF_NAME_TLS1_PRF, params, block, sizeof(block));

	for (size_t i = 0; i < SENDERS; i++) {
		memcpy(keys[i].key, block + i * key_size, key_size);
		memcpy(keys[i].nonce, block + SENDERS * key_size + i * SALT_SIZE, SALT_SIZE);
		keys[i].sequence = 1; /* Finished was record 0 */
	}
}

/* The kernel's structures for these ciphers have the same members, with no padding. */
static void install(SSL *ssl, int direction, const struct traffic_key *key, size_t key_size)
{
	unsigned char crypto[sizeof(struct tls12_crypto_info_aes_gcm_256)], *end;
	unsigned char sequence[TLS_CIPHER_AES_GCM_256_REC_SEQ_SIZE] = { [7] = key->sequence };
	struct tls_crypto_info info = { SSL_version(ssl), TLS_CIPHER_AES_GCM_128 };

	if (SSL_CIPHER_get_cipher_nid(SSL_get_current_cipher(ssl)) == NID_aes_128_ccm)
		info.cipher_type = TLS_CIPHER_AES_CCM_128;
	else if (key_size == MAX_KEY_SIZE)
		info.cipher_type = TLS_CIPHER_AES_GCM_256;
	end = mempcpy(crypto, &info, sizeof(info));
	end = mempcpy(end, key->nonce + SALT_SIZE, NONCE_SIZE - SALT_SIZE);
	end = mempcpy(end, key->key, key_size);
	end = mempcpy(end, key->nonce, SALT_SIZE);
	end = mempcpy(end, sequence, sizeof(sequence));
	if (setsockopt(SSL_get_fd(ssl), SOL_TLS, direction, crypto, end - crypto))
		err(1, "the kernel refused the key for %s",
		    direction == TLS_TX ? "sending" : "receiving");
}

void keys_install(SSL *client)
{
	size_t key_size = SSL_get_cipher_bits(client, NULL) / 8;
	struct traffic_key keys[SENDERS] = {};

	if (SSL_version(client) == TLS1_3_VERSION)
		derive_tls13(client, key_size, keys);
	else
		derive_tls12(client, key_size, keys);
	install(client, TLS_TX, &keys[CLIENT], key_size);
	install(client, TLS_RX, &keys[SERVER], key_size);
}
