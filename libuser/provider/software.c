// SPDX-License-Identifier: BSD-2-Clause
#include <openssl/provider.h>
#include <pthread.h>
#include <string.h>

#include "software.h"

struct software software;

void *software_function(const OSSL_DISPATCH *table, int id)
{
	for (; table->function_id; table++)
		if (table->function_id == id)
			return table->function;
	return NULL;
}

/* By the first of its names, and some text among its properties. */
static const OSSL_DISPATCH *find_algorithm(const OSSL_PROVIDER *provider, int operation,
					   const char *name, const char *property)
{
	const OSSL_DISPATCH *table = NULL;
	const OSSL_ALGORITHM *algorithms;
	size_t length = strlen(name);
	int no_store;

	algorithms = OSSL_PROVIDER_query_operation(provider, operation, &no_store);
	for (const OSSL_ALGORITHM *each = algorithms; each && each->algorithm_names; each++)
		if (strcspn(each->algorithm_names, ":") == length &&
		    !strncmp(each->algorithm_names, name, length) &&
		    strstr(each->property_definition, property))
			table = each->implementation;
	OSSL_PROVIDER_unquery_operation(provider, operation, algorithms);
	return table;
}

static bool find_keymgmt(const OSSL_PROVIDER *provider, const char *name,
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
	to->query_operation_name = software_function(table, OSSL_FUNC_KEYMGMT_QUERY_OPERATION_NAME);
	return true;
}

static bool find_signature(const OSSL_PROVIDER *provider, const char *name,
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

static bool find_cipher(const OSSL_PROVIDER *provider, const char *name, struct software_cipher *to)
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

static bool find_exchange(const OSSL_PROVIDER *provider, const char *name,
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

static bool find_group_decoder(const OSSL_PROVIDER *provider, const char *name,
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

static bool find_all(const OSSL_PROVIDER *provider)
{
	return find_keymgmt(provider, "RSA", &software.keymgmt[KIND_RSA]) &&
	       find_keymgmt(provider, "RSA-PSS", &software.keymgmt[KIND_RSA_PSS]) &&
	       find_keymgmt(provider, "EC", &software.keymgmt[KIND_EC]) &&
	       find_keymgmt(provider, "X25519", &software.keymgmt[KIND_X25519]) &&
	       find_keymgmt(provider, "DH", &software.keymgmt[KIND_DH]) &&
	       find_signature(provider, "RSA", &software.rsa) &&
	       find_signature(provider, "ECDSA", &software.ecdsa) &&
	       find_cipher(provider, "RSA", &software.cipher) &&
	       find_exchange(provider, "ECDH", &software.ecdh) &&
	       find_exchange(provider, "X25519", &software.x25519) &&
	       find_exchange(provider, "DH", &software.dh) &&
	       find_group_decoder(provider, "DH", &software.dh_group);
}

bool software_find(const OSSL_PROVIDER *provider)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	static bool found;
	bool result;

	pthread_mutex_lock(&lock);
	found = found || find_all(provider);
	result = found;
	pthread_mutex_unlock(&lock);
	return result;
}
