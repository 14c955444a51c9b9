// SPDX-License-Identifier: GPL-2.0
/* ML-DSA verification, for callers who name our driver. */
#include <openssl/evp.h>

#include "harness.h"
#include "rsa.h"

TEST_ON_CARD_AND_CPU(libcryptos_signatures_pass_and_changed_ones_do_not)
{
	static const char *const names[][2] = {
		{ "ML-DSA-44", "mldsa44-keyway" },
		{ "ML-DSA-65", "mldsa65-keyway" },
		{ "ML-DSA-87", "mldsa87-keyway" },
	};
	struct transform mldsa;

	if (transform_try_open(&mldsa, KT_SIG, "mldsa44-lib"))
		SKIP(return, "this kernel has no ML-DSA");
	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		struct bytes public = bytes_filled(2592, 0), signature = bytes_filled(4627, 0);
		struct bytes message = random_bytes(&self->seed, 1 + 500 * i);
		EVP_PKEY *pkey = EVP_PKEY_Q_keygen(NULL, NULL, names[i][0]);
		EVP_MD_CTX *ctx = EVP_MD_CTX_new();
		struct sample sample;

		ASSERT_TRUE(EVP_PKEY_get_raw_public_key(pkey, public.data, &public.length) &&
			    EVP_DigestSignInit(ctx, NULL, NULL, NULL, pkey) &&
			    EVP_DigestSign(ctx, signature.data, &signature.length, message.data,
					   message.length));
		mldsa = transform_open(KT_SIG, names[i][1]);
		EXPECT_EQ(-EINVAL,
			  set_public_key(&mldsa, bytes_slice(public, 0, public.length - 1)));
		ASSERT_EQ(0, set_public_key(&mldsa, public));
		sample = pubkey_sample(KT_VERIFY, bytes_join(signature, message), message);
		start_counting();
		EXPECT_TRUE(gives(&mldsa, sample));
		sample.request.src.data[sample.request.src.length - 1] ^= 1;
		EXPECT_TRUE(fails_with(&mldsa, sample.request, -EKEYREJECTED));
		EXPECT_TRUE(ran_there(2));
	}
}

TEST_HARNESS_MAIN
