/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KEYWAY_DELIVERY_H
#define KEYWAY_DELIVERY_H

#include "algorithms.h"
#include "kernel/base/waiting.h"

/* Sets a request going. Returns as kw_dispatch() does, and answers through @caller's callback. */
typedef int kw_start_fn(struct kw_request *req);

int kw_deliver_cipher(const struct kw_algorithm *algorithm, struct crypto_async_request *caller,
		      struct kw_request *req, kw_start_fn *start);
int kw_deliver_from_card(const struct kw_algorithm *algorithm, struct crypto_async_request *caller,
			 struct kw_request *req, kw_start_fn *start);
int kw_deliver_pubkey(struct crypto_async_request *caller, struct kw_request *req,
		      kw_start_fn *start);

#endif /* KEYWAY_DELIVERY_H */
