// SPDX-License-Identifier: GPL-2.0
/* ECDSA's signatures are encoded exactly as libcrypto encodes them. */
#include <kselftest_harness.h>

#include "libuser/ossl/ecdsa.h"
#include "selftests/crypto/bytes.h"

TEST(every_run_of_leading_zeros_with_either_top_bit)
{
	uint64_t seed = 1;

	kw_for_each(curve, kw_key_types) {
		size_t size = curve->private_bytes;

		for (int i = 0; curve->family == KW_FAMILY_EC && i < 2000; i++) {
			uint8_t ours[ECDSA_DER_MAX], theirs[ECDSA_DER_MAX], *end = theirs;
			struct bytes raw = random_bytes(&seed, 2 * size);
			ECDSA_SIG *signature;
			int length;

			memset(raw.data, 0, i % 2 ? random_between(&seed, 0, size) : 0);
			memset(raw.data + size, 0, i % 3 ? random_between(&seed, 0, size) : 0);
			signature = ecdsa_from_raw(curve, raw.data);
			length = i2d_ECDSA_SIG(signature, &end);
			ECDSA_SIG_free(signature);
			ASSERT_EQ(length, (int)ecdsa_raw_to_der(curve, raw.data, ours));
			ASSERT_EQ(0, memcmp(ours, theirs, length));
		}
	}
}

TEST_HARNESS_MAIN
