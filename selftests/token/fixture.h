/* SPDX-License-Identifier: GPL-2.0 */
/* The token of format 1 that every later version must open. Never make it again. */
#ifndef KEYWAY_SELFTESTS_TOKEN_FIXTURE_H
#define KEYWAY_SELFTESTS_TOKEN_FIXTURE_H

#define FIXTURE_PATH "selftests/fixtures/token-v1/token"

/* Scratch tokens have these too. */
#define SO_PIN	 "officer's PIN"
#define USER_PIN "user's PIN"

#endif /* KEYWAY_SELFTESTS_TOKEN_FIXTURE_H */
