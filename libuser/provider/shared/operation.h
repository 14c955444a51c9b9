/* SPDX-License-Identifier: BSD-2-Clause */
/* The context of a signature, a cipher or an exchange, and the calls that they share. */
#ifndef KEYWAY_PROVIDER_OPERATION_H
#define KEYWAY_PROVIDER_OPERATION_H

#include "key.h"

#define DIGEST_NAME_MAX 64

/* A signature's parameters, as last read from the default provider. */
struct signature_plan {
	bool known;
	const char *lacking; /* why the card cannot do it, or NULL */
	size_t digest_size;  /* 0 for any */
	struct keyway_padding padding;
};

/* What the default provider does not give back of a message's signature or an encapsulation. */
struct noted_params {
	uint8_t *context;
	size_t context_length;
	bool prehashed;
	unsigned int unusual; /* a bit for each parameter whose value the card does not have */
};

struct operation {
	struct provider *provider;
	const struct software_operation *functions;
	void *software;
	struct key *key;
	struct key *peer;	    /* exchanges */
	bool keep_zeros;	    /* DH */
	EVP_MD_CTX *hashing;	    /* signatures of a whole message */
	struct signature_plan plan; /* signatures */
	struct noted_params noted;
};

/* One of the default provider's functions for the operation. */
#define SOFTWARE(operation, id) FUNCTION((operation)->functions->table, id)

/* Takes over data, and returns NULL if that is NULL. */
struct operation *operation_wrap(struct provider *provider,
				 const struct software_operation *functions, void *data);

/* Takes the number of the default provider's function that makes a context. */
struct operation *operation_new(struct provider *provider,
				const struct software_operation *functions, int id);

/* Takes a reference to the key, and then calls the default provider's function of that number. */
int operation_start(struct operation *operation, int id, struct key *key,
		    const OSSL_PARAM params[]);

/* The query chose us. It must not also narrow the default provider's choice of digests. */
struct operation *operation_new_signature(struct provider *provider,
					  const struct software_operation *functions);

/* Whether an exchange is to hash its secret. */
bool operation_has_kdf(struct operation *operation);

OSSL_FUNC_signature_freectx_fn operation_free;
OSSL_FUNC_signature_dupctx_fn operation_dup;
OSSL_FUNC_signature_get_ctx_params_fn operation_get_params;
OSSL_FUNC_signature_set_ctx_params_fn operation_set_params;

const OSSL_PARAM *operation_list(OSSL_FUNC_signature_gettable_ctx_params_fn *list,
				 const struct operation *operation,
				 const struct provider *provider);

/* On a card, or else with the default provider's function. @in is a digest or a message. */
int operation_sign(struct operation *operation, OSSL_FUNC_signature_sign_fn *on_cpu,
		   unsigned char *out, size_t *out_length, size_t room, struct keyway_field in);
int operation_verify(struct operation *operation, OSSL_FUNC_signature_verify_fn *on_cpu,
		     struct keyway_field signature, struct keyway_field in);

#endif /* KEYWAY_PROVIDER_OPERATION_H */
