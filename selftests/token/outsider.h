/* SPDX-License-Identifier: GPL-2.0 */
/* Reads a token's file from the manual's description alone, with none of the module's code. */
#ifndef KEYWAY_SELFTESTS_TOKEN_OUTSIDER_H
#define KEYWAY_SELFTESTS_TOKEN_OUTSIDER_H

#include <stdint.h>

#include "support.h"

#define OLD_PINS_AT	 112
#define PIN_SIZE	 80
#define CHECKSUM_AT	 480
#define USER_PUBLIC_AT	 192
#define KEYRING_BOXES_AT 256
#define KEY_SIZE	 32

struct pin_secrets {
	unsigned char pin_key[KEY_SIZE], root_key[KEY_SIZE], private[KEY_SIZE], token_key[KEY_SIZE];
};

uint64_t number_at(const unsigned char *bytes, size_t size);

/* These are for format 2. */
unsigned char *keyring_of(struct image image);
/* The card key's blob, which is empty unless the token is bound. */
struct image card_key_of(struct image image);
bool holds_only_its_key_record(struct image image);
void mend_checksums(struct image image);

/* All that a PIN gives in a file of either format, with no card. False if it opens nothing. */
bool open_with_pin(struct image image, CK_USER_TYPE user, const char *pin,
		   struct pin_secrets *secrets);
/* How many hidden parts of a file of format 2 @secrets open, by any way through its keyring. */
int count_opened(struct image image, const struct pin_secrets *secrets);

#endif /* KEYWAY_SELFTESTS_TOKEN_OUTSIDER_H */
