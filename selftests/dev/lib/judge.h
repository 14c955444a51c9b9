/* SPDX-License-Identifier: GPL-2.0 */
/* Whether libcrypto agrees with what came of a valid request. */
#ifndef KEYWAY_SELFTESTS_DEV_JUDGE_H
#define KEYWAY_SELFTESTS_DEV_JUDGE_H

#include "selftests/device/lib/request.h"

/* An RSA key that encrypts must be one of rsa_key()'s. */
bool answer_is_right(const struct request *request, struct bytes answer);
bool next_iv_is_right(const struct request *request, struct bytes answer, const uint8_t *next_iv);

#endif /* KEYWAY_SELFTESTS_DEV_JUDGE_H */
