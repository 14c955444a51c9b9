// SPDX-License-Identifier: GPL-2.0
#include "oracle.h"

#include <openssl/core_names.h>
#include <openssl/evp.h>
#include <openssl/param_build.h>
#include <openssl/rsa.h>
#include <stdio.h>

#include "keys.h"

static const EVP_MD *hash_of(enum kw_hash hash)
{
	static const EVP_MD *(*const hashes[])(void) = {
		[KW_HASH_SHA1] = EVP_sha1,     [KW_HASH_SHA224] = EVP_sha224,
		[KW_HASH_SHA256] = EVP_sha256, [KW_HASH_SHA384] = EVP_sha384,
		[KW_HASH_SHA512] = EVP_sha512,
	};

	MUST(hash >= KW_HASH_SHA1 && hash <= KW_HASH_SHA512);
	return hashes[hash]();
}

size_t hash_size(enum kw_hash hash)
{
	return EVP_MD_get_size(hash_of(hash));
}

struct bytes oracle_encrypt(const struct request *request)
{
	static const char *const modes[] = { "ECB", "CBC", "CTR", "XTS", "GCM" };
	const struct kw_cipher_params *params = &request->params.cipher;
	int text_length = (int)(request->src.length - params->assoc_length);
	struct bytes out = bytes_zero(text_length + params->tag_length);
	EVP_CIPHER_CTX *context = EVP_CIPHER_CTX_new();
	char name[32];
	int done;

	snprintf(name, sizeof(name), "AES-%zu-%s",
		 request->key.length * (request->opcode == KW_OP_AES_XTS ? 4 : 8),
		 modes[request->opcode - KW_OP_AES_ECB]);
	MUST(EVP_EncryptInit(context, EVP_get_cipherbyname(name), request->key.data, params->iv));
	if (params->assoc_length)
		MUST(EVP_EncryptUpdate(context, NULL, &done, request->src.data,
				       (int)params->assoc_length));
	MUST(EVP_EncryptUpdate(context, out.data, &done, request->src.data + params->assoc_length,
			       text_length));
	MUST(done == text_length);
	if (params->tag_length)
		MUST(EVP_EncryptFinal(context, out.data + text_length, &done) &&
		     EVP_CIPHER_CTX_ctrl(context, EVP_CTRL_AEAD_GET_TAG, params->tag_length,
					 out.data + text_length));
	EVP_CIPHER_CTX_free(context);
	return out;
}

struct bytes oracle_power(struct bytes base, struct bytes exponent, struct bytes modulus)
{
	BIGNUM *power = BN_new();

	MUST(BN_mod_exp(power, number_from(base), number_from(exponent), number_from(modulus),
			BN_CTX_new()));
	return number_bytes(power, modulus.length);
}

static struct bytes uncompressed(struct bytes point)
{
	return bytes_join(bytes_hex("04"), point);
}

static EVP_PKEY_CTX *context_for(const struct key *key)
{
	static const char *const rsa_names[KW_KEY_FIELDS] = {
		OSSL_PKEY_PARAM_RSA_N,	       OSSL_PKEY_PARAM_RSA_E,
		OSSL_PKEY_PARAM_RSA_D,	       OSSL_PKEY_PARAM_RSA_FACTOR1,
		OSSL_PKEY_PARAM_RSA_FACTOR2,   OSSL_PKEY_PARAM_RSA_EXPONENT1,
		OSSL_PKEY_PARAM_RSA_EXPONENT2, OSSL_PKEY_PARAM_RSA_COEFFICIENT1,
	};
	bool rsa = key->type == KW_KEY_RSA;
	EVP_PKEY_CTX *import = EVP_PKEY_CTX_new_from_name(NULL, rsa ? "RSA" : "EC", NULL);
	OSSL_PARAM_BLD *fields = OSSL_PARAM_BLD_new();
	EVP_PKEY *pkey = NULL;

	if (rsa) {
		for (int i = 0; i < KW_KEY_FIELDS && key->field[i].length; i++)
			OSSL_PARAM_BLD_push_BN(fields, rsa_names[i], number_from(key->field[i]));
	} else {
		const char *group = OBJ_nid2sn(EC_GROUP_get_curve_name(curve_group(key->type)));
		struct bytes point = uncompressed(oracle_public(key));

		OSSL_PARAM_BLD_push_utf8_string(fields, OSSL_PKEY_PARAM_GROUP_NAME, group, 0);
		OSSL_PARAM_BLD_push_BN(fields, OSSL_PKEY_PARAM_PRIV_KEY,
				       number_from(key->field[KW_EC_PRIVATE]));
		OSSL_PARAM_BLD_push_octet_string(fields, OSSL_PKEY_PARAM_PUB_KEY, point.data,
						 point.length);
	}
	MUST(EVP_PKEY_fromdata_init(import) > 0);
	MUST(EVP_PKEY_fromdata(import, &pkey, EVP_PKEY_KEYPAIR, OSSL_PARAM_BLD_to_param(fields)) >
	     0);
	return EVP_PKEY_CTX_new(pkey, NULL);
}

static EVP_PKEY_CTX *begin(int (*init)(EVP_PKEY_CTX *), const struct key *key,
			   struct kw_rsa_params params, struct bytes label)
{
	static const int paddings[] = {
		[KW_PADDING_NONE] = RSA_NO_PADDING,
		[KW_PADDING_PKCS1] = RSA_PKCS1_PADDING,
		[KW_PADDING_PSS] = RSA_PKCS1_PSS_PADDING,
		[KW_PADDING_OAEP] = RSA_PKCS1_OAEP_PADDING,
	};
	EVP_PKEY_CTX *context = context_for(key);

	MUST(init(context) > 0);
	if (key->type != KW_KEY_RSA)
		return context;
	MUST(EVP_PKEY_CTX_set_rsa_padding(context, paddings[params.padding]) > 0);
	if (params.padding == KW_PADDING_OAEP)
		MUST(EVP_PKEY_CTX_set_rsa_oaep_md(context, hash_of(params.hash)) > 0);
	else if (params.hash)
		MUST(EVP_PKEY_CTX_set_signature_md(context, hash_of(params.hash)) > 0);
	if (params.mgf1_hash)
		MUST(EVP_PKEY_CTX_set_rsa_mgf1_md(context, hash_of(params.mgf1_hash)) > 0);
	if (params.padding == KW_PADDING_PSS)
		MUST(EVP_PKEY_CTX_set_rsa_pss_saltlen(context, params.salt_length) > 0);
	if (label.length)
		MUST(EVP_PKEY_CTX_set0_rsa_oaep_label(context,
						      OPENSSL_memdup(label.data, label.length),
						      (int)label.length) > 0);
	return context;
}

bool oracle_accepts_pair(const struct key *key)
{
	return EVP_PKEY_pairwise_check(context_for(key)) == 1;
}

struct bytes oracle_sign(const struct key *key, struct kw_rsa_params params, struct bytes digest)
{
	EVP_PKEY_CTX *context = begin(EVP_PKEY_sign_init, key, params, (struct bytes){});
	struct bytes out = bytes_zero(KW_MAX_PUBKEY_BYTES);
	const uint8_t *der = out.data;
	ECDSA_SIG *pair;

	MUST(EVP_PKEY_sign(context, out.data, &out.length, digest.data, digest.length) > 0);
	if (key->type == KW_KEY_RSA)
		return out;
	pair = d2i_ECDSA_SIG(NULL, &der, (long)out.length);
	return bytes_join(number_bytes(ECDSA_SIG_get0_r(pair), curve_size(key->type)),
			  number_bytes(ECDSA_SIG_get0_s(pair), curve_size(key->type)));
}

bool oracle_verifies(const struct key *key, struct kw_rsa_params params, struct bytes signature,
		     struct bytes digest)
{
	EVP_PKEY_CTX *context = begin(EVP_PKEY_verify_init, key, params, (struct bytes){});

	if (key->type != KW_KEY_RSA) {
		size_t size = curve_size(key->type);
		ECDSA_SIG *pair = ECDSA_SIG_new();

		if (signature.length != 2 * size)
			return false;
		ECDSA_SIG_set0(pair, number_from(bytes_slice(signature, 0, size)),
			       number_from(bytes_slice(signature, size, size)));
		signature.data = NULL;
		signature.length = i2d_ECDSA_SIG(pair, &signature.data);
	}
	return EVP_PKEY_verify(context, signature.data, signature.length, digest.data,
			       digest.length) == 1;
}

struct bytes oracle_rsa_encrypt(const struct key *key, struct kw_rsa_params params,
				struct bytes message, struct bytes label)
{
	struct bytes out = bytes_zero(KW_MAX_PUBKEY_BYTES);

	MUST(EVP_PKEY_encrypt(begin(EVP_PKEY_encrypt_init, key, params, label), out.data,
			      &out.length, message.data, message.length) > 0);
	return out;
}

struct bytes oracle_rsa_decrypt(const struct key *key, struct kw_rsa_params params,
				struct bytes ciphertext, struct bytes label)
{
	struct bytes out = bytes_zero(KW_MAX_PUBKEY_BYTES);

	MUST(EVP_PKEY_decrypt(begin(EVP_PKEY_decrypt_init, key, params, label), out.data,
			      &out.length, ciphertext.data, ciphertext.length) > 0);
	return out;
}

/* The private value times a point, or times the generator if the point is empty. */
static struct bytes ec_multiply(const struct key *key, struct bytes point)
{
	EC_GROUP *group = curve_group(key->type);
	EC_POINT *product = EC_POINT_dup(EC_GROUP_get0_generator(group), group);
	struct bytes encoded = uncompressed(point);

	if (point.length)
		MUST(EC_POINT_oct2point(group, product, encoded.data, encoded.length, NULL));
	MUST(EC_POINT_mul(group, product, NULL, product, number_from(key->field[KW_EC_PRIVATE]),
			  NULL));
	encoded.length = EC_POINT_point2buf(group, product, POINT_CONVERSION_UNCOMPRESSED,
					    &encoded.data, NULL);
	return bytes_slice(encoded, 1, 2 * curve_size(key->type));
}

static struct bytes x25519(struct bytes scalar, struct bytes point)
{
	EVP_PKEY *own = EVP_PKEY_new_raw_private_key(EVP_PKEY_X25519, NULL, scalar.data,
						     scalar.length);
	EVP_PKEY *peer = EVP_PKEY_new_raw_public_key(EVP_PKEY_X25519, NULL, point.data,
						     point.length);
	EVP_PKEY_CTX *context = EVP_PKEY_CTX_new(own, NULL);
	struct bytes out = bytes_zero(X25519_SIZE);

	MUST(EVP_PKEY_derive_init(context) > 0 && EVP_PKEY_derive_set_peer(context, peer) > 0 &&
	     EVP_PKEY_derive(context, out.data, &out.length) > 0);
	return out;
}

struct bytes oracle_public(const struct key *key)
{
	if (key->type == KW_KEY_DH)
		return oracle_agree(key, key->field[KW_DH_G]);
	if (key->type == KW_KEY_X25519)
		return oracle_agree(key, bytes_join(bytes_hex("09"), bytes_zero(X25519_SIZE - 1)));
	return ec_multiply(key, (struct bytes){});
}

struct bytes oracle_agree(const struct key *key, struct bytes peer)
{
	if (key->type == KW_KEY_DH)
		return oracle_power(peer, key->field[KW_DH_PRIVATE], key->field[KW_DH_P]);
	if (key->type == KW_KEY_X25519)
		return x25519(key->field[KW_EC_PRIVATE], peer);
	return bytes_slice(ec_multiply(key, peer), 0, curve_size(key->type));
}
