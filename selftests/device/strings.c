// SPDX-License-Identifier: GPL-2.0
/* Ed25519, ML-DSA and ML-KEM, whose keys are strings: published vectors, libcrypto, bad input. */
#include <openssl/evp.h>

#include "cavp.h"
#include "lib/harness.h"

#define SIGNERS (1 << KW_FAMILY_MESSAGE)
#define KEMS	(1 << KW_FAMILY_KEM)
#define SECRET	32

static struct key private_key(enum kw_key_type type, struct bytes value)
{
	return (struct key){ type, { [KW_STRING_PRIVATE] = value } };
}

static struct key public_key(enum kw_key_type type, struct bytes value)
{
	return (struct key){ type, { [KW_STRING_PUBLIC] = value } };
}

static struct key random_key(enum kw_key_type type)
{
	return private_key(type, bytes_random(kw_key_info(type)->private_bytes));
}

static struct result run(struct card *card, uint8_t opcode, struct key key, struct bytes src)
{
	size_t used = card->ram_used;
	struct result result = card_run(card, pubkey_request(opcode, &key, src));

	result.out = bytes_join(result.out, NO_BYTES);
	card->ram_used = used;
	return result;
}

static struct result run_with(struct card *card, uint8_t opcode, struct key key, struct bytes src,
			      struct kw_message_params params)
{
	struct request request = pubkey_request(opcode, &key, src);

	request.params.message = params;
	request.dst_length = opcode == KW_OP_SIGN ? KW_MAX_SIGNATURE_BYTES : 0;
	return card_run(card, request);
}

static EVP_PKEY *libcrypto_key(struct key key)
{
	const struct kw_key_info *row = kw_key_info(key.type);
	EVP_PKEY_CTX *ctx = EVP_PKEY_CTX_new_from_name(NULL, row->title, NULL);
	OSSL_PARAM params[] = {
		OSSL_PARAM_octet_string(key.type == KW_KEY_ED25519 ? "priv" : "seed",
					key.field[0].data, key.field[0].length),
		OSSL_PARAM_END,
	};
	EVP_PKEY *pkey = NULL;

	MUST(EVP_PKEY_fromdata_init(ctx) > 0 &&
	     EVP_PKEY_fromdata(ctx, &pkey, EVP_PKEY_KEYPAIR, params) > 0);
	EVP_PKEY_CTX_free(ctx);
	return pkey;
}

static struct bytes libcrypto_public(struct key key)
{
	struct bytes value = bytes_zero(KW_MAX_PUBLIC_BYTES);
	EVP_PKEY *pkey = libcrypto_key(key);

	MUST(EVP_PKEY_get_raw_public_key(pkey, value.data, &value.length));
	EVP_PKEY_free(pkey);
	return value;
}

/* Signs if @signature is empty, and otherwise verifies. Returns nothing for a bad signature. */
static struct bytes libcrypto_signature(struct key key, struct bytes message, struct bytes context,
					struct bytes signature)
{
	OSSL_PARAM all[] = {
		OSSL_PARAM_octet_string("context-string", context.data, context.length),
		OSSL_PARAM_END,
	};
	OSSL_PARAM *params = context.length ? all : NULL;
	EVP_PKEY *pkey = libcrypto_key(key);
	EVP_MD_CTX *ctx = EVP_MD_CTX_new();

	if (signature.length) {
		MUST(EVP_DigestVerifyInit_ex(ctx, NULL, NULL, NULL, NULL, pkey, params) > 0);
		if (EVP_DigestVerify(ctx, signature.data, signature.length, message.data,
				     message.length) <= 0)
			signature = NO_BYTES;
	} else {
		signature = bytes_zero(KW_MAX_SIGNATURE_BYTES);
		MUST(EVP_DigestSignInit_ex(ctx, NULL, NULL, NULL, NULL, pkey, params) > 0 &&
		     EVP_DigestSign(ctx, signature.data, &signature.length, message.data,
				    message.length) > 0);
	}
	EVP_MD_CTX_free(ctx);
	EVP_PKEY_free(pkey);
	return signature;
}

CARD_TEST(rfc_8032s_vectors)
{
	/* The private key, the public key, the message and the signature. */
	static const char *const vectors[][4] = {
		{ "9d61b19deffd5a60ba844af492ec2cc44449c5697b326919703bac031cae7f60",
		  "d75a980182b10ab7d54bfed3c964073a0ee172f3daa62325af021a68f707511a", "",
		  "e5564300c360ac729086e2cc806e828a84877f1eb8e5d974d873e06522490155"
		  "5fb8821590a33bacc61e39701cf9b46bd25bf5f0595bbe24655141438e7a100b" },
		{ "4ccd089b28ff96da9db6c346ec114e0f5b8a319f35aba624da8cf6ed4fb8a6fb",
		  "3d4017c3e843895a92b70aa74d1b7ebc9c982ccf2ec4968cc0cd55f12af4660c", "72",
		  "92a009a9f0d4cab8720e820b5f642540a2b27b5416503f8fb3762223ebdb69da"
		  "085ac1e43e15996e458f3613d0f11d8c387b2eaeb4302aeeb00d291612bb0c00" },
		{ "c5aa8df43f9f837bedb7442f31dcb7b166d38535076f094b85ce3a2e0b4458f7",
		  "fc51cd8e6218a1a38da47ed00230f0580816ed13ba3303ac5deb911548908025", "af82",
		  "6291d657deec24024827e69c3abe01a30ce548a284743a445e3680d7db5ac3ac"
		  "18ff9b538d16f290ae67f760984dc6594a7c15e9716ed28dc027beceea1ec40a" },
		{ "833fe62409237b9d62ec77587520911e9a759cec1d19755b7da901b96dca3d42",
		  "ec172b93ad5e563bf4932c70e1245034c35467ef2efd4d64ebf819683467e2bf",
		  "ddaf35a193617abacc417349ae20413112e6fa4e89a97ea20a9eeee64b55d39a"
		  "2192992a274fc1a836ba3c23a3feebbd454d4423643ce80e2a9ac94fa54ca49f",
		  "dc2a4459e7369633a52b1bf277839a00201009a3efbf3ecb69bea2186c26b589"
		  "09351fc9ac90b3ecfdfbc7c66431e0303dca179c138ac17ad9bef1177331a704" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(vectors); i++) {
		struct key key = private_key(KW_KEY_ED25519, bytes_hex(vectors[i][0]));
		struct bytes public = bytes_hex(vectors[i][1]), message = bytes_hex(vectors[i][2]);
		struct bytes signature = bytes_hex(vectors[i][3]);

		ASSERT_BYTES(public, run(card, KW_OP_PUBLIC, key, NO_BYTES).out);
		ASSERT_BYTES(signature, run(card, KW_OP_SIGN, key, message).out);
		EXPECT_STATUS(OK, run(card, KW_OP_VERIFY, public_key(KW_KEY_ED25519, public),
				      bytes_join(signature, message)));
	}
}

/* @fields is jq's, for the key, the input and the answer, given a test and its $group. */
static int passed_vectors(struct card *card, const char *file, const char *fields, uint8_t opcode,
			  enum kw_string_field field)
{
	char *command, *line = NULL;
	size_t room = 0;
	int count = 0;
	FILE *lines;

	MUST(asprintf(
		     &command,
		     "jq -r '.testGroups[] | . as $group | .tests[] | [$group.parameterSet, %s] | join(\",\")' \"$KEYWAY_CAVP_DIR/%s.json\"",
		     fields, file) > 0);
	lines = popen(command, "re");
	while (getline(&line, &room, lines) > 0) {
		char *rest = line, *title = strsep(&rest, ",");
		struct bytes value = bytes_hex(strsep(&rest, ","));
		struct bytes input = bytes_hex(strsep(&rest, ","));
		struct bytes answer = bytes_hex(strsep(&rest, "\n"));

		kw_for_each(row, kw_key_types) {
			struct key key = { .type = row->type };

			if (strcmp(row->title, title) != 0)
				continue;
			key.field[field] = value;
			MUST(answer.length &&
			     bytes_equal(answer, run(card, opcode, key, input).out));
			count++;
		}
	}
	MUST(!pclose(lines));
	free(command);
	free(line);
	printf("# %s: %d vectors\n", file, count);
	return count;
}

/* The card picks its own randomness, so a vector of encapsulation is run backwards. */
CARD_TEST(nists_vectors)
{
	if (!cavp_available())
		SKIP(return, CAVP_SKIP_REASON);
	EXPECT_LE(75, passed_vectors(card, "ML-DSA-keyGen-FIPS204", ".seed, \"\", .pk",
				     KW_OP_PUBLIC, KW_STRING_PRIVATE));
	EXPECT_LE(50, passed_vectors(card, "ML-KEM-keyGen-FIPS203", ".d + .z, \"\", .ek",
				     KW_OP_PUBLIC, KW_STRING_PRIVATE));
	EXPECT_LE(70, passed_vectors(card, "ML-KEM-encapDecap-FIPS203", ".dk // $group.dk, .c, .k",
				     KW_OP_DECAPSULATE, KW_STRING_EXPANDED));
}

CARD_TEST(generated_keys_are_libcryptos_and_fresh)
{
	for_each_type(type, SIGNERS | KEMS) {
		struct bytes pair =
			run(card, KW_OP_GENERATE, (struct key){ .type = type }, NO_BYTES).out;
		struct key key =
			private_key(type, bytes_slice(pair, 0, random_key(type).field[0].length));

		ASSERT_BYTES(bytes_join(key.field[0], libcrypto_public(key)), pair);
		EXPECT_FALSE(bytes_equal(
			pair,
			run(card, KW_OP_GENERATE, (struct key){ .type = type }, NO_BYTES).out));
	}
}

CARD_TEST(random_signatures_agree_with_libcrypto)
{
	for_each_type(type, SIGNERS) {
		for (int i = 0; i < 12; i++) {
			struct key key = random_key(type),
				   public = public_key(type, libcrypto_public(key));
			struct bytes message = bytes_random(i ? 1 + random_below(1 << i) : 0);
			struct bytes context =
				bytes_random(type == KW_KEY_ED25519 || i % 2 ? 0 : 255 - 23 * i);
			struct kw_message_params params = { .context_length = context.length };
			struct bytes text = bytes_join(message, context);
			struct bytes ours = run_with(card, KW_OP_SIGN, key, text, params).out;
			struct bytes all = bytes_join(
				libcrypto_signature(key, message, context, NO_BYTES), text);

			ASSERT_EQ(kw_key_info(type)->signature_bytes, ours.length);
			ASSERT_BYTES(ours, libcrypto_signature(key, message, context, ours));
			ASSERT_STATUS(OK, run_with(card, KW_OP_VERIFY, public, all, params));
			all.data[random_below(all.length)] ^= 1 << random_below(8);
			ASSERT_STATUS(BAD_SIGNATURE,
				      run_with(card, KW_OP_VERIFY, public, all, params));
		}
	}
}

/* An engine keeps libcrypto's context between commands. */
CARD_TEST(a_cached_key_remembers_no_context_and_no_prehashing)
{
	struct key key = random_key(KW_KEY_ML_DSA_44);
	struct request request = pubkey_request(KW_OP_SIGN, &key, bytes_random(64));
	const struct kw_message_params earlier[] = { { .context_length = 9 }, { .prehashed = 1 } };

	request.key_tag = 7;
	for (size_t i = 0; i < ARRAY_SIZE(earlier); i++) {
		struct bytes signature;

		request.params.message = earlier[i];
		ASSERT_STATUS(OK, card_run(card, request));
		request.params.message = (struct kw_message_params){};
		signature = card_run(card, request).out;
		ASSERT_NE(0, signature.length);
		ASSERT_BYTES(signature, libcrypto_signature(key, request.src, NO_BYTES, signature));
	}
}

CARD_TEST(random_secrets_agree_with_libcrypto)
{
	for (int i = 0; i < 8; i++) {
		for_each_type(type, KEMS) {
			struct key key = random_key(type);
			struct bytes both = run(card, KW_OP_ENCAPSULATE,
						public_key(type, libcrypto_public(key)), NO_BYTES)
						    .out;
			struct bytes ciphertext = bytes_slice(both, SECRET, both.length - SECRET);
			struct bytes secret = bytes_zero(SECRET);
			EVP_PKEY *pkey = libcrypto_key(key);
			EVP_PKEY_CTX *ctx = EVP_PKEY_CTX_new_from_pkey(NULL, pkey, NULL);

			/* Every other one is changed, which gives another secret and no error. */
			ciphertext = bytes_join(ciphertext, NO_BYTES);
			ciphertext.data[random_below(ciphertext.length)] ^= i % 2;
			MUST(EVP_PKEY_decapsulate_init(ctx, NULL) > 0 &&
			     EVP_PKEY_decapsulate(ctx, secret.data, &secret.length, ciphertext.data,
						  ciphertext.length) > 0);
			EXPECT_EQ(!(i % 2), bytes_equal(secret, bytes_slice(both, 0, SECRET)));
			ASSERT_BYTES(secret, run(card, KW_OP_DECAPSULATE, key, ciphertext).out);
			EVP_PKEY_CTX_free(ctx);
			EVP_PKEY_free(pkey);
		}
	}
}

CARD_TEST(bad_keys_are_refused)
{
	for_each_type(type, SIGNERS | KEMS) {
		const struct kw_key_info *row = kw_key_info(type);
		uint8_t private_opcode = row->family == KW_FAMILY_KEM ? KW_OP_DECAPSULATE :
									KW_OP_SIGN;
		struct key mismatched = random_key(type);

		for (int error = -1; error <= 1; error += 2) {
			EXPECT_STATUS(BAD_KEY,
				      run(card, KW_OP_CHECK,
					  private_key(type,
						      bytes_random(row->private_bytes + error)),
					  NO_BYTES));
			EXPECT_STATUS(BAD_KEY,
				      run(card, KW_OP_CHECK,
					  public_key(type, bytes_zero(row->public_bytes + error)),
					  NO_BYTES));
		}
		mismatched.field[KW_STRING_PUBLIC] = libcrypto_public(random_key(type));
		EXPECT_STATUS(BAD_KEY, run(card, KW_OP_CHECK, mismatched, NO_BYTES));
		EXPECT_STATUS(BAD_KEY,
			      run(card, private_opcode, public_key(type, mismatched.field[1]),
				  bytes_zero(row->ciphertext_bytes)));
	}
	/* FIPS 203 refuses a coefficient that is not reduced. */
	for_each_type(type, KEMS)
		EXPECT_STATUS(BAD_KEY,
			      run(card, KW_OP_ENCAPSULATE,
				  public_key(type,
					     bytes_filled(kw_key_info(type)->public_bytes, 0xff)),
				  NO_BYTES));
}

CARD_TEST(ed25519_accepts_no_bad_point_and_no_unreduced_scalar)
{
	struct key key = random_key(KW_KEY_ED25519);
	struct bytes signature = run(card, KW_OP_SIGN, key, NO_BYTES).out,
		     off_curve = bytes_zero(32);

	off_curve.data[0] = 2;
	EXPECT_STATUS(BAD_SIGNATURE,
		      run(card, KW_OP_VERIFY, public_key(KW_KEY_ED25519, off_curve), signature));
	signature.data[63] |= 0xe0;
	EXPECT_STATUS(BAD_SIGNATURE, run(card, KW_OP_VERIFY, key, signature));
}

CARD_TEST(bad_lengths_and_parameters_are_refused)
{
	const struct kw_message_params context = { .context_length = 5 }, mu = { .prehashed = 1 };
	struct key edwards = random_key(KW_KEY_ED25519), lattice = random_key(KW_KEY_ML_DSA_65);

	EXPECT_STATUS(BAD_COMMAND, run_with(card, KW_OP_SIGN, edwards, bytes_zero(64), context));
	EXPECT_STATUS(BAD_COMMAND, run_with(card, KW_OP_SIGN, edwards, bytes_zero(64), mu));
	EXPECT_STATUS(BAD_LENGTH, run_with(card, KW_OP_SIGN, lattice, bytes_zero(4), context));
	EXPECT_STATUS(BAD_LENGTH, run_with(card, KW_OP_SIGN, lattice, bytes_zero(63), mu));
	EXPECT_STATUS(BAD_LENGTH, run(card, KW_OP_VERIFY, edwards, bytes_zero(63)));
	EXPECT_STATUS(BAD_LENGTH, run(card, KW_OP_VERIFY, lattice, bytes_zero(3308)));
	EXPECT_STATUS(BAD_LENGTH, run(card, KW_OP_DECAPSULATE, random_key(KW_KEY_ML_KEM_768),
				      bytes_zero(1087)));
	EXPECT_STATUS(BAD_KEY, run(card, KW_OP_ENCAPSULATE, edwards, NO_BYTES));
	EXPECT_STATUS(BAD_KEY,
		      run(card, KW_OP_SIGN, random_key(KW_KEY_ML_KEM_768), bytes_zero(32)));
}

SEALING_TEST(a_blob_holds_the_private_value_as_the_manual_says)
{
	for_each_type(type, SIGNERS | KEMS) {
		struct key key = random_key(type), opened;
		struct bytes blob =
			card_run(card, seal_request(KW_OP_SEAL, &key, kw_key_info(type)->uses, 0))
				.out;

		opened = blob_open(master_key(MASTER_KEY_FILE), blob);
		ASSERT_EQ(type, opened.type);
		ASSERT_BYTES(key.field[0], opened.field[KW_STRING_PRIVATE]);
		ASSERT_BYTES(libcrypto_public(key), opened.field[KW_STRING_PUBLIC]);
	}
}

SEALING_TEST(a_sealed_aes_key_serves_its_own_modes_and_no_other)
{
	kw_for_each(cipher, kw_ciphers) {
		struct request plain = cipher_request(cipher->opcode, 32, 64), request = plain;

		for_each_type(type, 1 << KW_FAMILY_AES) {
			struct key key = private_key(type, plain.key), sealed;
			struct result result;

			sealed = blob_key(
				card_run(card, seal_request(KW_OP_SEAL, &key, KW_USE_CIPHER, 0))
					.out);
			request.key = key_encode(&sealed);
			request.flags |= KW_FLAG_TYPED_KEY;
			result = card_run(card, request);
			if ((type == KW_KEY_AES_XTS) != (cipher->opcode == KW_OP_AES_XTS)) {
				EXPECT_STATUS(FORBIDDEN, result);
				continue;
			}
			EXPECT_TRUE(bytes_equal(oracle_encrypt(&plain), result.out));
		}
	}
}

TEST_HARNESS_MAIN
