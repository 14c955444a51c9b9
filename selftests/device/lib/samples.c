// SPDX-License-Identifier: GPL-2.0
#include "samples.h"

#include "blob.h"
#include "keys.h"
#include "oracle.h"

static struct samples samples;

static void add(struct request request)
{
	MUST(samples.count < ARRAY_SIZE(samples.request));
	samples.request[samples.count++] = request;
}

static void add_cipher(struct request encryption)
{
	add(encryption);
	add(decryption_of(encryption, oracle_encrypt(&encryption)));
}

static void add_signature(struct key private_key, struct key public_key,
			  struct kw_rsa_params params)
{
	struct bytes digest = bytes_random(hash_size(KW_HASH_SHA256));

	add(rsa_request(KW_OP_SIGN, &private_key, params, digest));
	add(rsa_request(KW_OP_VERIFY, &public_key, params,
			bytes_join(oracle_sign(&private_key, params, digest), digest)));
}

static void add_encryption(struct key key, struct kw_rsa_params params, struct bytes message)
{
	struct bytes label = bytes_random(params.label_length);
	struct key public_key = key_up_to(key, KW_RSA_D);

	add(rsa_request(KW_OP_RSA_ENCRYPT, &public_key, params, bytes_join(message, label)));
	add(rsa_request(KW_OP_RSA_DECRYPT, &key, params,
			bytes_join(oracle_rsa_encrypt(&key, params, message, label), label)));
}

static void add_rsa(void)
{
	struct kw_rsa_params params = {};
	struct key key = rsa_key(KW_RSA_MIN_BITS);
	struct key public_key = key_up_to(key, KW_RSA_D);

	add(pubkey_request(KW_OP_CHECK, &key, bytes_zero(0)));
	add(rsa_request(KW_OP_RSA_DECRYPT, &key,
			(struct kw_rsa_params){ .padding = KW_PADDING_TLS, .tls_version = 0x0303 },
			number_plus(key.field[KW_RSA_N], -2)));
	add_encryption(key, params, number_plus(key.field[KW_RSA_N], -2));
	params.padding = KW_PADDING_PKCS1;
	add_encryption(key, params, bytes_random(48));
	add_signature(key_up_to(key, KW_RSA_P), public_key, params);
	params.hash = KW_HASH_SHA256;
	add_signature(key, public_key, params);
	params.padding = KW_PADDING_PSS;
	params.mgf1_hash = KW_HASH_SHA1;
	params.salt_length = 20;
	add_signature(key, public_key, params);
	params.padding = KW_PADDING_OAEP;
	params.salt_length = 0;
	params.label_length = 5;
	add_encryption(key, params, bytes_random(16));
}

static void add_agreement(struct key key, unsigned int private_field)
{
	struct key group = key_up_to(key, private_field);

	add(pubkey_request(KW_OP_GENERATE, &group, bytes_zero(0)));
	add(pubkey_request(KW_OP_PUBLIC, &key, bytes_zero(0)));
	add(pubkey_request(KW_OP_AGREE, &key, oracle_public(&key)));
	add(pubkey_request(KW_OP_CHECK, &group, oracle_public(&key)));
}

static void add_sealing(struct key key, uint8_t uses, struct kw_rsa_params signing)
{
	struct key sealed = sealed_key(MASTER_KEY_FILE, key, uses);
	struct key old = sealed_key(OTHER_MASTER_KEY_FILE, key, uses);

	add(seal_request(KW_OP_SEAL, &key, uses, 0));
	add(seal_request(KW_OP_RESEAL, &old, 0, 0));
	add(rsa_request(KW_OP_SIGN, &sealed, signing, bytes_random(32)));
	if (uses & KW_USE_AGREE)
		add(pubkey_request(KW_OP_AGREE, &sealed, oracle_public(&key)));
	else
		add(pubkey_request(KW_OP_RSA_DECRYPT, &sealed, bytes_random(32)));
}

const struct samples *samples_get(void)
{
	if (samples.count)
		return &samples;
	add_cipher(cipher_request(KW_OP_AES_ECB, 16, 48));
	add_cipher(cipher_request(KW_OP_AES_CBC, 24, 80));
	add_cipher(cipher_request(KW_OP_AES_CTR, 32, 71));
	add_cipher(cipher_request(KW_OP_AES_XTS, 32, 64));
	add_cipher(cipher_request(KW_OP_AES_XTS, 64, 53));
	add_cipher(gcm_request(13, 50, 16));
	add_cipher(gcm_request(0, 17, 4));
	add_rsa();
	for_each_type(type, CURVES) {
		struct key key = ec_key(type);

		add_signature(key, ec_public_key(&key), (struct kw_rsa_params){});
		add_agreement(key, KW_EC_PRIVATE);
	}
	add_agreement(ec_key(KW_KEY_X25519), KW_EC_PRIVATE);
	add_agreement(dh_key(KW_DH_MIN_BITS), KW_DH_PRIVATE);
	add_sealing(rsa_key(KW_RSA_MIN_BITS), RSA_USES,
		    (struct kw_rsa_params){ .padding = KW_PADDING_PKCS1 });
	add_sealing(ec_key(KW_KEY_P256), EC_USES, (struct kw_rsa_params){});
	add(seal_request(KW_OP_GENERATE_SEALED, &(struct key){ .type = KW_KEY_P256 }, EC_USES, 0));
	add((struct request){ .opcode = KW_OP_FORGET, .key_tag = 1 });
	return &samples;
}
