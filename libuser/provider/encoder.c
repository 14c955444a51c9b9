// SPDX-License-Identifier: BSD-2-Clause
/*
 * The encoders of keys that can be sealed. Without them OpenSSL would write a copy of our key, and a copy
 * loses the blob of a sealed key and the lack of a curve's seed, and cannot be on SM2's curve.
 * OpenSSL uses them only for our own keys, since they have no way to import another's.
 */
#include <string.h>

#include "dispatch.h"
#include "encoder_sealed.h"

/* PVK has a passphrase unless the program says otherwise, but its cipher is no use to us. */
#define PVK_CIPHER "AES-256-CBC"

struct format {
	const char *algorithm;
	const char *properties; /* from "output=" on, as the default provider has them */
};

struct encoder {
	const struct format *format;
	const OSSL_DISPATCH *functions; /* the default provider's for this format */
	void *software;
	char *cipher, *cipher_query;
	int pvk_level;
};

static bool writes(const struct format *format, const char *output)
{
	return !strncmp(strchr(format->properties, '=') + 1, output, strlen(output));
}

static const OSSL_DISPATCH *functions_for(const struct provider *provider,
					  const struct format *format)
{
	return software_algorithm(provider->software->encoders, format->algorithm,
				  format->properties);
}

static int does_selection(struct provider *provider, const struct format *format, int selection)
{
	const OSSL_DISPATCH *functions = functions_for(provider, format);
	OSSL_FUNC_encoder_does_selection_fn *does = FUNCTION(functions, ENCODER_DOES_SELECTION);

	return functions && (!does || does(provider->software_ctx, selection));
}

static const OSSL_PARAM *settable_params(struct provider *provider, const struct format *format)
{
	OSSL_FUNC_encoder_settable_ctx_params_fn *list = FUNCTION(functions_for(provider, format),
								  ENCODER_SETTABLE_CTX_PARAMS);

	return list ? list(provider->software_ctx) : NULL;
}

static void *create(struct provider *provider, const struct format *format)
{
	const OSSL_DISPATCH *functions = functions_for(provider, format);
	struct encoder *encoder = functions ? OPENSSL_zalloc(sizeof(*encoder)) : NULL;
	OSSL_FUNC_encoder_newctx_fn *create_software = FUNCTION(functions, ENCODER_NEWCTX);

	if (!encoder)
		return NULL;
	encoder->format = format;
	encoder->functions = functions;
	encoder->pvk_level = writes(format, "pvk");
	encoder->software = create_software(provider->software_ctx);
	if (encoder->software)
		return encoder;
	OPENSSL_free(encoder);
	return NULL;
}

static void destroy(void *context)
{
	struct encoder *encoder = context;
	OSSL_FUNC_encoder_freectx_fn *destroy_software;

	if (!encoder)
		return;
	destroy_software = FUNCTION(encoder->functions, ENCODER_FREECTX);
	destroy_software(encoder->software);
	OPENSSL_free(encoder->cipher_query);
	OPENSSL_free(encoder->cipher);
	OPENSSL_free(encoder);
}

/* A parameter with no text clears it. */
static bool note_text(const OSSL_PARAM *param, char **text)
{
	if (!param)
		return true;
	OPENSSL_free(*text);
	*text = NULL;
	return !param->data || OSSL_PARAM_get_utf8_string(param, text, 0);
}

static int set_params(void *context, const OSSL_PARAM params[])
{
	struct encoder *encoder = context;
	OSSL_FUNC_encoder_set_ctx_params_fn *set = FUNCTION(encoder->functions,
							    ENCODER_SET_CTX_PARAMS);
	const OSSL_PARAM *level = OSSL_PARAM_locate_const(params, OSSL_ENCODER_PARAM_ENCRYPT_LEVEL);

	if (level && writes(encoder->format, "pvk") &&
	    !OSSL_PARAM_get_int(level, &encoder->pvk_level))
		return 0;
	return note_text(OSSL_PARAM_locate_const(params, OSSL_ENCODER_PARAM_CIPHER),
			 &encoder->cipher) &&
	       note_text(OSSL_PARAM_locate_const(params, OSSL_ENCODER_PARAM_PROPERTIES),
			 &encoder->cipher_query) &&
	       (!set || set(encoder->software, params));
}

static int encode(void *context, OSSL_CORE_BIO *bio, const void *keydata,
		  const OSSL_PARAM abstract[], int selection,
		  OSSL_PASSPHRASE_CALLBACK *ask_passphrase, void *passphrase_argument)
{
	const struct encoder *encoder = context;
	const struct key *key = keydata;
	OSSL_FUNC_encoder_encode_fn *encode_software = FUNCTION(encoder->functions, ENCODER_ENCODE);
	struct sealed_output output = {
		.der = writes(encoder->format, "der"),
		.cipher = encoder->cipher	     ?:
				  encoder->pvk_level ? PVK_CIPHER :
						       NULL,
		.cipher_query = encoder->cipher_query,
		.ask_passphrase = ask_passphrase,
		.passphrase_argument = passphrase_argument,
	};

	if (key && key->blob && (selection & OSSL_KEYMGMT_SELECT_PRIVATE_KEY)) {
		if (writes(encoder->format, "text")) {
			if (!describe_sealed(key, bio))
				return 0;
			selection = EVP_PKEY_PUBLIC_KEY;
		} else if (!writes(encoder->format, "blob")) {
			/* As with an ordinary key, only PKCS#8 has room in DER for a passphrase. */
			if (output.der && !strstr(encoder->format->properties, "PrivateKeyInfo"))
				output.cipher = NULL;
			return encode_sealed(key, bio, &output);
		}
	}
	return encode_software(encoder->software, bio, key ? key->software : NULL, abstract,
			       selection, ask_passphrase, passphrase_argument);
}

#define STRUCTURE(X, name, algorithm, structure)                    \
	X(name##_der, algorithm, "output=der,structure=" structure) \
	X(name##_pem, algorithm, "output=pem,structure=" structure)

#define STANDARD(X, name, algorithm)                                         \
	X(name##_text, algorithm, "output=text")                             \
	STRUCTURE(X, name##_encrypted, algorithm, "EncryptedPrivateKeyInfo") \
	STRUCTURE(X, name##_private, algorithm, "PrivateKeyInfo")            \
	STRUCTURE(X, name##_public, algorithm, "SubjectPublicKeyInfo")

/* In the default provider's order, which decides when a program names no structure. */
/* clang-format off */
#define FORMATS(X)							\
	STANDARD(X, ml_dsa_44, "ML-DSA-44") \
	STANDARD(X, ml_dsa_65, "ML-DSA-65") \
	STANDARD(X, ml_dsa_87, "ML-DSA-87") \
	STANDARD(X, ml_kem_768, "ML-KEM-768") \
	STANDARD(X, ml_kem_1024, "ML-KEM-1024") \
	STANDARD(X, ed25519, "ED25519") \
	STANDARD(X, x25519, "X25519") \
	STANDARD(X, rsa_pss, "RSA-PSS") \
	STRUCTURE(X, rsa_pss_pkcs1, "RSA-PSS", "pkcs1") \
	X(rsa_text, "RSA", "output=text")				\
	STRUCTURE(X, rsa_specific, "RSA", "type-specific")		\
	X(rsa_msblob, "RSA", "output=msblob")				\
	X(rsa_pvk, "RSA", "output=pvk")					\
	STRUCTURE(X, rsa_encrypted, "RSA", "EncryptedPrivateKeyInfo")	\
	STRUCTURE(X, rsa_private, "RSA", "PrivateKeyInfo")		\
	STRUCTURE(X, rsa_public, "RSA", "SubjectPublicKeyInfo")		\
	STRUCTURE(X, rsa_named, "RSA", "rsa")				\
	STRUCTURE(X, rsa_pkcs1, "RSA", "pkcs1")				\
	X(ec_text, "EC", "output=text")					\
	STRUCTURE(X, ec_specific, "EC", "type-specific")		\
	X(ec_blob, "EC", "output=blob")					\
	STRUCTURE(X, ec_encrypted, "EC", "EncryptedPrivateKeyInfo")	\
	STRUCTURE(X, ec_private, "EC", "PrivateKeyInfo")		\
	STRUCTURE(X, ec_public, "EC", "SubjectPublicKeyInfo")		\
	STRUCTURE(X, ec_named, "EC", "ec")				\
	STRUCTURE(X, ec_x962, "EC", "X9.62")
/* clang-format on */

/* These calls come with nothing to say which format is meant. */
#define DEFINE_ENCODER(name, algorithm, properties)                      \
	static const struct format name = { algorithm, properties };     \
	static void *name##_create(void *provider)                       \
	{                                                                \
		return create(provider, &(name));                        \
	}                                                                \
	static int name##_does_selection(void *provider, int selection)  \
	{                                                                \
		return does_selection(provider, &(name), selection);     \
	}                                                                \
	static const OSSL_PARAM *name##_settable(void *provider)         \
	{                                                                \
		return settable_params(provider, &(name));               \
	}                                                                \
	static const OSSL_DISPATCH name##_functions[] = {                \
		DISPATCH(ENCODER_NEWCTX, name##_create),                 \
		DISPATCH(ENCODER_FREECTX, destroy),                      \
		DISPATCH(ENCODER_DOES_SELECTION, name##_does_selection), \
		DISPATCH(ENCODER_SET_CTX_PARAMS, set_params),            \
		DISPATCH(ENCODER_SETTABLE_CTX_PARAMS, name##_settable),  \
		DISPATCH(ENCODER_ENCODE, encode),                        \
		{},                                                      \
	};

#define LIST_ENCODER(name, algorithm, properties) \
	{ algorithm, PROPERTIES "," properties, name##_functions, "Keyway " algorithm " keys" },

FORMATS(DEFINE_ENCODER)

/* clang-format off */
const OSSL_ALGORITHM encoder_algorithms[] = { FORMATS(LIST_ENCODER) {} };
/* clang-format on */
