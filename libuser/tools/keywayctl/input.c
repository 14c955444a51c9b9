// SPDX-License-Identifier: BSD-2-Clause
#include <errno.h>
#include <fcntl.h>
#include <openssl/pkcs12.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

#include "input.h"
#include "keywayctl.h"

#define MAX_BYTES (1 << 20)
#define UTF8_MARK "\xef\xbb\xbf"

enum encoding {
	BYTES,
	UTF16_LITTLE,
	UTF16_BIG,
};

static enum encoding encoding_of(const struct input *input)
{
	const char *b = input->bytes;

	if (input->length < 4)
		return BYTES;
	if (!memcmp(b, "\xff\xfe", 2) || (b[0] && !b[1] && b[2] && !b[3]))
		return UTF16_LITTLE;
	if (!memcmp(b, "\xfe\xff", 2) || (!b[0] && b[1] && !b[2] && b[3]))
		return UTF16_BIG;
	return BYTES;
}

static void convert_from_utf16(struct input *input, enum encoding encoding)
{
	size_t length = input->length & ~(size_t)1;
	char *text;

	for (size_t i = 0; encoding == UTF16_LITTLE && i < length; i += 2) {
		char low = input->bytes[i];

		input->bytes[i] = input->bytes[i + 1];
		input->bytes[i + 1] = low;
	}
	text = OPENSSL_uni2utf8((unsigned char *)input->bytes, length);
	input_wipe(input);
	if (!text)
		die(EXIT_FAILURE, "%s starts as UTF-16 text, but is damaged", input->name);
	input->bytes = text;
	input->length = strlen(text);
}

static void drop_mark(struct input *input)
{
	size_t mark = strlen(UTF8_MARK);

	if (strncmp(input->bytes, UTF8_MARK, mark) != 0)
		return;
	input->length -= mark;
	memmove(input->bytes, input->bytes + mark, input->length + 1);
	OPENSSL_cleanse(input->bytes + input->length, mark);
}

/* With @line, it does not wait for a writer that keeps the descriptor open after one. */
static struct input read_all(int fd, const char *name, bool line)
{
	struct input input = { .name = name, .bytes = allocated(OPENSSL_zalloc(MAX_BYTES + 2)) };
	ssize_t got;

	do {
		got = read(fd, input.bytes + input.length, MAX_BYTES + 1 - input.length);
		if (got < 0)
			die(EXIT_FAILURE, "cannot read %s: %s", name, strerror(errno));
		input.length += got;
		if (input.length > MAX_BYTES)
			die(EXIT_FAILURE, "%s is too large: the limit is 1 MiB", name);
	} while (got && !(line && memchr(input.bytes, '\n', input.length)));

	if (encoding_of(&input) != BYTES)
		convert_from_utf16(&input, encoding_of(&input));
	drop_mark(&input);
	return input;
}

int input_open(const char *path)
{
	int fd = strcmp(path, "-") != 0 ? open(path, O_RDONLY | O_CLOEXEC) : dup(STDIN_FILENO);

	if (fd < 0)
		die(EXIT_FAILURE, "cannot open %s: %s", path, strerror(errno));
	return fd;
}

struct input input_read(const char *path)
{
	int fd = input_open(path);
	struct input input = read_all(fd, strcmp(path, "-") != 0 ? path : "the standard input",
				      false);

	close(fd);
	return input;
}

struct input input_read_line(int fd, const char *name)
{
	struct input input = read_all(fd, name, true);
	size_t length = strcspn(input.bytes, "\r\n");

	OPENSSL_cleanse(input.bytes + length, input.length - length);
	input.length = length;
	return input;
}

void input_wipe(struct input *input)
{
	OPENSSL_clear_free(input->bytes, input->length);
	input->bytes = NULL;
}
