/* SPDX-License-Identifier: BSD-2-Clause */
/* What a file in alg/ says about its family of keys. */
#ifndef KEYWAY_PROVIDER_ALGORITHM_H
#define KEYWAY_PROVIDER_ALGORITHM_H

#include "software.h"

#define KEY_MAX_BYTES (KW_DH_MAX_BITS / 8) /* of a modulus that the card takes */
#define KEY_NAME_MAX  64		   /* of a group, an encoding or a point format */

/* Which of a key's values a request needs. */
enum key_part {
	PART_GROUP,
	PART_PUBLIC,
	PART_PRIVATE,  /* to sign or decrypt, so the card keeps it prepared */
	PART_AGREEING, /* the private value, which is usually used once */
	PARTS,
};

struct key_shape {
	const struct kw_key_info *type; /* NULL if the card lacks the curve or the size */
	int bits;
	size_t size;	   /* of the modulus or curve, in bytes */
	int security_bits; /* DH */
	bool named;	   /* DH: the group is a well-known one */
	int order_bits;	   /* DH: of q, or 0 */
};

enum outcome {
	OUTCOME_FAILED,	  /* with the reason on OpenSSL's error queue */
	OUTCOME_DONE,	  /* by a card */
	OUTCOME_SOFTWARE, /* counted, and now for the caller to hand over */
};

/* What the program has asked of a new key. The default provider does not give these back. */
struct key_order {
	struct key *model; /* its group overrides the named one */
	char group[KEY_NAME_MAX], encoding[KEY_NAME_MAX];
	int private_bits;
};

struct operation;

/* Any function may be NULL; describe, if the type says it all. */
struct algorithm {
	enum key_kind kind;
	enum kw_family family;
	enum kw_key_type type;	    /* 0 if that depends on the key */
	unsigned int fields[PARTS]; /* FIELD() bits */
	struct key_shape (*describe)(struct key *key);
	void (*after_import)(struct key *key);
	/* As OpenSSL's validation of a public key, whose depth it may lower. */
	enum outcome (*check_public)(struct key *key, int *depth);

	/* Whether even offload = always has to let the CPU make this key. */
	bool (*order_needs_cpu)(const struct key_order *order);
	/* Fills in an empty key, or replaces it. values has room for 2 * KEY_MAX_BYTES of secrets. */
	enum outcome (*generate)(const struct key_order *order, struct key **key, uint8_t *values);

	/* OpenSSL's names for the operations, where they are not the key's. */
	const char *signature_name, *exchange_name;
	/* As OpenSSL's calls, but never asked for a size alone. */
	enum outcome (*sign)(struct operation *operation, uint8_t *out, size_t *out_length,
			     size_t room, struct keyway_field digest);
	enum outcome (*verify)(struct operation *operation, struct keyway_field signature,
			       struct keyway_field digest);
	enum outcome (*derive)(struct operation *operation, uint8_t *out, size_t *length,
			       size_t room);
};

#endif /* KEYWAY_PROVIDER_ALGORITHM_H */
