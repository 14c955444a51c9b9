// SPDX-License-Identifier: GPL-2.0
/* Sessions, logging in, PINs and initialising the token. None needs a card. */
#include "lib/harness.h"

#define NEW_PIN "another secret"

static CK_STATE state_of(CK_SESSION_HANDLE session)
{
	CK_SESSION_INFO info;

	MUST_OK(p11->C_GetSessionInfo(session, &info));
	MUST(info.slotID == slot && info.flags & CKF_SERIAL_SESSION);
	return info.state;
}

static CK_RV try_open(CK_FLAGS flags)
{
	CK_SESSION_HANDLE session;

	return p11->C_OpenSession(slot, flags, NULL, NULL, &session);
}

TEST(a_blank_token_is_initialized_step_by_step)
{
	const CK_FLAGS steps = CKF_TOKEN_INITIALIZED | CKF_USER_PIN_INITIALIZED;
	CK_SESSION_HANDLE session;

	use_blank_token();
	module_start();
	EXPECT_EQ(0, token_info().flags & steps);
	EXPECT_EQ(CKR_TOKEN_NOT_RECOGNIZED, try_open(READ_ONLY));
	EXPECT_EQ(CKR_ARGUMENTS_BAD, p11->C_InitToken(slot, PIN(SO_PIN), NULL));
	EXPECT_NE(CKR_OK, p11->C_InitToken(slot, PIN("abc"), LABEL));
	EXPECT_EQ(0, token_info().flags & steps);

	ASSERT_EQ(CKR_OK, p11->C_InitToken(slot, PIN(SO_PIN), LABEL));
	EXPECT_EQ(CKF_TOKEN_INITIALIZED, token_info().flags & steps);
	session = session_open(READ_WRITE);
	EXPECT_EQ(CKR_USER_PIN_NOT_INITIALIZED, p11->C_Login(session, CKU_USER, PIN(USER_PIN)));
	EXPECT_EQ(CKR_USER_NOT_LOGGED_IN, p11->C_InitPIN(session, PIN(USER_PIN)));
	ASSERT_EQ(CKR_OK, p11->C_Login(session, CKU_SO, PIN(SO_PIN)));
	ASSERT_EQ(CKR_OK, p11->C_InitPIN(session, PIN(USER_PIN)));
	EXPECT_EQ(steps, token_info().flags & steps);
}

SESSION_TEST(initializing_again_needs_the_officers_pin_and_empties_the_token)
{
	CK_UTF8CHAR *label = (CK_UTF8CHAR *)"A label of all thirty-two bytes.";

	create(session, WITH(data_object("old"), yes(CKA_TOKEN)));
	EXPECT_EQ(CKR_SESSION_EXISTS, p11->C_InitToken(slot, PIN(SO_PIN), label));
	MUST_OK(p11->C_CloseSession(session));
	EXPECT_EQ(CKR_PIN_INCORRECT, p11->C_InitToken(slot, PIN(USER_PIN), label));
	EXPECT_EQ(1, count_matches(session_open(READ_ONLY), NO_ATTRIBUTES));
	MUST_OK(p11->C_CloseAllSessions(slot));

	ASSERT_EQ(CKR_OK, p11->C_InitToken(slot, PIN(SO_PIN), label));
	EXPECT_EQ(0, memcmp(label, token_info().label, 32));
	session = session_open(READ_ONLY);
	EXPECT_EQ(0, count_matches(session, NO_ATTRIBUTES));
	EXPECT_EQ(CKR_USER_PIN_NOT_INITIALIZED, p11->C_Login(session, CKU_USER, PIN(USER_PIN)));
}

SESSION_TEST(sessions_are_counted_and_their_handles_end_with_them)
{
	CK_SESSION_HANDLE many[1000];
	CK_SESSION_INFO info;

	EXPECT_EQ(CKR_SESSION_PARALLEL_NOT_SUPPORTED, try_open(CKF_RW_SESSION));
	for (size_t i = 0; i < ARRAY_SIZE(many); i++)
		many[i] = session_open(READ_ONLY);
	EXPECT_EQ(ARRAY_SIZE(many) + 1, token_info().ulSessionCount);
	EXPECT_EQ(1, token_info().ulRwSessionCount);

	EXPECT_EQ(CKR_OK, p11->C_CloseSession(session));
	EXPECT_NE(session, session_open(READ_WRITE));
	EXPECT_EQ(CKR_SESSION_HANDLE_INVALID, p11->C_CloseSession(session));
	EXPECT_EQ(CKR_OK, p11->C_CloseAllSessions(slot));
	EXPECT_EQ(0, token_info().ulSessionCount);
	for (size_t i = 0; i < ARRAY_SIZE(many); i++)
		EXPECT_EQ(CKR_SESSION_HANDLE_INVALID, p11->C_GetSessionInfo(many[i], &info));

	session = session_open(READ_ONLY);
	log_in(session);
	module_restart();
	EXPECT_EQ(CKR_SESSION_HANDLE_INVALID, p11->C_GetSessionInfo(session, &info));
	EXPECT_EQ(CKS_RO_PUBLIC_SESSION, state_of(session_open(READ_ONLY)));
}

SESSION_TEST(every_call_checks_its_session)
{
	const CK_SESSION_HANDLE handles[] = { CK_INVALID_HANDLE, session + 1, ~0UL };
	CK_MECHANISM any = MECHANISM(CKM_RSA_PKCS);
	CK_ATTRIBUTE label = string(CKA_LABEL, "any");
	CK_ULONG out = 0;
	CK_BYTE room[1];

	for (size_t i = 0; i < ARRAY_SIZE(handles); i++) {
		const CK_SESSION_HANDLE bad = handles[i];
		const CK_RV results[] = {
			p11->C_Login(bad, CKU_USER, PIN(USER_PIN)),
			p11->C_Logout(bad),
			p11->C_InitPIN(bad, PIN(USER_PIN)),
			p11->C_SetPIN(bad, PIN(USER_PIN), PIN(NEW_PIN)),
			try_create(bad, data_object("any")),
			p11->C_CopyObject(bad, 1, NULL, 0, &out),
			p11->C_DestroyObject(bad, 1),
			p11->C_GetObjectSize(bad, 1, &out),
			p11->C_GetAttributeValue(bad, 1, &label, 1),
			p11->C_SetAttributeValue(bad, 1, &label, 1),
			p11->C_FindObjectsInit(bad, NULL, 0),
			p11->C_FindObjects(bad, &out, 1, &out),
			p11->C_FindObjectsFinal(bad),
			p11->C_SignInit(bad, &any, 1),
			p11->C_Sign(bad, room, 1, NULL, &out),
			p11->C_VerifyInit(bad, &any, 1),
			p11->C_VerifyFinal(bad, room, 1),
			p11->C_EncryptInit(bad, &any, 1),
			p11->C_DecryptUpdate(bad, room, 1, NULL, &out),
			p11->C_DigestInit(bad, &any),
			p11->C_GenerateKey(bad, &any, NULL, 0, &out),
			p11->C_GenerateKeyPair(bad, &any, NULL, 0, NULL, 0, &out, &out),
			p11->C_DeriveKey(bad, &any, 1, NULL, 0, &out),
			p11->C_WrapKey(bad, &any, 1, 1, NULL, &out),
			p11->C_UnwrapKey(bad, &any, 1, room, 1, NULL, 0, &out),
			p11->C_GenerateRandom(bad, room, 1),
		};

		for (size_t call = 0; call < ARRAY_SIZE(results); call++) {
			EXPECT_EQ(CKR_SESSION_HANDLE_INVALID, results[call])
			TH_LOG("call %zu", call);
		}
	}
}

SESSION_TEST(a_login_holds_for_every_session_until_the_last_is_closed)
{
	CK_SESSION_HANDLE reader = session_open(READ_ONLY), later;

	EXPECT_EQ(CKS_RW_PUBLIC_SESSION, state_of(session));
	EXPECT_EQ(CKR_USER_NOT_LOGGED_IN, p11->C_Logout(session));
	log_in(reader);
	later = session_open(READ_ONLY);
	EXPECT_EQ(CKS_RW_USER_FUNCTIONS, state_of(session));
	EXPECT_EQ(CKS_RO_USER_FUNCTIONS, state_of(later));
	EXPECT_EQ(CKR_USER_ALREADY_LOGGED_IN, p11->C_Login(session, CKU_USER, PIN(USER_PIN)));
	EXPECT_EQ(CKR_OK, p11->C_Logout(session));
	EXPECT_EQ(CKS_RO_PUBLIC_SESSION, state_of(reader));

	log_in(reader);
	MUST_OK(p11->C_CloseSession(reader));
	MUST_OK(p11->C_CloseSession(later));
	EXPECT_EQ(CKS_RW_USER_FUNCTIONS, state_of(session));
	EXPECT_EQ(CKR_USER_ANOTHER_ALREADY_LOGGED_IN, p11->C_Login(session, CKU_SO, PIN(SO_PIN)));
	MUST_OK(p11->C_CloseSession(session));
	EXPECT_EQ(CKS_RW_PUBLIC_SESSION, state_of(session_open(READ_WRITE)));
}

SESSION_TEST(the_officer_has_only_read_write_sessions_and_sees_nothing_private)
{
	CK_SESSION_HANDLE reader = session_open(READ_ONLY);

	log_in(session);
	create(session, on_token(data_object("the user's")));
	EXPECT_EQ(CKR_USER_NOT_LOGGED_IN, p11->C_InitPIN(session, PIN(NEW_PIN)));
	MUST_OK(p11->C_Logout(session));

	EXPECT_EQ(CKR_SESSION_READ_ONLY_EXISTS, p11->C_Login(session, CKU_SO, PIN(SO_PIN)));
	MUST_OK(p11->C_CloseSession(reader));
	ASSERT_EQ(CKR_OK, p11->C_Login(session, CKU_SO, PIN(SO_PIN)));
	EXPECT_EQ(CKS_RW_SO_FUNCTIONS, state_of(session));
	EXPECT_EQ(CKR_SESSION_READ_WRITE_SO_EXISTS, try_open(READ_ONLY));
	EXPECT_EQ(CKR_USER_ANOTHER_ALREADY_LOGGED_IN,
		  p11->C_Login(session, CKU_USER, PIN(USER_PIN)));
	EXPECT_EQ(0, count_matches(session, NO_ATTRIBUTES));
	EXPECT_EQ(CKR_USER_NOT_LOGGED_IN, try_create(session, on_token(data_object("no"))));
	EXPECT_EQ(CKR_OK, try_create(session, WITH(data_object("public"), yes(CKA_TOKEN))));
}

SESSION_TEST(only_the_exact_pin_of_the_right_user_logs_in)
{
	static const char *const wrong[] = { "", "user's secre", "user's secret ", SO_PIN };
	struct bytes huge = bytes_filled(1 << 20, 'x');

	for (size_t i = 0; i < ARRAY_SIZE(wrong); i++)
		EXPECT_EQ(CKR_PIN_INCORRECT, p11->C_Login(session, CKU_USER, PIN(wrong[i])));
	EXPECT_EQ(CKR_PIN_INCORRECT, p11->C_Login(session, CKU_USER, PIN(USER_PIN) + 1));
	EXPECT_EQ(CKR_PIN_INCORRECT, p11->C_Login(session, CKU_USER, huge.data, huge.length));
	EXPECT_EQ(CKR_PIN_INCORRECT, p11->C_Login(session, CKU_SO, PIN(USER_PIN)));
	EXPECT_EQ(CKR_USER_TYPE_INVALID, p11->C_Login(session, 3, PIN(USER_PIN)));
	EXPECT_EQ(CKR_OPERATION_NOT_INITIALIZED,
		  p11->C_Login(session, CKU_CONTEXT_SPECIFIC, PIN(USER_PIN)));
	EXPECT_EQ(CKS_RW_PUBLIC_SESSION, state_of(session));
	log_in(session);
}

SESSION_TEST(a_new_pin_must_have_a_length_that_the_token_states)
{
	CK_ULONG least = token_info().ulMinPinLen, most = token_info().ulMaxPinLen;
	CK_UTF8CHAR *pin = bytes_filled(most + 1, 'x').data;

	EXPECT_EQ(CKR_PIN_LEN_RANGE, p11->C_SetPIN(session, PIN(USER_PIN), pin, least - 1));
	EXPECT_EQ(CKR_PIN_LEN_RANGE, p11->C_SetPIN(session, PIN(USER_PIN), pin, most + 1));
	EXPECT_EQ(CKR_OK, p11->C_SetPIN(session, PIN(USER_PIN), pin, least));
	EXPECT_EQ(CKR_OK, p11->C_SetPIN(session, pin, least, pin, most));
	EXPECT_EQ(CKR_PIN_INCORRECT, p11->C_Login(session, CKU_USER, pin, most - 1));
	EXPECT_EQ(CKR_OK, p11->C_Login(session, CKU_USER, pin, most));
}

SESSION_TEST(private_objects_outlast_a_change_or_reset_of_the_pin)
{
	struct attributes key = WITH(secret_key(bytes_random(16)), no(CKA_SENSITIVE),
				     yes(CKA_EXTRACTABLE));

	log_in(session);
	create(session, on_token(key));
	key = on_token(key);
	EXPECT_EQ(CKR_PIN_INCORRECT, p11->C_SetPIN(session, PIN(SO_PIN), PIN(NEW_PIN)));
	EXPECT_EQ(CKR_SESSION_READ_ONLY,
		  p11->C_SetPIN(session_open(READ_ONLY), PIN(USER_PIN), PIN(NEW_PIN)));
	ASSERT_EQ(CKR_OK, p11->C_SetPIN(session, PIN(USER_PIN), PIN(NEW_PIN)));
	module_restart();
	session = session_open(READ_WRITE);
	EXPECT_EQ(CKR_PIN_INCORRECT, p11->C_Login(session, CKU_USER, PIN(USER_PIN)));
	ASSERT_EQ(CKR_OK, p11->C_Login(session, CKU_USER, PIN(NEW_PIN)));
	EXPECT_TRUE(has(session, only_match(session, NO_ATTRIBUTES), key));
	MUST_OK(p11->C_Logout(session));

	/* With the officer logged in, it is the officer's PIN that is changed. */
	MUST_OK(p11->C_Login(session, CKU_SO, PIN(SO_PIN)));
	ASSERT_EQ(CKR_OK, p11->C_SetPIN(session, PIN(SO_PIN), PIN("new officer")));
	MUST_OK(p11->C_Logout(session));
	EXPECT_EQ(CKR_PIN_INCORRECT, p11->C_Login(session, CKU_SO, PIN(SO_PIN)));
	ASSERT_EQ(CKR_OK, p11->C_Login(session, CKU_SO, PIN("new officer")));
	ASSERT_EQ(CKR_OK, p11->C_InitPIN(session, PIN(USER_PIN)));
	module_restart();
	session = session_open(READ_ONLY);
	log_in(session);
	EXPECT_TRUE(has(session, only_match(session, NO_ATTRIBUTES), key));
	EXPECT_EQ(NULL, memmem(token_bytes().data, token_bytes().length, PIN(USER_PIN)));
}
