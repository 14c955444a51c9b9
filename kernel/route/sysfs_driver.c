// SPDX-License-Identifier: GPL-2.0
/* /sys/bus/pci/drivers/keyway: what went to the CPU, and where offload=auto draws the line. */
#include <linux/device.h>

#include "dispatch.h"
#include "policy.h"
#include "sysfs_driver.h"

/* A driver's show() is not told its attribute, so each file needs a function of its own. */
#define KW_DRIVER_ATTR(name, value)                                         \
	static ssize_t name##_show(struct device_driver *driver, char *buf) \
	{                                                                   \
		return sysfs_emit(buf, "%llu\n", (u64)(value));             \
	}                                                                   \
	static DRIVER_ATTR_RO(name)

KW_DRIVER_ATTR(cheaper, kw_dispatch_fallbacks(KW_FALLBACK_CHEAPER));
KW_DRIVER_ATTR(full, kw_dispatch_fallbacks(KW_FALLBACK_FULL));
KW_DRIVER_ATTR(no_card, kw_dispatch_fallbacks(KW_FALLBACK_NO_CARD));
KW_DRIVER_ATTR(unsupported, kw_dispatch_fallbacks(KW_FALLBACK_UNSUPPORTED));
KW_DRIVER_ATTR(too_large, kw_dispatch_fallbacks(KW_FALLBACK_TOO_LARGE));
KW_DRIVER_ATTR(mapping, kw_dispatch_fallbacks(KW_FALLBACK_MAPPING));
KW_DRIVER_ATTR(card_error, kw_dispatch_fallbacks(KW_FALLBACK_CARD_ERROR));

static struct attribute *kw_fallback_attrs[] = {
	&driver_attr_cheaper.attr,    &driver_attr_full.attr,
	&driver_attr_no_card.attr,    &driver_attr_unsupported.attr,
	&driver_attr_too_large.attr,  &driver_attr_mapping.attr,
	&driver_attr_card_error.attr, NULL,
};

static const struct kw_pace {
	const char *name;
	struct kw_situation situation;
} kw_paces[] = {
	{ "batched", { .batch = KW_FULL_BATCH } },
	{ "polled", { .batch = 1, .may_poll = true } },
	{ "single", { .batch = 1 } },
};

#define KW_THRESHOLDS (KW_ROWS(kw_ciphers) * KW_ROWS(kw_paces))

static ssize_t kw_show_threshold(unsigned int file, char *buf)
{
	/* A copy torn by a new measurement still mixes only plausible costs. */
	struct kw_costs costs = data_race(kw_policy.ciphers[file / KW_ROWS(kw_paces)].costs);

	return sysfs_emit(buf, "%u\n",
			  kw_threshold(&costs, kw_paces[file % KW_ROWS(kw_paces)].situation));
}

/* The files are numbered, so that their names can come from the table of ciphers. */
#define KW_SHOW(file)                                                          \
	static ssize_t kw_show_##file(struct device_driver *driver, char *buf) \
	{                                                                      \
		return kw_show_threshold(file, buf);                           \
	}

/* clang-format off */
KW_SHOW(0) KW_SHOW(1) KW_SHOW(2) KW_SHOW(3) KW_SHOW(4) KW_SHOW(5) KW_SHOW(6) KW_SHOW(7)
KW_SHOW(8) KW_SHOW(9) KW_SHOW(10) KW_SHOW(11) KW_SHOW(12) KW_SHOW(13) KW_SHOW(14)

static ssize_t (*const kw_shows[])(struct device_driver *, char *) = {
	kw_show_0, kw_show_1, kw_show_2, kw_show_3, kw_show_4, kw_show_5, kw_show_6, kw_show_7,
	kw_show_8, kw_show_9, kw_show_10, kw_show_11, kw_show_12, kw_show_13, kw_show_14,
};
/* clang-format on */

static_assert(ARRAY_SIZE(kw_shows) == KW_THRESHOLDS, "each cipher needs three show functions");

static struct attribute *kw_threshold_attrs[KW_THRESHOLDS + 1];

void kw_driver_groups_init(void)
{
	static struct driver_attribute files[KW_THRESHOLDS];
	static char names[KW_THRESHOLDS][32];
	unsigned int i;

	for (i = 0; i < KW_THRESHOLDS; i++) {
		snprintf(names[i], sizeof(names[i]), "%s_%s",
			 kw_ciphers[i / KW_ROWS(kw_paces)].name,
			 kw_paces[i % KW_ROWS(kw_paces)].name);
		files[i].attr = (struct attribute){ .name = names[i], .mode = 0444 };
		files[i].show = kw_shows[i];
		kw_threshold_attrs[i] = &files[i].attr;
	}
}

static const struct attribute_group kw_fallback_group = {
	.name = "fallbacks",
	.attrs = kw_fallback_attrs,
};

static const struct attribute_group kw_threshold_group = {
	.name = "thresholds",
	.attrs = kw_threshold_attrs,
};

const struct attribute_group *kw_driver_groups[] = { &kw_fallback_group, &kw_threshold_group,
						     NULL };
