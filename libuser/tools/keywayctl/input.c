// SPDX-License-Identifier: BSD-2-Clause
#include <errno.h>
#include <fcntl.h>
#include <openssl/crypto.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "input.h"
#include "keywayctl.h"

#define LINE_MAX_BYTES 4096
#define UTF8_MARK      "\xef\xbb\xbf"

/* The largest input and its decoding fit, and so does the usual RLIMIT_MEMLOCK of 8 MiB. */
#define SECURE_HEAP_BYTES (4 * (size_t)INPUT_MAX_BYTES)

void input_protect(void)
{
	/* OpenSSL's decoders make passing copies outside its secure heap. */
	prctl(PR_SET_DUMPABLE, 0);
	CRYPTO_secure_malloc_init(SECURE_HEAP_BYTES, 64);
}

static int read_all(int fd, struct input *input)
{
	ssize_t got;
	char more;

	do {
		got = read(fd, input->bytes + input->length, INPUT_MAX_BYTES - input->length);
		if (got < 0)
			return -errno;
		input->length += got;
	} while (got);
	return input->length == INPUT_MAX_BYTES && read(fd, &more, 1) ? -EFBIG : 0;
}

static int open_path(const char *path)
{
	return strcmp(path, "-") != 0 ? open(path, O_RDONLY | O_CLOEXEC) : dup(STDIN_FILENO);
}

int input_load(const char *path, struct input *input)
{
	int fd = open_path(path), error;

	*input = (struct input){ .name = strcmp(path, "-") != 0 ? path : "the standard input" };
	if (fd < 0)
		return -errno;
	input->bytes = allocated(OPENSSL_secure_malloc(INPUT_MAX_BYTES));
	error = read_all(fd, input);
	close(fd);
	return error;
}

const char *input_strerror(int error)
{
	static char text[128];

	if (error == -EFBIG)
		return "is too large: the limit is 1 MiB";
	snprintf(text, sizeof(text), "cannot be read: %s", strerror(-error));
	return text;
}

int input_open(const char *path)
{
	int fd = open_path(path);

	if (fd < 0)
		die(EXIT_FAILURE, "cannot open %s: %s", path, strerror(errno));
	return fd;
}

/* A byte at a time, so as not to wait for a writer that keeps the descriptor open. */
struct input input_read_line(int fd, const char *name)
{
	struct input line = { name, allocated(OPENSSL_secure_zalloc(LINE_MAX_BYTES)), 0 };

	for (;;) {
		char *next = line.bytes + line.length;
		ssize_t got = read(fd, next, 1);

		if (got < 0)
			die(EXIT_FAILURE, "cannot read %s: %s", name, strerror(errno));
		if (!got || *next == '\r' || *next == '\n')
			return line;
		if (!*next)
			die(EXIT_FAILURE,
			    "%s has a zero byte; if it is UTF-16, 'iconv -f UTF-16 -t UTF-8' converts it",
			    name);
		if (++line.length == LINE_MAX_BYTES)
			die(EXIT_FAILURE, "%s is longer than %d bytes", name, LINE_MAX_BYTES - 1);
		if (line.length == strlen(UTF8_MARK) && !strcmp(line.bytes, UTF8_MARK)) {
			memset(line.bytes, 0, line.length);
			line.length = 0;
		}
	}
}

void input_wipe(struct input *input)
{
	OPENSSL_secure_clear_free(input->bytes, input->length);
	input->bytes = NULL;
}
