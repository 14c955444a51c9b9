/* SPDX-License-Identifier: BSD-2-Clause */
/* What the clients offer, and what they end up with. */
#ifndef SOAK_TLS_H
#define SOAK_TLS_H

#include <openssl/ssl.h>

#include "options.h"
#include "results.h"

/* Dies on a name or a file that OpenSSL refuses. @server_name is checked if there is a CA. */
SSL_CTX *tls_new_context(const struct options *options, const char *server_name);

void tls_describe(SSL *ssl, struct negotiated *negotiated);

/* In words, the first cause in OpenSSL's error queue. */
const char *tls_reason(void);

#endif
