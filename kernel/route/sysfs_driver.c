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

static const struct kw_situation kw_batched = { .batch = KW_FULL_BATCH };
static const struct kw_situation kw_polled = { .batch = 1, .may_poll = true };
static const struct kw_situation kw_single = { .batch = 1 };

static u32 kw_cipher_threshold(u8 opcode, struct kw_situation situation)
{
	/* A copy torn by a new measurement still mixes only plausible costs. */
	struct kw_costs costs = data_race(kw_cipher_policy(opcode)->costs);

	return kw_threshold(&costs, situation);
}

KW_DRIVER_ATTR(ecb_batched, kw_cipher_threshold(KW_OP_AES_ECB, kw_batched));
KW_DRIVER_ATTR(ecb_polled, kw_cipher_threshold(KW_OP_AES_ECB, kw_polled));
KW_DRIVER_ATTR(ecb_single, kw_cipher_threshold(KW_OP_AES_ECB, kw_single));
KW_DRIVER_ATTR(cbc_batched, kw_cipher_threshold(KW_OP_AES_CBC, kw_batched));
KW_DRIVER_ATTR(cbc_polled, kw_cipher_threshold(KW_OP_AES_CBC, kw_polled));
KW_DRIVER_ATTR(cbc_single, kw_cipher_threshold(KW_OP_AES_CBC, kw_single));
KW_DRIVER_ATTR(ctr_batched, kw_cipher_threshold(KW_OP_AES_CTR, kw_batched));
KW_DRIVER_ATTR(ctr_polled, kw_cipher_threshold(KW_OP_AES_CTR, kw_polled));
KW_DRIVER_ATTR(ctr_single, kw_cipher_threshold(KW_OP_AES_CTR, kw_single));
KW_DRIVER_ATTR(xts_batched, kw_cipher_threshold(KW_OP_AES_XTS, kw_batched));
KW_DRIVER_ATTR(xts_polled, kw_cipher_threshold(KW_OP_AES_XTS, kw_polled));
KW_DRIVER_ATTR(xts_single, kw_cipher_threshold(KW_OP_AES_XTS, kw_single));
KW_DRIVER_ATTR(gcm_batched, kw_cipher_threshold(KW_OP_AES_GCM, kw_batched));
KW_DRIVER_ATTR(gcm_polled, kw_cipher_threshold(KW_OP_AES_GCM, kw_polled));
KW_DRIVER_ATTR(gcm_single, kw_cipher_threshold(KW_OP_AES_GCM, kw_single));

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
