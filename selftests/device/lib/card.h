/* SPDX-License-Identifier: GPL-2.0 */
/* A small driver for the card, written from Documentation/card-spec.rst. */
#ifndef KEYWAY_DEVICE_CARD_H
#define KEYWAY_DEVICE_CARD_H

#include "blob.h"
#include "machine.h"
#include "pci.h"

#define CARD_DEVICE "-device keyway,id=kw0,bus=rp0"
#define CARD_PATH   "/machine/peripheral/kw0"
#define PAGE_BYTES  4096

/* Secret objects with the keys of blob.h, and a card that has both. */
#define SECRETS                                          \
	"-object secret,id=master,file=" MASTER_KEY_FILE \
	" -object secret,id=other,file=" OTHER_MASTER_KEY_FILE " "
#define MASTER_KEYS  "master-key=master,previous-master-key=other"
#define SEALING_CARD SECRETS CARD_DEVICE "," MASTER_KEYS

/* Fills fresh memory, so that a test can tell where the card has written. */
#define UNTOUCHED 0xa5

struct queue {
	unsigned int index, depth;
	enum kw_class class_id;
	struct kw_command *commands;
	struct kw_completion *completions;
	struct kw_signals *signals;
	uint32_t tail, head;
	uint32_t *interrupt; /* the pair's vector writes 1 here */
};

struct card {
	const struct machine *machine;
	bool iommu;		 /* each address is translated under the big lock */
	struct qemu qemu;	 /* with qemu_machine */
	struct KeywayCard *core; /* with core_machine */
	pid_t pid;		 /* whose threads do the card's work */
	uint8_t *ram;
	size_t ram_used;
	struct queue queue[KW_CLASSES]; /* pair N has class N */
	uint32_t *event_interrupt;
};

struct result {
	int status;
	uint32_t length;
	struct bytes out; /* empty unless the status is OK */
	struct bytes dst; /* the whole buffer */
	struct bytes next_iv;
};

/*
 * Starts a card that is all zero, but for any machine and iommu, and brings it up. The machine is
 * otherwise the core alone, or QEMU if KEYWAY_FRONT_END is "qemu".
 */
void card_start(struct card *card, const char *properties);
/* The same in a QEMU with these arguments, which include the card. */
void card_start_qemu(struct card *card, const char *arguments);
/* Starts a QEMU whose card is yet to arrive. */
void card_await_migration(struct card *card);
void card_stop(struct card *card);

/* Sets up PCI and one queue pair of each class, on a card that has been reset. */
void card_bring_up(struct card *card);

/* Returns once the card is ready, with no queue pair enabled. */
void card_reset(struct card *card);

uint32_t card_read(struct card *card, unsigned int reg);
uint64_t card_read64(struct card *card, unsigned int reg);
void card_write(struct card *card, unsigned int reg, uint32_t value);
void card_write64(struct card *card, unsigned int reg, uint64_t value);

/* Waits for the fatal state. */
int card_fatal_cause(struct card *card);

/* Returns once the card's threads sleep: what has not happened by then needs a new cause. */
void card_wait_until_idle(struct card *card);

/* The model's own controls. */
void card_inject(struct card *card, const char *fault);
int card_counter(struct card *card, const char *name);

/* Guest RAM, with UNTOUCHED bytes in and around it. Restore ram_used to free it. */
void *card_alloc(struct card *card, size_t size, size_t alignment);
uint64_t card_put(struct card *card, struct bytes bytes);
uint64_t card_addr(const struct card *card, const void *pointer);
void *card_pointer(const struct card *card, uint64_t addr);

/* The same bytes in a list of that many segments, cut at random, each with its own guards. */
struct kw_buffer card_scatter(struct card *card, struct kw_buffer flat, unsigned int segments);

/* A buffer's bytes. Dies if the card has written just outside one of its segments. */
struct bytes card_gather(struct card *card, struct kw_buffer buffer);

/* Gives the pair its rings and writes all its registers but ENABLE. */
void queue_configure(struct card *card, struct queue *queue, unsigned int index,
		     enum kw_class class_id, unsigned int depth);
void queue_enable(struct card *card, struct queue *queue);

/* Publishes a command. Submitting also rings the doorbell, if the card asked for that. */
void queue_publish(struct queue *queue, struct kw_command command);
void queue_submit(struct card *card, struct queue *queue, struct kw_command command);
void queue_ring(struct card *card, struct queue *queue);
bool queue_has_completion(const struct queue *queue);
struct kw_completion queue_wait(struct queue *queue);

/* Puts the request's key and buffers in guest RAM. */
struct kw_command card_prepare(struct card *card, struct request request);

/* Adds a backup to a bulk command, and returns its mark. */
uint32_t *card_add_backup(struct card *card, struct kw_command *command);
struct bytes card_backup_of(struct card *card, const struct kw_command *command);

/* These submit and wait. All but the first choose the queue pair by the opcode. */
struct result queue_execute(struct card *card, struct queue *queue, struct kw_command command);
struct result card_execute(struct card *card, struct kw_command command);
struct result card_run(struct card *card, struct request request);

/* A command of each class gives the right answer. */
bool card_works(struct card *card);

bool interrupt_taken(uint32_t *interrupt);

#endif /* KEYWAY_DEVICE_CARD_H */
