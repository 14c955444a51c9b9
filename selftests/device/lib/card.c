// SPDX-License-Identifier: GPL-2.0
#include "card.h"

#include <stdlib.h>
#include <string.h>

#include "threads.h"

#define GUARD_BYTES   32
#define DEFAULT_DEPTH 64

void card_start(struct card *card, const char *properties)
{
	const char *front_end = getenv("KEYWAY_FRONT_END") ?: "core";

	MUST(!strcmp(front_end, "core") || !strcmp(front_end, "qemu"));
	if (!card->machine)
		card->machine = strcmp(front_end, "qemu") ? &core_machine : &qemu_machine;
	card->machine->start(card, properties);
	card_bring_up(card);
}

void card_stop(struct card *card)
{
	card->machine->stop(card);
}

static uint32_t *route_vector(struct card *card, unsigned int vector)
{
	uint32_t *interrupt = card_alloc(card, sizeof(*interrupt), sizeof(*interrupt));

	*interrupt = 0;
	card->machine->route_vector(card, vector, card_addr(card, interrupt));
	return interrupt;
}

static void wait_until_ready(struct card *card)
{
	WAIT_UNTIL(card_read(card, KW_REG_STATE) == KW_STATE_READY);
}

void card_bring_up(struct card *card)
{
	uint32_t depth;

	card->machine->enable(card);
	wait_until_ready(card);
	depth = card_read(card, KW_REG_QUEUE_DEPTH);
	card->event_interrupt = route_vector(card, KW_VECTOR_EVENT);
	for (int class_id = 0; class_id < KW_CLASSES; class_id++) {
		queue_configure(card, &card->queue[class_id], class_id, class_id,
				depth < DEFAULT_DEPTH ? depth : DEFAULT_DEPTH);
		queue_enable(card, &card->queue[class_id]);
	}
}

void card_reset(struct card *card)
{
	card_write(card, KW_REG_CONTROL, KW_CONTROL_RESET);
	wait_until_ready(card);
}

uint32_t card_read(struct card *card, unsigned int reg)
{
	return card->machine->read(card, reg, 4);
}

uint64_t card_read64(struct card *card, unsigned int reg)
{
	uint64_t low = card_read(card, reg);

	return (uint64_t)card_read(card, reg + 4) << 32 | low;
}

void card_write(struct card *card, unsigned int reg, uint32_t value)
{
	card->machine->write(card, reg, 4, value);
}

void card_write64(struct card *card, unsigned int reg, uint64_t value)
{
	card_write(card, reg, value);
	card_write(card, reg + 4, value >> 32);
}

int card_fatal_cause(struct card *card)
{
	WAIT_UNTIL(card_read(card, KW_REG_STATE) == KW_STATE_FATAL);
	return (int)card_read(card, KW_REG_FATAL_CAUSE);
}

void card_wait_until_idle(struct card *card)
{
	threads_wait_until_idle(card->pid);
}

void card_inject(struct card *card, const char *fault)
{
	card->machine->inject(card, fault);
}

int card_counter(struct card *card, const char *name)
{
	return card->machine->counter(card, name);
}

void *card_alloc(struct card *card, size_t size, size_t alignment)
{
	size_t start = (card->ram_used + GUARD_BYTES + alignment - 1) / alignment * alignment;

	card->ram_used = start + size + GUARD_BYTES;
	MUST(card->ram_used <= RAM_SIZE);
	memset(card->ram + start - GUARD_BYTES, UNTOUCHED, GUARD_BYTES + size + GUARD_BYTES);
	return card->ram + start;
}

uint64_t card_put(struct card *card, struct bytes bytes)
{
	void *copy = card_alloc(card, bytes.length, 1);

	if (bytes.length)
		memcpy(copy, bytes.data, bytes.length);
	return card_addr(card, copy);
}

uint64_t card_addr(const struct card *card, const void *pointer)
{
	return RAM_BASE + ((const uint8_t *)pointer - card->ram);
}

void *card_pointer(const struct card *card, uint64_t addr)
{
	MUST(addr - RAM_BASE < RAM_SIZE);
	return card->ram + (addr - RAM_BASE);
}

struct kw_buffer card_scatter(struct card *card, struct kw_buffer flat, unsigned int segments)
{
	struct kw_segment *list = card_alloc(card, segments * sizeof(*list), sizeof(*list));
	uint8_t *data = card_pointer(card, flat.addr);
	uint32_t left = flat.length;

	MUST(segments && segments <= left);
	for (uint32_t to_go = segments; to_go; to_go--) {
		uint32_t length = to_go == 1 ? left : 1 + random_below(2 * (left / to_go - 1));

		list[segments - to_go] = (struct kw_segment){
			.addr = card_put(card, (struct bytes){ data, length }),
			.length = length,
		};
		data += length;
		left -= length;
	}
	return (struct kw_buffer){
		.addr = card_addr(card, list),
		.length = flat.length,
		.segments = segments,
	};
}

static uint8_t *guarded(struct card *card, uint64_t addr, size_t length)
{
	uint8_t *data = card_pointer(card, addr);

	if (!all_bytes_are(data - GUARD_BYTES, GUARD_BYTES, UNTOUCHED) ||
	    !all_bytes_are(data + length, GUARD_BYTES, UNTOUCHED))
		die("the card wrote outside a buffer of %zu bytes", length);
	return data;
}

struct bytes card_gather(struct card *card, struct kw_buffer buffer)
{
	const struct kw_segment *list = card_pointer(card, buffer.addr);
	struct bytes whole;
	size_t done = 0;

	if (!buffer.segments)
		return bytes_copy(guarded(card, buffer.addr, buffer.length), buffer.length);
	whole = bytes_zero(buffer.length);
	for (int i = 0; i < buffer.segments; done += list[i++].length)
		memcpy(whole.data + done, guarded(card, list[i].addr, list[i].length),
		       list[i].length);
	return whole;
}

static void *alloc_zeroed(struct card *card, size_t size, size_t alignment)
{
	return memset(card_alloc(card, size, alignment), 0, size);
}

void queue_configure(struct card *card, struct queue *queue, unsigned int index,
		     enum kw_class class_id, unsigned int depth)
{
	unsigned int base = KW_REG_QUEUE(index);

	*queue = (struct queue){ .index = index, .depth = depth, .class_id = class_id };
	queue->commands = alloc_zeroed(card, depth * sizeof(*queue->commands), PAGE_BYTES);
	queue->completions = alloc_zeroed(card, depth * sizeof(*queue->completions), PAGE_BYTES);
	queue->signals = alloc_zeroed(card, sizeof(*queue->signals), sizeof(*queue->signals));
	queue->interrupt = route_vector(card, index + 1);
	card_write64(card, base + KW_QREG_COMMANDS, card_addr(card, queue->commands));
	card_write64(card, base + KW_QREG_COMPLETIONS, card_addr(card, queue->completions));
	card_write64(card, base + KW_QREG_SIGNALS, card_addr(card, queue->signals));
	card_write(card, base + KW_QREG_DEPTH, depth);
	card_write(card, base + KW_QREG_CLASS, class_id);
	card_write(card, base + KW_QREG_VECTOR, index + 1);
}

void queue_enable(struct card *card, struct queue *queue)
{
	card_write(card, KW_REG_QUEUE(queue->index) + KW_QREG_ENABLE, 1);
}

void queue_publish(struct queue *queue, struct kw_command command)
{
	MUST(queue->tail - queue->head < queue->depth);
	queue->commands[queue->tail++ % queue->depth] = command;
	__atomic_store_n(&queue->signals->command_tail, queue->tail, __ATOMIC_SEQ_CST);
}

void queue_submit(struct card *card, struct queue *queue, struct kw_command command)
{
	queue_publish(queue, command);
	if (__atomic_load_n(&queue->signals->doorbell_at, __ATOMIC_SEQ_CST) == queue->tail - 1)
		queue_ring(card, queue);
}

void queue_ring(struct card *card, struct queue *queue)
{
	card_write(card, KW_REG_QUEUE(queue->index) + KW_QREG_DOORBELL, 0);
}

bool queue_has_completion(const struct queue *queue)
{
	return __atomic_load_n(&queue->completions[queue->head % queue->depth].phase,
			       __ATOMIC_SEQ_CST) == !(queue->head & queue->depth);
}

struct kw_completion queue_wait(struct queue *queue)
{
	WAIT_UNTIL(queue_has_completion(queue));
	return queue->completions[queue->head++ % queue->depth];
}

struct kw_command card_prepare(struct card *card, struct request request)
{
	struct kw_command command = command_outline(&request);

	command.id = random_u64();
	if (request.opcode == KW_OP_FORGET)
		return command;
	command.key_addr = card_put(card, request.key);
	command.src.addr = card_put(card, request.src);
	command.dst.addr = card_addr(card, card_alloc(card, request.dst_length, 1));
	return command;
}

uint32_t *card_add_backup(struct card *card, struct kw_command *command)
{
	uint32_t *mark = card_alloc(card, sizeof(*mark), sizeof(*mark));

	*mark = 0;
	command->backup_addr = card_addr(card, card_alloc(card, command->src.length, 1));
	command->backup_mark_addr = card_addr(card, mark);
	return mark;
}

struct bytes card_backup_of(struct card *card, const struct kw_command *command)
{
	return card_gather(card, (struct kw_buffer){ .addr = command->backup_addr,
						     .length = command->src.length });
}

struct result queue_execute(struct card *card, struct queue *queue, struct kw_command command)
{
	struct kw_completion completion;

	queue_submit(card, queue, command);
	completion = queue_wait(queue);
	MUST(completion.id == command.id && !completion.reserved);
	return (struct result){
		.status = completion.status,
		.length = completion.length,
		.next_iv = bytes_copy(completion.next_iv, sizeof(completion.next_iv)),
	};
}

struct result card_execute(struct card *card, struct kw_command command)
{
	return queue_execute(card, &card->queue[class_of(command.opcode)], command);
}

struct result card_run(struct card *card, struct request request)
{
	size_t ram_used = card->ram_used;
	struct kw_command command = card_prepare(card, request);
	struct result result = card_execute(card, command);

	MUST(bytes_equal(card_gather(card, command.src), request.src));
	result.dst = card_gather(card, command.dst);
	if (result.status == KW_STATUS_OK)
		result.out = bytes_slice(result.dst, 0, result.length);
	card->ram_used = ram_used;
	return result;
}

/* FIPS 197, appendix C.1, and RFC 7748, section 6.1. */
bool card_works(struct card *card)
{
	struct request aes = {
		.opcode = KW_OP_AES_ECB,
		.key = bytes_hex("000102030405060708090a0b0c0d0e0f"),
		.src = bytes_hex("00112233445566778899aabbccddeeff"),
		.dst_length = AES_BLOCK,
	};
	struct key alice = {
		.type = KW_KEY_X25519,
		.field[KW_EC_PRIVATE] = bytes_hex(
			"77076d0a7318a57d3c16c17251b26645df4c2f87ebc0992ab177fba51db92c2a"),
	};
	struct bytes public =
		bytes_hex("8520f0098930a754748b7ddcb43ef75a0dbf3a0d26381af4eba4a98eaa9b4e6a");

	return bytes_equal(card_run(card, aes).out,
			   bytes_hex("69c4e0d86a7b0430d8cdb78070b4c55a")) &&
	       bytes_equal(card_run(card, pubkey_request(KW_OP_PUBLIC, &alice, bytes_zero(0))).out,
			   public);
}

bool interrupt_taken(uint32_t *interrupt)
{
	return __atomic_exchange_n(interrupt, 0, __ATOMIC_SEQ_CST);
}
