// SPDX-License-Identifier: GPL-2.0
/* A card's interrupts: one for events and one for each queue with MSI-X, or one for all with MSI. */
#include "interrupts.h"

#define KW_GLANCE_DELAY (HZ / 25)

static irqreturn_t kw_event_interrupt(int irq, void *card)
{
	kw_card_check_now(card);
	return IRQ_HANDLED;
}

static void kw_glance(struct work_struct *work)
{
	kw_card_check_now(container_of(work, struct kw_card, glance.work));
}

/*
 * Only a register says whether there was an event too, and reading one can cost more than a
 * request. So one look, a little later, serves all the interrupts until then.
 */
static irqreturn_t kw_shared_interrupt(int irq, void *data)
{
	struct kw_card *card = data;
	struct kw_queue *queue;

	kw_for_each_queue(queue, card) {
		if (kw_queue_has_answer(queue))
			kw_queue_interrupt(irq, queue);
	}
	queue_delayed_work(kw_watchdog_wq, &card->glance, KW_GLANCE_DELAY);
	return IRQ_HANDLED;
}

static unsigned int kw_queue_vectors(const struct kw_card *card)
{
	return card->pdev->msix_enabled ? card->queue_count : 0;
}

static void kw_free_first(struct kw_card *card, unsigned int queue_vectors)
{
	struct kw_queue *queue;

	while (queue_vectors--) {
		queue = &card->queues[queue_vectors];
		irq_update_affinity_hint(pci_irq_vector(card->pdev, queue->vector), NULL);
		pci_free_irq(card->pdev, queue->vector, queue);
	}
	pci_free_irq(card->pdev, KW_VECTOR_EVENT, card);
	cancel_delayed_work_sync(&card->glance);
	kw_for_each_queue(queue, card)
		tasklet_kill(&queue->service);
}

void kw_interrupts_free(struct kw_card *card)
{
	kw_free_first(card, kw_queue_vectors(card));
}

/* The interrupts are not managed ones, which would die with their CPU while requests wait. */
int kw_interrupts_request(struct kw_card *card)
{
	struct pci_dev *pdev = card->pdev;
	unsigned int i;
	int err;

	INIT_DELAYED_WORK(&card->glance, kw_glance);
	err = pci_request_irq(pdev, KW_VECTOR_EVENT,
			      pdev->msix_enabled ? kw_event_interrupt : kw_shared_interrupt, NULL,
			      card, "keyway%u", card->index);
	if (err)
		return err;

	for (i = 0; i < kw_queue_vectors(card); i++) {
		struct kw_queue *queue = &card->queues[i];

		err = pci_request_irq(pdev, queue->vector, kw_queue_interrupt, NULL, queue,
				      "keyway%uq%u", card->index, i);
		if (err) {
			kw_free_first(card, i);
			return err;
		}
		if (queue->class == KW_CLASS_BULK && cpu_online(i - 1))
			irq_set_affinity_and_hint(pci_irq_vector(pdev, queue->vector),
						  cpumask_of(i - 1));
	}
	return 0;
}
