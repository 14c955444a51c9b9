/* SPDX-License-Identifier: BSD-2-Clause */
/* Answers a request for a sealed key as one of OpenSSL's legacy structures. */
#ifndef KEYWAY_PROVIDER_EXPORT_H
#define KEYWAY_PROVIDER_EXPORT_H

#include "libuser/provider/shared/key.h"

/* Whether an export to this callback is for a legacy structure, and not for another provider. */
bool legacy_is_importer(struct key *key, OSSL_CALLBACK *callback);

/* For every export. True if it is only legacy_is_importer()'s trial, and must go no further. */
bool legacy_note_importer(const struct key *key, OSSL_CALLBACK *callback);

int legacy_export(struct key *key, OSSL_CALLBACK *importer, void *argument);

#endif /* KEYWAY_PROVIDER_EXPORT_H */
