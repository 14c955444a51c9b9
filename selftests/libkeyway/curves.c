// SPDX-License-Identifier: GPL-2.0
/* libkeyway's key agreement and ECDSA, against libcrypto. */
#include "expect.h"

static bool is_beyond_transport(enum keyway_key_type type)
{
	return !over_dev() && (type == KEYWAY_KEY_P521 || type == KEYWAY_KEY_SECP256K1);
}

FIXTURE(group)
{
	EVP_PKEY *pkey;
	struct value p, private_value, out;
	struct keyway_field fields[KEYWAY_DH_PRIVATE + 1];
	size_t private_index;
	struct keyway_key *key;
	struct counters before;
};

FIXTURE_VARIANT(group)
{
	enum keyway_key_type type;
	const char *name;
};

/* clang-format off */
FIXTURE_VARIANT_ADD(group, p256) { KEYWAY_KEY_P256, "P-256" };
FIXTURE_VARIANT_ADD(group, p384) { KEYWAY_KEY_P384, "P-384" };
FIXTURE_VARIANT_ADD(group, p521) { KEYWAY_KEY_P521, "P-521" };
FIXTURE_VARIANT_ADD(group, secp256k1) { KEYWAY_KEY_SECP256K1, "secp256k1" };
FIXTURE_VARIANT_ADD(group, x25519) { KEYWAY_KEY_X25519, "X25519" };
FIXTURE_VARIANT_ADD(group, dh1536) { KEYWAY_KEY_DH, "modp_1536" };
FIXTURE_VARIANT_ADD(group, dh8192) { KEYWAY_KEY_DH, "ffdhe8192" };
/* clang-format on */

FIXTURE_SETUP(group)
{
	if (is_beyond_transport(variant->type))
		SKIP(return, "AF_ALG lacks this curve");
	self->pkey = oracle_generate(variant->name);
	self->private_value = oracle_private(self->pkey);
	if (variant->type == KEYWAY_KEY_DH) {
		self->p = oracle_number(self->pkey, "p");
		self->fields[KEYWAY_DH_P] = (struct keyway_field){ BYTES(self->p) };
		self->fields[KEYWAY_DH_G] = (struct keyway_field){ "\2", 1 };
		self->private_index = KEYWAY_DH_PRIVATE;
	}
	self->fields[self->private_index] = (struct keyway_field){ BYTES(self->private_value) };
	ASSERT_EQ(0, keyway_key_import(context(), variant->type, self->fields,
				       self->private_index + 1, &self->key));
	self->before = counters_read();
}

FIXTURE_TEARDOWN(group)
{
	keyway_key_close(self->key);
}

static struct value generate(struct __test_metadata *_metadata, FIXTURE_DATA(group) * self,
			     enum keyway_key_type type, struct keyway_key **key)
{
	struct value public_value;
	ssize_t length;

	ASSERT_EQ(0, keyway_key_generate(context(), type, self->fields, self->private_index, key));
	length = keyway_key_public(*key, ROOM(public_value));
	ASSERT_GT(length, 0);
	public_value.length = length;
	return public_value;
}

TEST_F(group, imported_and_generated_keys_agree_with_libcrypto)
{
	struct value ours = oracle_public(self->pkey), theirs, secret, third;
	struct keyway_key *fresh, *another;

	theirs = generate(_metadata, self, variant->type, &fresh);
	third = generate(_metadata, self, variant->type, &another);
	EXPECT_NE(0, memcmp(third.data, BYTES(theirs)));

	secret = oracle_agree(self->pkey, &theirs);
	EXPECT_RESULT(keyway_key_public(self->key, ROOM(self->out)), self->out, ours);
	EXPECT_RESULT(keyway_agree(self->key, BYTES(theirs), ROOM(self->out)), self->out, secret);
	EXPECT_RESULT(keyway_agree(fresh, BYTES(ours), ROOM(self->out)), self->out, secret);
	EXPECT_ON_CARD(self->before, 4);
}

TEST_F(group, a_transient_group_generates_and_checks_over_dev)
{
	struct value pair[2], theirs = oracle_public(self->pkey), ours, secret;
	struct keyway_request request = { .operation = KEYWAY_GENERATE };
	size_t size = keyway_key_size(self->key);
	uint8_t *bytes = (uint8_t *)pair;
	struct keyway_key *key;

	ASSERT_EQ(0, keyway_key_transient(context(), variant->type, self->fields,
					  self->private_index, &request.key));
	EXPECT_EQ(-EINVAL, keyway_agree(request.key, BYTES(theirs), ROOM(secret)));
	request.out = bytes;
	request.room = sizeof(pair);
	ASSERT_EQ(over_dev() ? (ssize_t)(size + theirs.length) : -EOPNOTSUPP, keyway_run(&request));
	if (!over_dev())
		return;

	ours.length = theirs.length;
	memcpy(ours.data, bytes + size, ours.length);
	secret = oracle_agree(self->pkey, &ours);
	self->fields[self->private_index] = (struct keyway_field){ bytes, size };
	ASSERT_EQ(0, keyway_key_transient(context(), variant->type, self->fields,
					  self->private_index + 1, &key));
	EXPECT_RESULT(keyway_agree(key, BYTES(theirs), ROOM(self->out)), self->out, secret);

	request.operation = KEYWAY_CHECK;
	request.in = theirs.data;
	request.length = theirs.length;
	EXPECT_EQ(0, keyway_run(&request));
	memset(theirs.data, 0, theirs.length);
	if (variant->type != KEYWAY_KEY_X25519)
		EXPECT_EQ(-EINVAL, keyway_run(&request));
	EXPECT_ON_CARD(self->before, 3);
}

/* The card searches for the case, being far the faster; libcrypto then confirms it. */
TEST_F(group, a_secret_that_starts_with_zero_keeps_its_size)
{
	struct value peer, secret = { .data = { 1 } };
	struct keyway_key *fresh;

	if (variant->type == KEYWAY_KEY_DH) {
		self->fields[KEYWAY_DH_PRIVATE] = (struct keyway_field){ "\11", 1 };
		ASSERT_EQ(0, keyway_key_import(context(), KEYWAY_KEY_DH, self->fields, 4, &fresh));
		secret = (struct value){ .length = self->p.length };
		secret.data[secret.length - 2] = 2; /* 2 to the 9th */
		EXPECT_RESULT(keyway_key_public(fresh, ROOM(self->out)), self->out, secret);
		EXPECT_RESULT(keyway_agree(fresh, "\2", 1, ROOM(self->out)), self->out, secret);
		EXPECT_ON_CARD(self->before, 2);
		return;
	}

	for (int tries = 0; secret.data[0]; tries++) {
		ASSERT_LT(tries, 10000);
		peer = generate(_metadata, self, variant->type, &fresh);
		keyway_key_close(fresh);
		ASSERT_EQ(keyway_key_size(self->key),
			  keyway_agree(self->key, BYTES(peer), ROOM(secret)));
	}
	secret = oracle_agree(self->pkey, &peer);
	EXPECT_RESULT(keyway_agree(self->key, BYTES(peer), ROOM(self->out)), self->out, secret);
	EXPECT_ON_CARD(self->before, 3);
}

TEST_F(group, a_bad_peer_leaves_the_key_usable)
{
	struct value good = oracle_public(self->pkey), secret = oracle_agree(self->pkey, &good);
	struct value bad = { .length = good.length }, out;
	struct keyway_key *key = self->key;

	EXPECT_EQ(-EINVAL, keyway_agree(key, BYTES(bad), ROOM(out)));
	if (variant->type == KEYWAY_KEY_X25519) {
		bad.data[0] = 1; /* of small order */
	} else {
		bad = variant->type == KEYWAY_KEY_DH ? self->p : good;
		bad.data[bad.length - 1] ^= 1; /* p - 1, or off the curve */
	}
	EXPECT_EQ(-EINVAL, keyway_agree(key, BYTES(bad), ROOM(out)));
	EXPECT_EQ(-EINVAL, keyway_agree(key, good.data, 0, ROOM(out)));
	EXPECT_EQ(-EOVERFLOW, keyway_agree(key, BYTES(good), out.data, secret.length - 1));
	EXPECT_EQ(-EOVERFLOW, keyway_key_public(key, out.data, good.length - 1));
	EXPECT_EQ(-EINVAL, keyway_encrypt(key, NULL, BYTES(good), ROOM(out)));

	self->before = counters_read();
	EXPECT_RESULT(keyway_agree(key, BYTES(good), ROOM(out)), out, secret);
	EXPECT_ON_CARD(self->before, 1);
}

TEST_F(group, a_private_value_of_zero_or_none_is_refused)
{
	struct keyway_key *key;

	self->fields[self->private_index] = (struct keyway_field){ "", 1 };
	for (size_t count = self->private_index; count <= self->private_index + 1; count++)
		EXPECT_EQ(-EINVAL,
			  keyway_key_import(context(), variant->type, self->fields, count, &key));
}

TEST(dh_with_q_refuses_a_peer_outside_the_subgroup)
{
	EVP_PKEY *pkey = oracle_generate("ffdhe2048");
	struct value p = oracle_number(pkey, "p"), q = oracle_number(pkey, "q");
	struct keyway_field fields[] = { { BYTES(p) }, { "\2", 1 }, { BYTES(q) } };
	struct value theirs = oracle_public(pkey), ours = { .length = p.length }, secret, out;
	struct counters before = counters_read();
	struct keyway_key *key;

	ASSERT_EQ(over_dev() ? 0 : -EOPNOTSUPP,
		  keyway_key_generate(context(), KEYWAY_KEY_DH, fields, 3, &key));
	if (!over_dev())
		return;
	ASSERT_EQ(p.length, keyway_key_public(key, ROOM(ours)));
	EXPECT_EQ(1, counters_since(before).completed);
	secret = oracle_agree(pkey, &ours);
	EXPECT_RESULT(keyway_agree(key, BYTES(theirs), ROOM(out)), out, secret);

	/* 2 is a square in this group and -1 is not, so p - 2 is not. */
	p.data[p.length - 1] -= 2;
	EXPECT_EQ(-EINVAL, keyway_agree(key, BYTES(p), ROOM(out)));
	EXPECT_ON_CARD(before, 3);
}

FIXTURE(ecdsa)
{
	EVP_PKEY *pkey;
	struct keyway_key *key;
	struct value digest;
	struct counters before;
};

FIXTURE_VARIANT(ecdsa)
{
	enum keyway_key_type type;
	const char *name;
};

/* clang-format off */
FIXTURE_VARIANT_ADD(ecdsa, p256) { KEYWAY_KEY_P256, "P-256" };
FIXTURE_VARIANT_ADD(ecdsa, p384) { KEYWAY_KEY_P384, "P-384" };
FIXTURE_VARIANT_ADD(ecdsa, p521) { KEYWAY_KEY_P521, "P-521" };
FIXTURE_VARIANT_ADD(ecdsa, secp256k1) { KEYWAY_KEY_SECP256K1, "secp256k1" };
/* clang-format on */

FIXTURE_SETUP(ecdsa)
{
	int err;

	self->pkey = oracle_generate(variant->name);
	self->digest = pattern_value(32, 1);
	err = import_curve(context(), variant->type, self->pkey, &self->key);
	if (err == -EOPNOTSUPP && is_beyond_transport(variant->type))
		SKIP(return, "AF_ALG lacks this curve");
	ASSERT_EQ(0, err);
	self->before = counters_read();
}

FIXTURE_TEARDOWN(ecdsa)
{
	keyway_key_close(self->key);
}

static bool has_a_leading_zero(const struct value *signature)
{
	return !signature->data[0] || !signature->data[signature->length / 2];
}

TEST_F(ecdsa, only_good_signatures_pass_even_with_leading_zeros)
{
	struct value point = oracle_public(self->pkey), zeros = { .length = point.length };
	struct keyway_field fields[] = { {}, { BYTES(point) } };
	struct value digest = self->digest, good;
	struct keyway_key *key;

	do {
		good = oracle_sign(self->pkey, NULL, &digest);
	} while (!has_a_leading_zero(&good));

	ASSERT_EQ(0, keyway_key_import(context(), variant->type, fields, 2, &key));
	EXPECT_EQ(-EKEYREJECTED, keyway_verify(key, NULL, BYTES(digest), BYTES(zeros)));
	EXPECT_EQ(-EKEYREJECTED, keyway_verify(key, NULL, digest.data, 20, BYTES(good)));
	EXPECT_EQ(-EKEYREJECTED, keyway_verify(key, NULL, BYTES(digest), good.data, 63));
	EXPECT_EQ(-EINVAL, keyway_verify(key, NULL, digest.data, 0, BYTES(good)));
	EXPECT_EQ(-EINVAL, keyway_verify(key, &pkcs1_sha256, BYTES(digest), BYTES(good)));
	EXPECT_EQ(-EINVAL, keyway_sign(key, NULL, BYTES(digest), ROOM(zeros)));
	EXPECT_EQ(0, keyway_verify(key, NULL, BYTES(digest), BYTES(good)));
	EXPECT_EQ(0, keyway_verify(self->key, NULL, BYTES(digest), BYTES(good)));

	digest = pattern_value(100, 2);
	good = oracle_sign(self->pkey, NULL, &digest);
	EXPECT_EQ(0, keyway_verify(key, NULL, BYTES(digest), BYTES(good)));
	EXPECT_ON_CARD(self->before, 5);

	point.data[5] ^= 1;
	EXPECT_EQ(-EINVAL, keyway_key_import(context(), variant->type, fields, 2, &key));
}

TEST_F(ecdsa, signatures_keep_their_leading_zeros_over_dev)
{
	struct value signature = { .length = 2 * keyway_key_size(self->key) };
	unsigned int count = 0;

	do {
		ASSERT_LT(count++, 10000);
		ASSERT_EQ(over_dev() ? (ssize_t)signature.length : -EOPNOTSUPP,
			  keyway_sign(self->key, NULL, BYTES(self->digest), ROOM(signature)));
		if (!over_dev())
			return;
	} while (!has_a_leading_zero(&signature));
	EXPECT_TRUE(oracle_verifies(self->pkey, NULL, &self->digest, &signature));
	EXPECT_EQ(-EOVERFLOW, keyway_sign(self->key, NULL, BYTES(self->digest), signature.data,
					  signature.length - 1));
	EXPECT_ON_CARD(self->before, count);
}

TEST_HARNESS_MAIN
