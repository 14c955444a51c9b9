// SPDX-License-Identifier: GPL-2.0
/* The smallest front end: the core alone, with RAM and threads in this process. */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "card.h"
#include "qemu-device/core/card.h"
#include "qemu-device/core/control.h"
#include "qemu-device/core/fault.h"
#include "qemu-device/core/registers.h"
#include "qemu-device/core/strike.h"
#include "qemu-device/core/worker.h"

struct host {
	KeywayCard core; /* first, so that it leads to the host */
	pthread_mutex_t lock;
	uint8_t *ram;
	bool bus_master;
	uint32_t *routes[KEYWAY_MAX_VECTORS];
	pthread_t threads[KW_CLASSES * KEYWAY_MAX_ENGINES + 1];
};

static struct host *host_of(KeywayCard *core)
{
	return (struct host *)core;
}

static void lock(KeywayCard *core)
{
	MUST(!pthread_mutex_lock(&host_of(core)->lock));
}

static void unlock(KeywayCard *core)
{
	MUST(!pthread_mutex_unlock(&host_of(core)->lock));
}

/* The lock checks for errors, so its owner cannot take it again. */
static void must_hold_lock(KeywayCard *core)
{
	MUST(pthread_mutex_lock(&host_of(core)->lock));
}

static int64_t read_clock(void)
{
	return (int64_t)now_ns();
}

static bool is_bus_master(KeywayCard *core)
{
	must_hold_lock(core);
	return host_of(core)->bus_master;
}

static void interrupt(KeywayCard *core, unsigned int vector)
{
	MUST(is_bus_master(core) && !core->paused && vector <= core->settings.queue_pairs);
	if (host_of(core)->routes[vector])
		__atomic_store_n(host_of(core)->routes[vector], 1, __ATOMIC_SEQ_CST);
}

static void *translate(KeywayCard *core, uint64_t addr, size_t *length, bool write)
{
	size_t run = core->translation_needs_lock ? PAGE_BYTES : RAM_SIZE;
	uint64_t offset = addr - RAM_BASE;

	if (core->translation_needs_lock)
		must_hold_lock(core);
	if (offset >= RAM_SIZE)
		return NULL;
	if (*length > run - offset % run)
		*length = run - offset % run;
	return host_of(core)->ram + offset;
}

static const KeywayHost host_calls = {
	.lock = lock,
	.unlock = unlock,
	.now_ns = read_clock,
	.is_bus_master = is_bus_master,
	.interrupt = interrupt,
	.translate = translate,
};

static void apply_properties(KeywayCard *core, const char *properties)
{
	const struct {
		const char *name;
		uint32_t *value;
	} settings[] = {
		{ "engines", &core->settings.engine_count },
		{ "queue-depth", &core->settings.queue_depth },
		{ "queue-pairs", &core->settings.queue_pairs },
		{ "rsa-rate", &core->settings.rsa_rate },
		{ "latency-us", &core->settings.latency_us },
		{ "caps", &core->settings.caps },
	};
	const uint8_t *master = NULL, *previous = NULL;
	char name[32], value[32];
	int used;

	while (sscanf(properties, "%31[^=]=%31[^,]%n", name, value, &used) == 2) {
		const char *file = strcmp(value, "master") ? OTHER_MASTER_KEY_FILE :
							     MASTER_KEY_FILE;
		size_t i = 0;

		while (i < ARRAY_SIZE(settings) && strcmp(name, settings[i].name))
			i++;
		if (i < ARRAY_SIZE(settings))
			*settings[i].value = strtoul(value, NULL, 0);
		else if (!strcmp(name, "claim-1-1"))
			core->settings.claim_1_1 = !strcmp(value, "on");
		else if (!strcmp(name, "previous-serves"))
			core->settings.previous_serves = !strcmp(value, "on");
		else if (!strcmp(name, "master-key"))
			master = master_key(file).data;
		else if (!strcmp(name, "previous-master-key"))
			previous = master_key(file).data;
		else
			die("only QEMU has the property %s", name);
		properties += used + (properties[used] == ',');
	}
	MUST(!*properties);
	if (master) {
		core->vault = kw_vault_new(master, previous);
		MUST(core->vault);
	}
}

static void *run_worker(void *worker)
{
	keyway_worker_run(worker);
	return NULL;
}

static void start(struct card *card, const char *properties)
{
	struct host *host = malloc(sizeof(*host));
	char problem[128];

	MUST(host);
	*host = (struct host){
		.lock = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP,
		.ram = mmap(NULL, RAM_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1,
			    0),
	};
	MUST(host->ram != MAP_FAILED);
	card->core = &host->core;
	card->ram = host->ram;
	card->pid = getpid();

	keyway_card_init(card->core, &host_calls);
	card->core->translation_needs_lock = card->iommu;
	apply_properties(card->core, properties);
	if (!keyway_card_prepare(card->core, problem, sizeof(problem)))
		die("%s", problem);
	lock(card->core);
	keyway_reset(card->core);
	unlock(card->core);
	for (unsigned int i = 0; i < card->core->worker_count; i++)
		MUST(!pthread_create(&host->threads[i], NULL, run_worker, &card->core->workers[i]));
}

static void stop(struct card *card)
{
	lock(card->core);
	keyway_workers_stop(card->core);
	unlock(card->core);
	/* At once, so that any later DMA is a crash. */
	munmap(card->ram, RAM_SIZE);
	for (unsigned int i = 0; i < card->core->worker_count; i++)
		pthread_join(host_of(card->core)->threads[i], NULL);
	keyway_card_destroy(card->core);
	free(host_of(card->core));
}

static void set_bus_master(struct card *card, bool on)
{
	struct host *host = host_of(card->core);

	lock(card->core);
	if (host->bus_master != on) {
		host->bus_master = on;
		keyway_bus_master_changed(card->core);
	}
	unlock(card->core);
}

static void enable(struct card *card)
{
	set_bus_master(card, true);
}

static uint64_t read_register(struct card *card, unsigned int reg, unsigned int size)
{
	uint64_t value;

	lock(card->core);
	value = keyway_read(card->core, reg, size);
	unlock(card->core);
	return value & (UINT64_MAX >> (64 - 8 * size));
}

static void write_register(struct card *card, unsigned int reg, unsigned int size, uint64_t value)
{
	lock(card->core);
	keyway_write(card->core, reg, value & (UINT64_MAX >> (64 - 8 * size)), size);
	unlock(card->core);
}

static void route_vector(struct card *card, unsigned int vector, uint64_t addr)
{
	lock(card->core);
	host_of(card->core)->routes[vector] = card_pointer(card, addr);
	unlock(card->core);
}

static void set_paused(struct card *card, bool paused)
{
	lock(card->core);
	keyway_set_paused(card->core, paused);
	unlock(card->core);
}

static void inject(struct card *card, const char *name)
{
	int fault = 0;

	while (fault < KEYWAY_FAULT__MAX && strcmp(name, keyway_fault_names[fault]))
		fault++;
	MUST(fault < KEYWAY_FAULT__MAX);
	lock(card->core);
	keyway_fault_inject(card->core, fault);
	unlock(card->core);
}

static int counter(struct card *card, const char *name)
{
	KeywayCard *core = card->core;
	const struct {
		const char *name;
		uint64_t value;
	} counters[] = {
		{ "cached-keys", keyway_cached_keys(core) },
		{ "faults-fired", core->faults_fired },
		{ "faults-hit", core->faults_hit },
		{ "faults-in-flight", core->faults_in_flight },
		{ "doorbells", core->doorbells },
		{ "interrupts", core->interrupts },
	};

	for (size_t i = 0; i < ARRAY_SIZE(counters); i++)
		if (!strcmp(name, counters[i].name))
			return (int)counters[i].value;
	die("the card does not count %s", name);
}

const struct machine core_machine = {
	.start = start,
	.stop = stop,
	.enable = enable,
	.read = read_register,
	.write = write_register,
	.route_vector = route_vector,
	.set_bus_master = set_bus_master,
	.set_paused = set_paused,
	.inject = inject,
	.counter = counter,
};
