/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KEYWAY_SOFTWARE_H
#define KEYWAY_SOFTWARE_H

#include "pubkey.h"

int kw_software_error(const void *tfm);
u8 *kw_der_encode(const struct kw_number *integers, unsigned int count, unsigned int *length);
int kw_software_akcipher(struct crypto_akcipher *tfm, int (*operation)(struct akcipher_request *),
			 u8 *buffer, unsigned int size, unsigned int src_length,
			 unsigned int dst_length);
int kw_software_kpp(struct kw_pubkey_request *pk, const void *secret, unsigned int length);

#endif /* KEYWAY_SOFTWARE_H */
