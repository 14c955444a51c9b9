/* SPDX-License-Identifier: BSD-2-Clause */
/* What a token shows of its sealed keys without a PIN. For keywayctl; not part of the module. */
#ifndef KEYWAY_PKCS11_SURVEY_H
#define KEYWAY_PKCS11_SURVEY_H

#include <stdbool.h>

#include "libuser/lib/keyway.h"

struct token_survey {
	const char *folder;
	char problem[1024];
	unsigned int version; /* of the format */
	bool bound;	      /* it has a card key, which is resealed along with the others */
	size_t unseen;	      /* private objects, any of which may be a sealed key */
};

/*
 * Calls @visit for each blob in KEYWAY_TOKEN_DIR's token, and changes nothing. Returns 0, -ENOENT
 * if there is no token, -EACCES, or -EIO with the cause in @survey->problem.
 */
int token_survey(struct token_survey *survey,
		 void (*visit)(const char *name, struct keyway_field blob, void *argument),
		 void *argument);

#endif /* KEYWAY_PKCS11_SURVEY_H */
