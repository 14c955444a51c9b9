// SPDX-License-Identifier: BSD-2-Clause
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "software.h"

struct set {
	struct software software;
	unsigned int users; /* with none, its libcrypto may have been unloaded */
	struct set *next;
};

/* The default provider, as one library context has it. */
struct source {
	OSSL_FUNC_provider_query_operation_fn *query;
	void *context;
};

static pthread_mutex_t sets_lock = PTHREAD_MUTEX_INITIALIZER;
static struct set *sets;

void *software_function(const OSSL_DISPATCH *table, int id)
{
	for (; table && table->function_id; table++)
		if (table->function_id == id)
			return table->function;
	return NULL;
}

static bool ends_with(const char *text, const char *end)
{
	size_t length = strlen(text), end_length = strlen(end);

	return length >= end_length && !strcasecmp(text + length - end_length, end);
}

const OSSL_DISPATCH *software_algorithm(const OSSL_ALGORITHM *algorithms, const char *name,
					const char *properties)
{
	size_t length = strlen(name);

	for (const OSSL_ALGORITHM *each = algorithms; each && each->algorithm_names; each++)
		if (strcspn(each->algorithm_names, ":") == length &&
		    !strncmp(each->algorithm_names, name, length) &&
		    ends_with(each->property_definition, properties))
			return each->implementation;
	return NULL;
}

/* The default provider's lists are constant, so they need not be given back. */
static const OSSL_ALGORITHM *list_algorithms(const struct source *provider, int operation)
{
	int no_store;

	return provider->query(provider->context, operation, &no_store);
}

static const OSSL_DISPATCH *find_algorithm(const struct source *provider, int operation,
					   const char *name, const char *properties)
{
	return software_algorithm(list_algorithms(provider, operation), name, properties);
}

static bool find_keymgmt(const struct source *provider, const char *name,
			 struct software_keymgmt *to)
{
	const OSSL_DISPATCH *table = find_algorithm(provider, OSSL_OP_KEYMGMT, name, "");

	to->create = FUNCTION(table, KEYMGMT_NEW);
	to->destroy = FUNCTION(table, KEYMGMT_FREE);
	to->dup = FUNCTION(table, KEYMGMT_DUP);
	to->has = FUNCTION(table, KEYMGMT_HAS);
	to->match = FUNCTION(table, KEYMGMT_MATCH);
	to->validate = FUNCTION(table, KEYMGMT_VALIDATE);
	to->import_key = FUNCTION(table, KEYMGMT_IMPORT);
	to->import_types = FUNCTION(table, KEYMGMT_IMPORT_TYPES);
	to->export_key = FUNCTION(table, KEYMGMT_EXPORT);
	to->export_types = FUNCTION(table, KEYMGMT_EXPORT_TYPES);
	to->get_params = FUNCTION(table, KEYMGMT_GET_PARAMS);
	to->gettable_params = FUNCTION(table, KEYMGMT_GETTABLE_PARAMS);
	to->gen_init = FUNCTION(table, KEYMGMT_GEN_INIT);
	to->gen_set_params = FUNCTION(table, KEYMGMT_GEN_SET_PARAMS);
	to->gen_settable_params = FUNCTION(table, KEYMGMT_GEN_SETTABLE_PARAMS);
	to->gen = FUNCTION(table, KEYMGMT_GEN);
	to->gen_cleanup = FUNCTION(table, KEYMGMT_GEN_CLEANUP);
	to->load = FUNCTION(table, KEYMGMT_LOAD);
	to->set_params = FUNCTION(table, KEYMGMT_SET_PARAMS);
	to->settable_params = FUNCTION(table, KEYMGMT_SETTABLE_PARAMS);
	to->gen_set_template = FUNCTION(table, KEYMGMT_GEN_SET_TEMPLATE);
	return table;
}

#define FIND_OPERATION(provider, operation, name, to)                                           \
	({                                                                                      \
		(to)->table = find_algorithm(provider, OSSL_OP_##operation, name, "");          \
		(to)->destroy = FUNCTION((to)->table, operation##_FREECTX);                     \
		(to)->dup = FUNCTION((to)->table, operation##_DUPCTX);                          \
		(to)->get_params = FUNCTION((to)->table, operation##_GET_CTX_PARAMS);           \
		(to)->gettable_params = FUNCTION((to)->table, operation##_GETTABLE_CTX_PARAMS); \
		(to)->set_params = FUNCTION((to)->table, operation##_SET_CTX_PARAMS);           \
		(to)->settable_params = FUNCTION((to)->table, operation##_SETTABLE_CTX_PARAMS); \
		(to)->table;                                                                    \
	})

/* Its keys and its one operation have the same name. */
#define FIND_BOTH(operation, name, kind, member)                   \
	(find_keymgmt(provider, name, &software->keymgmt[kind]) && \
	 FIND_OPERATION(provider, operation, name, &software->member))

static bool find_post_quantum(const struct source *provider, struct software *software)
{
	return FIND_BOTH(SIGNATURE, "ML-DSA-44", KIND_ML_DSA_44, ml_dsa_44) &&
	       FIND_BOTH(SIGNATURE, "ML-DSA-65", KIND_ML_DSA_65, ml_dsa_65) &&
	       FIND_BOTH(SIGNATURE, "ML-DSA-87", KIND_ML_DSA_87, ml_dsa_87) &&
	       FIND_BOTH(KEM, "ML-KEM-768", KIND_ML_KEM_768, ml_kem_768) &&
	       FIND_BOTH(KEM, "ML-KEM-1024", KIND_ML_KEM_1024, ml_kem_1024);
}

static bool find_all(const struct source *provider, struct software *software)
{
	software->dh_group_decoder = find_algorithm(provider, OSSL_OP_DECODER, "DH",
						    "structure=type-specific");
	software->has_post_quantum = find_post_quantum(provider, software);
	return FIND_BOTH(SIGNATURE, "ED25519", KIND_ED25519, ed25519) &&
	       find_keymgmt(provider, "RSA", &software->keymgmt[KIND_RSA]) &&
	       find_keymgmt(provider, "RSA-PSS", &software->keymgmt[KIND_RSA_PSS]) &&
	       find_keymgmt(provider, "EC", &software->keymgmt[KIND_EC]) &&
	       find_keymgmt(provider, "X25519", &software->keymgmt[KIND_X25519]) &&
	       find_keymgmt(provider, "DH", &software->keymgmt[KIND_DH]) &&
	       FIND_OPERATION(provider, SIGNATURE, "RSA", &software->rsa) &&
	       FIND_OPERATION(provider, SIGNATURE, "ECDSA", &software->ecdsa) &&
	       FIND_OPERATION(provider, ASYM_CIPHER, "RSA", &software->cipher) &&
	       FIND_OPERATION(provider, KEM, "RSA", &software->kem) &&
	       FIND_OPERATION(provider, KEYEXCH, "ECDH", &software->ecdh) &&
	       FIND_OPERATION(provider, KEYEXCH, "X25519", &software->x25519) &&
	       FIND_OPERATION(provider, KEYEXCH, "DH", &software->dh) && software->dh_group_decoder;
}

/* Call with sets_lock held. */
static struct set *set_for(const struct software *software)
{
	struct set *set;

	for (set = sets; set; set = set->next)
		if (!memcmp(&set->software, software, sizeof(*software)))
			return set;
	set = malloc(sizeof(*set));
	if (!set)
		return NULL;
	*set = (struct set){ .software = *software, .next = sets };
	sets = set;
	return set;
}

const struct software *software_get(const OSSL_DISPATCH *provider, void *context)
{
	struct source source = { FUNCTION(provider, PROVIDER_QUERY_OPERATION), context };
	struct software software = {
		.get_capabilities = FUNCTION(provider, PROVIDER_GET_CAPABILITIES),
	};
	struct set *set;

	if (!source.query || !software.get_capabilities || !find_all(&source, &software))
		return NULL;
	software.encoders = list_algorithms(&source, OSSL_OP_ENCODER);

	pthread_mutex_lock(&sets_lock);
	set = set_for(&software);
	if (set)
		set->users++;
	pthread_mutex_unlock(&sets_lock);
	return set ? &set->software : NULL;
}

void software_put(const struct software *software)
{
	pthread_mutex_lock(&sets_lock);
	for (struct set *set = sets; set; set = set->next)
		set->users -= &set->software == software;
	pthread_mutex_unlock(&sets_lock);
}

const struct software *software_any(void)
{
	struct set *set;

	pthread_mutex_lock(&sets_lock);
	for (set = sets; !set->users; set = set->next)
		;
	pthread_mutex_unlock(&sets_lock);
	return &set->software;
}
