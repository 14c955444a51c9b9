// SPDX-License-Identifier: GPL-2.0
/* What shows only with the core in this process: a poorer libcrypto, and the engines' memory. */
#include <gcrypt.h>
#include <strings.h>

#include "lib/harness.h"
#include "lib/samples.h"
#include "qemu-device/core/model.h"
#include "qemu-device/engine/pubkey.h"

/* The curve, algorithm or cipher that libcrypto seems to lack. */
static const char *missing = "";

/* The linker sends the engine's calls here. */
typeof(EC_GROUP_new_by_curve_name) __wrap_EC_GROUP_new_by_curve_name;
typeof(EVP_KEYMGMT_fetch) __wrap_EVP_KEYMGMT_fetch, __real_EVP_KEYMGMT_fetch;
typeof(gcry_cipher_open) __wrap_gcry_cipher_open, __real_gcry_cipher_open;

EC_GROUP *__wrap_EC_GROUP_new_by_curve_name(int nid)
{
	return nid == OBJ_sn2nid(missing) ? NULL : EC_GROUP_new_by_curve_name_ex(NULL, NULL, nid);
}

EVP_KEYMGMT *__wrap_EVP_KEYMGMT_fetch(OSSL_LIB_CTX *ctx, const char *name, const char *properties)
{
	return strcasecmp(name, missing) ? __real_EVP_KEYMGMT_fetch(ctx, name, properties) : NULL;
}

gcry_error_t __wrap_gcry_cipher_open(gcry_cipher_hd_t *cipher, int algorithm, int mode,
				     unsigned int flags)
{
	if (mode == GCRY_CIPHER_MODE_XTS && algorithm == GCRY_CIPHER_AES256 &&
	    !strcmp(missing, "AES-256-XTS"))
		return GPG_ERR_CIPHER_ALGO;
	return __real_gcry_cipher_open(cipher, algorithm, mode, flags);
}

TEST(a_card_offers_only_what_its_libcrypto_has)
{
	struct key p521 = ec_key(KW_KEY_P521), x25519 = ec_key(KW_KEY_X25519);
	struct key k1 = ec_key(KW_KEY_SECP256K1);
	const struct {
		const char *name;
		uint32_t caps;
		struct request request;
	} losses[] = {
		{ "secp521r1", KW_CAP_ECDSA | KW_CAP_ECDH,
		  pubkey_request(KW_OP_SIGN, &p521, bytes_zero(32)) },
		{ "secp521r1", KW_CAP_ECDSA | KW_CAP_ECDH,
		  seal_request(KW_OP_SEAL, &p521, KW_USE_SIGN, 0) },
		{ "secp256k1", KW_CAP_SECP256K1, pubkey_request(KW_OP_SIGN, &k1, bytes_zero(32)) },
		{ "X25519", KW_CAP_X25519, pubkey_request(KW_OP_PUBLIC, &x25519, NO_BYTES) },
		{ "ML-DSA-65", KW_CAP_ML_DSA,
		  pubkey_request(KW_OP_GENERATE, &(struct key){ .type = KW_KEY_ML_DSA_44 },
				 NO_BYTES) },
		{ "ML-KEM-768", KW_CAP_ML_KEM,
		  pubkey_request(KW_OP_GENERATE, &(struct key){ .type = KW_KEY_ML_KEM_768 },
				 NO_BYTES) },
		{ "AES-256-XTS", KW_CAP_AES_XTS, cipher_request(KW_OP_AES_XTS, 32, 16) },
	};

	for (size_t i = 0; i < ARRAY_SIZE(losses); i++) {
		struct card card = { .machine = &core_machine };

		missing = losses[i].name;
		card_start(&card, MASTER_KEYS);
		EXPECT_EQ((kw_engine_known_caps() | KW_CAP_SEALED) & ~losses[i].caps,
			  card_read(&card, KW_REG_CAPS));
		EXPECT_STATUS(BAD_COMMAND, card_run(&card, losses[i].request));
		EXPECT_STATUS(OK, card_run(&card, cipher_request(KW_OP_AES_CBC, 16, 16)));
		card_stop(&card);
	}
}

/* Zeros, for less than a page, and then bytes that nothing has touched. */
static bool is_wiped_as_far_as_used(const uint8_t *copy, size_t size)
{
	size_t wiped = 0;

	while (wiped < PAGE_BYTES && !copy[wiped])
		wiped++;
	return all_bytes_are(copy + wiped, size - wiped, UNTOUCHED);
}

CORE_TEST(a_command_wipes_what_it_has_copied_and_no_more, MASTER_KEYS)
{
	KwEngine *engine = card->core->workers[KW_CLASS_PUBKEY].engine;
	KwCopies *copies = engine->scratch;
	const struct samples *samples = samples_get();

	ASSERT_EQ(KW_CLASS_PUBKEY, (int)engine->class);
	for (unsigned int i = 0; i < 2 * samples->count; i++) {
		struct request request = samples->request[i / 2];

		if (class_of(request.opcode) != KW_CLASS_PUBKEY)
			continue;
		request.dst_length = i % 2 ? 1 : KW_PUBKEY_BUFFER_LIMIT;
		memset(copies, UNTOUCHED, sizeof(*copies));
		card_run(card, request);
		EXPECT_TRUE(!copies->key[0] &&
			    is_wiped_as_far_as_used(copies->key, sizeof(copies->key)) &&
			    is_wiped_as_far_as_used(copies->in, sizeof(copies->in)) &&
			    is_wiped_as_far_as_used(copies->out, sizeof(copies->out)))
		TH_LOG("sample %u", i / 2);
	}
}

TEST_HARNESS_MAIN
