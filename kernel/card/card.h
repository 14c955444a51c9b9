/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KEYWAY_CARD_PRIVATE_H
#define KEYWAY_CARD_PRIVATE_H

#include <linux/mutex.h>
#include <linux/pci.h>
#include <linux/workqueue.h>

#include "kernel/ring/queue.h"

#define KW_MAX_CARDS 16

/* In place of a class, for a fault or a count that is not confined to one. */
#define KW_WHOLE_CARD KW_CLASSES

/* The work of one class of engines, by the card's own clock. */
struct kw_engines {
	u32 capabilities;
	u32 count;
	u32 utilisation;  /* per cent */
	u64 busy_ns;	  /* since probe */
	u64 last_reading; /* of the register, which a reset clears */
	u64 window_start_ns;
	u64 window_busy_ns;
	u32 slowness;	   /* time for a unit of cost, or 0 before any work; read with no lock */
	u64 rated_busy_ns; /* as of the last update of slowness */
	u64 rated_cost;
};

/* Lives as long as its class device. What it points to goes when the PCI device is unbound. */
struct kw_card {
	struct device dev;
	struct pci_dev *pdev;
	struct pci_saved_state *pci_state;
	void __iomem *registers;
	unsigned int index;
	u32 version;
	u32 capabilities;
	struct kw_limits limits[KW_CLASSES];
	u64 master; /* fingerprints, or 0; a reset can change them, so read them once */
	u64 old_master;
	bool old_master_serves;
	struct kw_queue *queues; /* the public-key one, then the bulk ones */
	unsigned int queue_count;

	struct delayed_work watchdog;
	struct delayed_work glance; /* with MSI: was that interrupt also an event? */
	atomic_t reported; /* the first fault reported since the card started, and its class */

	/*
	 * Guards the hardware, the members below and the card's health. Swap may be
	 * waiting for whoever wants it, so nothing is allocated under it.
	 */
	struct mutex lock;
	bool running;
	unsigned int open_classes;
	u32 heartbeat;
	unsigned int heartbeats_missed;
	struct kw_engines engines[KW_CLASSES];

	/* Each belongs to the file of its name. */
	struct kw_health *health;
	struct kw_selftest *selftests;
	struct kw_forgetter *forgetters;
};

#define kw_for_each_queue(q, card) \
	for ((q) = (card)->queues; (q) < (card)->queues + (card)->queue_count; (q)++)

/*
 * Public-key work is slow enough to share one queue, which then shows dispatch
 * the card's whole load. Moving to another CPU after choosing does no harm.
 */
static inline struct kw_queue *kw_card_queue(const struct kw_card *card, enum kw_class cls)
{
	if (cls == KW_CLASS_PUBKEY)
		return card->queues;
	return &card->queues[1 + raw_smp_processor_id() % (card->queue_count - 1)];
}

/* Those of its capabilities that belong to @cls, if that class is in service. */
static inline u32 kw_card_capabilities(const struct kw_card *card, enum kw_class cls)
{
	return READ_ONCE(card->open_classes) & BIT(cls) ? card->engines[cls].capabilities : 0;
}

/* Interface 1.2 added the registers of limits, and bulk keys with a type. */
static inline bool kw_card_is_since_1_2(const struct kw_card *card)
{
	return lower_16_bits(card->version) >= 2;
}

/* A card with this slowness takes a nanosecond for a unit of cost. */
#define KW_SLOWNESS_SCALE 256

extern u32 kw_latest_slowness[KW_CLASSES];

/* A card that has done no work yet is taken to be like the others. */
static inline u32 kw_card_slowness(const struct kw_card *card, enum kw_class cls)
{
	return READ_ONCE(card->engines[cls].slowness) ?: READ_ONCE(kw_latest_slowness[cls]);
}

extern struct workqueue_struct *kw_watchdog_wq;

int kw_card_module_init(void);
void kw_card_module_exit(void);

int kw_card_init(struct kw_card *card);
int kw_card_save_pci_state(struct kw_card *card);
void kw_card_restore_pci_state(struct kw_card *card);
int kw_card_start(struct kw_card *card, unsigned int classes);
void kw_card_set_open(struct kw_card *card, unsigned int classes);
void kw_card_stop(struct kw_card *card, bool suspect_requests);
void kw_card_report(struct kw_card *card, enum kw_fault fault, unsigned int cls);
void kw_card_check_now(struct kw_card *card);
void kw_card_check_later(struct kw_card *card, unsigned long delay);
enum kw_fault kw_card_check(struct kw_card *card, unsigned int *cls);
enum kw_fault kw_card_check_progress(struct kw_card *card, unsigned int *cls);
void kw_card_rate_speed(struct kw_card *card);
void kw_card_read_busy_time(struct kw_card *card);
u64 kw_card_counter(struct kw_card *card, unsigned int cls, enum kw_queue_counter counter);

#endif /* KEYWAY_CARD_PRIVATE_H */
