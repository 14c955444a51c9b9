// SPDX-License-Identifier: BSD-2-Clause
#include <ctype.h>
#include <openssl/err.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>

#include "libuser/tools/shared/cli.h"
#include "tls.h"

const char *tls_reason(void)
{
	unsigned long error = ERR_peek_error();

	if (ERR_SYSTEM_ERROR(error))
		return strerror(ERR_GET_REASON(error));
	return ERR_reason_error_string(error) ?: "no reason given";
}

static bool is_tls13_cipher(const char *name)
{
	return !strncmp(name, "TLS_", 4) && !strstr(name, "_WITH_");
}

/* OpenSSL passes over an unknown name in a list, which would measure something else. */
static void check_cipher(SSL_CTX *context, const char *name)
{
	if (!isalnum((unsigned char)*name))
		return; /* such as !aNULL or @SECLEVEL=1 */
	if (!(is_tls13_cipher(name) ? SSL_CTX_set_ciphersuites : SSL_CTX_set_cipher_list)(context,
											  name))
		die(EXIT_USAGE, "--cipher: OpenSSL has no cipher '%s'", name);
}

/* Returns the only protocol that the ciphers serve, or 0 if they serve both. */
static int set_ciphers(SSL_CTX *context, const char *list)
{
	char *names = allocated(strdup(list)), *position;
	char *tls12 = allocated(calloc(1, strlen(list) + 2)), *end12 = tls12;
	char *tls13 = allocated(calloc(1, strlen(list) + 2)), *end13 = tls13;
	int protocol = 0;

	for (char *name = strtok_r(names, ":, ", &position); name;
	     name = strtok_r(NULL, ":, ", &position)) {
		char **end = is_tls13_cipher(name) ? &end13 : &end12;

		check_cipher(context, name);
		*end = stpcpy(stpcpy(*end, ":"), name);
	}
	if ((!*tls12 && !*tls13) || (*tls13 && !SSL_CTX_set_ciphersuites(context, tls13 + 1)) ||
	    (*tls12 && !SSL_CTX_set_cipher_list(context, tls12 + 1)))
		die(EXIT_USAGE, "--cipher: '%s' leaves no cipher", list);
	if (!*tls12 || !*tls13)
		protocol = *tls12 ? TLS1_2_VERSION : TLS1_3_VERSION;
	free(tls13);
	free(tls12);
	free(names);
	return protocol;
}

static void set_offer(SSL_CTX *context, const struct options *options)
{
	int protocol = options->cipher ? set_ciphers(context, options->cipher) : 0;

	if (protocol && options->protocol && protocol != options->protocol)
		die(EXIT_USAGE, "--cipher: '%s' has nothing for that --protocol", options->cipher);
	protocol = protocol ?: options->protocol;
	SSL_CTX_set_min_proto_version(context, protocol ?: TLS1_2_VERSION);
	SSL_CTX_set_max_proto_version(context, protocol);

	if (options->group &&
	    (!*options->group || !SSL_CTX_set1_groups_list(context, options->group)))
		die(EXIT_USAGE, "--group: OpenSSL does not accept '%s'", options->group);
	if (options->sigalgs && !SSL_CTX_set1_sigalgs_list(context, options->sigalgs))
		die(EXIT_USAGE, "--sigalgs: OpenSSL does not accept '%s'", options->sigalgs);
}

static void set_trust(SSL_CTX *context, const char *file, const char *name)
{
	X509_VERIFY_PARAM *checks = SSL_CTX_get0_param(context);

	if (!SSL_CTX_load_verify_file(context, file))
		die(EXIT_USAGE, "--ca: cannot read PEM certificates from '%s': %s", file,
		    tls_reason());
	if (!X509_VERIFY_PARAM_set1_ip_asc(checks, name) &&
	    !X509_VERIFY_PARAM_set1_host(checks, name, 0))
		die(EXIT_USAGE, "--ca: cannot check certificates for the name '%s'", name);
	X509_VERIFY_PARAM_set_flags(checks, X509_V_FLAG_PARTIAL_CHAIN);
	SSL_CTX_set_verify(context, SSL_VERIFY_PEER, NULL);
}

/* Of a file with no key in it, OpenSSL says only "unsupported". */
static const char *key_reason(void)
{
	unsigned long error = ERR_peek_error();
	int library = ERR_GET_LIB(error), reason = ERR_GET_REASON(error);

	if ((library == ERR_LIB_OSSL_DECODER && reason == ERR_R_UNSUPPORTED) ||
	    (library == ERR_LIB_PEM && reason == PEM_R_NO_START_LINE))
		return "OpenSSL finds no private key in it";
	return tls_reason();
}

static void set_identity(SSL_CTX *context, const char *certificate, const char *key)
{
	/* A secure heap would also hold each connection's keys, and so limit their number. */
	prctl(PR_SET_DUMPABLE, 0);
	ERR_clear_error();
	if (!SSL_CTX_use_certificate_chain_file(context, certificate))
		die(EXIT_USAGE, "--cert: cannot read a PEM certificate from '%s': %s", certificate,
		    tls_reason());
	if (!SSL_CTX_use_PrivateKey_file(context, key, SSL_FILETYPE_PEM))
		die(EXIT_USAGE, "cannot use '%s' as the certificate's PEM key: %s", key,
		    key_reason());
	if (!SSL_CTX_check_private_key(context))
		die(EXIT_USAGE, "the key in '%s' is not the certificate's", key);
}

SSL_CTX *tls_new_context(const struct options *options, const char *server_name)
{
	SSL_CTX *context = SSL_CTX_new(TLS_client_method());

	if (!context)
		die(EXIT_FAILURE, "cannot set up OpenSSL: %s", tls_reason());
	SSL_CTX_set_mode(context, SSL_MODE_RELEASE_BUFFERS);
	set_offer(context, options);
	if (options->ca)
		set_trust(context, options->ca, server_name);
	if (options->cert)
		set_identity(context, options->cert, options->key ?: options->cert);
	return context;
}

static void describe_key(const EVP_PKEY *key, char *name)
{
	snprintf(name, NAME_SIZE, "%s-%d", EVP_PKEY_get0_type_name(key), EVP_PKEY_get_bits(key));
}

static void describe_group(SSL *ssl, char *name)
{
	EVP_PKEY *share = NULL;
	const char *other = NULL;

	if (SSL_get_peer_tmp_key(ssl, &share)) {
		if (EVP_PKEY_is_a(share, "DH"))
			describe_key(share, name);
		else if (!EVP_PKEY_is_a(share, "EC") ||
			 !EVP_PKEY_get_group_name(share, name, NAME_SIZE, NULL))
			snprintf(name, NAME_SIZE, "%s", EVP_PKEY_get0_type_name(share));
		EVP_PKEY_free(share);
		return;
	}
	/* With key encapsulation, the server sends no key. */
	if (SSL_version(ssl) == TLS1_3_VERSION)
		other = SSL_group_to_name(ssl, SSL_get_negotiated_group(ssl));
	snprintf(name, NAME_SIZE, "%s", other ?: "none");
}

static const char *signature_name(SSL *ssl)
{
	int type;

	if (!SSL_get_peer_signature_type_nid(ssl, &type))
		return "none";
	switch (type) {
	case EVP_PKEY_RSA:
		return "RSA";
	case EVP_PKEY_RSA_PSS:
		return "RSA-PSS";
	case EVP_PKEY_EC:
		return "ECDSA";
	default:
		return OBJ_nid2sn(type) ?: "unknown";
	}
}

void tls_describe(SSL *ssl, struct negotiated *negotiated)
{
	const X509 *certificate = SSL_get0_peer_certificate(ssl);
	const EVP_PKEY *key = certificate ? X509_get0_pubkey(certificate) : NULL;

	*negotiated = (struct negotiated){ .key = "none" };
	snprintf(negotiated->protocol, NAME_SIZE, "%s", SSL_get_version(ssl));
	snprintf(negotiated->cipher, NAME_SIZE, "%s", SSL_get_cipher_name(ssl));
	snprintf(negotiated->signature, NAME_SIZE, "%s", signature_name(ssl));
	describe_group(ssl, negotiated->group);
	if (key)
		describe_key(key, negotiated->key);
}
