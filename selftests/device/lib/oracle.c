// SPDX-License-Identifier: GPL-2.0
#include "oracle.h"

#include <openssl/core_names.h>
#include <openssl/evp.h>
#include <openssl/param_build.h>
#include <stdio.h>

#include "keys.h"
#include "reference.h"

size_t hash_size(enum kw_hash hash)
{
	return EVP_MD_get_size(reference_hash((int)hash));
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

static EVP_PKEY *pkey_of(const struct key *key)
{
	bool rsa = key->type == KW_KEY_RSA;
	EVP_PKEY_CTX *import = EVP_PKEY_CTX_new_from_name(NULL, rsa ? "RSA" : "EC", NULL);
	OSSL_PARAM_BLD *fields = OSSL_PARAM_BLD_new();
	EVP_PKEY *pkey = NULL;

	if (rsa) {
		for (int i = 0; i < KW_KEY_FIELDS && key->field[i].length; i++)
			OSSL_PARAM_BLD_push_BN(fields, rsa_field_name(i),
					       number_from(key->field[i]));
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
	return pkey;
}

/* libkeyway's numbers for schemes and hashes are the card's. */
static struct keyway_padding padding_of(struct kw_rsa_params params, struct bytes label)
{
	return (struct keyway_padding){
		.scheme = params.padding,
		.hash = params.hash,
		.mgf1_hash = params.mgf1_hash,
		.salt_length = params.salt_length,
		.label = { label.data, label.length },
	};
}

bool oracle_accepts_pair(const struct key *key)
{
	return EVP_PKEY_pairwise_check(EVP_PKEY_CTX_new(pkey_of(key), NULL)) == 1;
}

struct bytes oracle_sign(const struct key *key, struct kw_rsa_params params, struct bytes digest)
{
	struct keyway_padding padding = padding_of(params, (struct bytes){});
	struct bytes out = bytes_zero(KW_MAX_PUBKEY_BYTES);

	out.length = reference_sign(pkey_of(key), &padding, digest.data, digest.length, out.data,
				    out.length);
	return out;
}

bool oracle_verifies(const struct key *key, struct kw_rsa_params params, struct bytes signature,
		     struct bytes digest)
{
	struct keyway_padding padding = padding_of(params, (struct bytes){});

	return reference_verifies(pkey_of(key), &padding, digest.data, digest.length,
				  signature.data, signature.length);
}

static struct bytes rsa_crypt(const struct key *key, bool encrypt, struct keyway_padding padding,
			      struct bytes in)
{
	struct bytes out = bytes_zero(KW_MAX_PUBKEY_BYTES);

	out.length = reference_rsa(pkey_of(key), encrypt, &padding, in.data, in.length, out.data,
				   out.length);
	return out;
}

struct bytes oracle_rsa_encrypt(const struct key *key, struct kw_rsa_params params,
				struct bytes message, struct bytes label)
{
	return rsa_crypt(key, true, padding_of(params, label), message);
}

struct bytes oracle_rsa_decrypt(const struct key *key, struct kw_rsa_params params,
				struct bytes ciphertext, struct bytes label)
{
	return rsa_crypt(key, false, padding_of(params, label), ciphertext);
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
