// SPDX-License-Identifier: GPL-2.0
/*
 * Sends a file through kTLS over loopback. Prints MiB a second, and how many records it took.
 *
 * The receiver only stores the records, since its decryption would take the sender's CPU. OpenSSL
 * checks them all once the clock has stopped.
 */
#include <err.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <unistd.h>

#include "monotonic.h"
#include "selftests/apps/ktls-stream/connection.h"

#define MIB	     (1024UL * 1024)
#define FILE_SIZE    (4 * MIB)
#define TIMED_PASSES 4
#define PASSES	     (1 + TIMED_PASSES) /* the emulator translates the code on the first */
#define WIRE_SIZE    (PASSES * (FILE_SIZE + FILE_SIZE / 8))
#define TYPE_AND_TAG 17

struct receiver {
	int socket;
	unsigned char *wire;
	size_t stored, records;
	double began, ended;
};

static void *map(size_t size, int flags, int file)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, flags | MAP_POPULATE, file, 0);

	if (memory == MAP_FAILED)
		err(1, "cannot get %zu bytes", size);
	return memory;
}

static void store_until(struct receiver *receiver, size_t end)
{
	while (receiver->stored < end) {
		ssize_t size = recv(receiver->socket, receiver->wire + receiver->stored,
				    WIRE_SIZE - receiver->stored, 0);

		if (size <= 0)
			errx(1, "the stream ended after %zu bytes", receiver->stored);
		receiver->stored += size;
	}
}

static void *receive(void *argument)
{
	struct receiver *receiver = argument;

	for (size_t next = 0, text = 0; text < PASSES * FILE_SIZE; receiver->records++) {
		size_t length;

		if (text <= FILE_SIZE)
			receiver->began = seconds();
		store_until(receiver, next + SSL3_RT_HEADER_LENGTH);
		length = receiver->wire[next + 3] << 8 | receiver->wire[next + 4];
		next += SSL3_RT_HEADER_LENGTH + length;
		store_until(receiver, next);
		text += length - TYPE_AND_TAG;
	}
	receiver->ended = seconds();
	return NULL;
}

static void send_passes(int socket, int file)
{
	for (int pass = 0; pass < PASSES; pass++) {
		for (off_t offset = 0; (size_t)offset < FILE_SIZE;) {
			if (sendfile(socket, file, &offset, FILE_SIZE - offset) <= 0)
				err(1, "kTLS could not send");
		}
	}
}

static void check(SSL *peer, const struct receiver *receiver, const unsigned char *contents)
{
	unsigned char text[SSL3_RT_MAX_PLAIN_LENGTH];
	size_t size;

	SSL_set0_rbio(peer, BIO_new_mem_buf(receiver->wire, (int)receiver->stored));
	for (size_t done = 0; done < PASSES * FILE_SIZE; done += size) {
		require_ssl(SSL_read_ex(peer, text, sizeof(text), &size), "decrypt a record");
		if (size > FILE_SIZE - done % FILE_SIZE ||
		    memcmp(text, contents + done % FILE_SIZE, size) != 0)
			errx(1, "the %zu bytes from %zu are wrong", size, done);
	}
}

int main(void)
{
	struct connection connection = connection_open(TLS1_3_VERSION, AES_256_GCM);
	struct receiver receiver = { .socket = SSL_get_fd(connection.peer) };
	int file = memfd_create("contents", 0);
	unsigned char *contents;
	pthread_t thread;

	if (file < 0 || ftruncate(file, FILE_SIZE))
		err(1, "cannot make the file");
	contents = map(FILE_SIZE, MAP_SHARED, file);
	if (getrandom(contents, FILE_SIZE, 0) != FILE_SIZE)
		err(1, "cannot fill the file");
	receiver.wire = map(WIRE_SIZE, MAP_PRIVATE | MAP_ANONYMOUS, -1);

	if (pthread_create(&thread, NULL, receive, &receiver))
		errx(1, "cannot start a thread");
	send_passes(connection.kernel, file);
	pthread_join(thread, NULL);

	check(connection.peer, &receiver, contents);
	printf("%.1f %zu\n",
	       (double)(TIMED_PASSES * FILE_SIZE) / MIB / (receiver.ended - receiver.began),
	       receiver.records);
	return 0;
}
