/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KEYWAY_COMMAND_H
#define KEYWAY_COMMAND_H

#include "request.h"
#include "scratch.h"

bool kw_command_measure(struct kw_request *req);
int kw_command_build(struct device *dev, struct kw_request *req, const struct kw_scratch *scratch,
		     struct kw_command *command);
void kw_command_finish(struct device *dev, struct kw_request *req, const struct kw_scratch *scratch,
		       const struct kw_completion *completion);
bool kw_command_undo(struct device *dev, struct kw_request *req, const struct kw_scratch *scratch);

#endif /* KEYWAY_COMMAND_H */
