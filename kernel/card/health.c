// SPDX-License-Identifier: GPL-2.0
/*
 * Whether a card is in service. Probe, recovery, resume and the operator all
 * bring it up through kw_start() and take it down through kw_stop().
 *
 * State       Event                          Next state
 * ----------  -----------------------------  ---------------------------------
 * starting    the test passes                online
 * starting,   a fault                        recovering; at fault_limit failed,
 * online                                     or recovering without one class
 * starting,   its engines were restarted     recovering, with no delay and no strike
 * online
 * recovering  its delay ends                 starting
 * draining    nothing pending, or a fault    offline
 * online      "offline"                      draining
 * any other   "offline"                      offline
 * online      "reset"                        starting
 * any other   "online"                       starting; also from degraded
 * any         sleep, PCI reset, PCIe error   suspended, then as it was before
 * suspended   the link is lost               failed
 */
#include <linux/module.h>

#include "health.h"
#include "kernel/base/trace.h"
#include "selftest.h"

#define KW_ALL_CLASSES	       (BIT(KW_CLASSES) - 1)
#define KW_GOOD_SERVICE	       (30 * HZ)
#define KW_RETRY_DELAY	       (HZ / 4)
#define KW_MAX_RETRY_DOUBLINGS 4U
#define KW_DRAIN_POLL	       (HZ / 100)

static unsigned int timeout_ms = 2000;
static unsigned int fault_limit = 5;

static int kw_set_timeout(const char *value, const struct kernel_param *param)
{
	return param_set_uint_minmax(value, param, 100, 60000);
}

static const struct kernel_param_ops kw_timeout_ops = {
	.set = kw_set_timeout,
	.get = param_get_uint,
};

module_param_cb(timeout_ms, &kw_timeout_ops, &timeout_ms, 0644);
MODULE_PARM_DESC(timeout_ms, "How long a card may leave a bulk request unanswered (100 to 60000)");
module_param(fault_limit, uint, 0644);
MODULE_PARM_DESC(fault_limit, "Faults in quick succession after which a card stays out (0: never)");

static const struct {
	const char *name;
	const char *meaning;
} kw_faults[] = {
	[KW_FAULT_NONE] = { "none", "no fault" },
	[KW_FAULT_FATAL] = { "fatal", "it reported a fatal error" },
	[KW_FAULT_STALL] = { "stall", "its heartbeat stopped" },
	[KW_FAULT_TIMEOUT] = { "timeout", "it left a request unanswered" },
	[KW_FAULT_LOST_INTERRUPT] = { "lost-interrupt", "an interrupt did not arrive" },
	[KW_FAULT_BAD_COMPLETION] = { "bad-completion", "it sent an impossible completion" },
	[KW_FAULT_ERRORS] = { "errors", "it failed valid commands" },
	[KW_FAULT_BUS_MASTER] = { "bus-master", "it lost bus mastering" },
	[KW_FAULT_PCIE_ERROR] = { "pcie-error", "its PCIe link had an uncorrectable error" },
	[KW_FAULT_VANISHED] = { "vanished", "it does not answer" },
	[KW_FAULT_RESET_FAILED] = { "reset-failed", "it did not come out of reset" },
	[KW_FAULT_SELFTEST] = { "selftest", "it failed its known-answer test" },
	[KW_FAULT_RESTART] = { "restart", "its engines were restarted" },
};

static const char *const kw_state_names[] = {
	[KW_CARD_OFFLINE] = "offline",	     [KW_CARD_STARTING] = "starting",
	[KW_CARD_ONLINE] = "online",	     [KW_CARD_DRAINING] = "draining",
	[KW_CARD_RECOVERING] = "recovering", [KW_CARD_FAILED] = "failed",
	[KW_CARD_SUSPENDED] = "suspended",   [KW_CARD_REMOVED] = "offline",
};

const char *kw_fault_name(enum kw_fault fault)
{
	return kw_faults[fault].name;
}

const char *kw_health_state_name(struct kw_card *card)
{
	enum kw_card_state state = READ_ONCE(card->health->state);

	if (state == KW_CARD_ONLINE && READ_ONCE(card->health->classes) != KW_ALL_CLASSES)
		return "degraded";
	return kw_state_names[state];
}

atomic_t kw_health_openings;

/* Whether the card serves this class, or is only passing through a reset that has not yet failed. */
bool kw_health_will_serve(const struct kw_card *card, unsigned int cls)
{
	const struct kw_health *health = card->health;

	if (!(READ_ONCE(health->classes) & BIT(cls)) || READ_ONCE(health->failed_starts))
		return false;
	switch (READ_ONCE(health->state)) {
	case KW_CARD_STARTING:
	case KW_CARD_ONLINE:
	case KW_CARD_RECOVERING:
	case KW_CARD_SUSPENDED:
		return true;
	default:
		return false;
	}
}

static void kw_set_state(struct kw_card *card, enum kw_card_state state)
{
	lockdep_assert_held(&card->lock);
	WRITE_ONCE(card->health->state, state);
	trace_keyway_state(card->index, kw_health_state_name(card));
	wake_up_all(&card->health->changed);
}

static void kw_stop(struct kw_card *card, enum kw_card_state state)
{
	kw_card_stop(card, true);
	kw_set_state(card, state);
}

static unsigned long kw_check_interval(void)
{
	return msecs_to_jiffies(READ_ONCE(timeout_ms) / KW_CHECKS_PER_TIMEOUT);
}

/* Records a fault. Returns whether the card, or what is left of it, gets another chance. */
static bool kw_strike(struct kw_card *card, enum kw_fault fault, unsigned int cls)
{
	unsigned int limit = READ_ONCE(fault_limit);
	struct kw_health *health = card->health;
	const char *why = kw_faults[fault].meaning;

	trace_keyway_fault(card->index, kw_fault_name(fault));
	WRITE_ONCE(health->last_fault, fault);
	health->faults++;

	if (++health->strikes < limit || !limit) {
		dev_notice_ratelimited(&card->dev, "resetting the card: %s\n", why);
		return true;
	}
	if (cls != KW_WHOLE_CARD && health->classes == KW_ALL_CLASSES) {
		dev_err(&card->dev, "%s engines stay out of service after %u faults: %s\n",
			cls == KW_CLASS_BULK ? "bulk" : "public-key", health->strikes, why);
		WRITE_ONCE(health->classes, KW_ALL_CLASSES & ~BIT(cls));
		/* The other class gets one chance to show that it is sound. */
		health->failed_starts = 0;
		return true;
	}
	dev_err(&card->dev, "the card stays out of service after %u faults: %s\n", health->strikes,
		why);
	return false;
}

static void kw_fail(struct kw_card *card, enum kw_fault fault, unsigned int cls)
{
	struct kw_health *health = card->health;
	unsigned int doublings;
	bool retry;

	/* Trying again waits, unless that would keep sound engines from a disk. */
	if (health->state == KW_CARD_STARTING && !(fault == KW_FAULT_TIMEOUT && card->open_classes))
		health->failed_starts++;
	/* Requests first: a console can take a long time over a log line. */
	kw_card_stop(card, true);
	retry = kw_strike(card, fault, cls);

	health->due = jiffies;
	if (health->failed_starts) {
		doublings = min(health->failed_starts - 1, KW_MAX_RETRY_DOUBLINGS);
		health->due += KW_RETRY_DELAY << doublings;
	}
	if (health->state == KW_CARD_DRAINING)
		kw_set_state(card, KW_CARD_OFFLINE);
	else
		kw_set_state(card, retry ? KW_CARD_RECOVERING : KW_CARD_FAILED);
}

/* The card's owner may do this as often as it likes, as to reload a daemon's keys. */
static void kw_follow_restart(struct kw_card *card)
{
	struct kw_health *health = card->health;

	kw_card_stop(card, false);
	trace_keyway_fault(card->index, kw_fault_name(KW_FAULT_RESTART));
	dev_dbg(&card->dev, "resetting the card: %s\n", kw_faults[KW_FAULT_RESTART].meaning);
	health->due = jiffies;
	kw_set_state(card,
		     health->state == KW_CARD_DRAINING ? KW_CARD_OFFLINE : KW_CARD_RECOVERING);
}

static void kw_start(struct kw_card *card)
{
	struct kw_health *health = card->health;
	int err;

	kw_stop(card, KW_CARD_STARTING);
	health->starts++;

	err = kw_card_start(card, health->classes);
	if (err) {
		kw_fail(card, err == -ENODEV ? KW_FAULT_VANISHED : KW_FAULT_RESET_FAILED,
			KW_WHOLE_CARD);
	} else {
		health->due = jiffies + kw_check_interval();
		kw_selftest_start(card, health->classes);
	}
	kw_card_check_now(card);
}

/* Each class serves once its own test has passed: a disk need not wait for the other engines. */
static void kw_enter_service(struct kw_card *card)
{
	struct kw_health *health = card->health;
	unsigned int passed = health->classes & kw_selftest_classes(card, KW_SELFTEST_PASSED);

	if (passed == card->open_classes)
		return;

	kw_card_set_open(card, passed);
	atomic_inc(&kw_health_openings);
	queue_work(system_long_wq, &health->on_service);
	if (passed == health->classes) {
		health->failed_starts = 0;
		health->online_since = jiffies;
		kw_set_state(card, KW_CARD_ONLINE);
	}
}

static enum kw_fault kw_find_fault(struct kw_card *card, unsigned int *cls)
{
	enum kw_fault fault = kw_card_check(card, cls);

	if (fault)
		return fault;
	if (time_before(jiffies, card->health->due))
		return KW_FAULT_NONE;

	card->health->due = jiffies + kw_check_interval();
	kw_card_read_busy_time(card);
	kw_card_rate_speed(card);
	return kw_card_check_progress(card, cls);
}

static void kw_watch_running_card(struct kw_card *card)
{
	struct kw_health *health = card->health;
	unsigned int cls = KW_WHOLE_CARD;
	enum kw_fault fault;

	if (health->state == KW_CARD_ONLINE &&
	    time_after(jiffies, health->online_since + KW_GOOD_SERVICE))
		health->strikes = 0;

	fault = kw_find_fault(card, &cls);
	if (fault == KW_FAULT_RESTART)
		kw_follow_restart(card);
	else if (fault)
		kw_fail(card, fault, cls);
	else if (health->state == KW_CARD_STARTING)
		kw_enter_service(card);
	else if (health->state == KW_CARD_DRAINING &&
		 !kw_card_counter(card, KW_WHOLE_CARD, KW_COUNT_PENDING))
		kw_stop(card, KW_CARD_OFFLINE);
}

static void kw_watchdog(struct work_struct *work)
{
	struct kw_card *card = container_of(work, struct kw_card, watchdog.work);
	struct kw_health *health = card->health;
	long delay;

	mutex_lock(&card->lock);
	if (card->running)
		kw_watch_running_card(card);
	if (health->state == KW_CARD_RECOVERING && time_after_eq(jiffies, health->due))
		kw_start(card);

	delay = health->state == KW_CARD_DRAINING ? KW_DRAIN_POLL : (long)(health->due - jiffies);
	if (card->running || health->state == KW_CARD_RECOVERING)
		kw_card_check_later(card, max(delay, 0L));
	mutex_unlock(&card->lock);
	/* A self-test may have ended. */
	wake_up_all(&health->changed);
}

/* Takes the lock for an operator's request. */
static int kw_lock_for_operator(struct kw_card *card, bool needs_service)
{
	struct kw_health *health = card->health;
	int err = 0;

	mutex_lock(&card->lock);
	if (health->state == KW_CARD_SUSPENDED)
		err = -EBUSY;
	else if (health->state == KW_CARD_REMOVED ||
		 (needs_service && health->state != KW_CARD_ONLINE))
		err = -ENODEV;
	if (err)
		mutex_unlock(&card->lock);
	return err;
}

/* The watchdog ends every state that this is used for. */
static int kw_unlock_and_wait(struct kw_card *card, enum kw_card_state passing,
			      enum kw_card_state wanted)
{
	struct kw_health *health = card->health;

	mutex_unlock(&card->lock);
	if (wait_event_killable(health->changed, READ_ONCE(health->state) != passing))
		return -EINTR;
	return READ_ONCE(health->state) == wanted ? 0 : -EIO;
}

int kw_health_online(struct kw_card *card)
{
	struct kw_health *health = card->health;
	int err = kw_lock_for_operator(card, false);

	if (err)
		return err;

	health->strikes = 0;
	health->failed_starts = 0;
	if (health->state != KW_CARD_ONLINE || health->classes != KW_ALL_CLASSES) {
		WRITE_ONCE(health->classes, KW_ALL_CLASSES);
		kw_start(card);
	}
	return kw_unlock_and_wait(card, KW_CARD_STARTING, KW_CARD_ONLINE);
}

int kw_health_offline(struct kw_card *card)
{
	int err = kw_lock_for_operator(card, false);

	if (err)
		return err;

	if (card->health->state == KW_CARD_ONLINE) {
		kw_card_set_open(card, 0);
		kw_set_state(card, KW_CARD_DRAINING);
		kw_card_check_now(card);
	} else if (card->health->state != KW_CARD_DRAINING) {
		kw_stop(card, KW_CARD_OFFLINE);
	}
	return kw_unlock_and_wait(card, KW_CARD_DRAINING, KW_CARD_OFFLINE);
}

int kw_health_reset(struct kw_card *card)
{
	int err = kw_lock_for_operator(card, true);

	if (err)
		return err;
	kw_start(card);
	return kw_unlock_and_wait(card, KW_CARD_STARTING, KW_CARD_ONLINE);
}

int kw_health_selftest(struct kw_card *card)
{
	struct kw_health *health = card->health;
	int err = kw_lock_for_operator(card, true);
	u64 starts;

	if (err)
		return err;

	starts = health->starts;
	kw_selftest_start(card, health->classes);
	mutex_unlock(&card->lock);
	if (wait_event_killable(health->changed, !kw_selftest_classes(card, KW_SELFTEST_RUNNING)))
		return -EINTR;

	/* After a reset, the result would be that of the test that followed it. */
	mutex_lock(&card->lock);
	if (health->starts != starts || kw_selftest_classes(card, KW_SELFTEST_FAILED))
		err = -EIO;
	mutex_unlock(&card->lock);
	return err;
}

/* Keeps the driver off the card until kw_health_resume(). @fault is the reason, if there is one. */
void kw_health_suspend(struct kw_card *card, enum kw_fault fault)
{
	struct kw_health *health = card->health;

	mutex_lock(&card->lock);
	if (fault && card->running)
		kw_fail(card, fault, KW_WHOLE_CARD);
	if (health->state != KW_CARD_SUSPENDED && health->state != KW_CARD_REMOVED) {
		health->after_resume = health->state == KW_CARD_DRAINING ? KW_CARD_OFFLINE :
									   health->state;
		kw_stop(card, KW_CARD_SUSPENDED);
	}
	mutex_unlock(&card->lock);
}

void kw_health_resume(struct kw_card *card)
{
	struct kw_health *health = card->health;

	mutex_lock(&card->lock);
	if (health->state == KW_CARD_SUSPENDED) {
		if (health->after_resume == KW_CARD_OFFLINE ||
		    health->after_resume == KW_CARD_FAILED)
			kw_set_state(card, health->after_resume);
		else
			kw_start(card);
	}
	kw_unlock_and_wait(card, KW_CARD_STARTING, KW_CARD_ONLINE);
}

/* The PCI core could not recover the link. */
void kw_health_give_up(struct kw_card *card)
{
	mutex_lock(&card->lock);
	if (card->health->state != KW_CARD_REMOVED) {
		kw_stop(card, KW_CARD_FAILED);
		dev_err(&card->dev, "the card stays out of service: its PCIe link is lost\n");
	}
	mutex_unlock(&card->lock);
}

/* Final. The watchdog can still be queued until the interrupts are freed, to no effect. */
void kw_health_remove(struct kw_card *card)
{
	mutex_lock(&card->lock);
	kw_stop(card, KW_CARD_REMOVED);
	mutex_unlock(&card->lock);
}

/* The card begins offline. This comes before its interrupts, which queue the watchdog. */
int kw_health_init(struct kw_card *card, work_func_t on_service)
{
	struct kw_health *health = devm_kzalloc(&card->pdev->dev, sizeof(*health), GFP_KERNEL);

	INIT_DELAYED_WORK(&card->watchdog, kw_watchdog);
	if (!health)
		return -ENOMEM;
	card->health = health;
	health->card = card;
	init_waitqueue_head(&health->changed);
	INIT_WORK(&health->on_service, on_service);
	return 0;
}
