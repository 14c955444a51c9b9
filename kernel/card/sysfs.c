// SPDX-License-Identifier: GPL-2.0
/* /sys/class/keyway/keywayN: a card's controls and statistics. */
#include "health.h"
#include "sysfs.h"

#define to_card(device) container_of(device, struct kw_card, dev)

static ssize_t state_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%s\n", kw_health_state_name(to_card(dev)));
}

static ssize_t state_store(struct device *dev, struct device_attribute *attr, const char *buf,
			   size_t count)
{
	if (sysfs_streq(buf, "online"))
		return kw_health_online(to_card(dev)) ?: count;
	if (sysfs_streq(buf, "offline"))
		return kw_health_offline(to_card(dev)) ?: count;
	return -EINVAL;
}

static ssize_t reset_store(struct device *dev, struct device_attribute *attr, const char *buf,
			   size_t count)
{
	return sysfs_streq(buf, "1") ? kw_health_reset(to_card(dev)) ?: count : -EINVAL;
}

static ssize_t selftest_store(struct device *dev, struct device_attribute *attr, const char *buf,
			      size_t count)
{
	return sysfs_streq(buf, "1") ? kw_health_selftest(to_card(dev)) ?: count : -EINVAL;
}

static ssize_t last_fault_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%s\n", kw_fault_name(READ_ONCE(to_card(dev)->health->last_fault)));
}

static ssize_t version_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	u32 version = to_card(dev)->version;

	return sysfs_emit(buf, "%u.%u\n", upper_16_bits(version), lower_16_bits(version));
}

static ssize_t capabilities_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "0x%08x\n", to_card(dev)->capabilities);
}

static ssize_t kw_show_fingerprint(char *buf, u64 fingerprint)
{
	return fingerprint ? sysfs_emit(buf, "%016llx\n", fingerprint) : sysfs_emit(buf, "none\n");
}

static ssize_t master_key_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return kw_show_fingerprint(buf, READ_ONCE(to_card(dev)->master));
}

static ssize_t previous_master_key_show(struct device *dev, struct device_attribute *attr,
					char *buf)
{
	return kw_show_fingerprint(buf, READ_ONCE(to_card(dev)->old_master));
}

static ssize_t queue_pairs_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%u\n", to_card(dev)->queue_count);
}

static ssize_t queue_pair_memory_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	struct kw_queue *queue;
	size_t largest = 0;

	kw_for_each_queue(queue, to_card(dev))
		largest = max(largest, kw_queue_memory(queue));
	return sysfs_emit(buf, "%zu\n", largest);
}

static DEVICE_ATTR_RW(state);
static DEVICE_ATTR_WO(reset);
static DEVICE_ATTR_WO(selftest);
static DEVICE_ATTR_RO(last_fault);
static DEVICE_ATTR_RO(version);
static DEVICE_ATTR_RO(capabilities);
static DEVICE_ATTR_RO(master_key);
static DEVICE_ATTR_RO(previous_master_key);
static DEVICE_ATTR_RO(queue_pairs);
static DEVICE_ATTR_RO(queue_pair_memory);

/* Statistics that the card's lock guards, numbered after the queues' counters. */
enum kw_card_statistic {
	KW_STAT_FAULTS = KW_QUEUE_COUNTERS,
	KW_STAT_RESETS,
	KW_STAT_ENGINES,
	KW_STAT_BUSY_NS,
	KW_STAT_UTILISATION,
};

struct kw_statistic {
	struct device_attribute attr;
	unsigned int cls;
	unsigned int which;
};

static u64 kw_read_locked(struct kw_card *card, const struct kw_statistic *stat)
{
	switch (stat->which) {
	case KW_STAT_FAULTS:
		return card->health->faults;
	case KW_STAT_RESETS:
		return card->health->starts ? card->health->starts - 1 : 0;
	case KW_STAT_ENGINES:
		return card->engines[stat->cls].count;
	case KW_STAT_BUSY_NS:
		kw_card_read_busy_time(card);
		return card->engines[stat->cls].busy_ns;
	default:
		return card->running ? card->engines[stat->cls].utilisation : 0;
	}
}

static ssize_t kw_statistic_show(struct device *dev, struct device_attribute *attr, char *buf)
{
	const struct kw_statistic *stat = container_of(attr, struct kw_statistic, attr);
	struct kw_card *card = to_card(dev);
	u64 value;

	if (stat->which < KW_QUEUE_COUNTERS) {
		value = kw_card_counter(card, stat->cls, stat->which);
	} else {
		mutex_lock(&card->lock);
		value = kw_read_locked(card, stat);
		mutex_unlock(&card->lock);
	}
	return sysfs_emit(buf, "%llu\n", value);
}

#define KW_STAT(name, cls, which)                                                             \
	(&(&(struct kw_statistic){ __ATTR(name, 0444, kw_statistic_show, NULL), cls, which }) \
		  ->attr.attr)

static struct attribute *kw_control_attrs[] = {
	&dev_attr_state.attr,
	&dev_attr_reset.attr,
	&dev_attr_selftest.attr,
	&dev_attr_last_fault.attr,
	&dev_attr_version.attr,
	&dev_attr_capabilities.attr,
	&dev_attr_master_key.attr,
	&dev_attr_previous_master_key.attr,
	&dev_attr_queue_pairs.attr,
	&dev_attr_queue_pair_memory.attr,
	NULL,
};

static struct attribute *kw_stats_attrs[] = {
	KW_STAT(completed, KW_WHOLE_CARD, KW_COUNT_COMPLETED),
	KW_STAT(pending, KW_WHOLE_CARD, KW_COUNT_PENDING),
	KW_STAT(backlogged, KW_WHOLE_CARD, KW_COUNT_BACKLOGGED),
	KW_STAT(errors, KW_WHOLE_CARD, KW_COUNT_ERRORS),
	KW_STAT(replayed, KW_WHOLE_CARD, KW_COUNT_REPLAYED),
	KW_STAT(restored, KW_WHOLE_CARD, KW_COUNT_RESTORED),
	KW_STAT(faults, KW_WHOLE_CARD, KW_STAT_FAULTS),
	KW_STAT(resets, KW_WHOLE_CARD, KW_STAT_RESETS),
	NULL,
};

/* clang-format off */
#define KW_CLASS_ATTRS(cls) {					\
	KW_STAT(operations, cls, KW_COUNT_COMPLETED),		\
	KW_STAT(bytes, cls, KW_COUNT_BYTES),			\
	KW_STAT(pending, cls, KW_COUNT_PENDING),		\
	KW_STAT(engines, cls, KW_STAT_ENGINES),			\
	KW_STAT(busy_ns, cls, KW_STAT_BUSY_NS),			\
	KW_STAT(utilisation, cls, KW_STAT_UTILISATION),		\
	NULL }

#define KW_UNDER(cls, n) KW_STAT(lt_##n##us, cls, KW_COUNT_LATENCY + const_ilog2(n))

#define KW_LATENCY_ATTRS(c) {									\
	KW_UNDER(c, 1), KW_UNDER(c, 2), KW_UNDER(c, 4), KW_UNDER(c, 8), KW_UNDER(c, 16),	\
	KW_UNDER(c, 32), KW_UNDER(c, 64), KW_UNDER(c, 128), KW_UNDER(c, 256), KW_UNDER(c, 512),	\
	KW_UNDER(c, 1024), KW_UNDER(c, 2048), KW_UNDER(c, 4096), KW_UNDER(c, 8192),		\
	KW_UNDER(c, 16384), KW_UNDER(c, 32768), KW_UNDER(c, 65536), KW_UNDER(c, 131072),	\
	KW_UNDER(c, 262144), KW_UNDER(c, 524288), KW_UNDER(c, 1048576), KW_UNDER(c, 2097152),	\
	KW_UNDER(c, 4194304),									\
	KW_STAT(longer, c, KW_COUNT_LATENCY + KW_LATENCY_BUCKETS - 1),				\
	KW_STAT(total_ns, c, KW_COUNT_LATENCY_NS),						\
	NULL }
/* clang-format on */

static struct attribute *kw_bulk_attrs[] = KW_CLASS_ATTRS(KW_CLASS_BULK);
static struct attribute *kw_pubkey_attrs[] = KW_CLASS_ATTRS(KW_CLASS_PUBKEY);
static struct attribute *kw_bulk_latency_attrs[] = KW_LATENCY_ATTRS(KW_CLASS_BULK);
static struct attribute *kw_pubkey_latency_attrs[] = KW_LATENCY_ATTRS(KW_CLASS_PUBKEY);

static const struct attribute_group kw_groups[] = {
	{ .attrs = kw_control_attrs },
	{ .name = "stats", .attrs = kw_stats_attrs },
	{ .name = "bulk", .attrs = kw_bulk_attrs },
	{ .name = "pubkey", .attrs = kw_pubkey_attrs },
	{ .name = "bulk_latency", .attrs = kw_bulk_latency_attrs },
	{ .name = "pubkey_latency", .attrs = kw_pubkey_latency_attrs },
};

const struct attribute_group *kw_card_groups[] = {
	&kw_groups[0], &kw_groups[1], &kw_groups[2], &kw_groups[3],
	&kw_groups[4], &kw_groups[5], NULL,
};
