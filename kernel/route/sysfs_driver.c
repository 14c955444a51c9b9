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

KW_DRIVER_ATTR(ecb_batched, *kw_threshold(KW_OP_AES_ECB, KW_PACE_BATCHED));
KW_DRIVER_ATTR(ecb_polled, *kw_threshold(KW_OP_AES_ECB, KW_PACE_POLLED));
KW_DRIVER_ATTR(ecb_single, *kw_threshold(KW_OP_AES_ECB, KW_PACE_SINGLE));
KW_DRIVER_ATTR(cbc_batched, *kw_threshold(KW_OP_AES_CBC, KW_PACE_BATCHED));
KW_DRIVER_ATTR(cbc_polled, *kw_threshold(KW_OP_AES_CBC, KW_PACE_POLLED));
KW_DRIVER_ATTR(cbc_single, *kw_threshold(KW_OP_AES_CBC, KW_PACE_SINGLE));
KW_DRIVER_ATTR(ctr_batched, *kw_threshold(KW_OP_AES_CTR, KW_PACE_BATCHED));
KW_DRIVER_ATTR(ctr_polled, *kw_threshold(KW_OP_AES_CTR, KW_PACE_POLLED));
KW_DRIVER_ATTR(ctr_single, *kw_threshold(KW_OP_AES_CTR, KW_PACE_SINGLE));
KW_DRIVER_ATTR(xts_batched, *kw_threshold(KW_OP_AES_XTS, KW_PACE_BATCHED));
KW_DRIVER_ATTR(xts_polled, *kw_threshold(KW_OP_AES_XTS, KW_PACE_POLLED));
KW_DRIVER_ATTR(xts_single, *kw_threshold(KW_OP_AES_XTS, KW_PACE_SINGLE));
KW_DRIVER_ATTR(gcm_batched, *kw_threshold(KW_OP_AES_GCM, KW_PACE_BATCHED));
KW_DRIVER_ATTR(gcm_polled, *kw_threshold(KW_OP_AES_GCM, KW_PACE_POLLED));
KW_DRIVER_ATTR(gcm_single, *kw_threshold(KW_OP_AES_GCM, KW_PACE_SINGLE));

static struct attribute *kw_threshold_attrs[] = {
	&driver_attr_ecb_batched.attr, &driver_attr_ecb_polled.attr,
	&driver_attr_ecb_single.attr,  &driver_attr_cbc_batched.attr,
	&driver_attr_cbc_polled.attr,  &driver_attr_cbc_single.attr,
	&driver_attr_ctr_batched.attr, &driver_attr_ctr_polled.attr,
	&driver_attr_ctr_single.attr,  &driver_attr_xts_batched.attr,
	&driver_attr_xts_polled.attr,  &driver_attr_xts_single.attr,
	&driver_attr_gcm_batched.attr, &driver_attr_gcm_polled.attr,
	&driver_attr_gcm_single.attr,  NULL,
};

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
