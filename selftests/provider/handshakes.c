// SPDX-License-Identifier: GPL-2.0
/* libssl on top of the provider, with a peer that has only the default one. */
#include <openssl/ssl.h>

#include "harness.h"

static __attribute__((constructor)) void start(void)
{
	warm_up();
}

static SSL_CTX *make_context(OSSL_LIB_CTX *library, const char *key)
{
	SSL_CTX *context = SSL_CTX_new_ex(library, NULL, TLS_method());

	REQUIRE(context && SSL_CTX_set_dh_auto(context, 1));
	SSL_CTX_set_num_tickets(context, 0);
	if (key) {
		char path[128];

		snprintf(path, sizeof(path), DATA "%s.crt", key);
		REQUIRE(SSL_CTX_use_certificate_chain_file(context, path) == 1);
		REQUIRE(SSL_CTX_use_PrivateKey(context, load(library, key).pkey) == 1);
	}
	return context;
}

struct row {
	const char *key;
	const char *cipher; /* of TLS 1.2, or NULL for TLS 1.3 */
	const char *group;
	int on_server, on_client; /* operations */
};

static SSL *make_end(SSL_CTX *context, const struct row *row)
{
	SSL *end = SSL_new(context);

	REQUIRE(end &&
		SSL_set_max_proto_version(end, row->cipher ? TLS1_2_VERSION : TLS1_3_VERSION));
	REQUIRE((!row->cipher || SSL_set_cipher_list(end, row->cipher)) &&
		SSL_set1_groups_list(end, row->group));
	return end;
}

static bool shake_hands(OSSL_LIB_CTX *server_library, OSSL_LIB_CTX *client_library,
			const struct row *row)
{
	SSL_CTX *contexts[] = { make_context(client_library, NULL),
				make_context(server_library, row->key) };
	SSL *client = make_end(contexts[0], row), *server = make_end(contexts[1], row);
	BIO *near, *far;
	char byte = 0;

	REQUIRE(BIO_new_bio_pair(&near, 0, &far, 0));
	SSL_set_bio(client, near, near);
	SSL_set_bio(server, far, far);
	for (int flight = 0; flight < 3; flight++) {
		SSL_connect(client);
		SSL_accept(server);
	}
	if (SSL_write(client, "k", 1) != 1 || SSL_read(server, &byte, 1) != 1 || ERR_peek_error()) {
		ERR_print_errors_fp(stderr);
		byte = 0;
	}
	SSL_free(client);
	SSL_free(server);
	SSL_CTX_free(contexts[0]);
	SSL_CTX_free(contexts[1]);
	return byte == 'k';
}

static bool works_at_either_end(const struct row *row)
{
	struct tally before = tally();

	if (!shake_hands(subject(), plain(), row) || !offloaded(before, row->on_server))
		return false;
	before = tally();
	return shake_hands(plain(), subject(), row) && offloaded(before, row->on_client);
}

TEST(each_kind_of_handshake_is_offloaded)
{
	static const struct row rows[] = {
		{ "rsa2048", NULL, "X25519", 3, 3 },
		{ "pss", NULL, "P-256", 3, 3 },
		{ "P-256", NULL, "P-384", 3, 3 },
		{ "rsa2048", "ECDHE-RSA-AES128-GCM-SHA256", "P-256", 3, 3 },
		{ "pss", "ECDHE-RSA-AES128-GCM-SHA256", "X25519", 3, 3 },
		{ "P-256", "ECDHE-ECDSA-AES128-GCM-SHA256", "P-256", 3, 3 },
		{ "rsa2048", "AES128-GCM-SHA256", "X25519", 1, 1 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++)
		EXPECT_ROW(works_at_either_end(&rows[i]), i);
}

/* By the machine's own library and configuration, which these tests do not override. */
static bool machine_allows_dhe(void)
{
	SSL_CTX *context = SSL_CTX_new(TLS_method());
	const STACK_OF(SSL_CIPHER) *ciphers = SSL_CTX_get_ciphers(context);
	bool allowed = false;

	for (int i = 0; i < sk_SSL_CIPHER_num(ciphers); i++)
		allowed |= SSL_CIPHER_get_kx_nid(sk_SSL_CIPHER_value(ciphers, i)) == NID_kx_dhe;
	SSL_CTX_free(context);
	return allowed;
}

TEST(dhe_is_offloaded)
{
	int count = 3 + dh_checks();
	struct row old = { "rsa2048", "DHE-RSA-AES128-GCM-SHA256", "X25519" };
	struct row new = { "rsa2048", NULL, "ffdhe2048", count, count };
	struct tally before = tally();

	if (!machine_allows_dhe())
		SKIP(return, "the system's settings switch off finite-field DH in TLS");
	EXPECT_TRUE(shake_hands(subject(), plain(), &old));
	EXPECT_TRUE(offloaded(before, count));
	EXPECT_TRUE(works_at_either_end(&new));
}

TEST(both_halves_of_a_hybrid_group_are_offloaded)
{
	static const struct row rows[] = {
		{ "rsa2048", NULL, "X25519MLKEM768", 4, 4 },
		{ "rsa2048", NULL, "SecP256r1MLKEM768", 4, 4 },
	};

	NEEDS_OPENSSL(5);
	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		struct tally before = tally();

		EXPECT_ROW(shake_hands(subject(), plain(), &rows[i]) &&
				   offloaded(before, rows[i].on_server),
			   i);
		/* The client makes its ML-KEM key on the CPU. */
		before = tally();
		EXPECT_ROW(shake_hands(plain(), subject(), &rows[i]), i);
		EXPECT_EQ(have_device() ? rows[i].on_client : 0, (int)since(before).completed);
		EXPECT_EQ(rows[i].on_client + 1,
			  (int)(since(before).completed + since(before).fallbacks));
	}
}

/* A ClientHello's ciphers and extensions, without its random bytes and its key shares. */
static int note_hello(SSL *server, int *alert, void *argument)
{
	const unsigned char *data;
	size_t length = SSL_client_hello_get0_ciphers(server, &data);

	BIO_write(argument, data, length);
	for (unsigned int type = 0; type < 64; type++)
		if (SSL_client_hello_get0_ext(server, type, &data, &length))
			BIO_write(argument, data, type == TLSEXT_TYPE_key_share ? 6 : length);
	return SSL_CLIENT_HELLO_RETRY;
}

static struct bytes hello_from(OSSL_LIB_CTX *library)
{
	SSL_CTX *contexts[] = { make_context(library, NULL), make_context(plain(), NULL) };
	SSL *client = SSL_new(contexts[0]), *server = SSL_new(contexts[1]);
	BIO *near, *far, *notes = BIO_new(BIO_s_mem());
	struct bytes hello = {};

	SSL_CTX_set_client_hello_cb(contexts[1], note_hello, notes);
	REQUIRE(BIO_new_bio_pair(&near, 0, &far, 0));
	SSL_set_bio(client, near, near);
	SSL_set_bio(server, far, far);
	SSL_connect(client);
	SSL_accept(server);
	REQUIRE(BIO_read_ex(notes, hello.data, sizeof(hello.data), &hello.length) &&
		BIO_eof(notes));
	BIO_free(notes);
	SSL_free(client);
	SSL_free(server);
	SSL_CTX_free(contexts[0]);
	SSL_CTX_free(contexts[1]);
	return hello;
}

TEST(groups_ciphers_and_signature_schemes_are_unchanged)
{
	EXPECT_GT(hello_from(plain()).length, 100);
	EXPECT_TRUE(same(hello_from(subject()), hello_from(plain())));
}

TEST(groups_that_the_card_lacks_still_work)
{
	static const struct row rows[] = {
		{ "rsa2048", NULL, "X448" },
		{ "rsa2048", "ECDHE-RSA-AES128-GCM-SHA256", "brainpoolP256r1" },
	};
	struct tally before = tally();

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++)
		EXPECT_ROW(shake_hands(automatic(), automatic(), &rows[i]), i);
	/* Each end generates and agrees on the Brainpool curve. X448 never reaches us. */
	EXPECT_EQ(4, since(before).unsupported);
}

TEST_HARNESS_MAIN
