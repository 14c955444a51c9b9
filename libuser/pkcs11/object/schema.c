// SPDX-License-Identifier: BSD-2-Clause
#include "schema.h"

/* NSS gives these to certificates with an address, and to the keys that it imports. */
#define CKA_NSS_EMAIL 0xce534352UL
#define CKA_NSS_DB    0xd5a0db00UL

enum rule_flag {
	NEEDED = 0x001,	   /* by C_CreateObject */
	OPTIONAL = 0x002,  /* has no default */
	YES = 0x004,	   /* the default is true, not false, zero or empty */
	COMPUTED = 0x008,  /* in no template */
	GENERATED = 0x010, /* in no template for generating */
	HIDDEN = 0x020,	   /* to callers, it does not exist */
	SECRET = 0x040,	   /* unreadable in a sensitive or unextractable key */
	COPY = 0x080,	   /* a copy may differ in it */
	CHANGE = 0x100,	   /* so may a copy, and it can be set */
	STAYS_TRUE = 0x200,
	STAYS_FALSE = 0x400,
	NEVER_TRUE = 0x800,
};

static const struct rule {
	CK_ATTRIBUTE_TYPE type;
	enum value_kind kind;
	unsigned int shapes;
	unsigned int flags;
} rules[] = {
	{ CKA_CLASS, VALUE_NUMBER, SHAPE_ANY, NEEDED },
	{ CKA_TOKEN, VALUE_BOOL, SHAPE_ANY, COPY },
	{ CKA_PRIVATE, VALUE_BOOL, SHAPE_ANY, COPY },
	{ CKA_MODIFIABLE, VALUE_BOOL, SHAPE_ANY, YES | COPY },
	{ CKA_COPYABLE, VALUE_BOOL, SHAPE_ANY, YES | CHANGE | STAYS_FALSE },
	{ CKA_DESTROYABLE, VALUE_BOOL, SHAPE_ANY, YES | COPY },
	{ CKA_LABEL, VALUE_BYTES, SHAPE_ANY, CHANGE },

	{ CKA_APPLICATION, VALUE_BYTES, SHAPE_DATA, CHANGE },
	{ CKA_OBJECT_ID, VALUE_BYTES, SHAPE_DATA, CHANGE },
	{ CKA_VALUE, VALUE_BYTES, SHAPE_DATA, CHANGE },

	{ CKA_ID, VALUE_BYTES, SHAPE_CERTIFICATE | SHAPE_KEY, CHANGE },
	{ CKA_START_DATE, VALUE_DATE, SHAPE_CERTIFICATE | SHAPE_KEY, CHANGE },
	{ CKA_END_DATE, VALUE_DATE, SHAPE_CERTIFICATE | SHAPE_KEY, CHANGE },
	{ CKA_TRUSTED, VALUE_BOOL, SHAPE_CERTIFICATE | SHAPE_PUBLIC | SHAPE_SECRET, CHANGE },
	{ CKA_PUBLIC_KEY_INFO, VALUE_BYTES, SHAPE_CERTIFICATE | SHAPE_PUBLIC | SHAPE_PRIVATE,
	  GENERATED },

	{ CKA_CERTIFICATE_TYPE, VALUE_NUMBER, SHAPE_CERTIFICATE, NEEDED },
	{ CKA_CERTIFICATE_CATEGORY, VALUE_NUMBER, SHAPE_CERTIFICATE, 0 },
	{ CKA_SUBJECT, VALUE_BYTES, SHAPE_CERTIFICATE, NEEDED },
	{ CKA_ISSUER, VALUE_BYTES, SHAPE_CERTIFICATE, CHANGE },
	{ CKA_SERIAL_NUMBER, VALUE_BYTES, SHAPE_CERTIFICATE, CHANGE },
	{ CKA_VALUE, VALUE_BYTES, SHAPE_CERTIFICATE, NEEDED },
	{ CKA_URL, VALUE_BYTES, SHAPE_CERTIFICATE, 0 },
	{ CKA_HASH_OF_SUBJECT_PUBLIC_KEY, VALUE_BYTES, SHAPE_CERTIFICATE, 0 },
	{ CKA_HASH_OF_ISSUER_PUBLIC_KEY, VALUE_BYTES, SHAPE_CERTIFICATE, 0 },
	{ CKA_NAME_HASH_ALGORITHM, VALUE_NUMBER, SHAPE_CERTIFICATE, OPTIONAL },
	{ CKA_JAVA_MIDP_SECURITY_DOMAIN, VALUE_NUMBER, SHAPE_CERTIFICATE, 0 },
	{ CKA_NSS_EMAIL, VALUE_BYTES, SHAPE_CERTIFICATE, OPTIONAL | CHANGE },

	{ CKA_KEY_TYPE, VALUE_NUMBER, SHAPE_KEY, NEEDED },
	{ CKA_DERIVE, VALUE_BOOL, SHAPE_KEY, CHANGE },
	{ CKA_LOCAL, VALUE_BOOL, SHAPE_KEY, COMPUTED },
	{ CKA_KEY_GEN_MECHANISM, VALUE_NUMBER, SHAPE_KEY, COMPUTED },
	{ CKA_ALLOWED_MECHANISMS, VALUE_MECHANISMS, SHAPE_KEY, 0 },
	{ CKA_SUBJECT, VALUE_BYTES, SHAPE_PUBLIC | SHAPE_PRIVATE, CHANGE },

	{ CKA_ENCRYPT, VALUE_BOOL, SHAPE_PUBLIC | SHAPE_SECRET, CHANGE },
	{ CKA_VERIFY, VALUE_BOOL, SHAPE_PUBLIC | SHAPE_SECRET, CHANGE },
	{ CKA_WRAP, VALUE_BOOL, SHAPE_PUBLIC | SHAPE_SECRET, CHANGE },
	{ CKA_VERIFY_RECOVER, VALUE_BOOL, SHAPE_PUBLIC, CHANGE },

	{ CKA_DECRYPT, VALUE_BOOL, SHAPE_PRIVATE | SHAPE_SECRET, CHANGE },
	{ CKA_SIGN, VALUE_BOOL, SHAPE_PRIVATE | SHAPE_SECRET, CHANGE },
	{ CKA_UNWRAP, VALUE_BOOL, SHAPE_PRIVATE | SHAPE_SECRET, CHANGE },
	{ CKA_SENSITIVE, VALUE_BOOL, SHAPE_PRIVATE | SHAPE_SECRET, CHANGE | STAYS_TRUE },
	{ CKA_EXTRACTABLE, VALUE_BOOL, SHAPE_PRIVATE | SHAPE_SECRET, CHANGE | STAYS_FALSE },
	{ CKA_ALWAYS_SENSITIVE, VALUE_BOOL, SHAPE_PRIVATE | SHAPE_SECRET, COMPUTED },
	{ CKA_NEVER_EXTRACTABLE, VALUE_BOOL, SHAPE_PRIVATE | SHAPE_SECRET, COMPUTED },
	{ CKA_WRAP_WITH_TRUSTED, VALUE_BOOL, SHAPE_PRIVATE | SHAPE_SECRET, CHANGE | STAYS_TRUE },
	{ CKA_SIGN_RECOVER, VALUE_BOOL, SHAPE_PRIVATE, CHANGE },
	{ CKA_ALWAYS_AUTHENTICATE, VALUE_BOOL, SHAPE_PRIVATE, NEVER_TRUE },
	{ CKA_KEYWAY_SEALED, VALUE_BYTES, SHAPE_PRIVATE | SHAPE_SECRET, OPTIONAL | HIDDEN },
	{ CKA_NSS_DB, VALUE_BYTES, SHAPE_PRIVATE, OPTIONAL | CHANGE },

	{ CKA_MODULUS, VALUE_BYTES, SHAPE_RSA, NEEDED | GENERATED },
	{ CKA_PUBLIC_EXPONENT, VALUE_BYTES, SHAPE_RSA, NEEDED },
	{ CKA_MODULUS_BITS, VALUE_NUMBER, SHAPE_RSA, 0 },
	{ CKA_PRIVATE_EXPONENT, VALUE_BYTES, SHAPE_RSA_PRIVATE, NEEDED | GENERATED | SECRET },
	{ CKA_PRIME_1, VALUE_BYTES, SHAPE_RSA_PRIVATE, OPTIONAL | GENERATED | SECRET },
	{ CKA_PRIME_2, VALUE_BYTES, SHAPE_RSA_PRIVATE, OPTIONAL | GENERATED | SECRET },
	{ CKA_EXPONENT_1, VALUE_BYTES, SHAPE_RSA_PRIVATE, OPTIONAL | GENERATED | SECRET },
	{ CKA_EXPONENT_2, VALUE_BYTES, SHAPE_RSA_PRIVATE, OPTIONAL | GENERATED | SECRET },
	{ CKA_COEFFICIENT, VALUE_BYTES, SHAPE_RSA_PRIVATE, OPTIONAL | GENERATED | SECRET },

	{ CKA_EC_PARAMS, VALUE_BYTES, SHAPE_EC, NEEDED },
	{ CKA_EC_POINT, VALUE_BYTES, SHAPE_EC_PUBLIC, NEEDED | GENERATED },
	{ CKA_EC_POINT, VALUE_BYTES, SHAPE_EC_PRIVATE, OPTIONAL | GENERATED },

	{ CKA_PARAMETER_SET, VALUE_NUMBER, SHAPE_ML, NEEDED },
	{ CKA_ENCAPSULATE, VALUE_BOOL, SHAPE_ML_PUBLIC, CHANGE },
	{ CKA_DECAPSULATE, VALUE_BOOL, SHAPE_ML_PRIVATE, CHANGE },
	{ CKA_VALUE, VALUE_BYTES, SHAPE_ML_PUBLIC, NEEDED | GENERATED },
	{ CKA_VALUE, VALUE_BYTES, SHAPE_ML_PRIVATE, OPTIONAL | GENERATED | SECRET },
	{ CKA_SEED, VALUE_BYTES, SHAPE_ML_PRIVATE, OPTIONAL | GENERATED | SECRET },

	{ CKA_VALUE, VALUE_BYTES, SHAPE_EC_PRIVATE | SHAPE_SECRET, NEEDED | GENERATED | SECRET },
	{ CKA_VALUE_LEN, VALUE_NUMBER, SHAPE_SECRET, 0 },
};

static const struct rule *find_rule(CK_ATTRIBUTE_TYPE type, enum shape shape)
{
	kw_for_each(rule, rules)
		if (rule->type == type && (rule->shapes & shape))
			return rule;
	return NULL;
}

enum value_kind schema_kind(CK_ATTRIBUTE_TYPE type)
{
	const struct rule *rule = find_rule(type, SHAPE_ANY);

	return rule ? rule->kind : VALUE_UNKNOWN;
}

bool schema_is_hmac_key(CK_KEY_TYPE type)
{
	return type == CKK_SHA_1_HMAC || type == CKK_SHA224_HMAC || type == CKK_SHA256_HMAC ||
	       type == CKK_SHA384_HMAC || type == CKK_SHA512_HMAC || type == CKK_GENERIC_SECRET;
}

enum shape schema_shape(struct attributes list)
{
	CK_KEY_TYPE type = attribute_number(list, CKA_KEY_TYPE);
	enum shape family = type == CKK_RSA ? SHAPE_RSA : 0;

	if (type == CKK_EC || type == CKK_EC_EDWARDS || type == CKK_EC_MONTGOMERY)
		family = SHAPE_EC;
	else if (type == CKK_ML_DSA || type == CKK_ML_KEM)
		family = SHAPE_ML;
	switch (attribute_number(list, CKA_CLASS)) {
	case CKO_DATA:
		return SHAPE_DATA;
	case CKO_CERTIFICATE:
		if (attribute_number(list, CKA_CERTIFICATE_TYPE) != CKC_X_509)
			return 0;
		return SHAPE_CERTIFICATE;
	case CKO_PUBLIC_KEY:
		return family & SHAPE_PUBLIC;
	case CKO_PRIVATE_KEY:
		return family & SHAPE_PRIVATE;
	case CKO_SECRET_KEY:
		/* NSS asks for CKK_HKDF when it derives a TLS 1.3 secret. */
		if (type != CKK_AES && type != CKK_HKDF && !schema_is_hmac_key(type))
			return 0;
		return SHAPE_SECRET;
	default:
		return 0;
	}
}

static bool well_formed(const struct rule *rule, const CK_ATTRIBUTE *attribute)
{
	size_t length = attribute->ulValueLen;

	switch (rule->kind) {
	case VALUE_BOOL:
		return length == sizeof(CK_BBOOL) &&
		       !((rule->flags & NEVER_TRUE) && *(CK_BBOOL *)attribute->pValue);
	case VALUE_NUMBER:
		return length == sizeof(CK_ULONG);
	case VALUE_DATE:
		return !length || length == sizeof(CK_DATE);
	case VALUE_MECHANISMS:
		return length % sizeof(CK_ULONG) == 0 &&
		       length / sizeof(CK_ULONG) <= MAX_MECHANISMS;
	default:
		return length <= MAX_VALUE_LENGTH;
	}
}

static CK_RV may_give(const struct rule *rule, const CK_ATTRIBUTE *old, const CK_ATTRIBUTE *given,
		      enum template_use use)
{
	if (rule->flags & COMPUTED)
		return CKR_ATTRIBUTE_READ_ONLY;
	if (use == TEMPLATE_GENERATE && (rule->flags & GENERATED))
		return CKR_TEMPLATE_INCONSISTENT;
	return old && !attribute_equal(old, given) ? CKR_TEMPLATE_INCONSISTENT : CKR_OK;
}

static CK_RV may_change(const struct rule *rule, const CK_ATTRIBUTE *old, const CK_ATTRIBUTE *given,
			enum template_use use)
{
	/* Whether a secret is unchanged is itself a secret. */
	bool same = old && !(rule->flags & SECRET) && attribute_equal(old, given);

	if (use == TEMPLATE_COPY && (same || (rule->flags & COPY)))
		return CKR_OK;
	if (!(rule->flags & CHANGE))
		return CKR_ATTRIBUTE_READ_ONLY;
	if (rule->kind == VALUE_BOOL && !same &&
	    (rule->flags & (*(CK_BBOOL *)given->pValue ? STAYS_FALSE : STAYS_TRUE)))
		return CKR_ATTRIBUTE_READ_ONLY;
	return CKR_OK;
}

static CK_RV apply_one(struct draft *draft, enum shape shape, CK_ATTRIBUTE given,
		       enum template_use use)
{
	const CK_ATTRIBUTE *old = attribute_find(draft->list, given.type);
	const struct rule *rule = find_rule(given.type, SHAPE_ANY);
	CK_BBOOL truth = CK_FALSE;
	CK_RV rv;

	if (!rule || (rule->flags & HIDDEN))
		return CKR_ATTRIBUTE_TYPE_INVALID;
	rule = find_rule(given.type, shape);
	if (!rule)
		return use == TEMPLATE_CHANGE ? CKR_ATTRIBUTE_TYPE_INVALID :
						CKR_TEMPLATE_INCONSISTENT;
	if (!well_formed(rule, &given))
		return CKR_ATTRIBUTE_VALUE_INVALID;
	if (rule->kind == VALUE_BOOL) {
		truth = *(CK_BBOOL *)given.pValue != CK_FALSE;
		given.pValue = &truth;
	}
	if (use == TEMPLATE_CREATE || use == TEMPLATE_GENERATE)
		rv = may_give(rule, old, &given, use);
	else
		rv = may_change(rule, old, &given, use);
	if (rv)
		return rv;
	if (rule->kind == VALUE_BOOL)
		draft_set_bool(draft, given.type, truth);
	else
		draft_set(draft, given.type, given.pValue, given.ulValueLen);
	return CKR_OK;
}

/* Other checks read a template's first value of a type, so a later one must not replace it. */
static CK_RV check_repeat(struct attributes template, const CK_ATTRIBUTE *given)
{
	const CK_ATTRIBUTE *first = attribute_find(template, given->type);

	return attribute_equal(first, given) ? CKR_OK : CKR_TEMPLATE_INCONSISTENT;
}

static CK_RV why_shapeless(struct attributes list)
{
	CK_OBJECT_CLASS kind = attribute_number(list, CKA_CLASS);
	CK_ATTRIBUTE_TYPE needed = CKA_CLASS;

	if (kind == CKO_CERTIFICATE)
		needed = CKA_CERTIFICATE_TYPE;
	else if (kind == CKO_PUBLIC_KEY || kind == CKO_PRIVATE_KEY || kind == CKO_SECRET_KEY)
		needed = CKA_KEY_TYPE;
	return attribute_find(list, needed) ? CKR_ATTRIBUTE_VALUE_INVALID : CKR_TEMPLATE_INCOMPLETE;
}

CK_RV schema_apply(struct draft *draft, struct attributes template, enum template_use use)
{
	struct attributes typed = use == TEMPLATE_CREATE ? template : draft->list;
	CK_RV rv = template_check(template);
	enum shape shape;

	if (rv)
		return rv;
	shape = schema_shape(typed);
	if (!shape)
		return why_shapeless(typed);
	for (size_t i = 0; i < template.count && !rv; i++) {
		rv = apply_one(draft, shape, template.items[i], use);
		/* For a new object, may_give() has seen to this. */
		if (!rv && (use == TEMPLATE_COPY || use == TEMPLATE_CHANGE))
			rv = check_repeat(template, &template.items[i]);
	}
	for (size_t i = 0; i < KW_ROWS(rules) && !rv && use == TEMPLATE_CREATE; i++)
		if ((rules[i].shapes & shape) && (rules[i].flags & NEEDED) &&
		    !attribute_find(draft->list, rules[i].type))
			rv = CKR_TEMPLATE_INCOMPLETE;
	return rv;
}

void schema_add_defaults(struct draft *draft)
{
	enum shape shape = schema_shape(draft->list);

	kw_for_each(rule, rules) {
		if (!(rule->shapes & shape) || (rule->flags & (NEEDED | OPTIONAL)) ||
		    attribute_find(draft->list, rule->type))
			continue;
		if (rule->kind == VALUE_BOOL)
			draft_set_bool(draft, rule->type, rule->flags & YES);
		else if (rule->type == CKA_KEY_GEN_MECHANISM)
			draft_set_number(draft, rule->type, CK_UNAVAILABLE_INFORMATION);
		else if (rule->kind == VALUE_NUMBER)
			draft_set_number(draft, rule->type, 0);
		else
			draft_set(draft, rule->type, NULL, 0);
	}
}

bool schema_fits(struct attributes list)
{
	enum shape shape = schema_shape(list);

	for (size_t i = 0; i < list.count; i++) {
		const struct rule *rule = find_rule(list.items[i].type, shape);

		if (!rule || !well_formed(rule, &list.items[i]))
			return false;
	}
	return shape;
}

CK_RV schema_may_read(struct attributes list, CK_ATTRIBUTE_TYPE type)
{
	const struct rule *rule = find_rule(type, schema_shape(list));

	if (!rule || (rule->flags & HIDDEN))
		return CKR_ATTRIBUTE_TYPE_INVALID;
	if ((rule->flags & SECRET) &&
	    (attribute_true(list, CKA_SENSITIVE) || !attribute_true(list, CKA_EXTRACTABLE)))
		return CKR_ATTRIBUTE_SENSITIVE;
	if (attribute_find(list, type))
		return CKR_OK;
	/* A stored secret key has no value until the user logs in. */
	return rule->flags & NEEDED ? CKR_ATTRIBUTE_SENSITIVE : CKR_ATTRIBUTE_TYPE_INVALID;
}

void schema_copy_without_secrets(struct draft *draft, struct attributes from)
{
	draft_start(draft, EMPTY_LIST);
	for (const CK_ATTRIBUTE *item = from.items; item < from.items + from.count; item++)
		if (!(find_rule(item->type, schema_shape(from))->flags & SECRET))
			draft_set(draft, item->type, item->pValue, item->ulValueLen);
}
