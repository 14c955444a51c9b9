// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: soak-server ADDRESS PEM-FILE MANNER [RESPONSE]
 *
 * A TLS server that can misbehave, and tells what its clients did. It prints its port, and then a
 * line for each event. MANNER is one of:
 *
 *   serve      answer a request with RESPONSE, and close if it asks for that
 *   abrupt     the same, but with no close_notify
 *   drop       close after the handshake
 *   slow       serve one client at a time, after a pause
 *   silent, close, reset, plain
 *              read the ClientHello, and then wait, close, reset or answer in plain HTTP
 */
#include <err.h>
#include <netdb.h>
#include <openssl/ssl.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#define LIFETIME   300
#define PAUSE_US   50000
#define STACK_SIZE (256 * 1024)

static SSL_CTX *context;
static const char *manner, *response;

static bool is(const char *name)
{
	return !strcmp(manner, name);
}

static void refuse(int fd)
{
	struct linger at_once = { .l_onoff = 1 };
	char bytes[4096];

	if (read(fd, bytes, sizeof(bytes)) <= 0)
		return;
	if (is("reset"))
		setsockopt(fd, SOL_SOCKET, SO_LINGER, &at_once, sizeof(at_once));
	if (is("plain"))
		dprintf(fd, "HTTP/1.0 400 Bad Request\r\n\r\n");
	if (is("silent") || is("plain")) {
		while (read(fd, bytes, sizeof(bytes)) > 0)
			;
	}
}

static void converse(SSL *ssl)
{
	char request[4096] = "";

	if (SSL_accept(ssl) != 1) {
		puts("abandoned");
		return;
	}
	printf("%s %s\n", SSL_session_reused(ssl) ? "resumed" : "handshake",
	       SSL_get_servername(ssl, TLSEXT_NAMETYPE_host_name) ?: "-");
	while (!is("drop") && SSL_read(ssl, request, sizeof(request) - 1) > 0) {
		fputs(request, stdout);
		SSL_write(ssl, response, strlen(response));
		if (strstr(request, "Connection: close"))
			break;
	}
	if (!is("abrupt"))
		SSL_shutdown(ssl);
}

static void *attend(void *argument)
{
	int fd = (intptr_t)argument;
	SSL *ssl = SSL_new(context);

	if (is("silent") || is("close") || is("reset") || is("plain"))
		refuse(fd);
	else if (SSL_set_fd(ssl, fd))
		converse(ssl);
	SSL_free(ssl);
	close(fd);
	return NULL;
}

static int listen_on(const char *address)
{
	struct addrinfo hints = { .ai_flags = AI_NUMERICHOST }, *found;
	char port[NI_MAXSERV];
	int fd;

	if (getaddrinfo(address, "0", &hints, &found))
		errx(1, "bad address");
	fd = socket(found->ai_family, SOCK_STREAM, 0);
	if (fd < 0 || bind(fd, found->ai_addr, found->ai_addrlen) || listen(fd, SOMAXCONN) ||
	    getsockname(fd, found->ai_addr, &found->ai_addrlen) ||
	    getnameinfo(found->ai_addr, found->ai_addrlen, NULL, 0, port, sizeof(port),
			NI_NUMERICSERV))
		err(1, "cannot listen");
	freeaddrinfo(found);
	puts(port);
	return fd;
}

int main(int argc, char **argv)
{
	pthread_attr_t attributes;
	struct rlimit limit = {};
	pthread_t thread;
	int listener;

	if (argc < 4)
		errx(2, "too few arguments");
	manner = argv[3];
	response = argv[4] ?: "HTTP/1.0 200 OK\r\nContent-Length: 2\r\n\r\nok";
	context = SSL_CTX_new(TLS_server_method());
	if (!SSL_CTX_use_certificate_chain_file(context, argv[2]) ||
	    !SSL_CTX_use_PrivateKey_file(context, argv[2], SSL_FILETYPE_PEM))
		errx(1, "cannot use %s", argv[2]);

	alarm(LIFETIME);
	signal(SIGPIPE, SIG_IGN);
	setlinebuf(stdout);
	getrlimit(RLIMIT_NOFILE, &limit);
	limit.rlim_cur = limit.rlim_max;
	setrlimit(RLIMIT_NOFILE, &limit);
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, STACK_SIZE);
	pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);

	listener = listen_on(argv[1]);
	for (;;) {
		intptr_t fd = accept(listener, NULL, NULL);

		if (fd < 0)
			continue;
		if (is("slow")) {
			usleep(PAUSE_US);
			attend((void *)fd);
		} else if (pthread_create(&thread, &attributes, attend, (void *)fd)) {
			errx(1, "cannot start a thread");
		}
	}
}
