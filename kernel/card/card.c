// SPDX-License-Identifier: GPL-2.0
/* One card's hardware: setting it up, starting and stopping it, and reading its condition. */
#include <linux/io-64-nonatomic-lo-hi.h>
#include <linux/iopoll.h>

#include "card.h"
#include "kernel/base/compat.h"

#define KW_BULK_DEPTH		 256
#define KW_PUBKEY_DEPTH		 64
#define KW_RESET_TIMEOUT_US	 USEC_PER_SEC
#define KW_MIN_RATING_NS	 (10 * NSEC_PER_MSEC)
#define KW_MAX_HEARTBEATS_MISSED 2
#define KW_REPORT_CLASS_SHIFT	 8

/* What every card takes. */
static const struct kw_limits kw_least_limits[KW_CLASSES] = {
	[KW_CLASS_BULK] = { KW_MAX_BARE_KEY_BYTES, KW_MAX_BULK_BYTES },
	[KW_CLASS_PUBKEY] = { KW_MAX_PUBKEY_BYTES, KW_MAX_PUBKEY_BYTES },
};

struct workqueue_struct *kw_watchdog_wq;

u32 kw_latest_slowness[KW_CLASSES] __read_mostly = { 1, 1 };

static u32 kw_read(struct kw_card *card, unsigned int offset)
{
	return readl(card->registers + offset);
}

/* Returns all ones if the card does not answer. */
static u64 kw_read_counter(struct kw_card *card, unsigned int offset)
{
	u32 high = kw_read(card, offset + 4), low = kw_read(card, offset);
	u32 high_again = kw_read(card, offset + 4);

	if (PCI_POSSIBLE_ERROR(high) || PCI_POSSIBLE_ERROR(high_again))
		return U64_MAX;
	/* After a carry, the counter has passed the start of the new high half. */
	return (u64)high_again << 32 | (high == high_again ? low : 0);
}

/* Also true of a card that does not answer: it reads as all ones. */
static bool kw_may_be_bus_master(struct kw_card *card, bool *present)
{
	u16 command;

	pci_read_config_word(card->pdev, PCI_COMMAND, &command);
	*present = !PCI_POSSIBLE_ERROR(command);
	return command & PCI_COMMAND_MASTER;
}

static bool kw_was_restarted(struct kw_card *card, u32 state)
{
	return state == KW_STATE_FATAL && kw_read(card, KW_REG_FATAL_CAUSE) == KW_FATAL_RESTARTED;
}

/* A card that does not migrate with its guest arrives as it is after power-on. */
static bool kw_is_unconfigured(struct kw_card *card)
{
	u16 command;

	pci_read_config_word(card->pdev, PCI_COMMAND, &command);
	return !(command & PCI_COMMAND_MEMORY);
}

/* Returns whether the card stayed ready meanwhile. If not, it may have given halves of two keys. */
static bool kw_read_masters(struct kw_card *card)
{
	u32 features = kw_card_is_since_1_2(card) ? kw_read(card, KW_REG_FEATURES) : 0;
	u64 master = lo_hi_readq(card->registers + KW_REG_MASTER);
	u64 old_master = lo_hi_readq(card->registers + KW_REG_OLD_MASTER);

	if (kw_read(card, KW_REG_STATE) != KW_STATE_READY)
		return false;
	WRITE_ONCE(card->old_master_serves, features & KW_FEATURE_OLD_MASTER_SERVES);
	WRITE_ONCE(card->old_master, old_master);
	/* Pairs with kw_master_suits(), which must find a replaced key in one place or the other. */
	smp_store_release(&card->master, master);
	return true;
}

/* Engines that were restarted since the reset was asked for know nothing of it. */
static u32 kw_follow_reset(struct kw_card *card)
{
	u32 state = kw_read(card, KW_REG_STATE);

	if (kw_was_restarted(card, state))
		writel(KW_CONTROL_RESET, card->registers + KW_REG_CONTROL);
	if (state == KW_STATE_READY && (card->capabilities & KW_CAP_SEALED) &&
	    !kw_read_masters(card))
		return KW_STATE_RESETTING;
	return state;
}

static int kw_soft_reset(struct kw_card *card)
{
	u32 state;

	writel(KW_CONTROL_RESET, card->registers + KW_REG_CONTROL);
	read_poll_timeout(kw_follow_reset, state,
			  state == KW_STATE_READY || PCI_POSSIBLE_ERROR(state), 200,
			  KW_RESET_TIMEOUT_US, false, card);
	return state == KW_STATE_READY ? 0 : -EIO;
}

/* Bus mastering was off when the state was saved, so it is off afterwards. */
void kw_card_restore_pci_state(struct kw_card *card)
{
	pci_load_saved_state(card->pdev, card->pci_state);
	pci_restore_state(card->pdev);
}

/* Not pci_reset_function(), which takes the device lock that removal holds while it waits for us. */
static void kw_function_reset(struct kw_card *card)
{
	pcie_flr(card->pdev);
	kw_card_restore_pci_state(card);
}

/* Resets a stopped card and starts the queues of @classes, for the driver's own requests. */
int kw_card_start(struct kw_card *card, unsigned int classes)
{
	struct kw_queue *queue;
	unsigned int cls;

	lockdep_assert_held(&card->lock);
	atomic_set(&card->reported, 0);
	if (kw_is_unconfigured(card))
		kw_card_restore_pci_state(card);
	if (kw_soft_reset(card)) {
		if (!pci_device_is_present(card->pdev))
			return -ENODEV;
		kw_function_reset(card);
		if (kw_soft_reset(card))
			return -EIO;
	}

	for (cls = 0; cls < KW_CLASSES; cls++)
		card->engines[cls].last_reading = 0;
	card->heartbeats_missed = 0;
	card->running = true;

	pci_set_master(card->pdev);
	kw_for_each_queue(queue, card) {
		if (classes & BIT(queue->class))
			kw_queue_start(queue);
	}
	return 0;
}

/* Lets callers' requests into the queues of @classes, and into no others. */
void kw_card_set_open(struct kw_card *card, unsigned int classes)
{
	struct kw_queue *queue;

	WRITE_ONCE(card->open_classes, classes);
	kw_for_each_queue(queue, card)
		kw_queue_set_open(queue, classes & BIT(queue->class));
}

/*
 * A card's writes cannot be overtaken by its answer to a read. So once it has
 * said that bus mastering is off, or cannot be reached at all, no write is left.
 */
static void kw_stop_dma(struct kw_card *card)
{
	bool present;

	pci_clear_master(card->pdev);
	if (kw_may_be_bus_master(card, &present) && present)
		kw_function_reset(card);
}

/*
 * Takes back every request, whatever state the card is in. Allocates nothing. With
 * @suspect_requests, one of them may have been the cause, and each uses up one of its replays.
 */
void kw_card_stop(struct kw_card *card, bool suspect_requests)
{
	struct kw_queue *queue;

	lockdep_assert_held(&card->lock);
	if (!card->running)
		return;

	WRITE_ONCE(card->open_classes, 0);
	kw_for_each_queue(queue, card)
		kw_queue_stop(queue);
	kw_stop_dma(card);
	kw_for_each_queue(queue, card)
		kw_queue_evict(queue, suspect_requests);

	kw_card_read_busy_time(card);
	card->running = false;
	/* Wipes the keys in its cache. */
	writel(KW_CONTROL_RESET, card->registers + KW_REG_CONTROL);
}

/* Runs the watchdog. Any context. */
void kw_card_check_now(struct kw_card *card)
{
	mod_delayed_work(kw_watchdog_wq, &card->watchdog, 0);
}

/* This does not postpone a check that was asked for meanwhile. */
void kw_card_check_later(struct kw_card *card, unsigned long delay)
{
	queue_delayed_work(kw_watchdog_wq, &card->watchdog, delay);
}

/* Any context. */
void kw_card_report(struct kw_card *card, enum kw_fault fault, unsigned int cls)
{
	atomic_cmpxchg(&card->reported, 0, cls << KW_REPORT_CLASS_SHIFT | fault);
	kw_card_check_now(card);
}

static void kw_queue_faulted(struct kw_queue *queue, enum kw_fault fault)
{
	kw_card_report(queue->owner, fault, queue->class);
}

/* Faults that one look reveals, or that have been reported. */
enum kw_fault kw_card_check(struct kw_card *card, unsigned int *cls)
{
	int reported = atomic_read(&card->reported);
	u32 state = kw_read(card, KW_REG_STATE);
	bool present;

	if (card->queues->presence && kw_is_unconfigured(card))
		return KW_FAULT_RESTART;
	if (PCI_POSSIBLE_ERROR(state))
		return KW_FAULT_VANISHED;
	if (!kw_may_be_bus_master(card, &present))
		return KW_FAULT_BUS_MASTER;
	if (kw_was_restarted(card, state))
		return KW_FAULT_RESTART;
	if (state != KW_STATE_READY) {
		dev_dbg(&card->dev, "state %u, cause %u\n", state,
			kw_read(card, KW_REG_FATAL_CAUSE));
		return KW_FAULT_FATAL;
	}
	if (reported)
		*cls = reported >> KW_REPORT_CLASS_SHIFT;
	return reported & (BIT(KW_REPORT_CLASS_SHIFT) - 1);
}

/* Faults that show over time. Counting calls, not time, forgives a paused machine. */
enum kw_fault kw_card_check_progress(struct kw_card *card, unsigned int *cls)
{
	u32 heartbeat = kw_read(card, KW_REG_HEARTBEAT);
	struct kw_queue *queue;
	enum kw_fault fault;

	card->heartbeats_missed = heartbeat == card->heartbeat ? card->heartbeats_missed + 1 : 0;
	card->heartbeat = heartbeat;
	if (card->heartbeats_missed >= KW_MAX_HEARTBEATS_MISSED)
		return KW_FAULT_STALL;

	kw_for_each_queue(queue, card) {
		fault = kw_queue_check(queue);
		if (fault) {
			*cls = queue->class;
			return fault;
		}
	}
	return KW_FAULT_NONE;
}

void kw_card_read_busy_time(struct kw_card *card)
{
	u64 now = ktime_get_ns();
	unsigned int cls;

	lockdep_assert_held(&card->lock);
	for (cls = 0; cls < KW_CLASSES; cls++) {
		struct kw_engines *engines = &card->engines[cls];
		u64 reading = card->running ? kw_read_counter(card, KW_REG_BUSY_NS(cls)) : U64_MAX;
		u64 window = now - engines->window_start_ns, busy;

		if (reading != U64_MAX && reading > engines->last_reading) {
			engines->busy_ns += reading - engines->last_reading;
			engines->last_reading = reading;
		}
		if (window < NSEC_PER_SEC)
			continue;

		busy = div_u64(engines->busy_ns - engines->window_busy_ns, engines->count);
		engines->utilisation = DIV64_U64_ROUND_CLOSEST(100 * min(busy, window), window);
		engines->window_start_ns = now;
		engines->window_busy_ns = engines->busy_ns;
	}
}

/* From the work done since the last call, and the busy time last read. */
void kw_card_rate_speed(struct kw_card *card)
{
	unsigned int cls;

	for (cls = 0; cls < KW_CLASSES; cls++) {
		struct kw_engines *engines = &card->engines[cls];
		u64 cost = kw_card_counter(card, cls, KW_COUNT_COST) - engines->rated_cost;
		u64 busy = engines->busy_ns - engines->rated_busy_ns, slowness;

		if (!cost || busy < KW_MIN_RATING_NS)
			continue;
		engines->rated_cost += cost;
		engines->rated_busy_ns += busy;

		slowness = div64_u64(busy * KW_SLOWNESS_SCALE, cost * engines->count);
		if (engines->slowness)
			slowness = (slowness + engines->slowness) / 2;
		WRITE_ONCE(engines->slowness, clamp_t(u64, slowness, 1, U32_MAX));
		WRITE_ONCE(kw_latest_slowness[cls], engines->slowness);
	}
}

/* Adds up one counter over the queues of @cls, or of KW_WHOLE_CARD. */
u64 kw_card_counter(struct kw_card *card, unsigned int cls, enum kw_queue_counter counter)
{
	struct kw_queue *queue;
	u64 sum = 0;

	kw_for_each_queue(queue, card) {
		if (cls == KW_WHOLE_CARD || cls == queue->class)
			sum += kw_queue_counter(queue, counter);
	}
	return sum;
}

static int kw_create_queues(struct kw_card *card, u32 max_depth)
{
	struct device *dev = &card->pdev->dev;
	void __iomem *presence = NULL;
	unsigned int i;
	int err;

	if (kw_card_is_since_1_2(card) && pci_resource_len(card->pdev, KW_PRESENCE_BAR))
		presence = devm_ioremap_resource(dev, &card->pdev->resource[KW_PRESENCE_BAR]);
	if (IS_ERR(presence))
		return PTR_ERR(presence);

	card->queues = devm_kcalloc(dev, card->queue_count, sizeof(*card->queues), GFP_KERNEL);
	if (!card->queues)
		return -ENOMEM;

	for (i = 0; i < card->queue_count; i++) {
		struct kw_queue *queue = &card->queues[i];

		queue->on_fault = kw_queue_faulted;
		queue->owner = card;
		queue->card_index = card->index;
		queue->index = i;
		queue->dev = dev;
		queue->registers = card->registers + KW_REG_QUEUE(i);
		queue->presence = presence;
		queue->class = i ? KW_CLASS_BULK : KW_CLASS_PUBKEY;
		queue->limits = card->limits[queue->class];
		queue->depth = min_t(u32, max_depth, i ? KW_BULK_DEPTH : KW_PUBKEY_DEPTH);
		queue->vector = KW_VECTOR_EVENT + 1 + i;
		err = kw_queue_init(queue);
		if (err)
			return err;
	}
	return 0;
}

/* No memory is sized by a limit, so one that is too high costs only the card's own refusals. */
static u32 kw_read_limit(struct kw_card *card, unsigned int offset, u32 least)
{
	u32 limit = kw_card_is_since_1_2(card) ? kw_read(card, offset) : least;

	return PCI_POSSIBLE_ERROR(limit) ? least : max(limit, least);
}

static int kw_identify(struct kw_card *card, u32 *pairs, u32 *depth)
{
	struct device *dev = &card->pdev->dev;
	unsigned int cls;

	card->version = kw_read(card, KW_REG_VERSION);
	if (PCI_POSSIBLE_ERROR(card->version))
		return dev_err_probe(dev, -ENXIO, "the card does not answer\n");
	if (card->version >> 16 != KW_VERSION_MAJOR)
		return dev_err_probe(dev, -ENXIO, "interface version %u is not supported\n",
				     card->version >> 16);

	card->capabilities = kw_read(card, KW_REG_CAPS);
	/* For sysfs, while the card waits to be admitted. Each start reads them again. */
	if (card->capabilities & KW_CAP_SEALED)
		kw_read_masters(card);
	for (cls = 0; cls < KW_CLASSES; cls++) {
		const struct kw_limits *least = &kw_least_limits[cls];

		card->engines[cls].capabilities = card->capabilities & kw_class_capabilities(cls);
		card->engines[cls].count = max(kw_read(card, KW_REG_ENGINES(cls)), 1U);
		card->limits[cls].key = kw_read_limit(card, KW_REG_MAX_KEY(cls), least->key);
		card->limits[cls].buffer = kw_read_limit(card, KW_REG_MAX_BUFFER(cls),
							 least->buffer);
	}

	*pairs = kw_read(card, KW_REG_QUEUE_PAIRS);
	*depth = kw_read(card, KW_REG_QUEUE_DEPTH);
	if (*pairs < KW_MIN_QUEUE_PAIRS || *pairs > KW_MAX_QUEUE_PAIRS ||
	    *depth < KW_MIN_QUEUE_DEPTH || !is_power_of_2(*depth))
		return dev_err_probe(dev, -EIO, "impossible limits: %u queue pairs of depth %u\n",
				     *pairs, *depth);
	return 0;
}

static int kw_enable_pci(struct kw_card *card)
{
	struct pci_dev *pdev = card->pdev;
	int err;

	err = pcim_enable_device(pdev);
	if (err)
		return err;
	/* Firmware or a crashed kernel may have left it on. */
	pci_clear_master(pdev);
	kw_enable_error_reporting(pdev);

	if (pci_resource_len(pdev, 0) < KW_BAR_SIZE)
		return dev_err_probe(&pdev->dev, -ENXIO, "BAR 0 is too small\n");
	card->registers = devm_ioremap_resource(&pdev->dev, &pdev->resource[0]);
	if (IS_ERR(card->registers))
		return PTR_ERR(card->registers);

	return dma_set_mask_and_coherent(&pdev->dev, DMA_BIT_MASK(64));
}

/* Sets the number of queues. With MSI-X each has a vector, and with MSI they share one. */
static int kw_allocate_vectors(struct kw_card *card, u32 pairs)
{
	struct pci_dev *pdev = card->pdev;
	int vectors = pci_alloc_irq_vectors(pdev, 1 + KW_MIN_QUEUE_PAIRS, 1 + pairs, PCI_IRQ_MSIX);

	card->queue_count = vectors < 0 ? pairs : vectors - 1;
	if (vectors < 0)
		vectors = pci_alloc_irq_vectors(pdev, 1, 1, PCI_IRQ_MSI);
	return vectors < 0 ? dev_err_probe(&pdev->dev, vectors, "no MSI-X or MSI interrupts\n") : 0;
}

/* Allocates the card's queues and vectors, and leaves it stopped. */
int kw_card_init(struct kw_card *card)
{
	u32 pairs = 0, depth = 0;
	int err;

	mutex_init(&card->lock);
	err = kw_enable_pci(card) ?: kw_identify(card, &pairs, &depth);
	if (err)
		return err;

	/* The vectors, like the memory, are released with the managed device. */
	err = kw_allocate_vectors(card, min(pairs, 1 + num_present_cpus()));
	return err ?: kw_create_queues(card, depth);
}

/* Once its interrupts are set up, which changes its configuration. */
int kw_card_save_pci_state(struct kw_card *card)
{
	int err = pci_save_state(card->pdev);

	if (!err)
		card->pci_state = pci_store_saved_state(card->pdev);
	return card->pci_state ? 0 : err ?: -ENOMEM;
}

int kw_card_module_init(void)
{
	/* Swap on dm-crypt can depend on a card's recovery. */
	kw_watchdog_wq = alloc_workqueue("keyway", WQ_UNBOUND | WQ_HIGHPRI | WQ_MEM_RECLAIM, 0);
	return kw_watchdog_wq ? 0 : -ENOMEM;
}

void kw_card_module_exit(void)
{
	destroy_workqueue(kw_watchdog_wq);
}
