/* SPDX-License-Identifier: GPL-2.0 */
/* A TLS connection over loopback, with kTLS at one end and user-space OpenSSL at the other. */
#ifndef KTLS_STREAM_CONNECTION_H
#define KTLS_STREAM_CONNECTION_H

#include <openssl/ssl.h>
#include <stdbool.h>

struct connection {
	int kernel; /* a socket that has its keys for both directions */
	SSL *peer;
};

enum cipher {
	AES_128_GCM,
	AES_256_GCM,
	AES_128_CCM
};

/* @version is TLS1_2_VERSION or TLS1_3_VERSION. */
struct connection connection_open(int version, enum cipher cipher);

/* Exits with OpenSSL's errors unless @ok. */
void require_ssl(bool ok, const char *what);

/* Before the handshake of a client made from @context */
void keys_capture(SSL_CTX *context);
/* After it: gives the client's keys to its socket. */
void keys_install(SSL *client);

#endif
