/* SPDX-License-Identifier: BSD-2-Clause */
/* From a template to an object: the rules that go beyond one attribute, and sealing. */
#ifndef KEYWAY_PKCS11_MAKE_OBJECT_H
#define KEYWAY_PKCS11_MAKE_OBJECT_H

#include "base/card.h"
#include "key_values.h"
#include "object.h"

/* Starts a draft of a key that the module will make. */
void make_start_key(struct draft *draft, CK_OBJECT_CLASS kind, CK_KEY_TYPE type);
/* Applies a template to a draft, adds the defaults, and checks the whole. */
CK_RV make_draft(struct draft *draft, struct attributes template, enum template_use use);
/* Records that the key has never been seen, as far as its attributes keep it so. */
void make_unseen(struct draft *draft, bool always_sensitive, bool never_extractable);
/* Records that the key was generated here. */
void make_local(struct draft *draft, CK_MECHANISM_TYPE mechanism);
/* Once the draft has its key values. A private or AES key for the token is sealed here, by a card. */
CK_RV make_object(struct draft *draft, bool token_is_bound, struct object **object);
/* The two halves of that. The first returns libkeyway's error, with nothing said. */
int make_blob(struct attributes list, struct blob *blob);
CK_RV make_sealed(struct attributes list, const struct blob *blob, struct object **object);
bool is_aes_key_to_seal(struct attributes list);

/* Whether a private or AES key is generated inside a card, if one has a master key. */
bool generated_sealed(struct attributes list);
/* The KEYWAY_USE_* bits that a key's attributes ask for, and those that its blob has. */
unsigned int uses_asked(struct attributes list);
unsigned int uses_allowed(struct attributes list);

#endif /* KEYWAY_PKCS11_MAKE_OBJECT_H */
