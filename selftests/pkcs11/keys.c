// SPDX-License-Identifier: GPL-2.0
/* Generated and imported private keys. Those on the token are sealed. */
#include "lib/harness.h"

static const CK_ATTRIBUTE_TYPE rsa_secrets[] = {
	CKA_PRIVATE_EXPONENT, CKA_PRIME_1,    CKA_PRIME_2,
	CKA_EXPONENT_1,	      CKA_EXPONENT_2, CKA_COEFFICIENT,
};

static const struct kw_rsa_params pkcs1 = { KW_PADDING_PKCS1 };

static CK_SESSION_HANDLE restart_and_log_in(void)
{
	CK_SESSION_HANDLE session;

	module_restart();
	session = session_open(READ_WRITE);
	log_in(session);
	return session;
}

static CK_OBJECT_HANDLE the_private_key(CK_SESSION_HANDLE session, CK_KEY_TYPE type)
{
	return only_match(session, ATTRIBUTES(number(CKA_CLASS, CKO_PRIVATE_KEY),
					      number(CKA_KEY_TYPE, type)));
}

static bool is_stored(struct bytes value)
{
	struct bytes file = token_bytes();

	return memmem(file.data, file.length, value.data, value.length);
}

static struct attributes born_sealed(CK_MECHANISM_TYPE mechanism)
{
	return ATTRIBUTES(yes(CKA_TOKEN), yes(CKA_PRIVATE), yes(CKA_LOCAL), yes(CKA_SENSITIVE),
			  yes(CKA_ALWAYS_SENSITIVE), no(CKA_EXTRACTABLE),
			  yes(CKA_NEVER_EXTRACTABLE), number(CKA_KEY_GEN_MECHANISM, mechanism));
}

SESSION_TEST(a_generated_rsa_key_is_unreadable_and_signs_after_a_restart)
{
	struct attributes stored = ATTRIBUTES(yes(CKA_TOKEN), string(CKA_ID, "rsa"));
	struct operation signing = { SIGN, .mechanism = MECHANISM(CKM_RSA_X_509) };
	struct bytes message = bytes_join(bytes_zero(1), bytes_random(255)), n, e;
	struct pair pair;

	log_in(session);
	ASSERT_EQ(CKR_OK,
		  ON_CARD(try_generate(session, CKM_RSA_PKCS_KEY_PAIR_GEN,
				       WITH(stored, number(CKA_MODULUS_BITS, 2048)),
				       WITH(stored, yes(CKA_SIGN), yes(CKA_DECRYPT)), &pair)));
	n = value_of(session, pair.public, CKA_MODULUS);
	e = value_of(session, pair.public, CKA_PUBLIC_EXPONENT);
	EXPECT_EQ(2048, BN_num_bits(number_from(n)));
	EXPECT_BYTES(bytes_hex("010001"), e);

	signing.session = session = restart_and_log_in();
	signing.key = the_private_key(session, CKK_RSA);
	EXPECT_EQ(2, count_matches(session, WITH(stored, octets(CKA_MODULUS, n))));
	EXPECT_TRUE(has(session, signing.key, born_sealed(CKM_RSA_PKCS_KEY_PAIR_GEN)));
	for (size_t i = 0; i < ARRAY_SIZE(rsa_secrets); i++)
		EXPECT_EQ(CKR_ATTRIBUTE_SENSITIVE, try_read(session, signing.key, rsa_secrets[i]));
	EXPECT_BYTES(message, oracle_power(ON_CARD(in_one_part(signing, message)), e, n));
}

SESSION_TEST(generated_ec_keys_match_their_public_points)
{
	log_in(session);
	for (size_t i = 0; nth_curve(i / 2); i++) {
		struct key peer = ec_key(nth_curve(i / 2));
		struct attributes where = ATTRIBUTES(i % 2 ? no(CKA_TOKEN) : yes(CKA_TOKEN));
		struct attributes curve = WITH(where, octets(CKA_EC_PARAMS, curve_name(peer.type)));
		size_t size = 2 * curve_size(peer.type);
		struct bytes encoded, point;
		CK_OBJECT_HANDLE secret;
		struct pair pair;

		ASSERT_EQ(CKR_OK,
			  ON_CARD(try_generate(session, CKM_EC_KEY_PAIR_GEN, curve, where, &pair)));
		encoded = value_of(session, pair.public, CKA_EC_POINT);
		point = bytes_slice(encoded, encoded.length - size, size);
		EXPECT_BYTES(encoded_point(point), encoded);
		EXPECT_TRUE(has(session, pair.private,
				merged(born_sealed(CKM_EC_KEY_PAIR_GEN), curve)));
		EXPECT_EQ(CKR_ATTRIBUTE_SENSITIVE, try_read(session, pair.private, CKA_VALUE));
		ASSERT_EQ(CKR_OK,
			  try_derive(session, pair.private, encoded_point(oracle_public(&peer)),
				     readable_secret(CKK_GENERIC_SECRET), &secret));
		EXPECT_BYTES(oracle_agree(&peer, point), value_of(session, secret, CKA_VALUE));
	}
}

SESSION_TEST(a_readable_ec_key_can_be_generated_and_then_sealed_on_each_curve)
{
	struct attributes readable = ATTRIBUTES(no(CKA_SENSITIVE), yes(CKA_EXTRACTABLE));
	struct operation signing = { SIGN, session, MECHANISM(CKM_ECDSA) };
	struct bytes digest = bytes_random(32);

	log_in(session);
	for (size_t i = 0; nth_curve(i); i++) {
		struct key key = { .type = nth_curve(i) };
		struct attributes curve = ATTRIBUTES(octets(CKA_EC_PARAMS, curve_name(key.type)));
		struct pair pair;

		ASSERT_EQ(CKR_OK, ON_CARD(try_generate(session, CKM_EC_KEY_PAIR_GEN, curve,
						       readable, &pair)));
		key.field[KW_EC_PRIVATE] = value_of(session, pair.private, CKA_VALUE);
		EXPECT_BYTES(encoded_point(oracle_public(&key)),
			     value_of(session, pair.public, CKA_EC_POINT));
		ASSERT_EQ(CKR_OK, try_copy(session, pair.private, ATTRIBUTES(yes(CKA_TOKEN)),
					   &signing.key));
		EXPECT_EQ(CKR_ATTRIBUTE_SENSITIVE, try_read(session, signing.key, CKA_VALUE));
		EXPECT_TRUE(oracle_verifies(&key, (struct kw_rsa_params){},
					    ON_CARD(in_one_part(signing, digest)), digest));
	}
}

SESSION_TEST(a_pair_that_cannot_be_made_leaves_neither_half)
{
	struct attributes stored = ATTRIBUTES(yes(CKA_TOKEN));
	struct attributes rsa = WITH(stored, number(CKA_MODULUS_BITS, 1024));
	struct attributes ec = WITH(stored, octets(CKA_EC_PARAMS, curve_name(KW_KEY_P256)));
	const struct {
		CK_RV rv;
		CK_MECHANISM_TYPE type;
		struct attributes public, private;
	} cases[] = {
		{ CKR_MECHANISM_INVALID, CKM_RSA_PKCS, rsa, stored },
		{ CKR_TEMPLATE_INCOMPLETE, CKM_RSA_PKCS_KEY_PAIR_GEN, stored, stored },
		{ CKR_TEMPLATE_INCOMPLETE, CKM_EC_KEY_PAIR_GEN, stored, stored },
		{ CKR_KEY_SIZE_RANGE, CKM_RSA_PKCS_KEY_PAIR_GEN,
		  WITH(rsa, number(CKA_MODULUS_BITS, 512)), stored },
		{ CKR_KEY_SIZE_RANGE, CKM_RSA_PKCS_KEY_PAIR_GEN,
		  WITH(rsa, number(CKA_MODULUS_BITS, (1UL << 32) + 1024)), stored },
		{ CKR_ATTRIBUTE_VALUE_INVALID, CKM_RSA_PKCS_KEY_PAIR_GEN,
		  WITH(rsa, octets(CKA_PUBLIC_EXPONENT, bytes_hex("03"))), stored },
		{ CKR_CURVE_NOT_SUPPORTED, CKM_EC_KEY_PAIR_GEN,
		  WITH(ec, octets(CKA_EC_PARAMS, bytes_hex("06092b2403030208010107"))), stored },
		{ CKR_TEMPLATE_INCONSISTENT, CKM_EC_KEY_PAIR_GEN, ec,
		  WITH(stored, number(CKA_KEY_TYPE, CKK_RSA)) },
		{ CKR_TEMPLATE_INCONSISTENT, CKM_EC_KEY_PAIR_GEN, ec,
		  WITH(stored, no(CKA_SENSITIVE)) },
		{ CKR_TEMPLATE_INCONSISTENT, CKM_EC_KEY_PAIR_GEN, ec,
		  WITH(stored, yes(CKA_EXTRACTABLE)) },
	};
	struct pair pair;

	EXPECT_EQ(CKR_USER_NOT_LOGGED_IN,
		  try_generate(session, CKM_EC_KEY_PAIR_GEN, ec, stored, &pair));
	log_in(session);
	EXPECT_EQ(CKR_SESSION_READ_ONLY, try_generate(session_open(READ_ONLY), CKM_EC_KEY_PAIR_GEN,
						      ec, NO_ATTRIBUTES, &pair));
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		EXPECT_EQ(cases[i].rv, try_generate(session, cases[i].type, cases[i].public,
						    cases[i].private, &pair))
		TH_LOG("case %zu", i);
	}
	EXPECT_EQ(0, count_matches(session, NO_ATTRIBUTES));
}

SESSION_TEST(no_secret_of_an_imported_key_reaches_the_disk)
{
	struct key rsa = rsa_key(1024), ec = ec_key(KW_KEY_P256);
	struct bytes aes = bytes_random(32), digest = bytes_random(32);
	struct operation signing = { SIGN, .mechanism = MECHANISM(CKM_RSA_PKCS) };
	struct attributes stored = ATTRIBUTES(yes(CKA_TOKEN));
	CK_OBJECT_HANDLE copy;

	log_in(session);
	/* These are not private, or the PIN would hide them whole. */
	ON_CARD(create(session, merged(private_key(&rsa), stored)));
	create(session, merged(secret_key(aes), stored));
	/* Copying is another way onto the token. */
	ASSERT_EQ(CKR_OK, try_copy(session, create(session, private_key(&ec)), stored, &copy));
	EXPECT_TRUE(is_stored(rsa.field[KW_RSA_N]));
	for (int field = KW_RSA_D; field <= KW_RSA_QINV; field++)
		EXPECT_FALSE(is_stored(rsa.field[field]));
	EXPECT_FALSE(is_stored(ec.field[KW_EC_PRIVATE]));
	EXPECT_FALSE(is_stored(aes));

	signing.session = session = restart_and_log_in();
	signing.key = the_private_key(session, CKK_RSA);
	EXPECT_TRUE(has(session, signing.key,
			ATTRIBUTES(yes(CKA_SENSITIVE), no(CKA_EXTRACTABLE), no(CKA_LOCAL),
				   no(CKA_ALWAYS_SENSITIVE), no(CKA_NEVER_EXTRACTABLE))));
	EXPECT_EQ(CKR_ATTRIBUTE_SENSITIVE, try_read(session, signing.key, CKA_PRIME_1));
	EXPECT_BYTES(oracle_sign(&rsa, pkcs1, digest), ON_CARD(in_one_part(signing, digest)));
	signing.mechanism = MECHANISM(CKM_ECDSA);
	signing.key = the_private_key(session, CKK_EC);
	EXPECT_EQ(CKR_ATTRIBUTE_SENSITIVE, try_read(session, signing.key, CKA_VALUE));
	EXPECT_TRUE(oracle_verifies(&ec, (struct kw_rsa_params){}, in_one_part(signing, digest),
				    digest));
}

SESSION_TEST(a_key_whose_values_are_impossible_is_not_stored)
{
	struct key rsa = rsa_key(1024), ec = ec_key(KW_KEY_P256);

	log_in(session);
	rsa.field[KW_RSA_P] = number_plus(rsa.field[KW_RSA_P], 2);
	ec.field[KW_EC_PRIVATE] = bytes_zero(32);
	EXPECT_EQ(CKR_ATTRIBUTE_VALUE_INVALID, try_create(session, on_token(private_key(&rsa))));
	EXPECT_EQ(CKR_ATTRIBUTE_VALUE_INVALID, try_create(session, on_token(private_key(&ec))));
	EXPECT_EQ(0, count_matches(session, NO_ATTRIBUTES));
}

SESSION_TEST(a_sealed_key_and_its_copies_do_only_what_it_was_sealed_for)
{
	struct key rsa = rsa_key(1024);
	struct bytes digest = bytes_random(32), signature = oracle_sign(&rsa, pkcs1, digest);
	struct bytes ciphertext = oracle_rsa_encrypt(&rsa, pkcs1, digest, NO_BYTES);
	const CK_ATTRIBUTE wider[] = { yes(CKA_DECRYPT), yes(CKA_UNWRAP), no(CKA_SENSITIVE),
				       yes(CKA_EXTRACTABLE) };
	CK_OBJECT_HANDLE keys[3], copy;

	log_in(session);
	keys[0] = create(session,
			 WITH(on_token(private_key(&rsa)), no(CKA_DECRYPT), no(CKA_UNWRAP)));
	/* As NSS's servers copy theirs. */
	ASSERT_EQ(CKR_OK, try_copy(session, keys[0], ATTRIBUTES(no(CKA_TOKEN)), &keys[1]));
	ASSERT_EQ(CKR_OK, try_copy(session, keys[1], NO_ATTRIBUTES, &keys[2]));

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
		struct operation use = { SIGN, session, MECHANISM(CKM_RSA_PKCS), keys[i] };

		for (size_t j = 0; j < ARRAY_SIZE(wider); j++) {
			EXPECT_NE(CKR_OK, try_set(session, keys[i], ATTRIBUTES(wider[j])));
			EXPECT_NE(CKR_OK, try_copy(session, keys[i], ATTRIBUTES(wider[j]), &copy));
		}
		EXPECT_EQ(CKR_ATTRIBUTE_SENSITIVE,
			  try_read(session, keys[i], CKA_PRIVATE_EXPONENT));
		EXPECT_BYTES(signature, in_one_part(use, digest));
		use.verb = DECRYPT;
		EXPECT_EQ(CKR_KEY_FUNCTION_NOT_PERMITTED, attempt(use, ciphertext, NULL));
		/* A raw signature would be a decryption. */
		use.verb = SIGN;
		use.mechanism = MECHANISM(CKM_RSA_X_509);
		EXPECT_EQ(CKR_MECHANISM_INVALID, attempt(use, ciphertext, NULL));
	}
}

SESSION_TEST(a_sealed_rsa_key_only_signs_unless_more_is_asked)
{
	struct attributes signs = ATTRIBUTES(yes(CKA_SIGN), no(CKA_DECRYPT), no(CKA_UNWRAP));
	struct attributes size = ATTRIBUTES(number(CKA_MODULUS_BITS, 1024));
	struct key rsa = rsa_key(1024);
	struct attributes silent =
		without(without(without(private_key(&rsa), CKA_SIGN), CKA_DECRYPT), CKA_UNWRAP);
	struct pair stored, brief;
	CK_OBJECT_HANDLE keys[3];

	log_in(session);
	MUST_OK(try_generate(session, CKM_RSA_PKCS_KEY_PAIR_GEN, size, ATTRIBUTES(yes(CKA_TOKEN)),
			     &stored));
	MUST_OK(try_generate(session, CKM_RSA_PKCS_KEY_PAIR_GEN, size, NO_ATTRIBUTES, &brief));
	keys[0] = stored.private;
	keys[1] = brief.private;
	keys[2] = ON_CARD(create(session, on_token(silent)));
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
		EXPECT_TRUE(has(session, keys[i], signs));
		EXPECT_EQ(CKR_ATTRIBUTE_READ_ONLY,
			  try_set(session, keys[i], ATTRIBUTES(yes(CKA_DECRYPT))));
	}
	EXPECT_TRUE(has(session, create(session, WITH(on_token(silent), no(CKA_SIGN))),
			ATTRIBUTES(yes(CKA_DECRYPT))));
	/* This one is not sealed. */
	EXPECT_TRUE(has(session, create(session, silent), ATTRIBUTES(yes(CKA_DECRYPT))));
}

SESSION_TEST(a_private_key_stops_working_at_logout_even_in_a_begun_operation)
{
	struct key ec = ec_key(KW_KEY_P256);
	struct operation signing = { SIGN, session, MECHANISM(CKM_ECDSA) };
	struct bytes digest = bytes_random(32), room = bytes_zero(64);
	CK_OBJECT_HANDLE secret;

	log_in(session);
	signing.key = create(session, WITH(on_token(private_key(&ec)), no(CKA_DERIVE)));
	EXPECT_EQ(CKR_KEY_FUNCTION_NOT_PERMITTED,
		  try_derive(session, signing.key, encoded_point(oracle_public(&ec)),
			     readable_secret(CKK_GENERIC_SECRET), &secret));
	MUST_OK(begin(signing));
	MUST_OK(p11->C_Logout(session));
	EXPECT_NE(CKR_OK,
		  p11->C_Sign(session, digest.data, digest.length, room.data, &room.length));
	EXPECT_NE(CKR_OK, attempt(signing, digest, NULL));
}
