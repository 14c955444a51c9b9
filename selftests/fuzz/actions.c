// SPDX-License-Identifier: GPL-2.0
/*
 * What a confused driver might do. A damaged command can write anywhere in guest
 * RAM, the rings included, so nothing here relies on what it reads from there.
 */
#include "actions.h"

#include <string.h>
#include <unistd.h>

#include "selftests/device/lib/samples.h"

#define MAX_ACTIONS 200
#define MAX_PAIRS   6

struct driver {
	struct card *card;
	struct tally *tally;
	struct queue pairs[MAX_PAIRS];
	unsigned int pair_count;
};

#define PICK(array) ((array)[random_below(ARRAY_SIZE(array))])

static bool one_in(uint32_t odds)
{
	return !random_below(odds);
}

static struct queue *any_pair(struct driver *driver)
{
	return &driver->pairs[random_below(driver->pair_count)];
}

static uint64_t odd_value(struct driver *driver)
{
	const uint64_t near[] = {
		0,
		1ULL << random_below(64),
		random_u64(),
		CARD_BAR + KW_REG_QUEUE(0),
		CARD_CONFIG,
		RAM_BASE + RAM_SIZE,
		RAM_BASE + random_below(driver->card->ram_used),
		card_addr(driver->card, any_pair(driver)->commands),
		card_addr(driver->card, any_pair(driver)->signals),
		KW_MAX_SEGMENTS,
		card_read(driver->card, KW_REG_MAX_KEY(random_below(KW_CLASSES))),
		card_read(driver->card, KW_REG_MAX_BUFFER(random_below(KW_CLASSES))),
	};

	return PICK(near) + (one_in(2) ? 0 : random_below(64) - 32ULL);
}

static void damage(struct driver *driver, void *data, size_t length)
{
	size_t size = 1 << random_below(4);
	uint64_t value = odd_value(driver);
	uint8_t *place = (uint8_t *)data + random_below(length / size) * size;

	if (length < size)
		return;
	if (one_in(3))
		*place ^= 1 << random_below(8);
	else
		memcpy(place, &value, size);
}

static void maybe_scatter(struct driver *driver, struct kw_buffer *buffer)
{
	if (buffer->length < 8 || !one_in(3))
		return;
	*buffer = card_scatter(driver->card, *buffer, 1 + random_below(8));
	if (one_in(4))
		damage(driver, card_pointer(driver->card, buffer->addr),
		       buffer->segments * sizeof(struct kw_segment));
}

static struct kw_command any_command(struct driver *driver, enum kw_class class_id)
{
	const struct samples *samples = samples_get();
	struct card *card = driver->card;
	struct kw_command command;
	struct request request;
	unsigned int sample;

	do {
		sample = random_below(samples->count);
	} while (class_of(samples->request[sample].opcode) != class_id && !one_in(50));
	request = samples->request[sample];
	if (request.opcode != KW_OP_FORGET && class_id == KW_CLASS_BULK && one_in(4))
		request = with_typed_key(request);
	command = card_prepare(card, request);
	command.key_tag = one_in(8) ? random_below(samples->count) : sample;
	maybe_scatter(driver, &command.src);
	maybe_scatter(driver, &command.dst);
	if (class_id == KW_CLASS_BULK && one_in(3)) {
		card_add_backup(card, &command);
		if (command.dst.length == command.src.length)
			command.dst = command.src;
	}
	if (command.key_length && one_in(8))
		damage(driver, card_pointer(card, command.key_addr), command.key_length);
	while (one_in(3))
		damage(driver, &command, offsetof(struct kw_command, reserved[1]));
	return command;
}

static void collect(struct driver *driver, struct queue *queue)
{
	while (queue->head != queue->tail && queue_has_completion(queue)) {
		uint16_t status = queue->completions[queue->head++ % queue->depth].status;

		if (status < ARRAY_SIZE(driver->tally->statuses))
			driver->tally->statuses[status]++;
	}
	queue->signals->interrupt_at = queue->head;
}

static void submit(struct driver *driver)
{
	struct queue *queue = any_pair(driver);

	collect(driver, queue);
	if (queue->tail - queue->head < queue->depth)
		queue_submit(driver->card, queue, any_command(driver, queue->class_id));
}

/* The card may be reading it at this moment. */
static void change_published_command(struct driver *driver)
{
	struct queue *queue = any_pair(driver);

	damage(driver, &queue->commands[(queue->tail - 1) % queue->depth],
	       sizeof(*queue->commands));
}

static void change_signals(struct driver *driver)
{
	struct queue *queue = any_pair(driver);

	if (one_in(2))
		queue->signals->command_tail += random_below(4 * queue->depth) - 2 * queue->depth;
	else
		damage(driver, queue->signals, sizeof(*queue->signals));
	queue_ring(driver->card, queue);
}

static void set_quiet_time(struct driver *driver)
{
	any_pair(driver)->signals->quiet_ns = (uint32_t)random_u64() >> random_below(32);
}

static void ring(struct driver *driver)
{
	queue_ring(driver->card, any_pair(driver));
}

static unsigned int any_register(void)
{
	const uint32_t offsets[] = {
		4 * random_below(10),
		KW_REG_ENGINES(random_below(KW_CLASSES + 1)) + 4 * random_below(8),
		KW_REG_QUEUE(random_below(MAX_PAIRS)) + 4 * random_below(16),
		KW_REG_QUEUE(random_below(KW_MAX_QUEUE_PAIRS)) + 4 * random_below(16),
		random_below(KW_BAR_SIZE),
	};

	return PICK(offsets);
}

static unsigned int any_size(void)
{
	return one_in(4) ? 1 << random_below(4) : 4;
}

static void read_register(struct driver *driver)
{
	driver->card->machine->read(driver->card, any_register(), any_size());
}

static void write_register(struct driver *driver)
{
	driver->card->machine->write(driver->card, any_register(), any_size(), odd_value(driver));
}

static void add_pair(struct driver *driver)
{
	struct queue *queue = &driver->pairs[driver->pair_count];
	unsigned int base = KW_REG_QUEUE(driver->pair_count);

	if (driver->pair_count == MAX_PAIRS)
		return;
	queue_configure(driver->card, queue, driver->pair_count, random_below(KW_CLASSES),
			KW_MIN_QUEUE_DEPTH << random_below(2));
	if (one_in(4))
		card_write64(driver->card, base + 8 * random_below(4), odd_value(driver));
	queue_enable(driver->card, queue);
	driver->pair_count++;
}

static void flick_bus_master(struct driver *driver)
{
	driver->card->machine->set_bus_master(driver->card, false);
	submit(driver);
	driver->card->machine->set_bus_master(driver->card, true);
}

static void mask_vector(struct driver *driver)
{
	pci_mask_vector(&driver->card->qemu, random_below(MAX_PAIRS), one_in(2));
}

/* The card's interrupt then writes to its own registers. */
static void misroute_vector(struct driver *driver)
{
	pci_route_vector(&driver->card->qemu, random_below(MAX_PAIRS), CARD_BAR + any_register());
}

/* The driver goes on as if nothing had happened. */
static void reset(struct driver *driver)
{
	card_write(driver->card, KW_REG_CONTROL, KW_CONTROL_RESET);
}

static void reset_function(struct driver *driver)
{
	pci_function_reset(&driver->card->qemu);
	pci_enable_card(&driver->card->qemu);
}

static void pause_machine(struct driver *driver)
{
	driver->card->machine->set_paused(driver->card, true);
	submit(driver);
	driver->card->machine->set_paused(driver->card, false);
}

static void inject_fault(struct driver *driver)
{
	static const char *const faults[] = {
		"none",
		"stall",
		"stall-bulk",
		"stall-pubkey",
		"fatal",
		"lose-interrupts",
		"lose-completion",
		"bad-completion",
		"duplicate-completion",
		"bad-length",
		"internal-error",
		"die-mid-write",
		"die-mid-backup",
		"overwrite-list",
	};

	card_inject(driver->card, PICK(faults));
}

static void pass_time(struct driver *driver)
{
	usleep(random_below(400));
}

static const struct {
	unsigned int weight;
	void (*act)(struct driver *driver);
	bool needs_qemu;
} actions[] = {
	{ 700, submit, false },
	{ 80, read_register, false },
	{ 60, pass_time, false },
	{ 30, change_published_command, false },
	{ 30, ring, false },
	{ 12, add_pair, false },
	{ 10, mask_vector, true },
	{ 5, pause_machine, false },
	{ 5, write_register, false },
	{ 4, change_signals, false },
	{ 2, flick_bus_master, false },
	{ 2, misroute_vector, true },
	{ 5, inject_fault, false },
	{ 30, set_quiet_time, false },
	{ 1, reset, false },
	{ 1, reset_function, true },
};

static void act_once(struct driver *driver)
{
	unsigned int total = 0, choice;
	size_t i;

	for (i = 0; i < ARRAY_SIZE(actions); i++)
		total += actions[i].weight;
	choice = random_below(total);
	for (i = 0; choice >= actions[i].weight; i++)
		choice -= actions[i].weight;
	if (actions[i].needs_qemu && driver->card->machine != &qemu_machine)
		return;
	actions[i].act(driver);
	driver->tally->actions++;
}

void act_at_random(struct card *card, struct tally *tally)
{
	struct driver driver = { .card = card, .tally = tally, .pair_count = KW_CLASSES };
	uint32_t cause;

	memcpy(driver.pairs, card->queue, sizeof(card->queue));
	for (unsigned int count = random_below(MAX_ACTIONS); count; count--)
		act_once(&driver);
	/* Otherwise the next reset finds work in flight. */
	if (one_in(2))
		card_wait_until_idle(card);
	for (unsigned int i = 0; i < driver.pair_count; i++)
		collect(&driver, &driver.pairs[i]);
	cause = card_read(card, KW_REG_FATAL_CAUSE);
	if (cause < ARRAY_SIZE(tally->fatal_causes))
		tally->fatal_causes[cause]++;
}
