// SPDX-License-Identifier: GPL-2.0
/* The RSA commands, against libcrypto. */
#include "lib/harness.h"

static const struct kw_rsa_params raw = { .padding = KW_PADDING_NONE };
static const struct kw_rsa_params pkcs1 = { .padding = KW_PADDING_PKCS1 };
static const struct kw_rsa_params pkcs1_sha256 = { .padding = KW_PADDING_PKCS1,
						   .hash = KW_HASH_SHA256 };

static struct kw_rsa_params masked(enum kw_padding padding, int hash, int mgf1_hash)
{
	return (struct kw_rsa_params){ .padding = padding, .hash = hash, .mgf1_hash = mgf1_hash };
}

static struct result run(struct card *card, uint8_t opcode, struct key key,
			 struct kw_rsa_params params, struct bytes src)
{
	if (opcode == KW_OP_RSA_ENCRYPT || opcode == KW_OP_VERIFY)
		key = key_up_to(key, KW_RSA_D);
	return card_run(card, rsa_request(opcode, &key, params, src));
}

static struct bytes below_modulus(struct key key)
{
	struct bytes number = bytes_random(key.field[KW_RSA_N].length);

	number.data[0] = 0;
	return number;
}

/* The message starts with a zero byte, which must come back. */
static bool raw_round_trip(struct card *card, struct key key)
{
	struct bytes message = below_modulus(key);
	struct bytes power = oracle_power(message, key.field[KW_RSA_E], key.field[KW_RSA_N]);

	return bytes_equal(power, run(card, KW_OP_RSA_ENCRYPT, key, raw, message).out) &&
	       bytes_equal(message, run(card, KW_OP_RSA_DECRYPT, key, raw, power).out);
}

CARD_TEST(every_size_works_with_and_without_crt_values)
{
	static const unsigned int sizes[] = { 1024, 1025, 2048, 3072, 4096 };

	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		struct key key = rsa_key(sizes[i]);

		EXPECT_TRUE(raw_round_trip(card, key));
		EXPECT_TRUE(raw_round_trip(card, key_up_to(key, KW_RSA_P)));
	}
}

CARD_TEST(keys_with_p_below_q_or_an_exponent_of_3_work)
{
	struct key key = rsa_key(2048);
	struct bytes p = key.field[KW_RSA_P], q = key.field[KW_RSA_Q];

	EXPECT_TRUE(raw_round_trip(card, rsa_key_from_primes(q, p, key.field[KW_RSA_E])));
	EXPECT_TRUE(raw_round_trip(card, rsa_key_from_primes(p, q, bytes_hex("03"))));
}

CARD_TEST(leading_zeros_in_a_key_change_nothing)
{
	struct key key = rsa_key(1024), padded = key;
	struct bytes digest = bytes_random(32);

	for (int i = 0; i < KW_KEY_FIELDS; i++)
		padded.field[i] = bytes_join(bytes_zero(1 + i), key.field[i]);
	ASSERT_BYTES(oracle_sign(&key, pkcs1_sha256, digest),
		     run(card, KW_OP_SIGN, padded, pkcs1_sha256, digest).out);
}

/* One faulty CRT result would give away the primes. */
CARD_TEST(a_wrong_crt_value_never_gives_a_wrong_signature)
{
	struct key key = rsa_key(1024);
	struct bytes digest = bytes_random(32);
	struct bytes signature = oracle_sign(&key, pkcs1_sha256, digest);

	for (int i = KW_RSA_P; i <= KW_RSA_QINV; i++) {
		struct key damaged = key;
		struct result result;

		damaged.field[i] = bytes_with_bit_flipped(key.field[i], 9);
		result = run(card, KW_OP_SIGN, damaged, pkcs1_sha256, digest);
		EXPECT_TRUE(result.status == KW_STATUS_BAD_KEY ||
			    bytes_equal(signature, result.out));
	}
}

CARD_TEST(results_keep_their_leading_zeros)
{
	struct key key = rsa_key(1024);
	struct bytes one = number_plus(bytes_zero(128), 1);
	struct bytes digest, signature;

	ASSERT_BYTES(one, run(card, KW_OP_RSA_ENCRYPT, key, raw, one).out);
	ASSERT_BYTES(one, run(card, KW_OP_RSA_DECRYPT, key, raw, one).out);
	do {
		digest = bytes_random(32);
		signature = oracle_sign(&key, pkcs1_sha256, digest);
	} while (signature.data[0]);
	ASSERT_BYTES(signature, run(card, KW_OP_SIGN, key, pkcs1_sha256, digest).out);
	EXPECT_STATUS(OK,
		      run(card, KW_OP_VERIFY, key, pkcs1_sha256, bytes_join(signature, digest)));
}

CARD_TEST(input_must_be_below_the_modulus)
{
	struct key key = rsa_key(1024);
	struct bytes n = key.field[KW_RSA_N];

	for (int opcode = KW_OP_RSA_ENCRYPT; opcode <= KW_OP_RSA_DECRYPT; opcode++) {
		ASSERT_BYTES(number_plus(n, -1),
			     run(card, opcode, key, raw, number_plus(n, -1)).out);
		EXPECT_STATUS(BAD_INPUT, run(card, opcode, key, raw, n));
		EXPECT_STATUS(BAD_INPUT, run(card, opcode, key, raw, number_plus(n, 1)));
	}
	EXPECT_STATUS(BAD_INPUT, run(card, KW_OP_RSA_DECRYPT, key, pkcs1, n));
	EXPECT_STATUS(BAD_SIGNATURE,
		      run(card, KW_OP_VERIFY, key, pkcs1_sha256, bytes_join(n, bytes_zero(32))));
}

CARD_TEST(pkcs1_signatures_match_libcrypto_for_every_hash)
{
	struct key key = rsa_key(2048);

	for (int hash = KW_HASH_NONE; hash <= KW_HASH_SHA512; hash++) {
		struct kw_rsa_params params = { .padding = KW_PADDING_PKCS1, .hash = hash };
		/* With no hash, TLS 1.1's MD5 and SHA-1 side by side. */
		struct bytes digest = bytes_random(hash ? hash_size(hash) : 36);
		struct bytes signature = oracle_sign(&key, params, digest);
		struct bytes both = bytes_join(signature, digest);

		ASSERT_BYTES(signature, run(card, KW_OP_SIGN, key, params, digest).out);
		EXPECT_STATUS(OK, run(card, KW_OP_VERIFY, key, params, both));
		EXPECT_STATUS(BAD_SIGNATURE, run(card, KW_OP_VERIFY, key, params,
						 bytes_with_bit_flipped(both, 7)));
		EXPECT_STATUS(BAD_SIGNATURE, run(card, KW_OP_VERIFY, key, params,
						 bytes_with_bit_flipped(both, both.length - 1)));
	}
}

CARD_TEST(pss_interoperates_for_every_hash_and_salt)
{
	struct key key = rsa_key(2048);

	for (int i = 0; i < 25; i++) {
		struct kw_rsa_params params = masked(KW_PADDING_PSS, 1 + i / 5, 1 + i % 5);
		struct bytes digest = bytes_random(hash_size(params.hash));
		size_t salts[] = { 0, digest.length, 256 - digest.length - 2 };
		struct bytes both;

		params.salt_length = salts[i % 3];
		ASSERT_TRUE(oracle_verifies(
			&key, params, run(card, KW_OP_SIGN, key, params, digest).out, digest));
		both = bytes_join(oracle_sign(&key, params, digest), digest);
		EXPECT_STATUS(OK, run(card, KW_OP_VERIFY, key, params, both));
		params.salt_length = 1;
		EXPECT_STATUS(BAD_SIGNATURE, run(card, KW_OP_VERIFY, key, params, both));
		params.salt_length = KW_SALT_ANY;
		EXPECT_STATUS(OK, run(card, KW_OP_VERIFY, key, params, both));
	}
}

/* With 1025 bits, the encoded message is a byte shorter than the modulus. */
CARD_TEST(pss_salt_is_fresh_and_must_fit)
{
	struct kw_rsa_params params = masked(KW_PADDING_PSS, KW_HASH_SHA256, KW_HASH_SHA256);
	struct bytes digest = bytes_random(32);
	struct key key = rsa_key(1025);
	struct bytes first;

	params.salt_length = 128 - 32 - 2;
	first = run(card, KW_OP_SIGN, key, params, digest).out;
	ASSERT_TRUE(oracle_verifies(&key, params, first, digest));
	EXPECT_FALSE(bytes_equal(first, run(card, KW_OP_SIGN, key, params, digest).out));
	params.salt_length++;
	EXPECT_STATUS(BAD_LENGTH, run(card, KW_OP_SIGN, key, params, digest));
	params.salt_length = KW_SALT_ANY;
	EXPECT_STATUS(BAD_COMMAND, run(card, KW_OP_SIGN, key, params, digest));
}

static bool encryption_interoperates(struct card *card, struct key key, struct kw_rsa_params params,
				     size_t length)
{
	struct bytes message = bytes_random(length), label = bytes_random(params.label_length);
	struct bytes theirs = oracle_rsa_encrypt(&key, params, message, label);
	struct result ours = run(card, KW_OP_RSA_ENCRYPT, key, params, bytes_join(message, label));
	struct result plain = run(card, KW_OP_RSA_DECRYPT, key, params, bytes_join(theirs, label));

	return ours.status == KW_STATUS_OK && plain.status == KW_STATUS_OK &&
	       bytes_equal(message, oracle_rsa_decrypt(&key, params, ours.out, label)) &&
	       bytes_equal(message, plain.out);
}

CARD_TEST(pkcs1_encryption_interoperates_up_to_its_limit)
{
	struct key key = rsa_key(2048);

	EXPECT_TRUE(encryption_interoperates(card, key, pkcs1, 0));
	EXPECT_TRUE(encryption_interoperates(card, key, pkcs1, 48));
	EXPECT_TRUE(encryption_interoperates(card, key, pkcs1, 256 - 11));
	EXPECT_STATUS(BAD_LENGTH, run(card, KW_OP_RSA_ENCRYPT, key, pkcs1, bytes_zero(256 - 10)));
}

CARD_TEST(oaep_interoperates_for_every_hash_up_to_its_limit)
{
	struct key key = rsa_key(2048);

	for (int i = 0; i < 25; i++) {
		struct kw_rsa_params params = masked(KW_PADDING_OAEP, 1 + i / 5, 1 + i % 5);
		size_t longest = 256 - 2 * hash_size(params.hash) - 2;

		EXPECT_STATUS(BAD_LENGTH,
			      run(card, KW_OP_RSA_ENCRYPT, key, params, bytes_zero(longest + 1)));
		params.label_length = i % 2 * random_below(300);
		EXPECT_TRUE(encryption_interoperates(card, key, params, longest * (i % 3) / 2));
	}
}

CARD_TEST(bad_oaep_padding_gives_bad_tag_and_no_plaintext)
{
	struct kw_rsa_params params = masked(KW_PADDING_OAEP, KW_HASH_SHA256, KW_HASH_SHA256);
	struct bytes label = bytes_random(4);
	struct key key = rsa_key(1024);
	struct bytes src = bytes_join(oracle_rsa_encrypt(&key, params, label, label), label);

	params.label_length = label.length;
	for (size_t i = 126; i < src.length; i++) {
		struct result result = run(card, KW_OP_RSA_DECRYPT, key, params,
					   bytes_with_bit_flipped(src, i));

		EXPECT_STATUS(BAD_TAG, result);
		EXPECT_TRUE(all_bytes_are(result.dst.data, result.dst.length, UNTOUCHED));
	}
}

CARD_TEST(bad_pkcs1_padding_gives_bad_tag)
{
	struct key key = rsa_key(1024);
	struct bytes block = bytes_join(bytes_hex("0003"), bytes_random(126));
	struct bytes src = oracle_power(block, key.field[KW_RSA_E], key.field[KW_RSA_N]);

	EXPECT_STATUS(BAD_TAG, run(card, KW_OP_RSA_DECRYPT, key, pkcs1, src));
}

static struct result decrypt_premaster(struct card *card, struct bytes secret, uint16_t version2)
{
	struct kw_rsa_params tls = { .padding = KW_PADDING_TLS,
				     .tls_version = 0x0303,
				     .tls_version2 = version2 };
	struct key key = rsa_key(1024);

	return run(card, KW_OP_RSA_DECRYPT, key, tls,
		   oracle_rsa_encrypt(&key, pkcs1, secret, bytes_zero(0)));
}

CARD_TEST(tls_padding_gives_the_premaster_secret_or_48_random_bytes)
{
	struct bytes rest = bytes_random(46);
	struct bytes good = bytes_join(bytes_hex("0303"), rest);
	struct bytes older = bytes_join(bytes_hex("0301"), rest);
	struct bytes bad[] = { older, bytes_slice(good, 0, 47), bytes_join(bytes_zero(1), good) };

	ASSERT_BYTES(good, decrypt_premaster(card, good, 0).out);
	ASSERT_BYTES(good, decrypt_premaster(card, good, 0x0301).out);
	ASSERT_BYTES(older, decrypt_premaster(card, older, 0x0301).out);
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++) {
		struct result result = decrypt_premaster(card, bad[i], 0);

		ASSERT_STATUS(OK, result);
		ASSERT_EQ(48U, result.length);
		EXPECT_FALSE(memmem(result.out.data, 48, rest.data, 16));
		EXPECT_FALSE(bytes_equal(result.out, decrypt_premaster(card, bad[i], 0).out));
	}
}

CARD_TEST(tls_padding_is_for_decryption_and_needs_a_version)
{
	struct kw_rsa_params params = { .padding = KW_PADDING_TLS };
	struct key key = rsa_key(1024);
	struct bytes src = below_modulus(key);
	struct request request;

	EXPECT_STATUS(BAD_COMMAND, run(card, KW_OP_RSA_DECRYPT, key, params, src));
	params.tls_version = 0x0303;
	EXPECT_STATUS(BAD_COMMAND, run(card, KW_OP_RSA_ENCRYPT, key, params, bytes_zero(48)));
	EXPECT_STATUS(BAD_COMMAND, run(card, KW_OP_SIGN, key, params, bytes_zero(48)));
	EXPECT_STATUS(BAD_LENGTH, run(card, KW_OP_RSA_DECRYPT, key, params, bytes_zero(127)));
	request = rsa_request(KW_OP_RSA_DECRYPT, &key, params, src);
	request.dst_length = 47;
	EXPECT_STATUS(SHORT_OUTPUT, card_run(card, request));
	request.dst_length = 48;
	EXPECT_STATUS(OK, card_run(card, request));
	request.params.rsa.padding = KW_PADDING_PKCS1;
	EXPECT_STATUS(BAD_COMMAND, card_run(card, request));
}

CARD_TEST(a_digest_must_have_the_size_of_its_hash)
{
	struct key key = rsa_key(1024);

	EXPECT_STATUS(BAD_LENGTH, run(card, KW_OP_SIGN, key, pkcs1_sha256, bytes_zero(31)));
	EXPECT_STATUS(BAD_LENGTH, run(card, KW_OP_SIGN, key, pkcs1_sha256, bytes_zero(33)));
	EXPECT_STATUS(BAD_LENGTH, run(card, KW_OP_SIGN, key, pkcs1, bytes_zero(128 - 10)));
	EXPECT_STATUS(BAD_LENGTH, run(card, KW_OP_VERIFY, key, pkcs1_sha256, bytes_zero(128 + 31)));
	EXPECT_STATUS(BAD_LENGTH, run(card, KW_OP_VERIFY, key, pkcs1, bytes_zero(127)));
}

CARD_TEST(a_padding_of_the_wrong_kind_is_refused)
{
	struct kw_rsa_params pss = masked(KW_PADDING_PSS, KW_HASH_SHA256, KW_HASH_SHA256);
	struct kw_rsa_params oaep = masked(KW_PADDING_OAEP, KW_HASH_SHA256, KW_HASH_SHA256);
	struct bytes digest = bytes_random(32);
	struct key key = rsa_key(1024);

	EXPECT_STATUS(BAD_COMMAND, run(card, KW_OP_RSA_ENCRYPT, key, pss, digest));
	EXPECT_STATUS(BAD_COMMAND, run(card, KW_OP_SIGN, key, oaep, digest));
	EXPECT_STATUS(BAD_COMMAND, run(card, KW_OP_SIGN, key, masked(5, 0, 0), digest));
	EXPECT_STATUS(BAD_COMMAND,
		      run(card, KW_OP_SIGN, key, masked(KW_PADDING_PKCS1, 12, 0), digest));
	EXPECT_STATUS(BAD_COMMAND,
		      run(card, KW_OP_SIGN, key, masked(KW_PADDING_PSS, 0, 0), digest));
}

static struct result use_with_field(struct card *card, struct key key, int field,
				    struct bytes value)
{
	key.field[field] = value;
	return card_run(card, rsa_request(KW_OP_SIGN, &key, pkcs1_sha256, bytes_zero(32)));
}

CARD_TEST(malformed_keys_are_refused)
{
	struct key key = rsa_key(1024), plain = key_up_to(key, KW_RSA_P);
	struct bytes n = key.field[KW_RSA_N];
	struct bytes too_small = bytes_join(bytes_hex("7f"), bytes_slice(n, 1, 127));
	struct bytes too_large = bytes_join(bytes_hex("01"), rsa_key(4096).field[KW_RSA_N]);

	for (int field = 0; field < KW_KEY_FIELDS; field++)
		EXPECT_STATUS(BAD_KEY, use_with_field(card, key, field, bytes_zero(0)));
	EXPECT_STATUS(BAD_KEY, use_with_field(card, plain, KW_RSA_D, bytes_zero(0)));
	EXPECT_STATUS(BAD_KEY, use_with_field(card, plain, KW_RSA_N, too_small));
	EXPECT_STATUS(BAD_KEY, use_with_field(card, plain, KW_RSA_N, too_large));
	EXPECT_STATUS(BAD_KEY, use_with_field(card, plain, KW_RSA_N, number_plus(n, 1)));
	EXPECT_STATUS(BAD_KEY, use_with_field(card, plain, KW_RSA_E, bytes_zero(3)));
	EXPECT_STATUS(BAD_KEY, use_with_field(card, plain, KW_RSA_E, n));
}

CARD_TEST(crt_values_of_zero_count_as_absent)
{
	struct key key = rsa_key(1024);

	for (int i = KW_RSA_P; i <= KW_RSA_QINV; i++)
		key.field[i] = bytes_zero(1);
	EXPECT_TRUE(raw_round_trip(card, key));
}

/* libcrypto refuses the public operation for such a key, so the card takes another way. */
CARD_TEST(a_long_modulus_works_with_a_long_exponent)
{
	struct kw_rsa_params oaep = masked(KW_PADDING_OAEP, KW_HASH_SHA256, KW_HASH_SHA256);
	struct key usual = rsa_key(4096);
	struct key key = rsa_key_from_primes(usual.field[KW_RSA_P], usual.field[KW_RSA_Q],
					     bytes_hex("7fffffffffffffffffffffffffffffff"));
	struct bytes digest = bytes_random(32);
	struct bytes both = bytes_join(oracle_sign(&key, pkcs1_sha256, digest), digest);
	struct bytes ciphertext = run(card, KW_OP_RSA_ENCRYPT, key, oaep, digest).out;

	EXPECT_TRUE(raw_round_trip(card, key));
	ASSERT_BYTES(digest, oracle_rsa_decrypt(&key, oaep, ciphertext, bytes_zero(0)));
	EXPECT_STATUS(OK, run(card, KW_OP_VERIFY, key, pkcs1_sha256, both));
	EXPECT_STATUS(BAD_SIGNATURE,
		      run(card, KW_OP_VERIFY, key, pkcs1_sha256, bytes_with_bit_flipped(both, 9)));
}

TEST_HARNESS_MAIN
