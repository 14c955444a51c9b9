// SPDX-License-Identifier: GPL-2.0
/* A client that breaks the rules gets errors, and the daemon serves the next one. */
#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/socket.h>

#include "lib/daemon.h"
#include "selftests/device/lib/harness.h"

#define ELSEWHERE (RAM_BASE + (1ULL << 32))
#define PAGES	  (16 * PAGE_BYTES)

static int new_memory(void)
{
	int fd = memfd_create("more", 0);

	MUST(!ftruncate(fd, PAGES));
	return fd;
}

static struct kw_command writing_to(struct card *card, uint64_t addr)
{
	struct kw_command command = card_prepare(card, cipher_request(KW_OP_AES_CTR, 16, 64));

	command.dst.addr = addr;
	return command;
}

DAEMON_TEST(only_memory_that_is_mapped_there_and_writable_can_be_written)
{
	int fd = new_memory();

	EXPECT_STATUS(BAD_ADDRESS, card_execute(card, writing_to(card, ELSEWHERE)));
	ASSERT_EQ(0, client_map(daemon, ELSEWHERE, 2 * PAGES, READ_AND_WRITE, fd));
	EXPECT_STATUS(OK, card_execute(card, writing_to(card, ELSEWHERE + PAGES - 64)));
	/* The file ends before the region does. */
	EXPECT_STATUS(BAD_ADDRESS, card_execute(card, writing_to(card, ELSEWHERE + PAGES - 63)));
	ASSERT_EQ(0, client_unmap(daemon, ELSEWHERE, 2 * PAGES));
	EXPECT_STATUS(BAD_ADDRESS, card_execute(card, writing_to(card, ELSEWHERE)));
	ASSERT_EQ(0, client_map(daemon, ELSEWHERE, PAGES, VFIO_USER_F_DMA_REGION_READ, fd));
	EXPECT_STATUS(BAD_ADDRESS, card_execute(card, writing_to(card, ELSEWHERE)));
}

DAEMON_TEST(unmapping_a_ring_stops_the_card)
{
	ASSERT_EQ(0, client_unmap(daemon, RAM_BASE, RAM_SIZE));
	ASSERT_EQ(0, client_map(daemon, RAM_BASE, RAM_SIZE, READ_AND_WRITE, daemon->ram_fd));
	EXPECT_EQ(KW_FATAL_QUEUE_DMA, daemon_recover(daemon));
	EXPECT_TRUE(card_works(card));
}

DAEMON_TEST(memory_that_is_truncated_stops_the_card_and_gives_no_result)
{
	struct queue *queue = &card->queue[KW_CLASS_BULK];
	int fd = new_memory();

	ASSERT_EQ(0, client_map(daemon, ELSEWHERE, PAGES, READ_AND_WRITE, fd));
	ASSERT_EQ(0, ftruncate(fd, 0));
	queue_submit(card, queue, writing_to(card, ELSEWHERE));
	ASSERT_EQ(KW_FATAL_QUEUE_DMA, card_fatal_cause(card));
	EXPECT_FALSE(queue_has_completion(queue));
	daemon_recover(daemon);
	EXPECT_STATUS(BAD_ADDRESS, card_execute(card, writing_to(card, ELSEWHERE)));
	EXPECT_TRUE(card_works(card));
}

DAEMON_TEST(memory_that_is_not_shared_is_named_as_the_cause)
{
	ASSERT_EQ(0, client_map(daemon, ELSEWHERE, 1 << 30, READ_AND_WRITE, -1));
	EXPECT_STATUS(BAD_ADDRESS, card_execute(card, writing_to(card, ELSEWHERE)));
	EXPECT_EQ(1, daemon_count(daemon, "errors", "share=on"));
}

DAEMON_TEST(a_client_that_stops_in_the_middle_of_a_message_holds_up_no_reload)
{
	struct vfio_user_header header = { .cmd = VFIO_USER_REGION_WRITE, .msg_size = 100 };

	ASSERT_TRUE(client_send(daemon->socket, bytes_copy(&header, sizeof(header)), NULL, 0));
	usleep(100000);
	ASSERT_EQ(0, kill(daemon->link, SIGHUP));
	WAIT_UNTIL(daemon_count(daemon, "errors", "reloaded"));
}

/* Values at the edges of what each field may be are the likeliest to matter. */
static uint64_t edgy(void)
{
	const uint64_t edges[] = { 0,
				   1,
				   2,
				   3,
				   4,
				   7,
				   8,
				   16,
				   20,
				   24,
				   32,
				   36,
				   KW_REG_QUEUE(0) + KW_QREG_DOORBELL,
				   KW_BAR_SIZE,
				   PAGES,
				   RAM_BASE,
				   RAM_SIZE,
				   ELSEWHERE,
				   UINT32_MAX,
				   1ULL << 63,
				   -PAGE_BYTES,
				   UINT64_MAX };

	return random_below(8) ? edges[random_below(ARRAY_SIZE(edges))] : random_u64();
}

static struct bytes random_body(uint16_t command)
{
	uint32_t words[12];
	struct vfio_user_dma_map map = { sizeof(map), random_below(5), edgy(), edgy(), edgy() };
	struct vfio_user_dma_unmap unmap = { sizeof(unmap), random_below(4), edgy(), edgy() };
	struct vfio_user_region_access access = { edgy(), random_below(2) ? 0 : edgy(), edgy() };
	struct vfio_irq_set irqs = { sizeof(irqs), 1 << random_below(3) | 8 << random_below(3),
				     random_below(6), random_below(8) / 7, random_below(3) };

	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		words[i] = edgy();
	switch (random_below(8) ? command : 0) {
	case VFIO_USER_DMA_MAP:
		return bytes_copy(&map, sizeof(map));
	case VFIO_USER_DMA_UNMAP:
		return bytes_copy(&unmap, sizeof(unmap));
	case VFIO_USER_DEVICE_SET_IRQS:
		return bytes_copy(&irqs, sizeof(irqs));
	case VFIO_USER_REGION_READ:
		return bytes_copy(&access, sizeof(access));
	case VFIO_USER_REGION_WRITE:
		access.offset = random_below(2) ? random_below(0x1100) & ~3 : access.offset;
		access.count = random_below(2) ? 4 : random_below(sizeof(words));
		return bytes_join(bytes_copy(&access, sizeof(access)),
				  bytes_copy(words, access.count));
	default:
		return bytes_copy(words, random_below(sizeof(words)));
	}
}

/* Returns whether the connection is still in step. */
static bool send_random_message(struct daemon *daemon, const int fds[4])
{
	uint16_t command = random_below(24);
	struct bytes body = random_body(command);
	struct vfio_user_header header = { edgy(), command, edgy(), edgy(), edgy() };

	if (random_below(100))
		return client_call(daemon, command, body.data, body.length,
				   random_below(2) ? fds[random_below(4)] : -1) != HUNG_UP;
	body = bytes_join(bytes_copy(&header, sizeof(header)), body);
	body.length = 1 + random_below(body.length);
	client_send(daemon->socket, body, fds, random_below(5));
	return false;
}

static int open_files(struct daemon *daemon)
{
	char pattern[64];
	glob_t found = {};
	int count;

	snprintf(pattern, sizeof(pattern), "/proc/%d/fd/*", daemon->link);
	glob(pattern, GLOB_NOSORT, NULL, &found);
	count = (int)found.gl_pathc;
	globfree(&found);
	return count;
}

DAEMON_TEST(random_messages_crash_nothing_and_leak_no_descriptor)
{
	long messages = strtol(getenv("KEYWAY_MESSAGES") ?: "10000", NULL, 10);
	int fds[4] = { daemon->ram_fd, new_memory(), eventfd(0, 0), open("/dev/zero", O_RDWR) };
	int before = open_files(daemon), connections = 0;
	pid_t engines = daemon_engines(daemon);

	for (long i = 0; i < messages; i++) {
		size_t mark = bytes_mark();

		if (!send_random_message(daemon, fds)) {
			client_connect(daemon);
			card->ram_used = 0;
			card_bring_up(card);
			connections++;
		}
		bytes_release(mark);
	}
	TH_LOG("%ld messages over %d connections", messages, connections);
	client_connect(daemon);
	card_bring_up(card);
	EXPECT_TRUE(card_works(card));
	EXPECT_EQ(engines, daemon_engines(daemon));
	EXPECT_EQ(before, open_files(daemon));
}

TEST_HARNESS_MAIN
