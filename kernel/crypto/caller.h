/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KEYWAY_CALLER_H
#define KEYWAY_CALLER_H

#include <linux/crypto.h>

enum kw_caller {
	KW_CALLER_STRANGER,
	KW_CALLER_ASYNC,  /* declares that it can bear a late answer */
	KW_CALLER_WAITER, /* uses crypto_wait_req() */
	KW_CALLER_DM_CRYPT,
	KW_CALLER_ESSIV, /* the template, over anyone but dm-crypt */
	KW_CALLER_TLS,
};

int kw_caller_module_init(void);
void kw_caller_module_exit(void);
enum kw_caller kw_caller_of(const struct crypto_async_request *request);

#endif /* KEYWAY_CALLER_H */
