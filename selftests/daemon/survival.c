// SPDX-License-Identifier: GPL-2.0
/* What a guest sees when the engines, the link or QEMU go away, and what the daemon gives up. */
#include <signal.h>
#include <sys/eventfd.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "lib/daemon.h"
#include "selftests/device/lib/harness.h"

#define DEVICE_CONTROL (0x80 + PCI_EXP_DEVCTL)
#define LONG_BYTES     (8 << 20)

static bool interrupted(struct daemon *daemon)
{
	eventfd_t count;

	return !eventfd_read(daemon->interrupt, &count);
}

static const char *process_file(struct daemon *daemon, pid_t pid, const char *name)
{
	char path[64];

	snprintf(path, sizeof(path), "/proc/%d/%s", pid, name);
	return daemon_read(daemon, path);
}

DAEMON_TEST(engines_that_are_killed_or_stopped_are_replaced_and_say_so)
{
	const int signals[] = { SIGKILL, SIGSTOP, SIGTERM };

	kw_for_each(number, signals) {
		pid_t engines = daemon_engines(daemon);

		ASSERT_TRUE(card_works(card));
		interrupted(daemon);
		ASSERT_EQ(0, kill(engines, *number));
		WAIT_UNTIL(kill(engines, 0));
		WAIT_UNTIL(interrupted(daemon));
		EXPECT_EQ(KW_FATAL_RESTARTED, daemon_recover(daemon));
	}
	EXPECT_TRUE(card_works(card));
}

/* Or a request that crashes them would be replayed for ever. */
DAEMON_TEST(engines_that_crash_are_reported_as_a_fault_of_the_card)
{
	ASSERT_EQ(0, kill(daemon_engines(daemon), SIGABRT));
	EXPECT_EQ(KW_FATAL_INTERNAL, daemon_recover(daemon));
	EXPECT_TRUE(card_works(card));
	EXPECT_EQ(1, daemon_count(daemon, "errors", "the engines crashed: Aborted"));
	daemon_write(daemon, "errors", NO_BYTES);
}

static uint64_t presence(struct daemon *daemon)
{
	uint64_t value = 0;

	if (client_access(daemon, VFIO_USER_REGION_READ, KW_PRESENCE_BAR, 0, 4, &value))
		return UINT64_MAX;
	return value;
}

DAEMON_TEST(the_card_is_present_only_while_it_is_bus_master)
{
	EXPECT_EQ(KW_PRESENT, presence(daemon));
	client_configure(daemon, PCI_COMMAND, PCI_COMMAND_MEMORY);
	EXPECT_EQ(0, presence(daemon));
	client_configure(daemon, PCI_COMMAND, PCI_COMMAND_MEMORY | PCI_COMMAND_MASTER);
	EXPECT_EQ(KW_PRESENT, presence(daemon));
	ASSERT_EQ(0, client_call(daemon, VFIO_USER_DEVICE_RESET, NULL, 0, -1));
	EXPECT_EQ(0, presence(daemon));
}

DAEMON_TEST(a_reload_starts_the_program_that_is_installed_now)
{
	char program[128];

	snprintf(program, sizeof(program), "%s", daemon_path(daemon, "keywayd"));
	ASSERT_EQ(0, rename(program, daemon_path(daemon, "next")));
	daemon_print(daemon, "keywayd", "#!/bin/sh\necho upgraded >&2\nexec ./next \"$@\"\n");
	ASSERT_EQ(0, chmod(program, 0700));
	ASSERT_TRUE(daemon_reload(daemon));
	EXPECT_EQ(1, daemon_count(daemon, "errors", "upgraded"));
	EXPECT_TRUE(card_works(card));
}

DAEMON_TEST(engines_that_cannot_start_are_tried_again_while_the_link_answers)
{
	daemon_print(daemon, "master.key", "too short");
	ASSERT_EQ(0, kill(daemon_engines(daemon), SIGKILL));
	WAIT_UNTIL(daemon_count(daemon, "errors", "exactly 32 bytes"));
	EXPECT_EQ(KW_STATE_FATAL, card_read(card, KW_REG_STATE));
	card_write(card, KW_REG_CONTROL, KW_CONTROL_RESET);
	EXPECT_EQ(KW_STATE_RESETTING, card_read(card, KW_REG_STATE));
	daemon_write(daemon, "master.key", master_key(MASTER_KEY_FILE));
	card_bring_up(card);
	EXPECT_TRUE(card_works(card));
}

static void stop_dma(struct daemon *daemon, int way)
{
	if (way == 0)
		daemon->card.machine->set_bus_master(&daemon->card, false);
	else if (way == 1)
		card_write(&daemon->card, KW_REG_CONTROL, KW_CONTROL_RESET);
	else if (way == 2)
		client_configure(daemon, DEVICE_CONTROL, PCI_EXP_DEVCTL_BCR_FLR);
	else
		MUST(!client_call(daemon, VFIO_USER_DEVICE_RESET, NULL, 0, -1));
}

/* Each command flips the same bytes, and there are enough of them to outlast the call. */
DAEMON_TEST(clearing_bus_master_and_each_reset_stop_dma_before_they_return)
{
	for (int way = 0; way < 4; way++) {
		struct queue *queue = &card->queue[KW_CLASS_BULK];
		size_t mark = bytes_mark();
		struct kw_command command =
			card_prepare(card, cipher_request(KW_OP_AES_CBC, 32, LONG_BYTES));
		uint8_t *text = card_pointer(card, command.src.addr);

		command.dst = command.src;
		while (queue->tail < queue->depth)
			queue_submit(card, queue, command);
		queue_wait(queue);
		stop_dma(daemon, way);
		memset(text, 0, LONG_BYTES);
		usleep(100000);
		EXPECT_TRUE(all_bytes_are(text, LONG_BYTES, 0));
		bytes_release(mark);
		card_reset(card);
		card->ram_used = 0;
		card_bring_up(card);
	}
}

DAEMON_TEST(a_new_qemu_finds_a_card_with_nothing_of_the_last)
{
	client_connect(daemon);
	EXPECT_EQ(KW_STATE_READY, card_read(card, KW_REG_STATE));
	EXPECT_EQ(0, card_read(card, KW_REG_QUEUE(0) + KW_QREG_ENABLE));
	card_bring_up(card);
	EXPECT_TRUE(card_works(card));
}

/* QEMU aborts on ECONNRESET, which is what closing a socket with a request unread gives. */
static void kill_the_link(struct __test_metadata *_metadata, struct daemon *daemon, int for_engines)
{
	pid_t engines = daemon_engines(daemon);
	char byte;

	ASSERT_EQ(0, kill(daemon->link, SIGSTOP));
	WAIT_UNTIL(strstr(process_file(daemon, daemon->link, "status"), "\tT "));
	ASSERT_TRUE(client_send(daemon->socket, bytes_zero(16), NULL, 0));
	ASSERT_EQ(0, kill(engines, for_engines));
	ASSERT_EQ(0, kill(daemon->link, SIGKILL));
	EXPECT_EQ(0, read(daemon->socket, &byte, 1));
	EXPECT_EQ(NULL, strstr(process_file(daemon, engines, "status"), "VmRSS"));
	waitpid(daemon->link, NULL, 0);
	daemon->link = 0;
}

DAEMON_TEST(qemu_hears_that_the_link_was_killed_only_once_the_engines_have_gone)
{
	kill_the_link(_metadata, daemon, SIGSTOP);
}

DAEMON_TEST(qemu_gets_a_clean_end_when_both_are_killed)
{
	kill_the_link(_metadata, daemon, SIGKILL);
}

DAEMON_TEST(both_processes_are_confined_and_stay_so_after_a_restart)
{
	for (int round = 0; round < 2; round++) {
		const pid_t pids[] = { daemon->link, daemon_engines(daemon) };

		kw_for_each(pid, pids) {
			const char *status = process_file(daemon, *pid, "status");

			EXPECT_NE(NULL, strstr(status, "\nSeccomp:\t2\n"));
			EXPECT_NE(NULL, strstr(status, "\nNoNewPrivs:\t1\n"));
			EXPECT_NE(NULL, strstr(status, "\nCapPrm:\t0000000000000000\n"));
			EXPECT_NE(NULL,
				  strstr(process_file(daemon, *pid, "limits"),
					 "Max core file size        0                    0 "));
		}
		EXPECT_EQ(NULL,
			  strstr(process_file(daemon, pids[1], "status"), "VmLck:\t       0 kB"));
		ASSERT_TRUE(daemon_reload(daemon));
	}
}

DAEMON_TEST_WITH(the_memory_limit_bounds_the_cache_and_fails_no_command, "memory-limit = 64\n")
{
	struct key key = rsa_key(4096);
	struct request request = rsa_request(KW_OP_RSA_ENCRYPT, &key, (struct kw_rsa_params){},
					     bytes_filled(512, 1));

	for (request.key_tag = 1; request.key_tag <= 1000; request.key_tag++)
		ASSERT_STATUS(OK, card_run(card, request));
	WAIT_UNTIL(daemon_count(daemon, "metrics", "{card=\"keyway\",class=\"pubkey\"} 1000\n"));
	EXPECT_EQ(1, daemon_count(daemon, "metrics", "cached_keys{card=\"keyway\"} 102\n"));
	EXPECT_NE(NULL, strstr(process_file(daemon, daemon_engines(daemon), "limits"),
			       "Max data size             67108864 "));
}

TEST_HARNESS_MAIN
