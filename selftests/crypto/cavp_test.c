// SPDX-License-Identifier: GPL-2.0
/* NIST's vectors, on the card. The crypto API cannot express PSS or P-521. */
#include "agreement.h"
#include "cavp.h"
#include "ciphers.h"
#include "counters.h"
#include "curves.h"
#include "harness.h"
#include "numbers.h"
#include "rsa.h"

/* A transform serves many cases, since opening one costs more than a case does. */
static const struct transform *shared_transform(enum kt_type type, const char *name)
{
	static struct transform transform;

	if (strcmp(transform.is.name, name) != 0) {
		if (transform.is.type)
			transform_close(&transform);
		if (type != KT_SIG)
			transform = transform_open(type, name);
		else if (transform_try_open(&transform, type, name))
			transform = (struct transform){};
	}
	return transform.is.type ? &transform : NULL;
}

static struct bytes own(struct cavp_bytes value)
{
	return bytes_copy(value.data, value.length);
}

static enum cavp_verdict verdict(bool passed)
{
	return passed ? CAVP_PASSED : CAVP_FAILED;
}

static enum cavp_verdict try_cipher(const struct cavp_case *vector)
{
	static const char *const drivers[] = {
		[CAVP_AES_ECB] = "ecb-aes-keyway",
		[CAVP_AES_CBC] = "cbc-aes-keyway",
		[CAVP_AES_XTS] = "xts-aes-keyway",
		[CAVP_AES_GCM] = "gcm-aes-keyway",
	};
	const struct cavp_cipher *cipher = &vector->cipher;
	bool is_gcm = vector->set == CAVP_AES_GCM;
	const struct transform *transform = shared_transform(is_gcm ? KT_AEAD : KT_SKCIPHER,
							     drivers[vector->set]);
	struct sample sample = {
		.request.operation = cipher->decrypt ? KT_DECRYPT : KT_ENCRYPT,
		.request.src = bytes_join(own(cipher->aad), own(cipher->input)),
		.request.assoc_length = cipher->aad.length,
		.request.layout.segments = 1,
		.reply.error = vector->must_fail ? -EBADMSG : 0,
		.reply.dst = bytes_join(own(cipher->aad), own(cipher->expected)),
	};

	sample.request.dst_length = cipher->decrypt ?
					    sample.request.src.length - cipher->tag_length :
					    sample.reply.dst.length;
	memcpy(sample.request.iv, own(cipher->iv).data, cipher->iv.length);
	return verdict(!set_key(transform, own(cipher->key)) &&
		       !(is_gcm && set_tag_size(transform, cipher->tag_length)) &&
		       run_sample(transform, &sample));
}

static struct bytes rsa_key_of(const struct cavp_rsa *rsa)
{
	struct rsa_key key = { own(rsa->n), own(rsa->e), own(rsa->d), own(rsa->p),
			       .q = own(rsa->q) };

	if (key.p.length)
		rsa_add_crt(&key);
	return rsa_private_der(&key);
}

static enum cavp_verdict try_raw_rsa(const struct cavp_case *vector)
{
	const struct transform *transform = shared_transform(KT_AKCIPHER, "rsa-keyway");
	const struct cavp_rsa *rsa = &vector->rsa;
	struct sample sample = pubkey_sample(KT_DECRYPT, own(rsa->input), own(rsa->signature));

	sample.request.dst_length = rsa->n.length;
	sample.reply.error = vector->must_fail ? -EINVAL : 0;
	return verdict(!set_key(transform, rsa_key_of(rsa)) && run_sample(transform, &sample));
}

static enum cavp_verdict try_pkcs1(const struct cavp_case *vector)
{
	const struct cavp_rsa *rsa = &vector->rsa;
	struct sample sample = pubkey_sample(KT_SIGN, own(rsa->digest.value), own(rsa->signature));
	static bool has_sig_type = true;
	const struct transform *transform = NULL;
	char name[KT_NAME_SIZE];

	snprintf(name, sizeof(name), "pkcs1(rsa-keyway,%s)", rsa->digest.name);
	if (has_sig_type)
		transform = shared_transform(KT_SIG, name);
	has_sig_type = transform;
	snprintf(name, sizeof(name), "pkcs1pad(rsa-keyway,%s)", rsa->digest.name);
	if (!transform)
		transform = shared_transform(KT_AKCIPHER, name);
	return verdict(!set_key(transform, rsa_key_of(rsa)) && run_sample(transform, &sample));
}

static enum cavp_verdict try_ecdsa(const struct cavp_case *vector)
{
	const struct cavp_ecdsa *ecdsa = &vector->ecdsa;
	struct bytes both = own(ecdsa->signature);
	struct signed_digest signature = {
		.r = bytes_slice(both, 0, both.length / 2),
		.s = bytes_slice(both, both.length / 2, both.length / 2),
		.digest = own(ecdsa->digest.value),
	};
	struct transform transform;
	struct sample sample;
	bool passed;

	if (ecdsa->curve_bits > 384)
		return CAVP_DID_NOT_APPLY;
	transform = ecdsa_open(ecdsa->curve_bits);
	sample = ecdsa_sample(&transform, signature);
	sample.reply.error = vector->must_fail ? -EKEYREJECTED : 0;
	passed = !ecdsa_set_point(&transform, own(ecdsa->point)) && run_sample(&transform, &sample);
	transform_close(&transform);
	return verdict(passed);
}

static enum cavp_verdict try_ecdh(const struct cavp_case *vector)
{
	const struct cavp_ecdh *ecdh = &vector->ecdh;
	struct group curve;
	bool passed;

	if (ecdh->curve_bits > 384)
		return CAVP_DID_NOT_APPLY;
	curve = group_open(NIST_CURVE, ecdh->curve_bits);
	passed = !set_private_value(&curve, own(ecdh->private_value)) &&
		 gives(&curve.transform,
		       pubkey_sample(KT_PUBLIC_VALUE, NO_BYTES, own(ecdh->point))) &&
		 gives(&curve.transform,
		       pubkey_sample(KT_SHARED_SECRET, own(ecdh->peer_point), own(ecdh->secret)));
	transform_close(&curve.transform);
	return verdict(passed);
}

static void run_set(struct __test_metadata *_metadata, enum cavp_set set,
		    enum cavp_verdict (*try_case)(const struct cavp_case *vector))
{
	struct counters before = counters_read();
	const struct cavp_case *vector;
	struct cavp_reader *reader;
	uint64_t for_the_card = 0;
	size_t mark = bytes_mark();

	if (!cavp_available())
		SKIP(return, CAVP_SKIP_REASON);
	reader = cavp_open(set);
	while ((vector = cavp_next(reader))) {
		enum cavp_verdict result = try_case(vector);

		/* The driver itself refuses input that is not below the modulus. */
		for_the_card += result != CAVP_DID_NOT_APPLY &&
				!(set == CAVP_RSA_RAW && vector->must_fail);
		cavp_record(reader, result);
		bytes_release(mark);
	}
	EXPECT_TRUE(cavp_close(reader, NULL));
	EXPECT_GE(counters_since(before).completed, for_the_card);
	EXPECT_EQ(counters_since(before).fallbacks, 0);
}

TEST_ON_CARD(ecb_gives_the_answers_of_nist)
{
	run_set(_metadata, CAVP_AES_ECB, try_cipher);
}

TEST_ON_CARD(cbc_gives_the_answers_of_nist)
{
	run_set(_metadata, CAVP_AES_CBC, try_cipher);
}

TEST_ON_CARD(xts_gives_the_answers_of_nist)
{
	run_set(_metadata, CAVP_AES_XTS, try_cipher);
}

TEST_ON_CARD(gcm_gives_the_answers_of_nist)
{
	run_set(_metadata, CAVP_AES_GCM, try_cipher);
}

TEST_ON_CARD(raw_rsa_gives_the_answers_of_nist)
{
	run_set(_metadata, CAVP_RSA_RAW, try_raw_rsa);
}

TEST_ON_CARD(pkcs1_signing_gives_the_answers_of_nist)
{
	run_set(_metadata, CAVP_RSA_PKCS1_SIGN, try_pkcs1);
}

TEST_ON_CARD(ecdsa_gives_the_answers_of_nist)
{
	run_set(_metadata, CAVP_ECDSA_VERIFY, try_ecdsa);
}

TEST_ON_CARD(ecdh_gives_the_answers_of_nist)
{
	run_set(_metadata, CAVP_ECDH, try_ecdh);
}

TEST_HARNESS_MAIN
