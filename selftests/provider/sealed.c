// SPDX-License-Identifier: GPL-2.0
/* Sealed keys. A card proves one as it is read, and using one never takes the CPU. */
#include <openssl/decoder.h>
#include <openssl/pem.h>
#include <openssl/provider.h>

#include "harness.h"
#include "libuser/lib/keyway.h"

#define RSA_KEY FIXTURES "sealed-v1-rsa.pem"
#define EC_KEY	FIXTURES "sealed-v1-p256.pem"

static __attribute__((constructor)) void start(void)
{
	warm_up();
}

static struct key public_part(struct key key)
{
	return copy_to(plain(), key, EVP_PKEY_PUBLIC_KEY);
}

static struct key read_and_free(BIO *text)
{
	char *data;
	long length = BIO_get_mem_data(text, &data);
	BIO *file = BIO_new_mem_buf(data, length);
	EVP_PKEY *pkey = PEM_read_bio_PrivateKey_ex(file, NULL, NULL, NULL, automatic(), NULL);

	BIO_free(file);
	BIO_free(text);
	return keep(automatic(), pkey);
}

static void append_file(BIO *text, const char *path, const char *newline)
{
	FILE *file = fopen(path, "r");
	char line[128];

	REQUIRE(file);
	for (const char *before = ""; fgets(line, sizeof(line), file); before = newline)
		BIO_printf(text, "%s%.*s", before, (int)strcspn(line, "\n"), line);
	fclose(file);
}

TEST(files_work_as_people_save_them)
{
	static const struct {
		const char *start, *newline, *first, *second;
	} rows[] = {
		{ "", "\n", EC_KEY },
		{ "", "\r\n", EC_KEY },
		{ "\xef\xbb\xbf", "\r\n", EC_KEY },
		{ "Our key\n\n", "\n", EC_KEY },
		{ "", "\n", DATA "P-256.crt", EC_KEY },
		{ "\xef\xbb\xbf", "\r\n", EC_KEY, DATA "P-256.crt" },
	};
	struct key clean;

	NEEDS_CARD();
	clean = load(automatic(), EC_KEY);
	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		BIO *text = BIO_new(BIO_s_mem());

		BIO_puts(text, rows[i].start);
		append_file(text, rows[i].first, rows[i].newline);
		if (rows[i].second) {
			BIO_puts(text, rows[i].newline);
			append_file(text, rows[i].second, rows[i].newline);
		}
		EXPECT_ROW(EVP_PKEY_eq(read_and_free(text).pkey, clean.pkey) == 1, i);
		EXPECT_ROW(!ERR_peek_error(), i);
	}
}

/* With one bit changed at offset, which counts from the end if it is negative. */
static struct key damaged(const char *path, long offset)
{
	BIO *file = BIO_new_file(path, "r"), *text = BIO_new(BIO_s_mem());
	char *label, *header;
	unsigned char *blob;
	long length;

	REQUIRE(PEM_read_bio(file, &label, &header, &blob, &length));
	blob[(length + offset) % length] ^= 1;
	REQUIRE(PEM_write_bio(text, label, "", blob, length));
	OPENSSL_free(blob);
	OPENSSL_free(header);
	OPENSSL_free(label);
	BIO_free(file);
	return read_and_free(text);
}

TEST(an_unreadable_file_says_why)
{
	EXPECT_EQ(NULL, damaged(RSA_KEY, 0).pkey);
	EXPECT_TRUE(error_says("damaged"));
	EXPECT_EQ(NULL, damaged(RSA_KEY, 5).pkey);
	EXPECT_TRUE(error_says("format"));
	EXPECT_EQ(NULL, damaged(EC_KEY, 60).pkey);
	EXPECT_TRUE(error_says("damaged"));
}

/* Without its PEM armour, nothing tells OpenSSL which decoder suits it. */
static bool bare_blob_reads_as(const char *path, const char *type)
{
	BIO *file = BIO_new_file(path, "r");
	EVP_PKEY *pkey = NULL;
	OSSL_DECODER_CTX *decoder = OSSL_DECODER_CTX_new_for_pkey(&pkey, "DER", NULL, type,
								  EVP_PKEY_KEYPAIR, automatic(),
								  "?provider=default");
	char *label = NULL, *header = NULL;
	unsigned char *blob = NULL;
	long length = 0;
	bool decoded;
	BIO *bare;

	REQUIRE(decoder && PEM_read_bio(file, &label, &header, &blob, &length));
	bare = BIO_new_mem_buf(blob, length);
	decoded = OSSL_DECODER_from_bio(decoder, bare);
	EVP_PKEY_free(pkey);
	OSSL_DECODER_CTX_free(decoder);
	BIO_free(bare);
	OPENSSL_free(blob);
	OPENSSL_free(header);
	OPENSSL_free(label);
	BIO_free(file);
	return decoded;
}

TEST(a_key_of_another_type_than_was_asked_for_is_refused)
{
	NEEDS_CARD();
	EXPECT_TRUE(bare_blob_reads_as(RSA_KEY, "RSA"));
	EXPECT_TRUE(bare_blob_reads_as(EC_KEY, "EC"));
	EXPECT_FALSE(bare_blob_reads_as(RSA_KEY, "EC"));
	EXPECT_FALSE(bare_blob_reads_as(EC_KEY, "RSA"));
}

TEST(only_the_public_part_comes_out)
{
	OSSL_PARAM *params = NULL;
	BIGNUM *d = NULL;
	struct key key;

	NEEDS_CARD();
	key = load(automatic(), RSA_KEY);
	EXPECT_FALSE(EVP_PKEY_todata(key.pkey, EVP_PKEY_KEYPAIR, &params));
	EXPECT_TRUE(error_says("cannot be exported"));
	EXPECT_FALSE(EVP_PKEY_get_bn_param(key.pkey, OSSL_PKEY_PARAM_RSA_D, &d));
	EXPECT_EQ(2048, EVP_PKEY_get_bits(key.pkey));
	EXPECT_EQ(0, EVP_PKEY_eq(key.pkey, load(automatic(), "rsa2048").pkey));
}

static bool writes_as(EVP_PKEY *pkey, const char *path)
{
	BIO *file = BIO_new_file(path, "r"), *out = BIO_new(BIO_s_mem());
	char expected[2 * KEYWAY_SEALED_MAX], *text;
	int length = BIO_read(file, expected, sizeof(expected));
	bool equal = pkey && PEM_write_bio_PrivateKey(out, pkey, NULL, NULL, 0, NULL, NULL) &&
		     BIO_get_mem_data(out, &text) == length && !memcmp(text, expected, length);

	BIO_free(out);
	BIO_free(file);
	return equal;
}

TEST(every_way_of_writing_one_leads_back_to_its_file)
{
	static const char *const paths[] = { RSA_KEY, EC_KEY };

	NEEDS_CARD();
	for (size_t i = 0; i < ARRAY_SIZE(paths); i++) {
		EVP_PKEY *pkey = load(automatic(), paths[i]).pkey;
		PKCS8_PRIV_KEY_INFO *wrapper = EVP_PKEY2PKCS8(pkey);
		BIO *file = BIO_new(BIO_s_mem());

		EXPECT_ROW(writes_as(pkey, paths[i]), i);
		EXPECT_ROW(writes_as(EVP_PKCS82PKEY_ex(wrapper, automatic(), NULL), paths[i]), i);
		EXPECT_ROW(i2d_PrivateKey_bio(file, pkey), i);
		EXPECT_ROW(writes_as(d2i_PrivateKey_ex_bio(file, NULL, automatic(), NULL),
				     paths[i]),
			   i);
		EXPECT_ROW(PEM_write_bio_PrivateKey(file, pkey, EVP_aes_128_cbc(), NULL, 0, NULL,
						    "secret"),
			   i);
		EXPECT_ROW(writes_as(PEM_read_bio_PrivateKey_ex(file, NULL, NULL, "secret",
								automatic(), NULL),
				     paths[i]),
			   i);
		BIO_free(file);
		PKCS8_PRIV_KEY_INFO_free(wrapper);
	}
}

TEST(the_first_pkcs8_form_still_opens)
{
	NEEDS_CARD();
	EXPECT_TRUE(writes_as(load(automatic(), FIXTURES "sealed-v1-p256-pkcs8.pem").pkey, EC_KEY));
}

TEST(they_sign_decrypt_and_agree)
{
	const char *pss = "rsa_padding_mode:pss", *oaep = "rsa_padding_mode:oaep";
	struct bytes message = pattern(20);
	struct key rsa, ec, copy;
	EVP_PKEY_CTX *context;
	struct tally before;

	NEEDS_CARD();
	rsa = load(automatic(), RSA_KEY);
	ec = load(automatic(), EC_KEY);
	copy = keep(automatic(), EVP_PKEY_dup(ec.pkey));
	before = tally();
	EXPECT_TRUE(
		verify(public_part(rsa), "SHA256", "", message, sign(rsa, "SHA256", "", message)));
	EXPECT_TRUE(verify(public_part(rsa), "SHA256", pss, message,
			   sign(rsa, "SHA256", pss, message)));
	EXPECT_TRUE(same(decipher(rsa, oaep, encipher(public_part(rsa), oaep, message)), message));
	EXPECT_TRUE(
		verify(public_part(ec), "SHA256", "", message, sign(copy, "SHA256", "", message)));
	EXPECT_TRUE(same(derive(ec, "", load(automatic(), "P-256")),
			 derive(load(plain(), "P-256"), "", public_part(ec))));
	EXPECT_EQ(5, since(before).completed);
	EXPECT_GE(since(before).driver_completed, 5);
	EXPECT_EQ(0, since(before).fallbacks);

	context = context_for(rsa);
	EXPECT_EQ(1, EVP_PKEY_check(context));
	EXPECT_EQ(0, ERR_peek_error());
	EVP_PKEY_CTX_free(context);
}

TEST(they_sign_even_where_the_default_provider_is_preferred)
{
	struct key key;

	NEEDS_CARD();
	ASSERT_EQ(1, EVP_set_default_properties(automatic(), "?provider=default"));
	key = load(automatic(), EC_KEY);
	EXPECT_TRUE(verify(public_part(key), "SHA256", "", pattern(5),
			   sign(key, "SHA256", "", pattern(5))));
	EXPECT_EQ(0, ERR_peek_error());
}

TEST(the_cpu_does_the_steps_that_the_card_lacks)
{
	static const struct {
		const char *digest, *options;
	} rows[] = {
		{ "SHA3-256", "" },
		{ "MD5", "" },
		{ "SHA512-256", "rsa_padding_mode:pss" },
		{ "SHA256", "rsa_padding_mode:pss rsa_mgf1_md:SHA512-224 rsa_pss_saltlen:7" },
		{ "SHA256", "rsa_padding_mode:x931" },
	};
	const char *oaep = "rsa_padding_mode:oaep rsa_oaep_md:SHA3-256 rsa_oaep_label:0102";
	const char *kdf = "kdf-type:X963KDF kdf-digest:SHA256 kdf-outlen:70 kdf-ukm:info";
	struct bytes message = pattern(20);
	struct tally before;
	struct key rsa, ec;

	NEEDS_CARD();
	rsa = load(automatic(), RSA_KEY);
	ec = load(automatic(), EC_KEY);
	before = tally();
	for (size_t i = 0; i < ARRAY_SIZE(rows); i++)
		EXPECT_ROW(verify(public_part(rsa), rows[i].digest, rows[i].options, message,
				  sign(rsa, rows[i].digest, rows[i].options, message)),
			   i);
	EXPECT_TRUE(same(decipher(rsa, oaep, encipher(public_part(rsa), oaep, message)), message));
	EXPECT_EQ(0, decipher(rsa, oaep, encipher(public_part(rsa), "", message)).length);
	EXPECT_TRUE(same(derive(ec, kdf, load(automatic(), "P-256")),
			 derive(load(plain(), "P-256"), kdf, public_part(ec))));
	EXPECT_TRUE(offloaded(before, ARRAY_SIZE(rows) + 3));
}

static bool opens_its_capsule(struct key key)
{
	struct bytes capsule = { sizeof(capsule.data) }, sent = capsule, received = capsule;
	EVP_PKEY_CTX *context = context_for(key);
	bool done = EVP_PKEY_encapsulate_init(context, NULL) > 0 &&
		    EVP_PKEY_CTX_set_kem_op(context, "RSASVE") > 0 &&
		    EVP_PKEY_encapsulate(context, capsule.data, &capsule.length, sent.data,
					 &sent.length) > 0 &&
		    EVP_PKEY_decapsulate_init(context, NULL) > 0 &&
		    EVP_PKEY_CTX_set_kem_op(context, "RSASVE") > 0 &&
		    EVP_PKEY_decapsulate(context, received.data, &received.length, capsule.data,
					 capsule.length) > 0;

	EVP_PKEY_CTX_free(context);
	return done && same(sent, received);
}

TEST(rsa_encapsulates_with_an_ordinary_key_or_a_sealed_one)
{
	struct tally before = tally();

	EXPECT_TRUE(opens_its_capsule(load(subject(), "rsa2048")));
	if (!have_device())
		return;
	EXPECT_TRUE(opens_its_capsule(load(automatic(), RSA_KEY)));
	EXPECT_TRUE(offloaded(before, 1));
}

/* As PostgreSQL reports a failure: by the reason of the first error alone. Empties the queue. */
static bool first_reason_says(const char *text)
{
	const char *reason = ERR_reason_error_string(ERR_peek_error());
	bool found = reason && strstr(reason, text);

	if (!found)
		ERR_print_errors_fp(stderr);
	ERR_clear_error();
	return found;
}

TEST(a_key_that_cannot_work_is_refused_as_it_is_read)
{
	if (have_device()) {
		EXPECT_EQ(NULL, damaged(EC_KEY, -1).pkey);
		EXPECT_TRUE(first_reason_says("it is damaged"));
		EXPECT_EQ(NULL, damaged(RSA_KEY, 8).pkey);
		EXPECT_TRUE(first_reason_says("no card has its master key"));
		use_card(NO_CARD);
	}
	EXPECT_EQ(NULL, damaged(EC_KEY, -1).pkey);
	EXPECT_TRUE(first_reason_says("no card is available"));
	if (have_device())
		use_card(QUICK_CARD);
}

TEST(they_never_fall_back)
{
	struct tally before;
	struct key key;

	NEEDS_CARD();
	key = load(automatic(), RSA_KEY);
	before = tally();
	use_card(NO_CARD);
	EXPECT_EQ(0, sign(key, "SHA256", "", pattern(5)).length);
	EXPECT_TRUE(error_says("card"));
	EXPECT_EQ(0, since(before).fallbacks);
	use_card(QUICK_CARD);
	EXPECT_NE(0, sign(key, "SHA256", "", pattern(5)).length);
}

TEST_HARNESS_MAIN
