/* SPDX-License-Identifier: BSD-2-Clause */
/* Where a token's sealed keys stand, when it is about to be bound to a master key. */
#ifndef KEYWAY_PKCS11_CENSUS_H
#define KEYWAY_PKCS11_CENSUS_H

#include "unlock.h"

struct census {
	size_t all;
	size_t arrived;	 /* under that master key */
	size_t waiting;	 /* can still be resealed, or a card failed to say */
	size_t stranded; /* under some other master key, which no card in service has */
};

/* @log is all of the token that @old has opened, and @master the fingerprint that it would get. */
CK_RV census_take(struct keyway_field log, const struct unlocked *old, uint64_t master,
		  struct census *census);

#endif /* KEYWAY_PKCS11_CENSUS_H */
