/* SPDX-License-Identifier: GPL-2.0 */
#ifndef KEYWAY_PUBKEY_H
#define KEYWAY_PUBKEY_H

#include <linux/workqueue.h>

#include "algorithms.h"

/* A public-key transform's context. */
struct kw_pubkey {
	const struct kw_algorithm *algorithm;
	struct kw_key key;
	bool card_only;	   /* the CPU's driver refuses this key */
	bool marked;	   /* the key came with KW_KEY_MARK */
	unsigned int size; /* of the modulus or a coordinate, in bytes */
};

/* A public-key request's context. The input is checked in @data, and the result replaces it. */
struct kw_pubkey_request {
	struct kw_request req;
	struct kw_pubkey *ctx;
	struct work_struct work;
	struct crypto_async_request *caller;
	struct scatterlist *dst;
	unsigned int *dst_length;
	u8 data[];
};

int kw_pubkey_module_init(void);
void kw_pubkey_module_exit(void);

void kw_pubkey_begin(struct kw_pubkey_request *pk, struct kw_pubkey *ctx,
		     struct crypto_async_request *caller, u8 opcode);
int kw_pubkey_set_output(struct kw_pubkey_request *pk, struct scatterlist *dst,
			 unsigned int *dst_length, unsigned int length);
int kw_pubkey_read_residue(struct kw_pubkey_request *pk, struct scatterlist *src,
			   unsigned int length, struct kw_number modulus);
int kw_pubkey_dispatch(struct kw_pubkey_request *pk);
unsigned int kw_akcipher_max_size(struct crypto_akcipher *tfm);
void kw_akcipher_exit(struct crypto_akcipher *tfm);

#endif /* KEYWAY_PUBKEY_H */
