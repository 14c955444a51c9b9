// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <openssl/err.h>
#include <pthread.h>
#include <unistd.h>

#include "connection.h"

void require_ssl(bool ok, const char *what)
{
	if (ok)
		return;
	ERR_print_errors_fp(stderr);
	errx(1, "OpenSSL could not %s", what);
}

static void connect_sockets(int *client, int *server)
{
	struct sockaddr_in address = { .sin_family = AF_INET,
				       .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
	int listener = socket(AF_INET, SOCK_STREAM, 0);
	socklen_t size = sizeof(address);

	*client = socket(AF_INET, SOCK_STREAM, 0);
	if (listener < 0 || *client < 0 || bind(listener, &address, size) || listen(listener, 1) ||
	    getsockname(listener, &address, &size) || connect(*client, &address, size))
		err(1, "cannot connect over loopback");
	*server = accept(listener, NULL, NULL);
	if (*server < 0)
		err(1, "cannot accept");
	close(listener);

	if (setsockopt(*client, SOL_TCP, TCP_ULP, "tls", sizeof("tls")))
		err(1, "this kernel has no kTLS");
}

static SSL_CTX *new_context(int version, enum cipher cipher)
{
	static const struct {
		const char *tls12, *tls13;
	} suites[] = {
		[AES_128_GCM] = { "ECDSA+AESGCM+AES128", "TLS_AES_128_GCM_SHA256" },
		[AES_256_GCM] = { "ECDSA+AESGCM+AES256", "TLS_AES_256_GCM_SHA384" },
		[AES_128_CCM] = { "ECDHE-ECDSA-AES128-CCM", "TLS_AES_128_CCM_SHA256" },
	};
	SSL_CTX *context = SSL_CTX_new(TLS_method());

	require_ssl(context && SSL_CTX_set_min_proto_version(context, version) &&
			    SSL_CTX_set_max_proto_version(context, version) &&
			    SSL_CTX_set_cipher_list(context, suites[cipher].tls12) &&
			    SSL_CTX_set_ciphersuites(context, suites[cipher].tls13),
		    "set up a context");
	/* A ticket would be a record that is not data. */
	SSL_CTX_set_num_tickets(context, 0);
	SSL_CTX_clear_options(context, SSL_OP_ENABLE_KTLS);
	return context;
}

/* The client is this same process, and does not check the certificate. */
static void add_certificate(SSL_CTX *context)
{
	EVP_PKEY *key = EVP_EC_gen("P-256");
	X509 *certificate = X509_new();

	require_ssl(key && certificate && X509_gmtime_adj(X509_getm_notBefore(certificate), 0) &&
			    X509_gmtime_adj(X509_getm_notAfter(certificate), 3600) &&
			    X509_set_pubkey(certificate, key) &&
			    X509_sign(certificate, key, EVP_sha256()) &&
			    SSL_CTX_use_cert_and_key(context, certificate, key, NULL, 1),
		    "make a certificate");
	X509_free(certificate);
	EVP_PKEY_free(key);
}

static SSL *new_end(SSL_CTX *context, int fd)
{
	SSL *ssl = SSL_new(context);

	require_ssl(ssl && SSL_set_fd(ssl, fd), "set up a connection");
	return ssl;
}

static void ignore_message(int written, int version, int type, const void *data, size_t size,
			   SSL *ssl, void *argument)
{
}

static void *accept_handshake(void *server)
{
	require_ssl(SSL_accept(server) == 1, "accept the handshake");
	return NULL;
}

struct connection connection_open(int version, enum cipher cipher)
{
	SSL_CTX *context = new_context(version, cipher);
	struct connection connection;
	pthread_t acceptor;
	int server_fd;
	SSL *client;

	add_certificate(context);
	keys_capture(context);
	connect_sockets(&connection.kernel, &server_fd);
	client = new_end(context, connection.kernel);
	connection.peer = new_end(context, server_fd);
	/* From OpenSSL 3.2, a callback sees records only if there was one during the handshake. */
	SSL_set_msg_callback(connection.peer, ignore_message);

	if (pthread_create(&acceptor, NULL, accept_handshake, connection.peer))
		errx(1, "cannot start a thread");
	require_ssl(SSL_connect(client) == 1, "complete the handshake");
	pthread_join(acceptor, NULL);

	keys_install(client);
	SSL_free(client);
	SSL_CTX_free(context);
	return connection;
}
