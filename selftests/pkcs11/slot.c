// SPDX-License-Identifier: GPL-2.0
/* The library, its slot and its mechanisms, digests and random numbers. None needs a card. */
#include <openssl/evp.h>

#include "lib/harness.h"

#define IS_PADDED(field) is_padded(field, sizeof(field))

static bool is_padded(const CK_UTF8CHAR *field, size_t size)
{
	return field[0] != ' ' && !memchr(field, '\0', size);
}

static CK_RV never_called(void *mutex)
{
	abort();
}

TEST(every_function_is_there_and_needs_initialization)
{
	CK_SESSION_HANDLE session;
	CK_ULONG count;

	EXPECT_EQ(2, p11->version.major);
	EXPECT_EQ(40, p11->version.minor);
	for (void **entry = (void **)&p11->C_Initialize; entry < (void **)(p11 + 1); entry++)
		EXPECT_NE(NULL, *entry);
	EXPECT_EQ(CKR_ARGUMENTS_BAD, p11->C_GetFunctionList(NULL));
	EXPECT_EQ(CKR_CRYPTOKI_NOT_INITIALIZED, p11->C_Finalize(NULL));
	EXPECT_EQ(CKR_CRYPTOKI_NOT_INITIALIZED, p11->C_GetInfo(&(struct _CK_INFO){}));
	EXPECT_EQ(CKR_CRYPTOKI_NOT_INITIALIZED, p11->C_GetSlotList(CK_TRUE, NULL, &count));
	EXPECT_EQ(CKR_CRYPTOKI_NOT_INITIALIZED,
		  p11->C_GetTokenInfo(slot, &(struct _CK_TOKEN_INFO){}));
	EXPECT_EQ(CKR_CRYPTOKI_NOT_INITIALIZED, p11->C_GetMechanismList(slot, NULL, &count));
	EXPECT_EQ(CKR_CRYPTOKI_NOT_INITIALIZED, p11->C_InitToken(slot, PIN(SO_PIN), LABEL));
	EXPECT_EQ(CKR_CRYPTOKI_NOT_INITIALIZED,
		  p11->C_OpenSession(slot, READ_ONLY, NULL, NULL, &session));
	EXPECT_EQ(CKR_CRYPTOKI_NOT_INITIALIZED, p11->C_CloseAllSessions(slot));
	EXPECT_EQ(CKR_CRYPTOKI_NOT_INITIALIZED, p11->C_Logout(1));
	EXPECT_EQ(CKR_CRYPTOKI_NOT_INITIALIZED, p11->C_FindObjectsInit(1, NULL, 0));
}

TEST(initialization_checks_its_arguments_and_happens_once)
{
	CK_C_INITIALIZE_ARGS reserved = { .pReserved = &reserved };
	CK_C_INITIALIZE_ARGS some_locks = { .LockMutex = never_called };

	EXPECT_EQ(CKR_ARGUMENTS_BAD, p11->C_Initialize(&reserved));
	EXPECT_EQ(CKR_ARGUMENTS_BAD, p11->C_Initialize(&some_locks));
	for (int i = 0; i < 2; i++) {
		EXPECT_EQ(CKR_OK, p11->C_Initialize(NULL));
		EXPECT_EQ(CKR_CRYPTOKI_ALREADY_INITIALIZED, p11->C_Initialize(NULL));
		EXPECT_EQ(CKR_ARGUMENTS_BAD, p11->C_Finalize(&reserved));
		EXPECT_EQ(CKR_OK, p11->C_Finalize(NULL));
	}
}

SESSION_TEST(descriptions_are_padded_with_blanks)
{
	CK_TOKEN_INFO token = token_info();
	CK_SLOT_INFO reader;
	CK_INFO info;

	ASSERT_EQ(CKR_OK, p11->C_GetInfo(&info));
	ASSERT_EQ(CKR_OK, p11->C_GetSlotInfo(slot, &reader));
	EXPECT_TRUE(IS_PADDED(info.manufacturerID) && IS_PADDED(info.libraryDescription));
	EXPECT_TRUE(IS_PADDED(reader.manufacturerID) && IS_PADDED(reader.slotDescription));
	EXPECT_TRUE(IS_PADDED(token.manufacturerID) && IS_PADDED(token.model));
	EXPECT_TRUE(IS_PADDED(token.serialNumber));
	EXPECT_EQ(0, memcmp(LABEL, token.label, sizeof(token.label)));
	EXPECT_EQ(CKF_TOKEN_PRESENT, reader.flags & (CKF_TOKEN_PRESENT | CKF_REMOVABLE_DEVICE));
	EXPECT_EQ(CKF_RNG | CKF_LOGIN_REQUIRED | CKF_USER_PIN_INITIALIZED | CKF_TOKEN_INITIALIZED,
		  token.flags & ~CKF_RESTORE_KEY_NOT_NEEDED);
}

SESSION_TEST(there_is_one_slot)
{
	CK_SLOT_ID slots[2];
	CK_ULONG count;

	for (CK_BBOOL present = CK_FALSE; present <= CK_TRUE; present++) {
		count = 0;
		EXPECT_EQ(CKR_BUFFER_TOO_SMALL, p11->C_GetSlotList(present, slots, &count));
		EXPECT_EQ(1, count++);
		EXPECT_EQ(CKR_OK, p11->C_GetSlotList(present, slots, &count));
		EXPECT_EQ(1, count);
		EXPECT_EQ(slot, slots[0]);
	}
	EXPECT_EQ(CKR_SLOT_ID_INVALID, p11->C_GetSlotInfo(slot + 1, &(struct _CK_SLOT_INFO){}));
	EXPECT_EQ(CKR_SLOT_ID_INVALID, p11->C_GetTokenInfo(slot + 1, &(struct _CK_TOKEN_INFO){}));
	EXPECT_EQ(CKR_SLOT_ID_INVALID, p11->C_GetMechanismList(slot + 1, NULL, &count));
	EXPECT_EQ(CKR_SLOT_ID_INVALID, p11->C_InitToken(slot + 1, PIN(SO_PIN), LABEL));
	EXPECT_EQ(CKR_SLOT_ID_INVALID, p11->C_OpenSession(slot + 1, READ_ONLY, NULL, NULL, &count));
	EXPECT_EQ(CKR_SLOT_ID_INVALID, p11->C_CloseAllSessions(slot + 1));
}

static CK_FLAGS abilities_of(CK_MECHANISM_TYPE type)
{
	CK_MECHANISM_INFO info;

	MUST_OK(p11->C_GetMechanismInfo(slot, type, &info));
	MUST(info.ulMinKeySize <= info.ulMaxKeySize);
	return info.flags;
}

SESSION_TEST(each_mechanism_is_listed_once_with_what_it_can_do)
{
	static const struct {
		CK_MECHANISM_TYPE type;
		CK_FLAGS flags;
	} expected[] = {
		{ CKM_RSA_PKCS_KEY_PAIR_GEN, CKF_GENERATE_KEY_PAIR },
		{ CKM_RSA_PKCS, CKF_SIGN | CKF_VERIFY | CKF_ENCRYPT | CKF_DECRYPT },
		{ CKM_RSA_PKCS_PSS, CKF_SIGN | CKF_VERIFY },
		{ CKM_RSA_PKCS_OAEP, CKF_ENCRYPT | CKF_DECRYPT },
		{ CKM_EC_KEY_PAIR_GEN, CKF_GENERATE_KEY_PAIR | CKF_EC_F_P | CKF_EC_NAMEDCURVE },
		{ CKM_ECDSA, CKF_SIGN | CKF_VERIFY | CKF_EC_F_P | CKF_EC_UNCOMPRESS },
		{ CKM_ECDH1_DERIVE, CKF_DERIVE },
		{ CKM_AES_CBC, CKF_ENCRYPT | CKF_DECRYPT },
		{ CKM_AES_GCM, CKF_ENCRYPT | CKF_DECRYPT },
	};
	CK_MECHANISM_TYPE types[64];
	CK_ULONG total, count = 1;
	CK_MECHANISM_INFO info;

	ASSERT_EQ(CKR_OK, p11->C_GetMechanismList(slot, NULL, &total));
	ASSERT_LE(total, ARRAY_SIZE(types));
	EXPECT_EQ(CKR_BUFFER_TOO_SMALL, p11->C_GetMechanismList(slot, types, &count));
	ASSERT_EQ(total, count);
	ASSERT_EQ(CKR_OK, p11->C_GetMechanismList(slot, types, &count));
	for (CK_ULONG i = 0; i < total; i++)
		EXPECT_NE(0, abilities_of(types[i]));

	for (size_t i = 0; i < ARRAY_SIZE(expected); i++) {
		CK_FLAGS flags = expected[i].flags | CKF_HW;
		int listed = 0;

		for (CK_ULONG j = 0; j < total; j++)
			listed += types[j] == expected[i].type;
		EXPECT_EQ(1, listed);
		EXPECT_EQ(flags, abilities_of(expected[i].type) & flags);
	}
	EXPECT_EQ(CKR_MECHANISM_INVALID, p11->C_GetMechanismInfo(slot, CKM_DES_CBC, &info));
}

SESSION_TEST(each_family_states_its_key_sizes)
{
	static const struct {
		CK_MECHANISM_TYPE type;
		CK_ULONG least, most;
	} expected[] = {
		{ CKM_RSA_PKCS, 1024, 4096 }, { CKM_ECDSA, 256, 521 },
		{ CKM_AES_GCM, 16, 32 },      { CKM_GENERIC_SECRET_KEY_GEN, 8, 8192 },
		{ CKM_SHA256, 0, 0 },
	};
	CK_MECHANISM_INFO info;

	kw_for_each(row, expected) {
		ASSERT_EQ(CKR_OK, p11->C_GetMechanismInfo(slot, row->type, &info));
		EXPECT_EQ(row->least, info.ulMinKeySize);
		EXPECT_EQ(row->most, info.ulMaxKeySize);
	}
}

SESSION_TEST(a_missing_pointer_is_an_error_and_no_crash)
{
	CK_OBJECT_HANDLE object = create(session, data_object("any"));
	CK_MECHANISM digest = MECHANISM(CKM_SHA256), keygen = MECHANISM(CKM_AES_KEY_GEN);
	struct attributes list = data_object("other");
	CK_BYTE room[64];
	const CK_RV results[] = {
		p11->C_GetInfo(NULL),
		p11->C_GetSlotList(CK_TRUE, NULL, NULL),
		p11->C_GetSlotInfo(slot, NULL),
		p11->C_GetTokenInfo(slot, NULL),
		p11->C_GetMechanismList(slot, NULL, NULL),
		p11->C_GetMechanismInfo(slot, CKM_SHA256, NULL),
		p11->C_OpenSession(slot, READ_ONLY, NULL, NULL, NULL),
		p11->C_GetSessionInfo(session, NULL),
		p11->C_Login(session, CKU_USER, NULL, 4),
		p11->C_SetPIN(session, PIN(USER_PIN), NULL, 4),
		p11->C_CreateObject(session, NULL, 1, &object),
		p11->C_CreateObject(session, list.at, list.count, NULL),
		p11->C_CopyObject(session, object, NULL, 0, NULL),
		p11->C_CopyObject(session, object, NULL, 1, &object),
		p11->C_GetObjectSize(session, object, NULL),
		p11->C_GetAttributeValue(session, object, NULL, 1),
		p11->C_SetAttributeValue(session, object, NULL, 1),
		p11->C_FindObjectsInit(session, NULL, 1),
		p11->C_GenerateKey(session, NULL, NULL, 0, &object),
		p11->C_GenerateKey(session, &keygen, NULL, 0, NULL),
		p11->C_GenerateKeyPair(session, NULL, NULL, 0, NULL, 0, &object, &object),
		p11->C_DeriveKey(session, NULL, object, NULL, 0, &object),
		p11->C_GenerateRandom(session, NULL, 1),
	};

	for (size_t i = 0; i < ARRAY_SIZE(results); i++) {
		EXPECT_EQ(CKR_ARGUMENTS_BAD, results[i])
		TH_LOG("call %zu", i);
	}
	MUST_OK(p11->C_DigestInit(session, &digest));
	EXPECT_EQ(CKR_ARGUMENTS_BAD, p11->C_Digest(session, room, 1, room, NULL));
	MUST_OK(p11->C_DigestInit(session, &digest));
	EXPECT_EQ(CKR_ARGUMENTS_BAD, p11->C_DigestUpdate(session, NULL, 1));
	EXPECT_EQ(1, count_matches(session, NO_ATTRIBUTES));
}

SESSION_TEST(digests_agree_with_libcrypto)
{
	static const struct {
		CK_MECHANISM_TYPE type;
		const char *name;
	} hashes[] = {
		{ CKM_SHA_1, "SHA1" },	  { CKM_SHA224, "SHA224" }, { CKM_SHA256, "SHA256" },
		{ CKM_SHA384, "SHA384" }, { CKM_SHA512, "SHA512" },
	};

	for (size_t i = 0; i < 2 * ARRAY_SIZE(hashes); i++) {
		struct operation digest = { DIGEST, session, MECHANISM(hashes[i / 2].type) };
		struct bytes message = bytes_random(i % 2 * 300), hash = bytes_zero(64);

		MUST(EVP_Q_digest(NULL, hashes[i / 2].name, NULL, message.data, message.length,
				  hash.data, &hash.length));
		EXPECT_BYTES(hash, in_one_part_asking(digest, message));
		EXPECT_BYTES(hash, in_parts_asking(digest, message, 67));
	}
}

SESSION_TEST(an_operation_is_begun_once_and_only_with_a_fitting_mechanism)
{
	struct operation digest = { DIGEST, session, MECHANISM(CKM_AES_CBC) };
	CK_ULONG length;

	EXPECT_EQ(CKR_MECHANISM_INVALID, begin(digest));
	EXPECT_EQ(CKR_OPERATION_NOT_INITIALIZED, p11->C_DigestFinal(session, NULL, &length));
	digest.mechanism = MECHANISM_WITH(CKM_SHA256, length);
	EXPECT_EQ(CKR_MECHANISM_PARAM_INVALID, begin(digest));
	digest.mechanism = MECHANISM(CKM_SHA256);
	EXPECT_EQ(CKR_OK, begin(digest));
	EXPECT_EQ(CKR_OPERATION_ACTIVE, begin(digest));
	EXPECT_EQ(CKR_OPERATION_NOT_INITIALIZED, p11->C_SignFinal(session, NULL, &length));
	EXPECT_EQ(CKR_OK, p11->C_DigestFinal(session, NULL, &length));
	digest.session = session_open(READ_ONLY);
	EXPECT_EQ(CKR_OK, begin(digest));
}

/* By chance, a byte value is missing from 64 KiB less than once in 2^360 runs. */
SESSION_TEST(random_numbers_fill_the_buffer_and_differ_in_a_child)
{
	struct bytes first = bytes_zero(65536 + 16);
	uint8_t *shared = mmap(NULL, 32, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	pid_t child;

	ASSERT_EQ(CKR_OK, p11->C_GenerateRandom(session, first.data, 65536));
	for (int value = 0; value <= UINT8_MAX; value++)
		EXPECT_NE(NULL, memchr(first.data, value, 65536));
	EXPECT_FALSE(all_bytes_are(first.data + 65536 - 16, 16, 0));
	EXPECT_TRUE(all_bytes_are(first.data + 65536, 16, 0));
	EXPECT_EQ(CKR_OK, p11->C_GenerateRandom(session, first.data, 0));

	IN_CHILD(child)
		EXPECT_EQ(CKR_OK, p11->C_GenerateRandom(session, shared, 16));
	EXPECT_EQ(CKR_OK, p11->C_GenerateRandom(session, shared + 16, 16));
	EXPECT_EQ(0, child_status(child));
	EXPECT_NE(0, memcmp(shared, shared + 16, 16));
}
