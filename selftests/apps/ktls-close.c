// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: ktls-close 1.2|1.3 write|sendfile gcm|ccm
 *
 * Fills a non-blocking kTLS socket whose peer is not reading, and closes it. Prints how many bytes
 * the kernel accepted, and how many of those never reached the peer. A wrong byte is an error.
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <unistd.h>

#include "ktls-stream/connection.h"

#define FILE_SIZE (2UL << 20)

static unsigned char contents[FILE_SIZE];

static int make_file(void)
{
	int file = memfd_create("contents", 0);

	if (file < 0 || getrandom(contents, FILE_SIZE, 0) != FILE_SIZE ||
	    write(file, contents, FILE_SIZE) != FILE_SIZE)
		err(1, "cannot make the file");
	return file;
}

static size_t fill(int socket, bool by_sendfile)
{
	int file = make_file(), buffer_size = 64 << 10;
	size_t accepted = 0;

	if (setsockopt(socket, SOL_SOCKET, SO_SNDBUF, &buffer_size, sizeof(buffer_size)) ||
	    fcntl(socket, F_SETFL, O_NONBLOCK))
		err(1, "cannot set the socket up");
	while (accepted < FILE_SIZE) {
		off_t offset = (off_t)accepted;
		ssize_t size = by_sendfile ? sendfile(socket, file, &offset, FILE_SIZE - accepted) :
					     write(socket, contents + offset, FILE_SIZE - accepted);

		if (size < 0 && errno == EAGAIN)
			break;
		if (size <= 0)
			err(1, "kTLS could not send");
		accepted += size;
	}
	return accepted;
}

static size_t drain(SSL *peer)
{
	unsigned char text[SSL3_RT_MAX_PLAIN_LENGTH];
	size_t received = 0, size;

	for (; SSL_read_ex(peer, text, sizeof(text), &size); received += size) {
		if (size > FILE_SIZE - received || memcmp(text, contents + received, size) != 0)
			errx(1, "the %zu bytes from %zu are wrong", size, received);
	}
	return received;
}

int main(int argc, char **argv)
{
	struct connection connection;
	size_t accepted;

	if (argc != 4)
		errx(2, "usage: ktls-close 1.2|1.3 write|sendfile gcm|ccm");
	connection = connection_open(strcmp(argv[1], "1.2") ? TLS1_3_VERSION : TLS1_2_VERSION,
				     strcmp(argv[3], "ccm") ? AES_256_GCM : AES_128_CCM);
	accepted = fill(connection.kernel, !strcmp(argv[2], "sendfile"));
	close(connection.kernel);
	printf("%zu %zu\n", accepted, accepted - drain(connection.peer));
	return 0;
}
