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
	for (; table->function_id; table++)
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

	if (!table)
		return false;
	to->create = software_function(table, OSSL_FUNC_KEYMGMT_NEW);
	to->destroy = software_function(table, OSSL_FUNC_KEYMGMT_FREE);
	to->dup = software_function(table, OSSL_FUNC_KEYMGMT_DUP);
	to->has = software_function(table, OSSL_FUNC_KEYMGMT_HAS);
	to->match = software_function(table, OSSL_FUNC_KEYMGMT_MATCH);
	to->validate = software_function(table, OSSL_FUNC_KEYMGMT_VALIDATE);
	to->import_key = software_function(table, OSSL_FUNC_KEYMGMT_IMPORT);
	to->import_types = software_function(table, OSSL_FUNC_KEYMGMT_IMPORT_TYPES);
	to->export_key = software_function(table, OSSL_FUNC_KEYMGMT_EXPORT);
	to->export_types = software_function(table, OSSL_FUNC_KEYMGMT_EXPORT_TYPES);
	to->get_params = software_function(table, OSSL_FUNC_KEYMGMT_GET_PARAMS);
	to->gettable_params = software_function(table, OSSL_FUNC_KEYMGMT_GETTABLE_PARAMS);
	to->gen_init = software_function(table, OSSL_FUNC_KEYMGMT_GEN_INIT);
	to->gen_set_params = software_function(table, OSSL_FUNC_KEYMGMT_GEN_SET_PARAMS);
	to->gen_settable_params = software_function(table, OSSL_FUNC_KEYMGMT_GEN_SETTABLE_PARAMS);
	to->gen = software_function(table, OSSL_FUNC_KEYMGMT_GEN);
	to->gen_cleanup = software_function(table, OSSL_FUNC_KEYMGMT_GEN_CLEANUP);
	to->load = software_function(table, OSSL_FUNC_KEYMGMT_LOAD);
	to->set_params = software_function(table, OSSL_FUNC_KEYMGMT_SET_PARAMS);
	to->settable_params = software_function(table, OSSL_FUNC_KEYMGMT_SETTABLE_PARAMS);
	to->gen_set_template = software_function(table, OSSL_FUNC_KEYMGMT_GEN_SET_TEMPLATE);
	return true;
}

static bool find_signature(const struct source *provider, const char *name,
			   struct software_signature *to)
{
	const OSSL_DISPATCH *table = find_algorithm(provider, OSSL_OP_SIGNATURE, name, "");

	if (!table)
		return false;
	to->context.destroy = software_function(table, OSSL_FUNC_SIGNATURE_FREECTX);
	to->context.dup = software_function(table, OSSL_FUNC_SIGNATURE_DUPCTX);
	to->context.get_params = software_function(table, OSSL_FUNC_SIGNATURE_GET_CTX_PARAMS);
	to->context.gettable_params = software_function(table,
							OSSL_FUNC_SIGNATURE_GETTABLE_CTX_PARAMS);
	to->context.set_params = software_function(table, OSSL_FUNC_SIGNATURE_SET_CTX_PARAMS);
	to->context.settable_params = software_function(table,
							OSSL_FUNC_SIGNATURE_SETTABLE_CTX_PARAMS);
	to->create = software_function(table, OSSL_FUNC_SIGNATURE_NEWCTX);
	to->sign_init = software_function(table, OSSL_FUNC_SIGNATURE_SIGN_INIT);
	to->sign = software_function(table, OSSL_FUNC_SIGNATURE_SIGN);
	to->verify_init = software_function(table, OSSL_FUNC_SIGNATURE_VERIFY_INIT);
	to->verify = software_function(table, OSSL_FUNC_SIGNATURE_VERIFY);
	to->recover_init = software_function(table, OSSL_FUNC_SIGNATURE_VERIFY_RECOVER_INIT);
	to->recover = software_function(table, OSSL_FUNC_SIGNATURE_VERIFY_RECOVER);
	return true;
}

static bool find_cipher(const struct source *provider, const char *name, struct software_cipher *to)
{
	const OSSL_DISPATCH *table = find_algorithm(provider, OSSL_OP_ASYM_CIPHER, name, "");

	if (!table)
		return false;
	to->context.destroy = software_function(table, OSSL_FUNC_ASYM_CIPHER_FREECTX);
	to->context.dup = software_function(table, OSSL_FUNC_ASYM_CIPHER_DUPCTX);
	to->context.get_params = software_function(table, OSSL_FUNC_ASYM_CIPHER_GET_CTX_PARAMS);
	to->context.gettable_params = software_function(table,
							OSSL_FUNC_ASYM_CIPHER_GETTABLE_CTX_PARAMS);
	to->context.set_params = software_function(table, OSSL_FUNC_ASYM_CIPHER_SET_CTX_PARAMS);
	to->context.settable_params = software_function(table,
							OSSL_FUNC_ASYM_CIPHER_SETTABLE_CTX_PARAMS);
	to->create = software_function(table, OSSL_FUNC_ASYM_CIPHER_NEWCTX);
	to->encrypt_init = software_function(table, OSSL_FUNC_ASYM_CIPHER_ENCRYPT_INIT);
	to->encrypt = software_function(table, OSSL_FUNC_ASYM_CIPHER_ENCRYPT);
	to->decrypt_init = software_function(table, OSSL_FUNC_ASYM_CIPHER_DECRYPT_INIT);
	to->decrypt = software_function(table, OSSL_FUNC_ASYM_CIPHER_DECRYPT);
	return true;
}

static bool find_kem(const struct source *provider, const char *name, struct software_kem *to)
{
	const OSSL_DISPATCH *table = find_algorithm(provider, OSSL_OP_KEM, name, "");

	if (!table)
		return false;
	to->context.destroy = software_function(table, OSSL_FUNC_KEM_FREECTX);
	to->context.dup = software_function(table, OSSL_FUNC_KEM_DUPCTX);
	to->context.get_params = software_function(table, OSSL_FUNC_KEM_GET_CTX_PARAMS);
	to->context.gettable_params = software_function(table, OSSL_FUNC_KEM_GETTABLE_CTX_PARAMS);
	to->context.set_params = software_function(table, OSSL_FUNC_KEM_SET_CTX_PARAMS);
	to->context.settable_params = software_function(table, OSSL_FUNC_KEM_SETTABLE_CTX_PARAMS);
	to->create = software_function(table, OSSL_FUNC_KEM_NEWCTX);
	to->encapsulate_init = software_function(table, OSSL_FUNC_KEM_ENCAPSULATE_INIT);
	to->encapsulate = software_function(table, OSSL_FUNC_KEM_ENCAPSULATE);
	to->decapsulate_init = software_function(table, OSSL_FUNC_KEM_DECAPSULATE_INIT);
	to->decapsulate = software_function(table, OSSL_FUNC_KEM_DECAPSULATE);
	return true;
}

static bool find_exchange(const struct source *provider, const char *name,
			  struct software_exchange *to)
{
	const OSSL_DISPATCH *table = find_algorithm(provider, OSSL_OP_KEYEXCH, name, "");

	if (!table)
		return false;
	to->context.destroy = software_function(table, OSSL_FUNC_KEYEXCH_FREECTX);
	to->context.dup = software_function(table, OSSL_FUNC_KEYEXCH_DUPCTX);
	to->context.get_params = software_function(table, OSSL_FUNC_KEYEXCH_GET_CTX_PARAMS);
	to->context.gettable_params = software_function(table,
							OSSL_FUNC_KEYEXCH_GETTABLE_CTX_PARAMS);
	to->context.set_params = software_function(table, OSSL_FUNC_KEYEXCH_SET_CTX_PARAMS);
	to->context.settable_params = software_function(table,
							OSSL_FUNC_KEYEXCH_SETTABLE_CTX_PARAMS);
	to->create = software_function(table, OSSL_FUNC_KEYEXCH_NEWCTX);
	to->init = software_function(table, OSSL_FUNC_KEYEXCH_INIT);
	to->set_peer = software_function(table, OSSL_FUNC_KEYEXCH_SET_PEER);
	to->derive = software_function(table, OSSL_FUNC_KEYEXCH_DERIVE);
	return true;
}

static bool find_group_decoder(const struct source *provider, const char *name,
			       struct software_decoder *to)
{
	const OSSL_DISPATCH *table = find_algorithm(provider, OSSL_OP_DECODER, name,
						    "structure=type-specific");

	if (!table)
		return false;
	to->create = software_function(table, OSSL_FUNC_DECODER_NEWCTX);
	to->destroy = software_function(table, OSSL_FUNC_DECODER_FREECTX);
	to->decode = software_function(table, OSSL_FUNC_DECODER_DECODE);
	return true;
}

static bool find_all(const struct source *provider, struct software *software)
{
	return find_keymgmt(provider, "RSA", &software->keymgmt[KIND_RSA]) &&
	       find_keymgmt(provider, "RSA-PSS", &software->keymgmt[KIND_RSA_PSS]) &&
	       find_keymgmt(provider, "EC", &software->keymgmt[KIND_EC]) &&
	       find_keymgmt(provider, "X25519", &software->keymgmt[KIND_X25519]) &&
	       find_keymgmt(provider, "DH", &software->keymgmt[KIND_DH]) &&
	       find_signature(provider, "RSA", &software->rsa) &&
	       find_signature(provider, "ECDSA", &software->ecdsa) &&
	       find_cipher(provider, "RSA", &software->cipher) &&
	       find_kem(provider, "RSA", &software->kem) &&
	       find_exchange(provider, "ECDH", &software->ecdh) &&
	       find_exchange(provider, "X25519", &software->x25519) &&
	       find_exchange(provider, "DH", &software->dh) &&
	       find_group_decoder(provider, "DH", &software->dh_group);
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
	struct source source = { software_function(provider, OSSL_FUNC_PROVIDER_QUERY_OPERATION),
				 context };
	struct software software = {
		.get_capabilities = software_function(provider,
						      OSSL_FUNC_PROVIDER_GET_CAPABILITIES),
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
