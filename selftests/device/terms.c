// SPDX-License-Identifier: GPL-2.0
/* Format 2's origin and expiry, and a previous master key that serves. */
#include <time.h>

#include "lib/harness.h"

#define IN_AN_HOUR ((uint32_t)time(NULL) + 3600)

static struct result make(struct card *card, uint8_t opcode, struct key key, uint32_t expires)
{
	struct request request = seal_request(opcode, &key, KW_USE_SIGN, 0);

	request.params.seal.expires = expires;
	return card_run(card, request);
}

static struct result reseal(struct card *card, struct bytes blob)
{
	struct key key = blob_key(blob);

	return card_run(card, seal_request(KW_OP_RESEAL, &key, 0, 0));
}

static struct result sign(struct card *card, struct bytes blob, uint64_t tag)
{
	struct key key = blob_key(blob);
	struct request request = pubkey_request(KW_OP_SIGN, &key, bytes_zero(32));

	request.key_tag = tag;
	return card_run(card, request);
}

static struct bytes blob_with(const char *master_path, struct kw_sealed_terms terms)
{
	struct bytes master = master_key(master_path);
	struct key key = ec_key(KW_KEY_P256);

	key.field[KW_EC_POINT] = oracle_public(&key);
	return blob_seal_with(master, master_fingerprint(master), key, KW_USE_SIGN, &terms);
}

SEALING_TEST(a_blob_says_where_its_key_came_from_and_when_it_expires)
{
	uint32_t expires = IN_AN_HOUR;
	struct bytes made =
		make(card, KW_OP_GENERATE_SEALED, (struct key){ .type = KW_KEY_P256 }, 0).out;
	struct bytes given = make(card, KW_OP_SEAL, rsa_key(1024), expires).out;

	EXPECT_EQ(KW_ORIGIN_GENERATED, blob_terms(made).origin);
	EXPECT_EQ(0, blob_terms(made).expires);
	EXPECT_EQ(KW_ORIGIN_IMPORTED, blob_terms(given).origin);
	EXPECT_EQ(expires, blob_terms(given).expires);
	EXPECT_EQ(KW_KEY_RSA, blob_open(master_key(MASTER_KEY_FILE), given).type);
}

SEALING_TEST(resealing_keeps_the_terms_and_leaves_format_1_with_none)
{
	struct kw_sealed_terms terms = { .expires = IN_AN_HOUR, .origin = KW_ORIGIN_IMPORTED };
	struct key old = sealed_key(OTHER_MASTER_KEY_FILE, ec_key(KW_KEY_P256), KW_USE_SIGN);
	struct bytes blob = reseal(card, blob_with(OTHER_MASTER_KEY_FILE, terms)).out;

	EXPECT_EQ(terms.origin, blob_terms(blob).origin);
	EXPECT_EQ(terms.expires, blob_terms(blob).expires);
	EXPECT_STATUS(OK, sign(card, blob, 0));
	EXPECT_EQ(1, blob_header(reseal(card, old.field[0]).out).version);
}

SEALING_TEST(a_key_stops_at_its_expiry_though_it_is_cached)
{
	struct kw_sealed_terms terms = { .origin = KW_ORIGIN_GENERATED };
	struct bytes blob;

	/* Again if the machine was too busy to sign in time. */
	do {
		terms.expires = time(NULL) + 2;
		blob = blob_with(MASTER_KEY_FILE, terms);
	} while (sign(card, blob, terms.expires).status && time(NULL) >= (time_t)terms.expires);
	ASSERT_GE(card_counter(card, "cached-keys"), 1);
	WAIT_UNTIL(time(NULL) >= (time_t)terms.expires);
	EXPECT_STATUS(EXPIRED, sign(card, blob, terms.expires));
	EXPECT_STATUS(EXPIRED, sign(card, blob, 0));
	EXPECT_STATUS(EXPIRED, reseal(card, blob));
	EXPECT_STATUS(EXPIRED, make(card, KW_OP_SEAL, rsa_key(1024), terms.expires));
}

SEALING_TEST(the_terms_cannot_be_changed_or_dropped)
{
	struct kw_sealed_terms terms = { .expires = IN_AN_HOUR, .origin = KW_ORIGIN_IMPORTED };
	struct bytes blob = blob_with(MASTER_KEY_FILE, terms);
	size_t start = sizeof(struct kw_sealed_header) + 64, end = start + sizeof(terms);
	struct bytes bare = bytes_join(bytes_slice(blob, 0, start),
				       bytes_slice(blob, end, blob.length - end));

	for (size_t bit = 8 * start; bit < 8 * end; bit++) {
		blob.data[bit / 8] ^= 1 << bit % 8;
		EXPECT_STATUS(BAD_BLOB, sign(card, blob, 0));
		blob.data[bit / 8] ^= 1 << bit % 8;
	}
	bare.data[offsetof(struct kw_sealed_header, version)] = 1;
	EXPECT_STATUS(BAD_BLOB, sign(card, bare, 0));
	EXPECT_STATUS(OK, sign(card, blob, 0));
}

SEALING_TEST(authentic_terms_that_mean_nothing_yet_are_refused)
{
	const struct kw_sealed_terms all[] = { { .origin = 0 },
					       { .origin = 3 },
					       { .origin = 1, .reserved[6] = 1 } };

	kw_for_each(terms, all)
		EXPECT_STATUS(BAD_BLOB, sign(card, blob_with(MASTER_KEY_FILE, *terms), 0));
}

/* Made by the first card that had format 2. They must open for ever. */
SEALING_TEST(blobs_of_format_2_still_open)
{
	struct bytes made = blob_read_pem("selftests/fixtures/sealed-v2-generated.pem");
	struct bytes given = blob_read_pem("selftests/fixtures/sealed-v2-imported.pem");
	struct key key = blob_open(master_key(MASTER_KEY_FILE), given), sealed = blob_key(given);
	const struct kw_rsa_params pkcs1 = { .padding = KW_PADDING_PKCS1, .hash = KW_HASH_SHA256 };

	EXPECT_EQ(KW_ORIGIN_GENERATED, blob_terms(made).origin);
	EXPECT_STATUS(OK, sign(card, made, 0));
	EXPECT_EQ(KW_ORIGIN_IMPORTED, blob_terms(given).origin);
	EXPECT_EQ(4102444800, blob_terms(given).expires); /* the year 2100 */
	ASSERT_BYTES(oracle_sign(&key, pkcs1, bytes_zero(32)),
		     card_run(card, rsa_request(KW_OP_SIGN, &sealed, pkcs1, bytes_zero(32))).out);
}

CARD_TEST_WITH(a_card_says_whether_its_previous_master_key_serves,
	       MASTER_KEYS ",previous-serves=on")
{
	struct kw_sealed_terms terms = { .origin = KW_ORIGIN_GENERATED };

	EXPECT_EQ(KW_FEATURE_OLD_MASTER_SERVES, card_read(card, KW_REG_FEATURES));
	EXPECT_STATUS(OK, sign(card, blob_with(OTHER_MASTER_KEY_FILE, terms), 0));
}

TEST_HARNESS_MAIN
