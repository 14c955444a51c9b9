/* SPDX-License-Identifier: GPL-2.0 */
/* The tokens that every later version must open. Never make them again. */
#ifndef KEYWAY_SELFTESTS_TOKEN_FIXTURE_H
#define KEYWAY_SELFTESTS_TOKEN_FIXTURE_H

/* These three have the same objects, with keys sealed under master.key. */
#define FORMAT_1	 "selftests/fixtures/token-v1/token"
#define FORMAT_2_BOUND	 "selftests/fixtures/token-v2/token"
#define FORMAT_2_UNBOUND "selftests/fixtures/token-v2-unbound/token"

/* Scratch tokens have these too. */
#define SO_PIN	 "officer's PIN"
#define USER_PIN "user's PIN"

/* It has one private data object, "private". */
#define FORMAT_1_SHORT_PINS "selftests/fixtures/token-v1-short-pins/token"
#define SHORT_SO_PIN	    "5678"
#define SHORT_USER_PIN	    "1234"

#endif /* KEYWAY_SELFTESTS_TOKEN_FIXTURE_H */
