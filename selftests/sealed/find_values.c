// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: find-values FILE <VALUES
 *
 * Each line of VALUES is a name and a number in hexadecimal. Prints the name and the byte order of
 * each that FILE holds. Any piece of 16 bytes counts, as a value may lie across pages that are apart.
 */
#include <err.h>
#include <fcntl.h>
#include <openssl/crypto.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

#define PIECE	   16
#define MAX_VALUES 16
#define MAX_BYTES  512

struct value {
	char name[32];
	bool found[2];
};

struct piece {
	unsigned char bytes[PIECE];
	bool *found;
	struct piece *next;
};

/* By their first three bytes, so that nearly every place in the file is dismissed at a glance. */
static unsigned char starts[1 << 21];
static struct piece *pieces;

static unsigned int start_of(const unsigned char *bytes)
{
	return bytes[0] | bytes[1] << 8 | bytes[2] << 16;
}

static void add_piece(const unsigned char *bytes, bool reversed, struct value *value)
{
	struct piece *piece = malloc(sizeof(*piece));

	if (!piece)
		err(1, "malloc");
	*piece = (struct piece){ .found = &value->found[reversed], .next = pieces };
	for (int i = 0; i < PIECE; i++)
		piece->bytes[i] = bytes[reversed ? PIECE - 1 - i : i];
	starts[start_of(piece->bytes) / 8] |= 1 << start_of(piece->bytes) % 8;
	pieces = piece;
}

static bool read_value(struct value *value)
{
	unsigned char bytes[MAX_BYTES + 1];
	char hex[2 * sizeof(bytes) + 1];
	size_t length;

	if (scanf("%31s %1026s", value->name, hex) != 2)
		return false;
	if (!OPENSSL_hexstr2buf_ex(bytes, sizeof(bytes), &length, hex, '\0') || length < PIECE)
		errx(1, "%s is not a number of %d bytes or more", value->name, PIECE);
	/* From the end, since a zero may have been put in front. */
	for (; length >= PIECE; length -= PIECE) {
		add_piece(bytes + length - PIECE, false, value);
		add_piece(bytes + length - PIECE, true, value);
	}
	return true;
}

static void search(const unsigned char *bytes, size_t length)
{
	for (size_t i = 0; i + PIECE <= length; i++) {
		unsigned int start = start_of(bytes + i);

		if (!(starts[start / 8] & 1 << start % 8))
			continue;
		for (const struct piece *piece = pieces; piece; piece = piece->next)
			*piece->found |= !memcmp(bytes + i, piece->bytes, PIECE);
	}
}

int main(int argc, char **argv)
{
	static struct value values[MAX_VALUES];
	int fd = argc == 2 ? open(argv[1], O_RDONLY) : -1, count = 0;
	struct stat status;
	void *bytes;

	while (count < MAX_VALUES && read_value(&values[count]))
		count++;
	if (!count || count == MAX_VALUES)
		errx(1, "give from 1 to %d values", MAX_VALUES - 1);
	if (fd < 0 || fstat(fd, &status))
		err(1, "cannot open the file");
	bytes = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE | MAP_POPULATE, fd, 0);
	if (bytes == MAP_FAILED)
		err(1, "cannot map the file");

	search(bytes, status.st_size);
	for (int i = 0; i < count; i++) {
		if (values[i].found[false])
			printf("%s big-endian\n", values[i].name);
		if (values[i].found[true])
			printf("%s little-endian\n", values[i].name);
	}
	return 0;
}
