// SPDX-License-Identifier: GPL-2.0
/* Using sealed keys, and each way in which a host might try to get more from one. */
#include "lib/harness.h"

static const struct kw_rsa_params no_params;
static const struct kw_rsa_params pkcs1 = { .padding = KW_PADDING_PKCS1 };
static const struct kw_rsa_params pss = { .padding = KW_PADDING_PSS,
					  .hash = KW_HASH_SHA256,
					  .mgf1_hash = KW_HASH_SHA256 };
static const struct kw_rsa_params oaep = { .padding = KW_PADDING_OAEP,
					   .hash = KW_HASH_SHA256,
					   .mgf1_hash = KW_HASH_SHA256 };
static const struct kw_rsa_params tls = { .padding = KW_PADDING_TLS, .tls_version = 0x0303 };

static struct result run(struct card *card, uint8_t opcode, struct key key,
			 struct kw_rsa_params params, struct bytes src)
{
	return card_run(card, rsa_request(opcode, &key, params, src));
}

static struct result run_tagged(struct card *card, struct request request)
{
	request.key_tag = 1;
	return card_run(card, request);
}

static struct result check(struct card *card, struct key key)
{
	return run(card, KW_OP_CHECK, key, no_params, NO_BYTES);
}

static bool signs_as(struct card *card, struct key sealed, struct key plain)
{
	struct kw_rsa_params params = plain.type == KW_KEY_RSA ? pss : no_params;
	struct bytes digest = bytes_random(32);
	struct bytes signature = run(card, KW_OP_SIGN, sealed, params, digest).out;

	return oracle_verifies(&plain, params, signature, digest) &&
	       !run(card, KW_OP_VERIFY, sealed, params, bytes_join(signature, digest)).status;
}

SEALING_TEST(a_sealed_rsa_key_agrees_with_libcrypto)
{
	struct key key = rsa_key(2048), sealed = sealed_key(MASTER_KEY_FILE, key, RSA_USES);
	struct bytes secret = bytes_join(bytes_hex("0303"), bytes_random(46));
	struct bytes ciphertext = run(card, KW_OP_RSA_ENCRYPT, sealed, oaep, secret).out;

	EXPECT_TRUE(signs_as(card, sealed, key));
	ASSERT_BYTES(secret, oracle_rsa_decrypt(&key, oaep, ciphertext, NO_BYTES));
	ASSERT_BYTES(secret, run(card, KW_OP_RSA_DECRYPT, sealed, oaep, ciphertext).out);
	ciphertext = oracle_rsa_encrypt(&key, pkcs1, secret, NO_BYTES);
	ASSERT_BYTES(secret, run(card, KW_OP_RSA_DECRYPT, sealed, tls, ciphertext).out);
	ASSERT_BYTES(oracle_power(secret, key.field[KW_RSA_D], key.field[KW_RSA_N]),
		     run(card, KW_OP_RSA_DECRYPT, sealed, no_params, secret).out);
}

SEALING_TEST(a_sealed_ec_key_agrees_with_libcrypto_and_only_with_points_of_its_curve)
{
	for_each_type(type, CURVES) {
		struct key key = ec_key(type), other = ec_key(type);
		struct key sealed = sealed_key(MASTER_KEY_FILE, key, EC_USES);
		struct bytes peer = oracle_public(&other), off = number_plus(peer, 1);

		EXPECT_TRUE(signs_as(card, sealed, key));
		ASSERT_BYTES(oracle_public(&key),
			     run(card, KW_OP_PUBLIC, sealed, no_params, NO_BYTES).out);
		ASSERT_BYTES(oracle_agree(&key, peer),
			     run(card, KW_OP_AGREE, sealed, no_params, peer).out);
		EXPECT_STATUS(BAD_INPUT, run(card, KW_OP_AGREE, sealed, no_params, off));
		EXPECT_STATUS(BAD_INPUT, run(card, KW_OP_CHECK, sealed, no_params, off));
		EXPECT_STATUS(BAD_KEY, run(card, KW_OP_GENERATE, sealed, no_params, NO_BYTES));
	}
}

/* Made by the first card that could seal. They must open for ever. */
SEALING_TEST(blobs_of_format_1_still_open)
{
	static const char *const files[] = { "selftests/fixtures/sealed-v1-rsa.pem",
					     "selftests/fixtures/sealed-v1-p256.pem" };

	for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
		struct bytes blob = blob_read_pem(files[i]);
		struct key key = blob_open(master_key(MASTER_KEY_FILE), blob);

		ASSERT_EQ(i ? KW_KEY_P256 : KW_KEY_RSA, key.type);
		EXPECT_TRUE(signs_as(card, blob_key(blob), key));
	}
}

SEALING_TEST(each_command_needs_its_uses_whether_or_not_the_key_is_cached)
{
	struct key rsa = rsa_key(1024), ec = ec_key(KW_KEY_P256);
	struct bytes digest = bytes_random(32), point = oracle_public(&ec);
	struct bytes ciphertext = oracle_rsa_encrypt(&rsa, pkcs1, digest, NO_BYTES);
	const struct {
		struct key key;
		struct bytes src;
		struct kw_rsa_params params;
		uint8_t opcode, needs;
	} commands[] = {
		{ rsa, digest, pkcs1, KW_OP_SIGN, KW_USE_SIGN },
		{ rsa, digest, pss, KW_OP_SIGN, KW_USE_SIGN },
		{ rsa, ciphertext, pkcs1, KW_OP_RSA_DECRYPT, KW_USE_DECRYPT },
		{ rsa, ciphertext, tls, KW_OP_RSA_DECRYPT, KW_USE_DECRYPT },
		{ rsa, oracle_rsa_encrypt(&rsa, oaep, digest, NO_BYTES), oaep, KW_OP_RSA_DECRYPT,
		  KW_USE_DECRYPT },
		{ rsa, ciphertext, no_params, KW_OP_RSA_DECRYPT, RSA_USES },
		{ rsa, digest, pkcs1, KW_OP_RSA_ENCRYPT, 0 },
		{ rsa, bytes_join(oracle_sign(&rsa, pss, digest), digest), pss, KW_OP_VERIFY, 0 },
		{ ec, digest, no_params, KW_OP_SIGN, KW_USE_SIGN },
		{ ec, point, no_params, KW_OP_AGREE, KW_USE_AGREE },
		{ ec, point, no_params, KW_OP_CHECK, 0 },
		{ ec, NO_BYTES, no_params, KW_OP_PUBLIC, 0 },
	};
	uint64_t tag = 0;

	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		int possible = commands[i].key.type == KW_KEY_RSA ? RSA_USES : EC_USES;

		for (int uses = possible; uses; uses = (uses - 1) & possible) {
			struct key sealed = sealed_key(MASTER_KEY_FILE, commands[i].key, uses);
			struct request request = rsa_request(commands[i].opcode, &sealed,
							     commands[i].params, commands[i].src);
			int status = commands[i].needs & ~uses ? KW_STATUS_FORBIDDEN : KW_STATUS_OK;

			request.key_tag = ++tag;
			for (int round = 0; round < 2; round++) {
				EXPECT_EQ(status, card_run(card, request).status)
				TH_LOG("command %zu, uses %d", i, uses);
			}
		}
	}
	EXPECT_EQ((int)tag, card_counter(card, "cached-keys"));
}

SEALING_TEST(a_change_to_any_bit_of_a_blob_is_refused)
{
	struct key keys[] = { sealed_key(MASTER_KEY_FILE, rsa_key(1024), KW_USE_SIGN),
			      sealed_key(MASTER_KEY_FILE, ec_key(KW_KEY_P256), KW_USE_SIGN) };

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
		struct bytes blob = keys[i].field[0];

		for (size_t bit = 0; bit < 8 * blob.length; bit++) {
			bool in_master = bit / 64 == offsetof(struct kw_sealed_header, master) / 8;
			uint8_t opcode = bit % 3 ? KW_OP_CHECK : KW_OP_RESEAL;
			size_t mark = bytes_mark();

			blob.data[bit / 8] ^= 1 << bit % 8;
			ASSERT_EQ(in_master ? KW_STATUS_OTHER_MASTER : KW_STATUS_BAD_BLOB,
				  run(card, opcode, keys[i], no_params, NO_BYTES).status)
			TH_LOG("bit %zu", bit);
			blob.data[bit / 8] ^= 1 << bit % 8;
			bytes_release(mark);
		}
		EXPECT_STATUS(OK, check(card, keys[i]));
	}
}

SEALING_TEST(a_blob_that_is_cut_short_or_extended_is_refused)
{
	struct key key = sealed_key(MASTER_KEY_FILE, ec_key(KW_KEY_P256), KW_USE_SIGN);
	struct bytes blob = key.field[0];

	for (size_t length = 0; length < blob.length; length++)
		EXPECT_STATUS(BAD_BLOB, check(card, blob_key(bytes_slice(blob, 0, length))));
	EXPECT_STATUS(BAD_BLOB, check(card, blob_key(bytes_join(blob, bytes_zero(1)))));
	key.field[1] = bytes_zero(1);
	EXPECT_STATUS(BAD_KEY, check(card, key));
}

SEALING_TEST(the_previous_master_key_serves_only_for_resealing)
{
	struct key key = ec_key(KW_KEY_P256), old = sealed_key(OTHER_MASTER_KEY_FILE, key, EC_USES);
	struct result resealed = run_tagged(card, seal_request(KW_OP_RESEAL, &old, 0, 0));

	EXPECT_TRUE(signs_as(card, blob_key(resealed.out), key));
	for (int opcode = KW_OP_RSA_ENCRYPT; opcode <= KW_OP_CHECK; opcode++)
		EXPECT_STATUS(OTHER_MASTER,
			      run_tagged(card, pubkey_request(opcode, &old, NO_BYTES)));
}

CARD_TEST_WITH(another_master_key_is_refused, "master-key=master")
{
	struct key key = rsa_key(1024);
	struct bytes other = master_key(OTHER_MASTER_KEY_FILE);
	uint64_t ours = card_read64(card, KW_REG_MASTER);

	for (int opcode = KW_OP_CHECK; opcode <= KW_OP_RESEAL;
	     opcode += KW_OP_RESEAL - KW_OP_CHECK) {
		struct key honest = sealed_key(OTHER_MASTER_KEY_FILE, key, RSA_USES);
		struct key lying = blob_key(blob_seal(other, ours, key, RSA_USES));
		/* What the card's empty place for a previous key holds. */
		struct key blank = blob_key(blob_seal(bytes_zero(32), 0, key, RSA_USES));

		EXPECT_STATUS(OTHER_MASTER, run(card, opcode, honest, no_params, NO_BYTES));
		EXPECT_STATUS(BAD_BLOB, run(card, opcode, lying, no_params, NO_BYTES));
		EXPECT_STATUS(OTHER_MASTER, run(card, opcode, blank, no_params, NO_BYTES));
	}
}

/* The host gives one tag to two keys of one length, which the specification forbids. */
SEALING_TEST(a_tag_does_not_bring_an_opened_key_to_be_sealed_again)
{
	struct key victim = ec_key(KW_KEY_P256), decoy = ec_key(KW_KEY_P256);
	struct key sealed = sealed_key(MASTER_KEY_FILE, victim, KW_USE_SIGN);
	struct bytes padding = bytes_zero(sealed.field[0].length - decoy.field[0].length);
	struct bytes point = oracle_public(&decoy);
	struct result result;

	ASSERT_STATUS(OK, run_tagged(card, pubkey_request(KW_OP_CHECK, &sealed, NO_BYTES)));
	decoy.field[KW_EC_PRIVATE] = bytes_join(padding, decoy.field[KW_EC_PRIVATE]);
	result = run_tagged(card, seal_request(KW_OP_SEAL, &decoy, EC_USES, 0));
	ASSERT_BYTES(point, blob_open(master_key(MASTER_KEY_FILE), result.out).field[KW_EC_POINT]);
	EXPECT_STATUS(FORBIDDEN, run_tagged(card, pubkey_request(KW_OP_AGREE, &decoy, point)));
	EXPECT_STATUS(BAD_KEY, run_tagged(card, pubkey_request(KW_OP_GENERATE, &decoy, NO_BYTES)));
}

SEALING_TEST(a_reset_wipes_an_opened_key_and_its_blob_still_serves)
{
	struct key key = rsa_key(1024), sealed = sealed_key(MASTER_KEY_FILE, key, KW_USE_SIGN);

	ASSERT_STATUS(OK, run_tagged(card, pubkey_request(KW_OP_CHECK, &sealed, NO_BYTES)));
	ASSERT_EQ(1, card_counter(card, "cached-keys"));
	card_reset(card);
	card_bring_up(card);
	EXPECT_EQ(0, card_counter(card, "cached-keys"));
	EXPECT_TRUE(signs_as(card, sealed, key));
}

TEST_HARNESS_MAIN
