// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: reset-clients PORT COUNT
 *
 * Sends a ClientHello on each of COUNT connections to 127.0.0.1 and prints a line. It resets them
 * when its input ends. A server notices that in mid-handshake, and a polite close only later.
 */
#include <err.h>
#include <netinet/in.h>
#include <openssl/ssl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* A port that QEMU forwards queues only two connections, and one more waits for a second. */
#define PAUSE_US 5000

static long parse_count(const char *text, long most)
{
	char *end;
	long value = strtol(text, &end, 10);

	if (*end || value < 1 || value > most)
		errx(2, "'%s' is not a number from 1 to %ld", text, most);
	return value;
}

static void send_hello(SSL_CTX *context, const struct sockaddr_in *server)
{
	const struct linger reset = { .l_onoff = 1 };
	int fd = socket(AF_INET, SOCK_STREAM, 0);
	SSL *ssl = SSL_new(context);

	if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_LINGER, &reset, sizeof(reset)) ||
	    connect(fd, (const struct sockaddr *)server, sizeof(*server)))
		err(1, "cannot connect");
	if (!ssl || !SSL_set1_groups_list(ssl, "X25519"))
		errx(1, "cannot set up TLS");
	/* It reads from an empty buffer, so it gets no further than the hello. */
	SSL_set_bio(ssl, BIO_new(BIO_s_mem()), BIO_new_socket(fd, BIO_NOCLOSE));
	if (SSL_get_error(ssl, SSL_connect(ssl)) != SSL_ERROR_WANT_READ)
		errx(1, "cannot send a hello");
	SSL_free(ssl);
}

int main(int argc, char **argv)
{
	struct sockaddr_in server = { .sin_family = AF_INET };
	SSL_CTX *context;

	if (argc != 3)
		errx(2, "usage: reset-clients PORT COUNT");
	server.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
	server.sin_port = htons(parse_count(argv[1], 65535));
	context = SSL_CTX_new(TLS_client_method());
	for (long left = parse_count(argv[2], 1000); left; left--) {
		send_hello(context, &server);
		usleep(PAUSE_US);
	}
	SSL_CTX_free(context);

	puts("sent");
	fflush(stdout);
	while (getchar() != EOF)
		;
	return 0;
}
