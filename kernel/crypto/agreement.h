/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KEYWAY_AGREEMENT_H
#define KEYWAY_AGREEMENT_H

#include "pubkey.h"

/* The largest modulus that dh-generic takes, which goes beyond the card's. */
#define KW_DH_MAX_SIZE (16384 / BITS_PER_BYTE)

/* A family has only its own form of secret, and its own way to the CPU's driver. */
#define KW_AGREEMENT(name, set_secret_function, software_function)                   \
	{                                                                            \
		.type = KW_KPP, .software = software_function,                       \
		.kpp = {.base = KW_ALG_BASE(name, KW_PRIORITY, 0, struct kw_pubkey), \
			.set_secret = set_secret_function,                           \
			.generate_public_key = kw_kpp_public,                        \
			.compute_shared_secret = kw_kpp_agree,                       \
			.max_size = kw_kpp_max_size,                                 \
			.init = kw_kpp_init,                                         \
			.exit = kw_kpp_exit,                                         \
		}                                                                    \
	}

int kw_kpp_public(struct kpp_request *caller);
int kw_kpp_agree(struct kpp_request *caller);
unsigned int kw_kpp_max_size(struct crypto_kpp *tfm);
int kw_kpp_init(struct crypto_kpp *tfm);
void kw_kpp_exit(struct crypto_kpp *tfm);
int kw_kpp_set_scalar(struct kw_pubkey *ctx, const u8 *bytes, unsigned int length,
		      bool (*is_valid)(const struct kw_pubkey *ctx, struct kw_number scalar));

#endif /* KEYWAY_AGREEMENT_H */
