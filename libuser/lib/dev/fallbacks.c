// SPDX-License-Identifier: BSD-2-Clause
/* Tells the driver of work that the caller did on the CPU. */
#include "dev.h"

int keyway_count_fallbacks(struct keyway *keyway, enum keyway_fallback reason, uint32_t count)
{
	struct kw_dev_fallbacks fallbacks = { reason, count };
	const struct kw_link *link;
	int err = kw_link_get(keyway, false, &link);

	if (err || !kw_descriptor_call(&link->descriptor, KW_IOC_COUNT_FALLBACKS, &fallbacks))
		return err;
	err = kw_link_get_checked(keyway, false, &link);
	if (err)
		return err;
	return kw_descriptor_call(&link->descriptor, KW_IOC_COUNT_FALLBACKS, &fallbacks);
}
