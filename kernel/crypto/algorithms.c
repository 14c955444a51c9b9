// SPDX-License-Identifier: GPL-2.0
#include "algorithms.h"

static void kw_software_done(kw_callback_arg *arg, int err)
{
	struct kw_request *req = kw_callback_data(arg);

	/* Only a caller who was passed the CPU driver's -EBUSY expects its notice. */
	if (err != -EINPROGRESS || !(req->options & KW_REQ_ACCEPTED))
		req->ops->complete(req, err);
}

void kw_bypass_done(kw_callback_arg *arg, int err)
{
	crypto_request_complete(kw_callback_data(arg), err);
}

/* A CPU cipher may answer by callback too: it defers its work while the vector unit is in use. */
void kw_set_software_callback(struct crypto_async_request *software, struct kw_request *req,
			      const struct crypto_async_request *caller)
{
	software->complete = kw_software_done;
	software->data = req;
	/* An accepted request has left its caller's context, and can no longer be turned away. */
	software->flags = req->options & KW_REQ_ACCEPTED ? CRYPTO_TFM_REQ_MAY_BACKLOG :
							   caller->flags;
}
